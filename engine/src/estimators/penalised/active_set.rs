//! Minimises ½βᵀXᵀXβ − yᵀXβ + l1 Σ|β| + ½ l2 Σβ² exactly, by keeping a Cholesky factor of the
//! columns that are not zero.
//!
//! Coordinate descent crawls on strongly correlated columns. This takes a few steps per λ however
//! correlated they are, and each λ starts from the last one's columns.
//!
//! A column's *correlation* is its product with the residuals. At the optimum, none of the
//! inactive columns has one larger than l1. Steps look only at a shortlist of columns, by the strong
//! rule of Tibshirani and others (2012), and all are looked at before a solution stands.

use super::active_factor::{ActiveFactor, Removal, factor_for};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::standardised::{Products, Standardised};
use crate::numeric::solve::Dependent;
use crate::numeric::stats::argmin;
use std::sync::Arc;

/// The error of a correlation, beside the largest that a column of its length could have had.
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
/// One more column enters at a step for every so many that are active. Among few, one that enters
/// changes the others' correlations too much for that.
const ACTIVE_PER_ENTRANT: usize = 32;

struct Active {
    column: usize,
    sign: f64,
    coefficient: f64,
    length: f64,
}

/// An inactive column.
#[derive(Clone, Copy)]
struct Outsider {
    column: usize,
    correlation: f64,
}

/// What a correlation must exceed: a size, plus so many of its own rounding errors.
#[derive(Clone, Copy)]
struct Bar {
    size: f64,
    roundings: f64,
}

/// A column that left because its coefficient reached zero.
struct Exit {
    column: usize,
    /// The multiple of the direction at which it did.
    distance: f64,
}

pub struct ActiveSet {
    products: Arc<Products>,
    /// It may change between solutions, at no cost to the factor.
    pub xty: Vec<f64>,
    context: Context,
    active: Vec<Active>,
    factor: Box<dyn ActiveFactor>,
    /// That of the factor; NaN until there is one.
    l2: f64,
    /// The last solution's l1, and the columns that it left out.
    last: Option<(f64, Vec<Outsider>)>,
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

impl ActiveSet {
    pub fn new(design: &Standardised) -> Self {
        Self {
            xty: design.xty.clone(),
            ..Self::starting_at(&[], design.products().into(), design.context())
        }
    }

