//! Minimises ½βᵀXᵀXβ − yᵀXβ + l1 Σ|β| + ½ l2 Σβ² exactly, by keeping a Cholesky factor of the
//! columns that are not zero.
//!
//! Coordinate descent crawls on strongly correlated columns. This takes a few steps per λ however
//! correlated they are, and each λ starts from the last one's columns.
//!
//! A column's *correlation* is its product with the residuals. At the optimum, none of the
//! inactive columns has one larger than l1.

use super::cholesky::{Cholesky, Dependent};

use crate::context::Context;
use crate::error::Result;
use crate::estimators::standardised::Standardised;
use crate::numeric::kernels::{add_scaled, vectorised};
use crate::numeric::stats::argmin;

/// The error of a correlation, beside the largest that it is computed from.
const ROUNDING: f64 = 1e-13;
/// A column must beat l1 by this factor to enter, so that a tie does not go in and out for ever.
const ENTRY_MARGIN: f64 = 1.0 + 1e-10;
/// A column that could not enter may beat l1 by this factor, and by this many roundings, in a fit
/// that counts as converged: it is nearly dependent, so its correlation is known less well.
const REFUSED_MARGIN: f64 = 1.0 + 1e-5;
const REFUSED_ROUNDINGS: f64 = 1e3;
/// The budget of steps for one λ, far more than any but a cycling solver takes.
const BASE_STEPS: usize = 100;
const STEPS_PER_COLUMN: usize = 50;

/// One column's products with all the columns.
type Products<'a> = Box<dyn Fn(usize) -> Vec<f64> + Send + Sync + 'a>;

struct Active {
    column: usize,
    sign: f64,
    coefficient: f64,
    /// With every column.
    products: Vec<f64>,
}

/// A column that left because its coefficient reached zero.
struct Exit {
    column: usize,
    /// The multiple of the direction at which it did.
    distance: f64,
}

pub struct ActiveSet<'a> {
    products: Products<'a>,
    /// It may change between solutions, at no cost to the factor.
    pub xty: Vec<f64>,
    context: Context,
    active: Vec<Active>,
    /// Of the active columns' products, with `l2` added to the diagonal.
    factor: Cholesky,
    /// `None` until there is a factor.
    l2: Option<f64>,
}

impl Active {
    /// How many of these steps take the coefficient to zero.
    fn distance_to_zero(&self, step: f64) -> f64 {
        if self.sign * step < 0.0 {
            (-self.coefficient / step).max(0.0)
        } else {
            f64::INFINITY
        }
    }
}

impl<'a> ActiveSet<'a> {
    pub fn new(design: &'a Standardised) -> Self {
        let products = Box::new(|column| design.products(column).into_owned());
        Self {
            xty: design.xty.clone(),
            ..Self::starting_at(&[], products, design.context())
        }
    }

    /// From a guess at the coefficients. `xty` is yet to be set.
    pub fn starting_at(guess: &[f64], products: Products<'a>, context: &Context) -> Self {
        let nonzero = (0..guess.len()).filter(|&column| guess[column] != 0.0);
        let active = nonzero.map(|column| Active {
            column,
            sign: guess[column].signum(),
            coefficient: guess[column],
            products: products(column),
        });
        Self {
            active: active.collect(),
            products,
            xty: Vec::new(),
            context: context.clone(),
            factor: Cholesky::default(),
            l2: None,
        }
    }

    pub fn coefficients(&self) -> Vec<f64> {
        let mut coefficients = vec![0.0; self.xty.len()];
        for active in &self.active {
            coefficients[active.column] = active.coefficient;
        }
        coefficients
    }

    /// Whether the optimality conditions were met.
    pub fn solve(&mut self, l1: f64, l2: f64) -> Result<bool> {
        vectorised(
            #[inline(always)]
            || {
                self.set_l2(l2)?;
                self.iterate(l1)
            },
        )
    }

