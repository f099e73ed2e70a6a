//! The range of k standard normal values, over an independent estimate of their standard deviation.
//!
//! Its tail is that of the range itself (Hartley, 1942), averaged over the distribution of the
//! estimate. Both integrands are smooth and vanish at their ends, where the trapezoidal rule
//! converges geometrically (Trefethen and Weideman, 2014). Nothing is subtracted from 1, so the far
//! tail keeps its digits.

use super::distributions::{normal_tail, t_critical};
use foldhash::HashMap;
use std::f64::consts::{SQRT_2, TAU};

/// About half the standard deviation of the greatest of a thousand values.
const NORMAL_STEP: f64 = 0.15;
/// Beyond this the normal density is below rounding.
const NORMAL_REACH: f64 = 8.5;
/// The logarithm of the range of a thousand values has about twice this standard deviation.
const WIDEST_LOG_STEP: f64 = 0.04;
/// The step in the estimate's logarithm, in its standard deviations.
const LOG_STEP: f64 = 0.7;
/// From here on the estimate is exact to the digits that a p-value is read to.
const PRACTICALLY_INFINITE_DF: f64 = 1e9;
/// The critical value's first bracket is narrower than the value, so this leaves twelve digits.
const BISECTIONS: usize = 40;

pub struct StudentizedRange {
    count: f64,
    df: f64,
    /// Of the grid in the logarithm of the range.
    step: f64,
    /// The range's tail at each point of the grid that was needed, which all quantiles share.
    range_tails: HashMap<i64, f64>,
    /// The sum of [`Self::density`] over the grid.
    total_density: f64,
}

impl StudentizedRange {
    /// Of at least two values. `df` is above zero, and may be infinite.
    pub fn new(count: usize, df: f64) -> Self {
        let step = WIDEST_LOG_STEP.min(LOG_STEP / (2.0 * df).sqrt());
        let total_density = if df < PRACTICALLY_INFINITE_DF {
            sum_outwards(0, |point| density(point as f64 * step, df))
        } else {
            1.0
        };
        Self {
            count: count as f64,
            df,
            step,
            range_tails: HashMap::default(),
            total_density,
        }
    }

    /// P(Q > q).
    pub fn tail(&mut self, q: f64) -> f64 {
        let Self {
            count, df, step, ..
        } = *self;
        match q {
            ..=0.0 => return 1.0,
            f64::INFINITY => return 0.0,
            _ if df >= PRACTICALLY_INFINITE_DF => return range_tail(q, count),
            _ => {}
        }
        // The integrand peaks near here, since the range's tail falls as exp(−w²/4).
        let peak = q.ln() - (q * q / (2.0 * df)).ln_1p() / 2.0;
        let total = sum_outwards((peak / step).round() as i64, |point| {
            let log_range = point as f64 * step;
            let known = self.range_tails.entry(point);
            let tail = known.or_insert_with(|| range_tail(log_range.exp(), count));
            *tail * density(log_range - q.ln(), df)
        });
        (total / self.total_density).min(1.0)
    }

    /// The q for which P(Q ≤ q) = level. It lies between that of one pair and Bonferroni's bound.
    pub fn critical(&mut self, level: f64) -> f64 {
        let alpha = 1.0 - level;
        let pairs = self.count * (self.count - 1.0) / 2.0;
        let mut low = SQRT_2 * t_critical(level, self.df);
        let mut high = SQRT_2 * t_critical(1.0 - alpha / pairs, self.df);
        for _ in 0..BISECTIONS {
            let middle = (low * high).sqrt();
            if self.tail(middle) > alpha {
                low = middle;
            } else {
                high = middle;
            }
        }
        high
    }
}

/// Of the logarithm of the estimated standard deviation, up to a constant.
fn density(log_sd: f64, df: f64) -> f64 {
    (df * (log_sd - (2.0 * log_sd).exp_m1() / 2.0)).exp()
}

/// The sum of a function with one peak, from near that peak until its terms no longer count.
fn sum_outwards(start: i64, mut term: impl FnMut(i64) -> f64) -> f64 {
    let mut total = term(start);
    for direction in [-1, 1] {
        for distance in 1.. {
            let next = term(start + direction * distance);
            total += next;
            if next <= f64::EPSILON * total || next.is_nan() {
                break;
            }
        }
    }
    total
}

/// P(range > w): the greatest value is z, and not all the others lie within w of it.
fn range_tail(w: f64, count: f64) -> f64 {
    let integrand = |z: f64| {
        let below = normal_tail(-z);
        let too_far_below = (normal_tail(w - z) / below).min(1.0);
        let not_all_within = -((count - 1.0) * (-too_far_below).ln_1p()).exp_m1();
        (-z * z / 2.0).exp() * below.powf(count - 1.0) * not_all_within
    };
    // A wide range most likely has its ends at ±w/2.
    let first = w / 2.0 - NORMAL_REACH;
    let points = 0..=(2.0 * NORMAL_REACH / NORMAL_STEP) as usize;
    let values = points.map(|point| integrand(first + point as f64 * NORMAL_STEP));
    (values.sum::<f64>() * NORMAL_STEP * count / TAU.sqrt()).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::distributions::t_two_sided;

    #[test]
    fn two_values_give_the_t_distribution_far_into_its_tail() {
        for df in [1.0, 3.0, 50.0, 1e5, f64::INFINITY] {
            let mut range = StudentizedRange::new(2, df);
            for t in [1e-3, 1.0, 4.0, 25.0] {
                let ratio = range.tail(SQRT_2 * t) / t_two_sided(t, df);
                assert!((ratio - 1.0).abs() < 1e-8, "{df} {t} {ratio}");
            }
        }
    }

    #[test]
    fn tails_and_critical_values_match_r() {
        // ptukey(q, k, df, lower.tail=FALSE) in R 4.2, which has about eight digits.
        for (q, count, df, expected) in [
            (3.5, 3, 10.0, 0.0771033108),
            (5.0, 10, 5.0, 0.1666515023),
            (6.0, 100, 120.0, 0.0919285228),
            (4.0, 5, f64::INFINITY, 0.0376960682),
            (7.0, 400, f64::INFINITY, 0.0352635637),
        ] {
            let mut range = StudentizedRange::new(count, df);
            assert!((range.tail(q) - expected).abs() < 1e-7, "{count} {df}");
            assert!((range.critical(1.0 - expected) / q - 1.0).abs() < 1e-6);
        }
    }
}
