//! The marks that sum up a sample: a histogram, a density curve and a box.

use crate::numeric::stats::{histogram, linspace, quantiles, range, variance};
use crate::report::figure::{Ink, Layer, Mark, round_step, zipped};
use std::f64::consts::TAU;

/// Rice's rule, 2∛n, gives too few bins to a small sample without these.
const EXTRA_BINS: f64 = 8.0;
/// About the columns that a terminal has for a panel.
const MOST_BINS_AIMED_AT: f64 = 60.0;
/// A bound for ranges so extreme that rounding the width goes wrong.
const MOST_BINS: usize = 200;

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

/// A histogram's bins, which have round edges.
pub struct Bins {
    start: f64,
    width: f64,
    count: usize,
}

impl Bins {
    pub fn covering(values: &[f64]) -> Self {
        let (low, high) = range(values);
        let aim = (2.0 * (values.len() as f64).cbrt() + EXTRA_BINS).min(MOST_BINS_AIMED_AT);
        let mut width = if high > low {
            round_step(high - low, aim as usize)
        } else {
            1.0
        };
        let mut start = (low / width).floor() * width;
        // Whole numbers get a bin each, centred on them.
        if width <= 1.0 && values.iter().all(|value| value.fract() == 0.0) {
            start = low - 0.5;
            width = 1.0;
        }
        Self {
            start,
            width,
            count: (((high - start) / width) as usize + 1).min(MOST_BINS),
        }
    }

    pub fn bars(&self, values: &[f64]) -> Mark {
        let edge = |bin: usize| self.start + self.width * bin as f64;
        let counts = histogram(values, self.start, edge(self.count), self.count);
        let bar = |(bin, count)| ((edge(bin), 0.0), (edge(bin + 1), count));
        Mark::Bars(counts.into_iter().enumerate().map(bar).collect())
    }
}

/// A Gaussian kernel estimate, as an area and its outline. The values are binned first, so that the
/// time does not grow with the curve's points.
pub fn density(values: &[f64], series: usize, name: &str) -> [Layer; 2] {
    let (least, most) = range(values);
    let bandwidth = silverman_bandwidth(values).max((most - least) / MOST_BANDWIDTHS);
    let low = least - TAIL_BANDWIDTHS * bandwidth;
    let high = most + TAIL_BANDWIDTHS * bandwidth;
    let counts = histogram(values, low, high, DENSITY_BINS);
    let normaliser = values.len() as f64 * bandwidth * TAU.sqrt();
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
    [
        Mark::band(&grid, &vec![0.0; grid.len()], &heights).series(series),
        Mark::Line(zipped(&grid, &heights))
            .series(series)
            .named(name),
    ]
}

/// Silverman's rule of thumb, with fallbacks for a sample whose middle half, or whole, is constant.
fn silverman_bandwidth(values: &[f64]) -> f64 {
    let quartiles = quantiles(values, &[0.25, 0.75]);
    let sd = variance(values).sqrt();
    let robust_sd = sd.min((quartiles[1] - quartiles[0]) / NORMAL_IQR);
    let scale = [robust_sd, sd].into_iter().find(|scale| *scale > 0.0);
    0.9 * scale.unwrap_or(1.0) * (values.len() as f64).powf(-0.2)
}

/// Tukey's box at `place`: quartiles, whiskers to the last values within reach, and those beyond.
pub fn box_at(
    values: &[f64],
    place: f64,
    half_width: f64,
    series: usize,
    name: &str,
) -> Vec<Layer> {
    let [lower, median, upper] = quantiles(values, &[0.25, 0.5, 0.75])[..] else {
        return Vec::new();
    };
    let reach = WHISKER_REACH * (upper - lower);
    let fences = lower - reach..=upper + reach;
    let (inside, outside): (Vec<f64>, Vec<f64>) =
        values.iter().partition(|value| fences.contains(*value));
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
