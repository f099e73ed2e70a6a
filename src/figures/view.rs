//! The stretch of an axis that is to be seen, which a curve or a surface must cover.

use super::labels::axis_of;
use crate::numeric::stats::{linspace, range};
use crate::report::figure::{Axis, Scale};
use crate::table::Vector;

#[derive(Clone, Copy, Default)]
pub struct AxisView {
    pub limits: Option<(f64, f64)>,
    pub is_log: bool,
}

impl AxisView {
    /// The limits, or else the range of the values that the axis has a place for.
    pub(super) fn span(self, values: &[f64]) -> (f64, f64) {
        let mut placed = values.to_vec();
        if self.is_log && values.iter().any(|&value| value > 0.0) {
            placed.retain(|&value| value > 0.0);
        }
        self.limits.unwrap_or_else(|| range(&placed))
    }

    /// Values that look evenly spaced.
    pub fn grid(self, (low, high): (f64, f64), count: usize) -> Vec<f64> {
        if !self.is_log || low <= 0.0 {
            return linspace(low, high, count);
        }
        let logarithms = linspace(low.ln(), high.ln(), count);
        let mut grid: Vec<f64> = logarithms.into_iter().map(f64::exp).collect();
        // Rounding must not move the ends.
        grid[0] = low;
        grid[count - 1] = high;
        grid
    }

    pub(super) fn axis(self, label: &str, values: &Vector) -> Axis {
        let mut axis = axis_of(label, values);
        if self.is_log && axis.scale == Scale::Linear {
            axis.scale = Scale::Log;
        }
        axis
    }
}