    /// A new `l2` needs a new factor. Columns that it makes dependent are dropped.
    #[inline(always)]
    fn set_l2(&mut self, l2: f64) -> Result<()> {
        if Some(l2) == self.l2 {
            return Ok(());
        }
        self.l2 = Some(l2);
        self.factor = Cholesky::default();
        for active in std::mem::take(&mut self.active) {
            self.context.checkpoint()?;
            if self.extend_factor(&active).is_ok() {
                self.active.push(active);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn iterate(&mut self, l1: f64) -> Result<bool> {
        let sizes = self.xty.iter().map(|product| product.abs());
        let rounding = ROUNDING * sizes.fold(0.0, f64::max);
        // Columns that rounding keeps from entering, at this λ.
        let mut refused: Vec<usize> = Vec::new();
        for _ in 0..BASE_STEPS + STEPS_PER_COLUMN * self.xty.len() {
            self.context.checkpoint()?;
            let direction = self.newton_direction(l1);
            if let Some(exit) = self.advance(&direction, 1.0) {
                if exit.distance == 0.0 {
                    refused.push(exit.column);
                }
                continue;
            }

            let mut correlations = self.inactive_correlations();
            let mut worst_refused: f64 = 0.0;
            for &column in &refused {
                worst_refused = worst_refused.max(correlations[column].abs());
                correlations[column] = 0.0;
            }
            let strongest = argmin(correlations.iter().map(|value| -value.abs()))
                .filter(|&column| correlations[column].abs() > l1 * ENTRY_MARGIN + rounding);
            let Some(column) = strongest else {
                return Ok(worst_refused <= l1 * REFUSED_MARGIN + REFUSED_ROUNDINGS * rounding);
            };
            let has_entered = self.enter(column, correlations[column].signum());
            if !has_entered {
                refused.push(column);
            }
        }
        Ok(false)
    }

    /// The way to the optimum for the active columns, were their signs to hold.
    #[inline(always)]
    fn newton_direction(&self, l1: f64) -> Vec<f64> {
        let shrunk_xty = |active: &Active| self.xty[active.column] - l1 * active.sign;
        let mut direction = self.factor.solve(self.active.iter().map(shrunk_xty));
        for (step, active) in direction.iter_mut().zip(&self.active) {
            *step -= active.coefficient;
        }
        direction
    }

    /// One for each column, and zero for the active ones.
    #[inline(always)]
    fn inactive_correlations(&self) -> Vec<f64> {
        let mut correlations = self.xty.clone();
        for active in &self.active {
            add_scaled(&mut correlations, -active.coefficient, &active.products);
        }
        for active in &self.active {
            correlations[active.column] = 0.0;
        }
        correlations
    }

    /// Whether the column could be made active.
    #[inline(always)]
    fn enter(&mut self, column: usize, sign: f64) -> bool {
        let mut entrant = Active {
            column,
            sign,
            coefficient: 0.0,
            products: (self.products)(column),
        };
        if let Err(Dependent(combination)) = self.extend_factor(&entrant) {
            // A dependent column can only replace another: trading them leaves the fit, and lowers
            // the penalty.
            let trade: Vec<f64> = combination.iter().map(|part| -sign * part).collect();
            let Some(exit) = self.advance(&trade, f64::INFINITY) else {
                return false;
            };
            entrant.coefficient = sign * exit.distance;
            if self.extend_factor(&entrant).is_err() {
                return false;
            }
        }
        self.active.push(entrant);
        true
    }

    #[inline(always)]
    fn extend_factor(&mut self, entrant: &Active) -> std::result::Result<(), Dependent> {
        let product = |active: &Active| entrant.products[active.column];
        let diagonal = entrant.products[entrant.column] + self.l2.unwrap_or(0.0);
        self.factor.push(self.active.iter().map(product), diagonal)
    }

    /// Moves along `direction`, up to `limit` times it, stopping where a coefficient reaches zero
    /// and leaves.
    fn advance(&mut self, direction: &[f64], limit: f64) -> Option<Exit> {
        let moves = self.active.iter().zip(direction);
        let distances: Vec<f64> = moves
            .map(|(active, &step)| active.distance_to_zero(step))
            .collect();
        let blocker = argmin(distances.iter().copied())
            .filter(|&index| distances[index] <= limit && distances[index].is_finite());
        let distance = blocker.map_or(limit, |index| distances[index]);
        if distance.is_finite() {
            for (active, step) in self.active.iter_mut().zip(direction) {
                active.coefficient += distance * step;
            }
        }
        let blocker = blocker?;
        self.factor.remove(blocker);
        let column = self.active.remove(blocker).column;
        Some(Exit { column, distance })
    }
}
