//! The coefficients of any model that is linear in its design, and the one route from them to a
//! standard error or a test.

use super::covariance::Covariance;
use super::null_space::{NotEstimable, NullSpace};
use super::wald::Wald;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Recipe;
use crate::numeric::Matrix;
use crate::numeric::distributions::{t_critical, t_two_sided};
use crate::numeric::kernels::dot;
use crate::numeric::linear::Linear;
use crate::numeric::solve::Solution;
use crate::numeric::sparse::{SparseVector, as_rows};
use std::cell::OnceCell;

/// Written out, they then take a few megabytes, even in a wide model.
const GRADIENTS_AT_ONCE: usize = 256;

#[derive(Clone, Debug)]
pub struct Coefficients {
    pub linear: Linear,
    /// By slot, for the unshifted columns; zero where a column was left out. Along the null space
    /// this is one of many equally good choices.
    pub(super) values: Vec<f64>,
    pub null_space: NullSpace,
    pub covariance: Option<Covariance>,
}

/// Any function of the coefficients. What is not estimable is missing.
#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    pub estimate: f64,
    /// Missing too for a model with no covariance.
    pub se: f64,
    /// Infinite for a z test; zero where no test is possible.
    pub df: f64,
    pub obstacle: Option<NotEstimable>,
}

impl Quantity {
    pub fn without_error(estimate: f64) -> Self {
        Self {
            estimate,
            se: f64::NAN,
            df: 0.0,
            obstacle: None,
        }
    }

    fn missing(obstacle: NotEstimable) -> Self {
        Self {
            obstacle: Some(obstacle),
            ..Self::without_error(f64::NAN)
        }
    }

    /// t, or z.
    pub fn statistic(&self) -> f64 {
        if self.df > 0.0 && self.se > 0.0 {
            self.estimate / self.se
        } else {
            f64::NAN
        }
    }

    pub fn p(&self) -> f64 {
        t_two_sided(self.statistic(), self.df)
    }

    /// Half the width of the confidence interval.
    pub fn margin(&self, level: f64) -> f64 {
        t_critical(level, self.df) * self.se
    }
}

/// A function of the degrees of freedom, such as a critical value, that is worked out again only when
/// they change. In most models they never do.
pub fn remembering_last(mut of_df: impl FnMut(f64) -> f64) -> impl FnMut(f64) -> f64 {
    let mut last = (f64::NAN, f64::NAN);
    move |df| {
        if df != last.0 {
            last = (df, of_df(df));
        }
        last.1
    }
}

/// Of each of some quantities.
type ErrorsAndDf = (Vec<Option<f64>>, Vec<f64>);

fn errors_and_df(covariance: &Covariance, whitened: &Matrix) -> ErrorsAndDf {
    (
        covariance.standard_errors(whitened),
        covariance.df_of(whitened),
    )
}

fn row_differences(matrix: &Matrix, pairs: &[[usize; 2]]) -> Matrix {
    Matrix::from_fn(pairs.len(), matrix.ncols(), |pair, column| {
        let [first, second] = pairs[pair];
        matrix[(second, column)] - matrix[(first, column)]
    })
}

/// Of dependent columns, leaves out those of baseline levels first.
pub fn with_baselines_left_out(
    solution: Solution,
    recipe: &Recipe,
    context: &Context,
) -> Result<Solution> {
    if solution.rank() == recipe.coefficient_slots().len() {
        return Ok(solution);
    }
    solution.leaving_out_first(&recipe.baseline_slots(), context)
}

impl Coefficients {
    /// For a fit that a penalty or a rotation determines, however its columns depend on each other.
    pub fn of_linear(linear: Linear) -> Self {
        Self {
            values: linear.coefficients(),
            linear,
            null_space: NullSpace::default(),
            covariance: None,
        }
    }

    pub fn of_solution(solution: &Solution, recipe: &Recipe) -> Self {
        let slots = recipe.coefficient_slots();
        let null_space = NullSpace::of_solution(solution, slots, NotEstimable::Aliased);
        Self::with_null_space(solution, null_space)
    }

    pub fn with_null_space(solution: &Solution, null_space: NullSpace) -> Self {
        Self {
            linear: solution.linear.clone(),
            values: solution.coefficients.clone(),
            null_space,
            covariance: None,
        }
    }

