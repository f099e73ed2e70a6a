//! Whether a smooth has too few knots to follow the data.

use crate::error::Result;
use crate::formula::SmoothCurve;
use crate::model::Sample;
use crate::numeric::distributions::chi_square_tail;

/// A smooth that uses more of its degrees of freedom is held back by its knots, not its penalty.
const NEARLY_ALL: f64 = 0.9;
/// Residuals are averaged in this many bins between two knots, which resolves what a smooth of
/// twice the knots could follow.
const BINS_PER_GAP: usize = 4;
/// Strict, since every summary makes the test for each of its smooths.
const SIGNIFICANT: f64 = 0.001;
/// A pattern that holds less of the residuals' variance is not worth more knots.
const SHARE_THAT_MATTERS: f64 = 0.01;

pub fn uses_nearly_all(curve: &SmoothCurve, edf: f64) -> bool {
    edf > NEARLY_ALL * curve.slots.len() as f64
}

#[derive(Clone, Copy, Default)]
struct Bin {
    observations: f64,
    sum: f64,
}

/// Whether Pearson's residuals still follow the smooth's input. A wave that is much too quick for
/// the knots leaves the smooth straight, so its degrees of freedom do not show it.
pub fn leaves_a_pattern(curve: &SmoothCurve, sample: &Sample, residuals: &[f64]) -> Result<bool> {
    let knots = curve.basis.knots();
    let inputs = curve.variable.node().per_row(&sample.rows)?;
    let mut bins = vec![Bin::default(); BINS_PER_GAP * (knots.len() - 1)];
    let mut squares = 0.0;
    for (row, (&x, &residual)) in inputs.values().iter().zip(residuals).enumerate() {
        let frequency = sample.rows.frequency(row);
        let bin = &mut bins[bin_of(x, knots)];
        bin.observations += frequency;
        bin.sum += frequency * residual;
        squares += frequency * residual * residual;
    }
    bins.retain(|bin| bin.observations > 0.0);
    let total: f64 = bins.iter().map(|bin| bin.sum).sum();
    let of_mean = total * total / sample.n();
    let of_bins = bins.iter().map(|bin| bin.sum * bin.sum / bin.observations);
    let (between, squares) = (of_bins.sum::<f64>() - of_mean, squares - of_mean);
    let (chi_square, df) = (sample.n() * between / squares, bins.len() as f64);
    let matters = chi_square - df > SHARE_THAT_MATTERS * sample.n();
    Ok(matters && chi_square_tail(chi_square, df) < SIGNIFICANT)
}

fn bin_of(x: f64, knots: &[f64]) -> usize {
    let gap = knots[1..knots.len() - 1].partition_point(|&knot| knot <= x);
    let share = (x - knots[gap]) / (knots[gap + 1] - knots[gap]);
    gap * BINS_PER_GAP + ((share * BINS_PER_GAP as f64) as usize).min(BINS_PER_GAP - 1)
}
