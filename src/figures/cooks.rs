//! Contours of Cook's distance, on axes of leverage and standardised residual.

use crate::analysis::influence::HIGH_COOKS;
use crate::numeric::stats::{linspace, range};
use crate::report::figure::{Layer, Mark};
use crate::words::trimmed;

/// Contours of Cook's distance end at this multiple of the greatest leverage, past the panel's edge.
const CONTOUR_REACH: f64 = 1.1;
/// Enough for them to look smooth.
const CONTOUR_POINTS: usize = 200;

/// For a model of `rank` parameters, whose rows have these leverages and distances.
pub fn contours(leverages: &[f64], cooks: &[f64], rank: f64) -> Vec<Layer> {
    let (_, greatest) = range(leverages);
    let levels = levels(cooks).into_iter();
    levels
        .flat_map(|level| contour(level, rank, greatest))
        .collect()
}

/// The customary two, and where no row comes near those, a round one that the furthest row passes.
fn levels(cooks: &[f64]) -> Vec<f64> {
    let (_, greatest) = range(cooks);
    let power = 10f64.powf(greatest.log10().floor());
    let mut round = [5.0, 2.0, 1.0].into_iter().map(|factor| factor * power);
    let passed = round.find(|level| *level <= greatest && greatest < HIGH_COOKS);
    passed.into_iter().chain([HIGH_COOKS, 1.0]).collect()
}

/// The standardised residuals, of either sign, at which Cook's distance is `level`.
fn contour(level: f64, rank: f64, greatest_leverage: f64) -> [Layer; 2] {
    let end = (CONTOUR_REACH * greatest_leverage).min(1.0);
    // At zero leverage they are infinite.
    let leverages = linspace(end / CONTOUR_POINTS as f64, end, CONTOUR_POINTS);
    [1.0, -1.0].map(|sign| {
        let point = |&h: &f64| (h, sign * (level * rank * (1.0 - h) / h).sqrt());
        let line = Mark::Dashed(leverages.iter().map(point).collect()).series(1);
        line.light().labelled(trimmed(level, 1)).clipped()
    })
}
