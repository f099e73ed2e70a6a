//! The combinations of coefficients that the data do not determine.
//!
//! A direction v is undetermined if Xv = 0 on every row that informs the fit: on all rows for an
//! aliased column, and on those that are not predicted perfectly for a separated one. A quantity
//! is estimable if its gradient is orthogonal to every such direction.

use crate::error::Result;
use crate::numeric::columns::Columns;
use crate::numeric::combinations::{Combinations, Sum};
use crate::numeric::solve::Solution;
use serde::{Deserialize, Serialize};

/// A column takes no part in a dependence if it supplies less than this share of it. The solver's
/// first rung leaves errors near 10⁻¹⁰.
const NEGLIGIBLE_PART: f64 = 1e-8;
/// A row keeps a dependence if it misses by less than this share of the column's usual size. The
/// fitted rows miss by up to 10⁻¹¹·√n.
const NEGLIGIBLE_GAP: f64 = 1e-6;

/// Why a number is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum NotEstimable {
    Aliased,
    Separated,
    /// It adds absorbed effects that no chain of rows links.
    Unconnected,
    /// It changes a predictor whose main effect the absorbed effects hold.
    Absorbed,
    /// Its robust variance would rest on a row that is fitted exactly.
    OneRow,
    OneCluster,
    /// As `OneRow`, for several rows that are all fitted exactly, such as the copies of one.
    ExactRows,
    /// The same under clustering, where single clusters may decide other directions.
    ExactRowsOrOneCluster,
    /// Under two-way clustering that gave some combinations a negative variance.
    NegativeOrOneCluster,
    /// There are fewer clusters than variances to estimate.
    FewClusters,
    /// A robust test of many coefficients rejects, and the sandwich's noise may be why.
    Crowded,
    /// The fit is exact, or has no degrees of freedom left.
    NoResiduals,
}

impl NotEstimable {
    /// Whether the estimate is missing too, and not only its standard error.
    pub fn hides_estimate(self) -> bool {
        matches!(
            self,
            Self::Aliased | Self::Separated | Self::Unconnected | Self::Absorbed
        )
    }

    /// Whether each coefficient of a test that it stops may still have a standard error.
    pub fn is_of_joint_tests(self) -> bool {
        matches!(self, Self::FewClusters | Self::Crowded)
    }

    /// To follow "because" or a colon.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Aliased => {
                "it depends on a coefficient that the data cannot separate from the others (m.aliased)"
            }
            Self::Separated => {
                "it depends on a coefficient that has no finite estimate, under separation"
            }
            Self::Unconnected => {
                "it adds the effects of absorbed groups that no chain of fitted rows connects"
            }
            Self::Absorbed => "it depends on a main effect that the absorbed effects hold",
            Self::OneRow => "its robust variance would depend on one row alone",
            Self::OneCluster => "its clustered variance would depend on one cluster alone",
            Self::ExactRows => "its robust variance would depend on rows that are fitted exactly",
            Self::ExactRowsOrOneCluster => {
                "its clustered variance would depend on rows that are fitted exactly, or on one \
                 cluster alone"
            }
            Self::NegativeOrOneCluster => {
                "its clustered variance would be negative, or depend on one cluster alone"
            }
            Self::FewClusters => "there are too few clusters to estimate so many variances",
            Self::Crowded => {
                "there is too little data for each of so many coefficients, and a robust test \
                 would reject far too often; merge small levels, or use classic errors"
            }
            Self::NoResiduals => {
                "the fit leaves no residual variation from which to estimate the error variance"
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Direction {
    /// The column that was left out for it.
    pub slot: usize,
    /// The unshifted slots that take part, that one included, each with its weight.
    pub parts: Vec<(usize, f64)>,
    /// The root mean square of the column that was left out.
    pub scale: f64,
    pub cause: NotEstimable,
}

impl Direction {
    /// For a slot that `solution` left out.
    pub fn of_dependence(solution: &Solution, slot: usize, cause: NotEstimable) -> Self {
        let floor = NEGLIGIBLE_PART * solution.lengths[slot];
        let takes_part = |&(other, weight): &(usize, f64)| {
            other == slot || (floor > 0.0 && weight.abs() * solution.lengths[other] > floor)
        };
        let weights = solution.unshifted_dependence(slot);
        Self {
            slot,
            parts: weights.entries().filter(takes_part).collect(),
            scale: solution.lengths[slot] / solution.sums[0].sqrt(),
            cause,
        }
    }

    /// For a slot that no row informs.
    pub fn of_slot(slot: usize, cause: NotEstimable) -> Self {
        Self {
            slot,
            parts: vec![(slot, 1.0)],
            scale: 0.0,
            cause,
        }
    }

    /// The other slots that take part.
    pub fn sources(&self) -> impl Iterator<Item = usize> + '_ {
        let slots = self.parts.iter().map(|&(slot, _)| slot);
        slots.filter(|&slot| slot != self.slot)
    }

    /// Whether a quantity with this gradient, by slot, changes along it.
    pub fn is_broken_by(&self, gradient: impl Fn(usize) -> f64) -> bool {
        let products = self
            .parts
            .iter()
            .map(|&(slot, weight)| weight * gradient(slot));
        let gap: f64 = products.clone().sum();
        let size: f64 = products.map(f64::abs).sum();
        gap.abs() > NEGLIGIBLE_GAP * size
    }

    /// Whether a row with this product with it breaks the dependence by more than rounding.
    fn is_missed_by(&self, product: Sum) -> bool {
        let rounding = NEGLIGIBLE_GAP * self.scale + NEGLIGIBLE_PART * product.size;
        product.value.abs() > rounding || product.value.is_nan()
    }
}

