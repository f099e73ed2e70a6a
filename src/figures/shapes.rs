//! The marks that sum up a sample: points, a density curve and a box.

use super::groups::Counted;
use crate::numeric::stats::{centred_sum_of_squares, linspace, quantiles_of_counted, range};
use crate::report::figure::{Ink, Layer, Mark, Point, zipped};
use std::f64::consts::TAU;

/// So many that binning the values moves none by more than a small part of the bandwidth.
const DENSITY_BINS: usize = 1024;
/// Enough for a curve to look smooth.
const DENSITY_POINTS: usize = 240;
/// The most bandwidths in the data's range: a narrower peak could fall between the curve's points.
const MOST_BANDWIDTHS: f64 = 200.0;
/// How far the curve goes beyond the data, in bandwidths; a kernel has all but vanished by then.
const TAIL_BANDWIDTHS: f64 = 3.0;
/// The interquartile range of the standard normal distribution.
const NORMAL_IQR: f64 = 1.34;

/// Tukey's reach of a whisker, in interquartile ranges.
const WHISKER_REACH: f64 = 1.5;

/// The finite points of these rows. Where there are weights, a point's area goes with its own.
pub fn scatter(x: &[f64], y: &[f64], weights: Option<&[f64]>, rows: &[u32]) -> Mark {
    let point = |row: usize| -> Point { (x[row], y[row]) };
    let rows = rows.iter().map(|&row| row as usize);
    let rows = rows.filter(|&row| x[row].is_finite() && y[row].is_finite());
    match weights {
        None => Mark::Points(rows.map(point).collect()),
        Some(weights) => Mark::Bubbles(rows.map(|row| (point(row), weights[row])).collect()),
    }
}

/// A Gaussian kernel estimate, as its values and their heights. The sample is binned first, so that
/// the time does not grow with the curve's points.
fn kernel_estimate(sample: &Counted) -> (Vec<f64>, Vec<f64>) {
    let (least, most) = range(&sample.values);
    let bandwidth = silverman_bandwidth(sample).max((most - least) / MOST_BANDWIDTHS);
    let low = least - TAIL_BANDWIDTHS * bandwidth;
    let high = most + TAIL_BANDWIDTHS * bandwidth;
    let mut counts = vec![0.0; DENSITY_BINS];
    for (value, count) in sample.pairs() {
        let bin = ((value - low) / (high - low) * DENSITY_BINS as f64) as usize;
        counts[bin.min(DENSITY_BINS - 1)] += count;
    }
    let normaliser = sample.total() * bandwidth * TAU.sqrt();
    let grid = linspace(low, high, DENSITY_POINTS);
    let mut heights = Vec::with_capacity(grid.len());
    for x in &grid {
        let mut total = 0.0;
        for (bin, count) in counts.iter().enumerate() {
            let centre = low + (high - low) * (bin as f64 + 0.5) / DENSITY_BINS as f64;
            let z = (centre - x) / bandwidth;
            total += count * (-0.5 * z.powi(2)).exp();
        }
        heights.push(total / normaliser);
    }
    (grid, heights)
}

/// An area and its outline. On a logarithmic axis it is the density of log₁₀ of the values.
pub fn density(sample: &Counted, is_log: bool) -> [Mark; 2] {
    let (grid, heights) = if is_log {
        let positive = || sample.pairs().filter(|(value, _)| *value > 0.0);
        let (grid, heights) = kernel_estimate(&Counted {
            values: positive().map(|(value, _)| value.log10()).collect(),
            counts: Some(positive().map(|(_, count)| count).collect()),
        });
        (grid.iter().map(|&it| 10f64.powf(it)).collect(), heights)
    } else {
        kernel_estimate(sample)
    };
    [
        Mark::band(&grid, &vec![0.0; grid.len()], &heights),
        Mark::Line(zipped(&grid, &heights)),
    ]
}

fn quantiles(sample: &Counted, probabilities: &[f64]) -> Vec<f64> {
    quantiles_of_counted(&sample.values, sample.counts.as_deref(), probabilities)
}

/// Silverman's rule of thumb, with fallbacks for a sample whose middle half, or whole, is constant.
fn silverman_bandwidth(sample: &Counted) -> f64 {
    let quartiles = quantiles(sample, &[0.25, 0.75]);
    let squares = centred_sum_of_squares(&sample.values, sample.counts.as_deref());
    let sd = (squares / (sample.total() - 1.0)).sqrt();
    let robust_sd = sd.min((quartiles[1] - quartiles[0]) / NORMAL_IQR);
    let is_usable = |scale: &f64| *scale > 0.0 && scale.is_finite();
    let scale = [robust_sd, sd].into_iter().find(is_usable);
    0.9 * scale.unwrap_or(1.0) * sample.total().powf(-0.2)
}

/// Tukey's box at `place`: quartiles, whiskers to the last values within reach, and those beyond.
pub fn box_at(
    sample: &Counted,
    place: f64,
    half_width: f64,
    series: usize,
    name: &str,
) -> Vec<Layer> {
    if sample.values.is_empty() {
        return Vec::new();
    }
    let quartiles = quantiles(sample, &[0.25, 0.5, 0.75]);
    let [lower, median, upper] = [0, 1, 2].map(|index| quartiles[index]);
    let reach = WHISKER_REACH * (upper - lower);
    let fences = lower - reach..=upper + reach;
    let (inside, outside): (Vec<f64>, Vec<f64>) =
        (sample.values.iter()).partition(|value| fences.contains(*value));
    let (least, most) = range(&inside);
    let left = place - half_width;
    let right = place + half_width;
    let whiskers = [
        ((place, least), (place, lower)),
        ((place, upper), (place, most)),
    ];
    let outliers = outside.into_iter().map(|value| (place, value)).collect();
    vec![
        Mark::segments(whiskers).series(series),
        Mark::Blocks(vec![((left, lower), (right, upper))])
            .series(series)
            .named(name),
        Mark::segments([((left, median), (right, median))]).in_ink(Ink::Dark),
        Mark::Points(outliers).series(series),
    ]
}
