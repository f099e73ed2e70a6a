//! A smooth curve through a scatter: a local line through binned points, with a Gaussian window.

use crate::numeric::stats::{linspace, quantiles_of_counted, range};
use crate::report::figure::{Layer, Mark};

/// Far narrower than the window, so binning saves time and does not show.
const BINS: usize = 200;
/// The curve stays within these quantiles of x, since a few outlying points would bend it.
const ENDS: [f64; 2] = [0.01, 0.99];
/// The curve's span in bandwidths: enough to show a bend or two, but not noise.
const BANDWIDTHS: f64 = 7.0;
/// A little ridge keeps the slope finite where the window holds one value of x.
const RIDGE: f64 = 0.05;
/// Enough for the curve to look smooth.
const POINTS: usize = 60;

#[derive(Clone, Copy, Default)]
struct Bin {
    count: f64,
    sum_x: f64,
    sum_y: f64,
}

/// Each point counts as often as its frequency says. No `x` may be missing.
pub fn trend(x: &[f64], y: &[f64], frequencies: Option<&[f64]>) -> Layer {
    let ends = quantiles_of_counted(x, frequencies, &ENDS);
    let bins = binned(x, y, frequencies);
    let points = linspace(ends[0], ends[1], POINTS)
        .into_iter()
        .map(|at| (at, local_line(&bins, at, ends[1] - ends[0])));
    Mark::Line(points.collect()).series(1).clipped()
}

/// The bins that are not empty.
fn binned(x: &[f64], y: &[f64], frequencies: Option<&[f64]>) -> Vec<Bin> {
    let (low, high) = range(x);
    let mut bins = vec![Bin::default(); BINS];
    for (row, (&x, &y)) in x.iter().zip(y).enumerate() {
        if !y.is_finite() {
            continue;
        }
        let count = frequencies.map_or(1.0, |counts| counts[row]);
        let index = ((x - low) / (high - low) * BINS as f64) as usize;
        let bin = &mut bins[index.min(BINS - 1)];
        bin.count += count;
        bin.sum_x += count * x;
        bin.sum_y += count * y;
    }
    bins.retain(|bin| bin.count > 0.0);
    bins
}

/// The intercept of a weighted regression of y on x, with x measured from `at` in bandwidths.
fn local_line(bins: &[Bin], at: f64, span: f64) -> f64 {
    let mut total = 0.0;
    let mut sum_x = 0.0;
    let mut sum_xx = 0.0;
    let mut sum_y = 0.0;
    let mut sum_xy = 0.0;
    for bin in bins {
        let x = (bin.sum_x / bin.count - at) / span * BANDWIDTHS;
        let weight = bin.count * (-0.5 * x * x).exp();
        total += weight;
        sum_x += weight * x;
        sum_xx += weight * (x * x);
        sum_y += weight * (bin.sum_y / bin.count);
        sum_xy += weight * (x * bin.sum_y / bin.count);
    }
    sum_xx += RIDGE * total;
    (sum_xx * sum_y - sum_x * sum_xy) / (sum_xx * total - sum_x * sum_x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frequencies_bend_the_curve_as_copies_do() {
        let counted = trend(&[0.0, 1.0, 2.0], &[1.0, 5.0, 2.0], Some(&[1.0, 3.0, 1.0]));
        let expanded = trend(&[0.0, 1.0, 1.0, 1.0, 2.0], &[1.0, 5.0, 5.0, 5.0, 2.0], None);
        assert_eq!(format!("{counted:?}"), format!("{expanded:?}"));
    }
}
