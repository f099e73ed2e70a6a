//! The shape and the serial correlation of residuals, in a form that merges.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::normality::Shape;
use crate::numeric::stats::sum_by;
use crate::scan::Merge;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ResidualShape {
    pub shape: Shape,
    /// The sum of the squared differences of neighbours.
    steps: f64,
    first: f64,
    last: f64,
}

impl ResidualShape {
    /// `in_time` gives the position of the residual at each place in time.
    pub fn of(
        residuals: &[f64],
        frequencies: Option<&[f64]>,
        in_time: impl Fn(usize) -> usize,
    ) -> Self {
        let at = |place: usize| residuals[in_time(place)];
        let last = residuals.len().checked_sub(1);
        Self {
            shape: Shape::of(residuals, frequencies),
            steps: sum_by(last.unwrap_or(0), &|place| {
                (at(place + 1) - at(place)).powi(2)
            }),
            first: last.map_or(f64::NAN, |_| at(0)),
            last: last.map_or(f64::NAN, at),
        }
    }

    pub fn durbin_watson(&self) -> f64 {
        self.steps / self.shape.sums.squares_about_zero()
    }
}

impl Merge for ResidualShape {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.shape = self.shape.with(&later.shape);
        self.steps += (later.first - self.last).powi(2) + later.steps;
        self.last = later.last;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_give_the_figures_of_the_whole() {
        let residuals = [2.0, 2.0, -1.0, 4.0, -7.0, 0.5];
        let of = |part: &[f64]| ResidualShape::of(part, None, |place| place);
        let mut merged = of(&residuals[..2]);
        for part in [&residuals[2..3], &residuals[3..]] {
            merged.merge(of(part), &Context::default()).unwrap();
        }
        let figures = |it: ResidualShape| [it.durbin_watson(), it.shape.skew, it.shape.kurtosis];
        for (got, expected) in figures(merged).into_iter().zip(figures(of(&residuals))) {
            assert!((got - expected).abs() < 1e-14, "{got} is not {expected}");
        }
    }
}