/// Given a row and a direction, the part of their product that absorbed effects make up.
pub(super) type AbsorbedPart<'a> = Option<&'a dyn Fn(usize, usize) -> f64>;

#[derive(Clone, Debug, Default)]
pub struct NullSpace {
    pub directions: Vec<Direction>,
}

impl NullSpace {
    /// One direction for each of `slots` that `solution` left out.
    pub fn of_solution(
        solution: &Solution,
        slots: impl IntoIterator<Item = usize>,
        cause: NotEstimable,
    ) -> Self {
        let left_out = slots.into_iter().filter(|&slot| !solution.is_kept(slot));
        let direction = |slot| Direction::of_dependence(solution, slot, cause);
        Self {
            directions: left_out.map(direction).collect(),
        }
    }

    pub fn with_cause(&self, cause: NotEstimable) -> impl Iterator<Item = &Direction> {
        let directions = self.directions.iter();
        directions.filter(move |direction| direction.cause == cause)
    }

    /// For each of `slots`, whether it takes part in a direction with this cause.
    pub fn involved(&self, cause: NotEstimable, slots: usize) -> Vec<bool> {
        let mut is_involved = vec![false; slots];
        for &(slot, _) in self
            .with_cause(cause)
            .flat_map(|direction| &direction.parts)
        {
            is_involved[slot] = true;
        }
        is_involved
    }

    /// Why a quantity with this gradient, by slot, is not estimable, if it is not.
    pub fn obstacle(&self, gradient: impl Fn(usize) -> f64) -> Option<NotEstimable> {
        let mut directions = self.directions.iter();
        let broken = directions.find(|direction| direction.is_broken_by(&gradient))?;
        Some(broken.cause)
    }

    /// Calls `visit(row, direction, product)` wherever a row is not orthogonal to a direction.
    pub fn visit_gaps(
        &self,
        columns: &dyn Columns,
        visit: impl FnMut(usize, usize, f64),
    ) -> Result<()> {
        self.visit_gaps_beside(columns, None, visit)
    }

    fn visit_gaps_beside(
        &self,
        columns: &dyn Columns,
        absorbed: AbsorbedPart,
        mut visit: impl FnMut(usize, usize, f64),
    ) -> Result<()> {
        if self.directions.is_empty() {
            return Ok(());
        }
        let parts = self.directions.iter().map(|it| it.parts.iter().copied());
        let products = Combinations::new(parts, vec![0.0; columns.layout().slots]);
        products.visit_rows(columns, 0..columns.row_count(), |row, sums| {
            if let Some(absorbed) = absorbed {
                (0..self.directions.len()).for_each(|index| sums.add(index, -absorbed(row, index)));
            }
            for (index, product) in sums.drain() {
                if self.directions[index].is_missed_by(product) {
                    visit(row, index, product.value);
                }
            }
        })
    }

    /// For each row, why its prediction is not estimable, if it is not.
    pub(super) fn obstacles(
        &self,
        columns: &dyn Columns,
        absorbed: AbsorbedPart,
    ) -> Result<Vec<Option<NotEstimable>>> {
        let mut obstacles = vec![None; columns.row_count()];
        self.visit_gaps_beside(columns, absorbed, |row, direction, _| {
            obstacles[row].get_or_insert(self.directions[direction].cause);
        })?;
        Ok(obstacles)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::Context;
    use crate::numeric::columns::Augmented;
    use crate::numeric::moments::Problem;
    use crate::numeric::solve::least_squares;

    #[test]
    fn only_what_keeps_a_dependence_is_estimable() {
        let context = Context::default();
        let doubled = Augmented::new(None, vec![&[1.0, 2.0, 4.0], &[2.0, 4.0, 8.0]], &context);
        let problem = Problem {
            columns: &doubled,
            response: &[1.0, 3.0, 2.0],
            weights: None,
            intercept: true,
        };
        let solution = least_squares(&problem).unwrap();
        let aliased = NotEstimable::Aliased;
        let null_space = NullSpace::of_solution(&solution, 0..3, aliased);

        assert_eq!(null_space.involved(aliased, 3), [false, true, true]);
        assert_eq!(null_space.obstacle(|slot| [0.0, 1.0, 2.0][slot]), None);
        assert_eq!(
            null_space.obstacle(|slot| [0.0, 1.0, 0.0][slot]),
            Some(aliased)
        );
        let new_rows = Augmented::new(None, vec![&[1e9, 5.0], &[2e9, 11.0]], &context);
        assert_eq!(
            null_space.obstacles(&new_rows, None).unwrap(),
            [None, Some(aliased)]
        );
    }
}
