//! The count, mean and spread of some values, in a form that merges without losing digits (Chan,
//! Golub and LeVeque, 1983).

use super::merge::{Merge, blended};
use super::stats::{sum, sum_by, weighted_mean};
use crate::context::Context;
use crate::error::Result;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sums {
    /// The sum of the weights.
    pub count: f64,
    pub total: f64,
    pub mean: f64,
    /// About the mean.
    pub squares: f64,
    /// What rounding took from the mean. Far from zero, the gap between two means needs it.
    remainder: f64,
}

/// Of two lists that go together.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PairSums {
    pub sides: [Sums; 2],
    /// About the means.
    pub products: f64,
}

impl Sums {
    /// None of the values is missing.
    pub fn of(values: &[f64], weights: Option<&[f64]>) -> Self {
        let weight = |at: usize| weights.map_or(1.0, |weights| weights[at]);
        let mean = weighted_mean(values, weights);
        let count = weights.map_or(values.len() as f64, sum);
        let deviations = sum_by(values.len(), &|at| weight(at) * (values[at] - mean));
        Self {
            count,
            total: sum_by(values.len(), &|at| weight(at) * values[at]),
            mean,
            squares: sum_by(values.len(), &|at| weight(at) * (values[at] - mean).powi(2)),
            remainder: deviations / count,
        }
    }

    /// Of values whose mean is `shift + excess`.
    pub fn about(shift: f64, excess: f64, count: f64, squares: f64) -> Self {
        let mean = shift + excess;
        Self {
            count,
            total: count * mean,
            mean,
            squares,
            remainder: (shift - mean) + excess,
        }
    }

    pub fn squares_about_zero(&self) -> f64 {
        self.squares + self.count * self.mean * self.mean
    }

    /// With divisor n − 1.
    pub fn variance(&self) -> f64 {
        if self.count > 1.0 {
            self.squares / (self.count - 1.0)
        } else {
            f64::NAN
        }
    }

    pub fn sd(&self) -> f64 {
        self.variance().sqrt()
    }

    /// With divisor n.
    pub fn population_sd(&self) -> f64 {
        (self.squares / self.count).sqrt()
    }

    pub fn with(&self, other: &Self) -> Self {
        if self.count == 0.0 || other.count == 0.0 {
            return if other.count == 0.0 { *self } else { *other };
        }
        let count = self.count + other.count;
        let (gap, share) = (self.gap_to(other), other.count / count);
        let squares = self.squares + other.squares + gap * gap * self.count * share;
        let mut both = Self::about(self.mean, self.remainder + gap * share, count, squares);
        both.total = self.total + other.total;
        if !gap.is_finite() {
            both.mean = blended([self.mean, other.mean], [self.count, other.count]);
        }
        both
    }

    /// From its mean to the other's.
    fn gap_to(&self, other: &Self) -> f64 {
        (other.mean - self.mean) + (other.remainder - self.remainder)
    }
}

impl PairSums {
    /// None of the values is missing.
    pub fn of(x: &[f64], y: &[f64]) -> Self {
        let sides = [x, y].map(|values| Sums::of(values, None));
        let product = |at: usize| (x[at] - sides[0].mean) * (y[at] - sides[1].mean);
        let products = sum_by(x.len(), &product);
        Self { sides, products }
    }

    pub fn covariance(&self) -> f64 {
        match self.sides[0].count {
            count if count > 1.0 => self.products / (count - 1.0),
            _ => f64::NAN,
        }
    }

    pub fn correlation(&self) -> f64 {
        (self.covariance() / self.sides[0].sd() / self.sides[1].sd()).clamp(-1.0, 1.0)
    }
}

impl Merge for PairSums {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        let (own, other) = (self.sides[0].count, later.sides[0].count);
        self.products += later.products;
        if own > 0.0 && other > 0.0 {
            let [x, y] = [0, 1].map(|side| self.sides[side].gap_to(&later.sides[side]));
            self.products += x * y * own * (other / (own + other));
        }
        self.sides = [0, 1].map(|side| self.sides[side].with(&later.sides[side]));
        Ok(())
    }
}

impl Merge for Sums {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        *self = self.with(&later);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_give_the_sums_of_the_whole_however_far_from_zero() {
        let values = [1.0, 2.0, 6.0, 11.0].map(|value| value + 1e12);
        let parts = [&values[..1], &[], &values[1..]].map(|part| Sums::of(part, None));
        let whole = parts[0].with(&parts[1]).with(&parts[2]);
        assert_eq!((whole.count, whole.mean), (4.0, 1e12 + 5.0));
        assert!((whole.squares - 62.0).abs() < 1e-7);
    }

    #[test]
    fn single_values_merge_to_the_last_digits() {
        let pair = |(x, y): (f64, f64)| PairSums::of(&[x + 1e12], &[y]);
        let mut whole = PairSums::of(&[], &[]);
        for point in [(1.0, 0.0), (2.0, 0.0), (7.0, 0.0), (10.0, 4.0)] {
            whole.merge(pair(point), &Context::default()).unwrap();
        }
        assert!((whole.sides[0].squares - 54.0).abs() < 1e-13);
        assert!((whole.products - 20.0).abs() < 1e-13);
    }

    #[test]
    fn an_infinite_value_makes_the_mean_infinite() {
        let parts = [[f64::INFINITY], [1.0]].map(|part| Sums::of(&part, None));
        assert_eq!(parts[0].with(&parts[1]).mean, f64::INFINITY);
    }
}
