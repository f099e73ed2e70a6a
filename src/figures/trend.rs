//! A smooth curve through a scatter: a local line through binned points, with a Gaussian window.

use crate::numeric::stats::{linspace, quantiles, range};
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

pub fn trend(x: &[f64], y: &[f64]) -> Layer {
    let ends = quantiles(x, &ENDS);
    let bins = binned(x, y);
    let points = linspace(ends[0], ends[1], POINTS)
        .into_iter()
        .map(|at| (at, local_line(&bins, at, ends[1] - ends[0])));
    Mark::Line(points.collect()).series(1).clipped()
}

/// The bins that are not empty.
fn binned(x: &[f64], y: &[f64]) -> Vec<Bin> {
    let (low, high) = range(x);
    let mut bins = vec![Bin::default(); BINS];
    for (&x, &y) in x.iter().zip(y).filter(|(_, y)| y.is_finite()) {
        let index = ((x - low) / (high - low) * BINS as f64) as usize;
        let bin = &mut bins[index.min(BINS - 1)];
        bin.count += 1.0;
        bin.sum_x += x;
        bin.sum_y += y;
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
