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
}

impl Sums {
    /// None of the values is missing.
    pub fn of(values: &[f64], weights: Option<&[f64]>) -> Self {
        let weight = |at: usize| weights.map_or(1.0, |weights| weights[at]);
        let mean = weighted_mean(values, weights);
        Self {
            count: weights.map_or(values.len() as f64, sum),
            total: sum_by(values.len(), &|at| weight(at) * values[at]),
            mean,
            squares: sum_by(values.len(), &|at| weight(at) * (values[at] - mean).powi(2)),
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
        let between = (other.mean - self.mean).powi(2) * self.count * (other.count / count);
        Self {
            count,
            total: self.total + other.total,
            mean: blended([self.mean, other.mean], [self.count, other.count]),
            squares: self.squares + other.squares + between,
        }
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
        assert!((whole.squares - 62.0).abs() < 1e-2);
    }

    #[test]
    fn an_infinite_value_makes_the_mean_infinite() {
        let parts = [[f64::INFINITY], [1.0]].map(|part| Sums::of(&part, None));
        assert_eq!(parts[0].with(&parts[1]).mean, f64::INFINITY);
    }
}
