//! The penalised deviance near a point, as the quadratic problem that the active-set solver takes.

use crate::context::Context;
use crate::error::Result;
use crate::estimators::penalised::active_set::ActiveSet;
use crate::estimators::standardised::{LevelGram, Products, divided};
use crate::numeric::Matrix;
use crate::numeric::cross::Cross;
use crate::numeric::kernels::dot;
use crate::numeric::spectrum::Spectrum;
use crate::scan::Merge;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// l1 Σ|β| + ½ l2 Σβ², which is added to half the deviance.
#[derive(Clone, Copy)]
pub struct Penalty {
    pub l1: f64,
    pub l2: f64,
}

impl Penalty {
    /// It leaves only the intercept.
    pub const TOTAL: Self = Self {
        l1: f64::MAX,
        l2: 0.0,
    };

    pub fn new(lambda: f64, mix: f64) -> Self {
        Self {
            l1: lambda * mix / 2.0,
            l2: lambda * (1.0 - mix),
        }
    }

    pub fn of(self, coefficient: f64) -> f64 {
        self.l1 * coefficient.abs() + self.l2 * coefficient * coefficient / 2.0
    }
}

/// Coefficients, the intercept first, with what a pass over the rows found there.
#[derive(Serialize, Deserialize)]
pub struct Point {
    pub coefficients: Vec<f64>,
    pub deviance: f64,
    /// Of minus half the deviance.
    pub gradient: Vec<f64>,
}

impl Merge for Point {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.deviance += later.deviance;
        self.gradient.merge(later.gradient, context)
    }
}

pub struct Quadratic {
    /// The slots that may move, ascending from the constant's.
    slots: Vec<usize>,
    /// Their cross-products under the working weights.
    information: Cross,
    /// For each slot but the constant: what turns a penalised coefficient into its own.
    factors: Vec<f64>,
    /// Of the penalised columns, with the intercept solved out.
    gram: Arc<Products>,
    solver: ActiveSet,
}

impl Quadratic {
    /// The penalty sees each coefficient times its scale; one of scale 0 stays at zero.
    pub fn new(
        slots: Vec<usize>,
        information: Cross,
        scales: &[f64],
        guess: &[f64],
        context: &Context,
    ) -> Self {
        let penalised = &slots[1..];
        let factors: Vec<f64> = penalised
            .iter()
            .map(|&slot| divided(1.0, scales[slot]))
            .collect();
        let gram = Arc::new(centred_products(&information, &factors));
        let guess: Vec<f64> = penalised
            .iter()
            .map(|&slot| guess[slot] * scales[slot])
            .collect();
        Self {
            solver: ActiveSet::starting_at(&guess, gram.clone(), context),
            slots,
            information,
            factors,
            gram,
        }
    }

    pub fn moves(&self, slot: usize) -> bool {
        self.slots.binary_search(&slot).is_ok()
    }

    /// The coefficients at the minimum of the quadratic about `from`, and whether it was reached.
    pub fn minimum(&mut self, from: &Point, penalty: Penalty) -> Result<(Vec<f64>, bool)> {
        let penalised = || self.slots[1..].iter().zip(&self.factors).enumerate();
        let total_weight = self.information[(0, 0)];
        let centre = |index: usize| divided(self.information[(0, index + 1)], total_weight);
        let undoing = penalised()
            .map(|(index, (&slot, &factor))| (index, -divided(from.coefficients[slot], factor)));
        let undoing = Vec::from_iter(undoing.filter(|it| it.1 != 0.0));
        let slopes = Vec::from_iter(penalised().map(|(index, (&slot, factor))| {
            (from.gradient[slot] - centre(index) * from.gradient[0]) * factor
        }));
        let all = Vec::from_iter(0..slopes.len());
        self.solver.xty = self.gram.left_by(&undoing, &slopes, &all, 0.0);
        let is_reached = self.solver.solve(penalty.l1, penalty.l2)?;

        let mut coefficients = from.coefficients.clone();
        coefficients[0] += divided(from.gradient[0], total_weight);
        for ((index, (&slot, factor)), solved) in penalised().zip(self.solver.coefficients()) {
            coefficients[slot] = solved * factor;
            coefficients[0] -= centre(index) * (coefficients[slot] - from.coefficients[slot]);
        }
        Ok((coefficients, is_reached))
    }

    /// Σ w (change of the linear predictor)² between two sets of coefficients.
    pub fn squared_distance(&self, from: &[f64], to: &[f64]) -> f64 {
        let step = self.difference(to, from);
        dot(&step, &self.information.times(&step)).max(0.0)
    }

    /// The share by which it mispredicts the change of the gradient between two points.
    pub fn error_between(&self, from: &Point, to: &Point) -> f64 {
        let expected = self
            .information
            .times(&self.difference(&to.coefficients, &from.coefficients));
        let actual = self.difference(&from.gradient, &to.gradient);
        let (mut missed, mut whole) = (0.0, 0.0);
        for (index, (expected, actual)) in expected.iter().zip(actual).enumerate() {
            let squares = self.information[(index, index)];
            missed += divided((actual - expected).powi(2), squares);
            whole += divided(expected * expected, squares);
        }
        divided(missed, whole).sqrt()
    }

    /// The trace of ridge's hat matrix, the intercept aside.
    pub fn effective_slopes(&self, l2: f64, context: &Context) -> Result<f64> {
        match &*self.gram {
            Products::Levels(gram) => gram.effective_slopes(l2, context),
            products => {
                let all = Vec::from_iter(0..self.factors.len());
                let columns = all
                    .iter()
                    .flat_map(|&column| products.between(column, &all));
                let gram = Matrix::from_iterator(all.len(), all.len(), columns);
                Ok(Spectrum::of_cross_products(&gram, &[], context)?.effective_count(l2))
            }
        }
    }

    fn difference(&self, a: &[f64], b: &[f64]) -> Vec<f64> {
        self.slots.iter().map(|&slot| a[slot] - b[slot]).collect()
    }
}

/// Of the slots after the constant, times these factors, with the constant solved out.
fn centred_products(information: &Cross, factors: &[f64]) -> Products {
    if !information.levels().is_empty() {
        return Products::Levels(LevelGram::new(information, factors, true));
    }
    let information = information.matrix();
    Products::Held(Arc::new(Matrix::from_fn(
        factors.len(),
        factors.len(),
        |a, b| {
            let centre = divided(information[(0, a + 1)], information[(0, 0)]);
            (information[(a + 1, b + 1)] - centre * information[(0, b + 1)])
                * factors[a]
                * factors[b]
        },
    )))
}