    /// From a guess at the coefficients. `xty` is yet to be set.
    pub fn starting_at(guess: &[f64], products: Arc<Products>, context: &Context) -> Self {
        let nonzero = (0..guess.len()).filter(|&column| guess[column] != 0.0);
        let active = nonzero.map(|column| Active {
            column,
            sign: guess[column].signum(),
            coefficient: guess[column],
            length: products.length(column),
        });
        Self {
            active: active.collect(),
            factor: factor_for(&products),
            products,
            xty: Vec::new(),
            context: context.clone(),
            l2: f64::NAN,
            last: None,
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
        if l2 != self.l2 {
            self.l2 = l2;
            self.factor_afresh()?;
        }
        self.iterate(l1)
    }

    /// Columns that prove dependent are dropped.
    fn factor_afresh(&mut self) -> Result<()> {
        let columns = self.active_columns();
        let mut have_joined = self
            .factor
            .restart(&columns, self.l2, &self.context)?
            .into_iter();
        self.active.retain(|_| have_joined.next() == Some(true));
        Ok(())
    }

    fn iterate(&mut self, l1: f64) -> Result<bool> {
        let to_enter = Bar {
            size: l1 * ENTRY_MARGIN,
            roundings: 1.0,
        };
        let to_object = Bar {
            size: l1 * REFUSED_MARGIN,
            roundings: REFUSED_ROUNDINGS,
        };
        let all = Vec::from_iter(0..self.xty.len());
        let mut shortlist = self.shortlist(l1);
        // Columns that rounding keeps from entering, at this λ.
        let mut refused: Vec<usize> = Vec::new();
        // How many have entered since the coefficients last moved.
        let mut newcomers = 0;
        for _ in 0..BASE_STEPS + STEPS_PER_COLUMN * all.len() {
            self.context.checkpoint()?;
            let direction = self.newton_direction(l1);
            if let Some(exit) = self.advance(&direction, 1.0)? {
                let has_moved = exit.distance != 0.0;
                if has_moved {
                    newcomers = 0;
                } else if newcomers > 1 {
                    // Of several that enter together, all but one may be crowded out.
                    newcomers -= 1;
                } else {
                    refused.push(exit.column);
                }
                continue;
            }
            let mut entrants = self.strongest(&self.outsiders(&shortlist, l1), to_enter, &refused);
            if entrants.is_empty() {
                let outsiders = self.outsiders(&all, l1);
                entrants = self.strongest(&outsiders, to_enter, &refused);
                if entrants.is_empty() {
                    let has_converged = self.strongest(&outsiders, to_object, &[]).is_empty();
                    self.last = Some((l1, outsiders));
                    return Ok(has_converged);
                }
                shortlist.extend(entrants.iter().map(|entrant| entrant.column));
                shortlist.sort_unstable();
                shortlist.dedup();
            }
            newcomers = self.admit(&entrants)?;
            if newcomers == 0 {
                refused.push(entrants[0].column);
            }
        }
        Ok(false)
    }

    /// The active columns, and those whose correlations would reach `l1` by moving as far as it has.
    fn shortlist(&self, l1: f64) -> Vec<usize> {
        let mut columns = self.active_columns();
        if let Some((last_l1, outsiders)) = &self.last {
            let is_near = |it: &&Outsider| it.correlation.abs() > l1 - (last_l1 - l1);
            columns.extend(outsiders.iter().filter(is_near).map(|it| it.column));
        }
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    fn active_columns(&self) -> Vec<usize> {
        self.active.iter().map(|active| active.column).collect()
    }

    /// The way to the optimum for the active columns, were their signs to hold.
    fn newton_direction(&self, l1: f64) -> Vec<f64> {
        let shrunk_xty = |active: &Active| self.xty[active.column] - l1 * active.sign;
        let mut direction = self
            .factor
            .solve(&Vec::from_iter(self.active.iter().map(shrunk_xty)));
        for (step, active) in direction.iter_mut().zip(&self.active) {
            *step -= active.coefficient;
        }
        direction
    }

    /// Those of these columns that are not active. A correlation that is under `l1` may be rough.
    fn outsiders(&self, columns: &[usize], l1: f64) -> Vec<Outsider> {
        let mut is_active = vec![false; self.xty.len()];
        let mut fit = Vec::with_capacity(self.active.len());
        for active in &self.active {
            is_active[active.column] = true;
            fit.push((active.column, active.coefficient));
        }
        let columns = Vec::from_iter(columns.iter().copied().filter(|&it| !is_active[it]));
        let correlations = self.products.left_by(&fit, &self.xty, &columns, l1);
        let outsider = |(column, correlation)| Outsider {
            column,
            correlation,
        };
        columns
            .into_iter()
            .zip(correlations)
            .map(outsider)
            .collect()
    }

    /// Those whose correlations clear the bar, the largest first. Each is allowed the rounding of its
    /// own scale, since unstandardised columns can differ by any factor.
    fn strongest(&self, outsiders: &[Outsider], bar: Bar, refused: &[usize]) -> Vec<Outsider> {
        let per_length = |it: &Active| self.xty[it.column].abs() / it.length;
        let reach = self.active.iter().map(per_length).fold(0.0, f64::max);
        let rounding = |column: usize| {
            let length = self.products.length(column);
            ROUNDING * self.xty[column].abs().max(length * reach)
        };
        let may_enter = |it: &Outsider| {
            let excess = it.correlation.abs() - bar.size;
            excess > 0.0
                && excess > bar.roundings * rounding(it.column)
                && !refused.contains(&it.column)
        };
        let mut entrants: Vec<Outsider> = outsiders.iter().copied().filter(may_enter).collect();
        entrants.sort_by(|a, b| b.correlation.abs().total_cmp(&a.correlation.abs()));
        entrants
    }

    /// Makes the first few active, and gives their number: none if the very first cannot be.
    fn admit(&mut self, entrants: &[Outsider]) -> Result<usize> {
        if let Err(Dependent(combination)) = self.enter(entrants[0], 0.0) {
            return self.trade(entrants[0], &combination).map(usize::from);
        }
        let mut count = 1;
        let more = self.active.len() / ACTIVE_PER_ENTRANT;
        for &entrant in entrants[1..].iter().take(more) {
            if self.enter(entrant, 0.0).is_err() {
                break;
            }
            count += 1;
        }
        Ok(count)
    }

    /// A dependent column can only replace another: trading them leaves the fit, and lowers the
    /// penalty. Gives whether it did.
    fn trade(&mut self, entrant: Outsider, combination: &[f64]) -> Result<bool> {
        let sign = entrant.correlation.signum();
        let direction: Vec<f64> = combination.iter().map(|part| -sign * part).collect();
        let exit = self.advance(&direction, f64::INFINITY)?;
        Ok(exit.is_some_and(|exit| self.enter(entrant, exit.distance).is_ok()))
    }

    /// With a coefficient of this size.
    fn enter(&mut self, entrant: Outsider, size: f64) -> Result<(), Dependent> {
        let (column, sign) = (entrant.column, entrant.correlation.signum());
        self.factor.push(column)?;
        self.active.push(Active {
            column,
            sign,
            coefficient: sign * size,
            length: self.products.length(column),
        });
        Ok(())
    }

    /// Moves along `direction`, up to `limit` times it, stopping where a coefficient reaches zero
    /// and leaves.
    fn advance(&mut self, direction: &[f64], limit: f64) -> Result<Option<Exit>> {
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
        let Some(blocker) = blocker else {
            return Ok(None);
        };
        let column = self.active.remove(blocker).column;
        if self.factor.remove(blocker) == Removal::ByRestarting {
            self.factor_afresh()?;
        }
        Ok(Some(Exit { column, distance }))
    }
}
