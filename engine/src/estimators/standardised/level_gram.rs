//! The products of centred columns beside eliminated levels. Centring would fill the levels' blocks
//! in, so the constant stays as a column that no penalty touches.

use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::cross::Cross;
use crate::numeric::level_blocks::LevelBlocks;
use crate::numeric::operator::Operator;
use crate::numeric::solve::{Dependent, GrowingFactor};
use std::sync::Arc;

/// Halvings, which leave about the rounding of the cross-products.
const BISECTIONS: usize = 50;

/// A column's slot is one more than its index. Where nothing is centred, the constant is zero.
#[derive(Clone)]
pub struct LevelGram(Arc<Cross>);

/// Of some of its columns, with a ridge.
pub struct LevelFactor {
    factor: GrowingFactor,
    /// 1 if the constant leads the factor's slots, and otherwise 0.
    constants: usize,
}

impl LevelGram {
    /// Of the slots after the constant, times these factors.
    pub fn new(cross: &Cross, factors: &[f64], is_centred: bool) -> Self {
        let by_slot = [&[f64::from(is_centred)], factors].concat();
        Self(cross.scaled(&by_slot).into())
    }

    pub fn levels(&self) -> &Arc<LevelBlocks> {
        self.0.levels()
    }

    fn width(&self) -> usize {
        self.0.size() - 1
    }

    /// What centring takes from a slot's product with something that has this sum.
    fn of_means(&self, slot: usize, sum: f64) -> f64 {
        match self.0[(0, 0)] {
            0.0 => 0.0,
            weight => self.0[(0, slot)] * sum / weight,
        }
    }

    pub fn between(&self, a: usize, b: usize) -> f64 {
        self.0[(a + 1, b + 1)] - self.of_means(a + 1, self.0[(0, b + 1)])
    }

    /// Each column's product with this combination of them all.
    pub fn times(&self, weights: &[f64]) -> Vec<f64> {
        let products = self.0.times(&[&[0.0], weights].concat());
        let centred = |slot: usize| products[slot] - self.of_means(slot, products[0]);
        (1..products.len()).map(centred).collect()
    }

    /// Written out.
    pub fn matrix(&self) -> Result<Matrix> {
        let width = self.width();
        require_memory((width * width) as f64, "this fit")?;
        Ok(Matrix::from_fn(width, width, |a, b| self.between(a, b)))
    }

    /// With no column yet.
    pub fn factor(&self, ridge: f64) -> LevelFactor {
        let mut factor = GrowingFactor::new(self.0.clone(), ridge);
        let constants = usize::from(factor.push(0, 0.0).is_ok());
        LevelFactor { factor, constants }
    }

    /// Of all the columns that the ridge leaves independent.
    fn whole_factor(&self, ridge: f64, context: &Context) -> Result<LevelFactor> {
        let mut factor = self.factor(ridge);
        for column in self.varying() {
            context.checkpoint()?;
            _ = factor.push(column, 0.0);
        }
        Ok(factor)
    }

    fn varying(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.width()).filter(|column| self.0[(column + 1, column + 1)] > 0.0)
    }

    /// The coefficients under this ridge, given each column's product with the response.
    pub fn ridge_fit(&self, xty: &[f64], ridge: f64, context: &Context) -> Result<Vec<f64>> {
        let factor = self.whole_factor(ridge, context)?;
        let solution = factor.solve(factor.columns().map(|column| xty[column]));
        let mut coefficients = vec![0.0; self.width()];
        for (column, value) in factor.columns().zip(solution) {
            coefficients[column] = value;
        }
        Ok(coefficients)
    }

    /// The trace of that fit's hat matrix, the intercept aside.
    pub fn effective_slopes(&self, ridge: f64, context: &Context) -> Result<f64> {
        let LevelFactor { factor, constants } = self.whole_factor(ridge, context)?;
        let variances = factor.inverse_diagonal(context)?;
        Ok(variances[constants..]
            .iter()
            .map(|it| 1.0 - ridge * it)
            .sum())
    }

    pub fn largest_eigenvalue(&self, context: &Context) -> Result<f64> {
        let times = &|weights: &[f64]| self.times(weights);
        let operator = Operator {
            width: self.width(),
            times,
            transposed_times: times,
        };
        // It is missing where every column is zero.
        Ok(operator.spectral_norm(context)?.max(0.0))
    }

    /// Of the columns that vary: the most that can be taken from their squares and leave a factor.
    pub fn least_eigenvalue(&self, context: &Context) -> Result<f64> {
        let squares = self.varying().map(|column| self.between(column, column));
        let (mut low, mut high) = (0.0, squares.reduce(f64::min).unwrap_or(0.0));
        for _ in 0..BISECTIONS {
            context.checkpoint()?;
            let middle = high.midpoint(low);
            let mut factor = self.factor(-middle);
            match self
                .varying()
                .all(|column| factor.push(column, 0.0).is_ok())
            {
                true => low = middle,
                false => high = middle,
            }
        }
        Ok(low)
    }
}

impl LevelFactor {
    /// In the order in which they joined.
    pub fn columns(&self) -> impl Iterator<Item = usize> + '_ {
        self.factor.slots()[self.constants..]
            .iter()
            .map(|slot| slot - 1)
    }

    /// As [`GrowingFactor::push`].
    pub fn push(&mut self, column: usize, least_share: f64) -> Result<(), Dependent> {
        let without_constant = |Dependent(mut all)| Dependent(all.split_off(self.constants));
        self.factor
            .push(column + 1, least_share)
            .map_err(without_constant)
    }

    /// The combination of its columns that has these products with them.
    pub fn solve(&self, products: impl Iterator<Item = f64>) -> Vec<f64> {
        let products = std::iter::repeat_n(0.0, self.constants).chain(products);
        self.factor
            .solve(products.collect())
            .split_off(self.constants)
    }
}