    /// Another function of the same columns, with the same ones left out.
    pub fn moved_to(self, mut linear: Linear) -> Self {
        for direction in &self.null_space.directions {
            let Some(&(_, pivot)) = direction.parts.iter().find(|part| part.0 == direction.slot)
            else {
                continue;
            };
            let distance = linear.weights[direction.slot] / pivot;
            // The first weight is the function's value at the shift, so every part moves it.
            for &(slot, weight) in &direction.parts {
                let value_at_shift = if slot == 0 { 1.0 } else { linear.shift[slot] };
                linear.weights[0] -= distance * weight * value_at_shift;
                if slot > 0 {
                    linear.weights[slot] -= distance * weight;
                }
            }
        }
        Self {
            values: linear.coefficients(),
            linear,
            ..self
        }
    }

    pub fn slots(&self) -> usize {
        self.values.len()
    }

    /// By slot. Along the null space they are one of many equally good choices, so what is made of
    /// them must go through [`Self::delta`].
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The slots that were left out as dependent on others.
    pub fn aliased(&self) -> impl Iterator<Item = usize> + '_ {
        let directions = self.null_space.with_cause(NotEstimable::Aliased);
        directions.map(|direction| direction.slot)
    }

    /// By slot, why a coefficient has no estimate, if it has none.
    fn obstacles(&self) -> Vec<Option<NotEstimable>> {
        let separated = NotEstimable::Separated;
        let is_separated = self.null_space.involved(separated, self.slots());
        let mut obstacles: Vec<_> = is_separated
            .iter()
            .map(|is| is.then_some(separated))
            .collect();
        for slot in self.aliased() {
            obstacles[slot] = Some(NotEstimable::Aliased);
        }
        obstacles
    }

    /// By slot; missing where a column was left out, or has no finite estimate.
    pub fn estimates(&self) -> Vec<f64> {
        let pairs = self.values.iter().zip(self.obstacles());
        pairs
            .map(|(&value, obstacle)| obstacle.map_or(value, |_| f64::NAN))
            .collect()
    }

    /// By slot, whether it has an estimate whose meaning depends on which column was left out.
    pub fn depends_on_aliased(&self) -> Vec<bool> {
        let is_involved = self
            .null_space
            .involved(NotEstimable::Aliased, self.slots());
        let pairs = is_involved.into_iter().zip(self.obstacles());
        pairs
            .map(|(is_involved, obstacle)| is_involved && obstacle.is_none())
            .collect()
    }

    /// By slot, with the columns that were left out taken as absent.
    pub fn quantities(&self) -> Vec<Quantity> {
        self.assemble(&self.values, self.obstacles(), |covariance| {
            let errors = covariance.standard_errors_of_coefficients();
            (errors, covariance.df_of_coefficients())
        })
    }

    /// Quantities with these values, by the delta method. The Jacobian has a row for each, and a
    /// column for each slot.
    pub fn delta(&self, values: &[f64], jacobian: &Matrix) -> Vec<Quantity> {
        let obstacle = |row: usize| self.null_space.obstacle(|slot| jacobian[(row, slot)]);
        let obstacles = (0..values.len()).map(obstacle).collect();
        self.assemble(values, obstacles, |covariance| {
            errors_and_df(covariance, &covariance.whiten(jacobian))
        })
    }

    /// As [`Self::delta`], for thousands of quantities of which each involves few levels.
    pub fn delta_of_sparse(
        &self,
        values: &[f64],
        gradients: &[&SparseVector],
        context: &Context,
    ) -> Result<Vec<Quantity>> {
        let mut quantities = Vec::new();
        let batches = gradients.chunks(GRADIENTS_AT_ONCE);
        for (values, gradients) in values.chunks(GRADIENTS_AT_ONCE).zip(batches) {
            context.checkpoint()?;
            let obstacle = |it: &&SparseVector| self.null_space.obstacle(|slot| it.at(slot));
            let obstacles = gradients.iter().map(obstacle).collect();
            quantities.extend(self.assemble(values, obstacles, |covariance| {
                match covariance.whitener.eliminated() {
                    Some(basis) if !covariance.has_satterthwaite_df() => (
                        covariance.standard_errors_beside(basis, gradients),
                        vec![covariance.df(); gradients.len()],
                    ),
                    _ => {
                        let jacobian = as_rows(gradients, self.slots());
                        errors_and_df(covariance, &covariance.whiten(&jacobian))
                    }
                }
            }));
        }
        Ok(quantities)
    }

    /// As [`Self::delta`], for the second of each pair of quantities less the first. The Jacobian is
    /// whitened once, however many pairs there are.
    pub fn delta_of_pairs(
        &self,
        values: &[f64],
        jacobian: &Matrix,
        pairs: &[[usize; 2]],
    ) -> Vec<Quantity> {
        let whitened = OnceCell::new();
        let obstacle = |&[a, b]: &[usize; 2]| {
            let gradient = |slot| jacobian[(b, slot)] - jacobian[(a, slot)];
            self.null_space.obstacle(gradient)
        };
        let mut quantities = Vec::new();
        for pairs in pairs.chunks(GRADIENTS_AT_ONCE) {
            let differences: Vec<f64> = pairs.iter().map(|&[a, b]| values[b] - values[a]).collect();
            let obstacles = pairs.iter().map(obstacle).collect();
            quantities.extend(self.assemble(&differences, obstacles, |covariance| {
                let whitened = whitened.get_or_init(|| covariance.whiten(jacobian));
                errors_and_df(covariance, &row_differences(whitened, pairs))
            }));
        }
        quantities
    }

    /// The value of each row of `weights` times the coefficients, for [`Self::delta`] and
    /// [`Self::wald`], which say whether it means anything.
    pub fn combinations(&self, weights: &Matrix) -> Vec<f64> {
        let by_column = weights.transpose();
        let rows = by_column.column_iter();
        rows.map(|row| dot(row.as_slice(), &self.values)).collect()
    }

    fn assemble(
        &self,
        values: &[f64],
        obstacles: Vec<Option<NotEstimable>>,
        errors_and_df: impl FnOnce(&Covariance) -> ErrorsAndDf,
    ) -> Vec<Quantity> {
        let mut quantities: Vec<Quantity> = values
            .iter()
            .copied()
            .map(Quantity::without_error)
            .collect();
        if let Some(covariance) = &self.covariance {
            let (errors, df) = errors_and_df(covariance);
            for (quantity, (se, df)) in quantities.iter_mut().zip(errors.into_iter().zip(df)) {
                quantity.df = df;
                match se {
                    Some(se) => quantity.se = se,
                    None => quantity.obstacle = Some(covariance.lone_cause()),
                }
            }
        }
        for (quantity, obstacle) in quantities.iter_mut().zip(obstacles) {
            if let Some(obstacle) = obstacle {
                *quantity = Quantity::missing(obstacle);
            }
        }
        quantities
    }

    /// Tests that quantities with these values are all zero; `None` with no covariance. The
    /// Jacobian is as for [`Self::delta`].
    pub fn wald(
        &self,
        values: &[f64],
        jacobian: &Matrix,
        context: &Context,
    ) -> Result<Option<Wald>> {
        let Some(covariance) = &self.covariance else {
            return Ok(None);
        };
        let wald = covariance.wald_whitened(values, &covariance.whiten(jacobian), context)?;
        let obstacle = (0..values.len())
            .find_map(|row| self.null_space.obstacle(|slot| jacobian[(row, slot)]));
        Ok(Some(wald.unless(obstacle)))
    }

    /// Tests that these coefficients are all zero, with the columns that were left out taken as
    /// absent. `None` with no covariance.
    pub fn test_slots(
        &self,
        slots: impl Iterator<Item = usize>,
        context: &Context,
    ) -> Result<Option<Wald>> {
        let Some(covariance) = &self.covariance else {
            return Ok(None);
        };
        let obstacles = self.obstacles();
        let is_kept = |slot: &usize| obstacles[*slot] != Some(NotEstimable::Aliased);
        let slots: Vec<usize> = slots.filter(is_kept).collect();
        let values: Vec<f64> = slots.iter().map(|&slot| self.values[slot]).collect();
        let wald = covariance.wald_of_slots(&slots, &values, context)?;
        let obstacle = slots.iter().find_map(|&slot| obstacles[slot]);
        Ok(Some(wald.unless(obstacle)))
    }

    /// Of these slots' coefficients; missing in the row and column of one that has no standard error.
    /// `None` with no covariance.
    pub fn covariance_of(&self, slots: &[usize], context: &Context) -> Result<Option<Matrix>> {
        let Some(covariance) = &self.covariance else {
            return Ok(None);
        };
        let mut matrix =
            covariance.of_whitened(&covariance.whitened_coefficients(slots), context)?;
        let quantities = self.quantities();
        for (position, &slot) in slots.iter().enumerate() {
            if quantities[slot].se.is_nan() {
                matrix.row_mut(position).fill(f64::NAN);
                matrix.column_mut(position).fill(f64::NAN);
            }
        }
        Ok(Some(matrix))
    }
}
