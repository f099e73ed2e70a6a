//! Tests and intervals that hold the error rate of a whole family of pairwise comparisons.

use super::results::{interval_of, symmetric_intervals};
use crate::context::Context;
use crate::error::Result;
use crate::model::Quantity;
use crate::numeric::stats::order;
use crate::numeric::studentized_range::StudentizedRange;
use std::f64::consts::SQRT_2;

/// In a balanced design, the pairs' degrees of freedom differ by no more than this rounding.
const SAME_DF: f64 = 1e-8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adjustment {
    /// With each pair's own standard error (Kramer, 1956).
    Tukey,
    Holm,
    Bonferroni,
    None,
}

/// The comparisons among some means.
pub(super) struct Family<'a> {
    pub pairs: &'a [[usize; 2]],
    /// One for each pair.
    pub differences: &'a [Quantity],
}

pub(super) struct Adjusted {
    pub p: Vec<f64>,
    pub intervals: Vec<[f64; 2]>,
}

impl Family<'_> {
    /// A comparison that has no test does not count against the others.
    pub fn adjust(&self, method: Adjustment, level: f64, context: &Context) -> Result<Adjusted> {
        let mut p: Vec<f64> = self.differences.iter().map(Quantity::p).collect();
        let tested: Vec<usize> = (0..p.len()).filter(|&pair| !p[pair].is_nan()).collect();
        let count = tested.len() as f64;
        let mut level_of_each = 1.0 - (1.0 - level) / count;
        match method {
            _ if tested.len() < 2 => level_of_each = level,
            Adjustment::None => level_of_each = level,
            Adjustment::Tukey => return self.tukey(&tested, level, context),
            Adjustment::Holm => step_down(&mut p, &tested),
            Adjustment::Bonferroni => {
                for &pair in &tested {
                    p[pair] = (count * p[pair]).min(1.0);
                }
            }
        }
        let intervals = symmetric_intervals(self.differences, level_of_each);
        Ok(Adjusted { p, intervals })
    }

    fn tukey(&self, tested: &[usize], level: f64, context: &Context) -> Result<Adjusted> {
        let means: foldhash::HashSet<usize> =
            tested.iter().flat_map(|&it| self.pairs[it]).collect();
        let mut p = vec![f64::NAN; self.pairs.len()];
        let mut intervals = symmetric_intervals(self.differences, level);
        let df = |pair: &usize| self.differences[*pair].df;
        for alike in tested.chunk_by(|a, b| (df(a) - df(b)).abs() <= SAME_DF || df(a) == df(b)) {
            let mut range = StudentizedRange::new(means.len(), df(&alike[0]));
            let critical = range.critical(level) / SQRT_2;
            for &pair in alike {
                context.checkpoint()?;
                let difference = &self.differences[pair];
                p[pair] = range.tail(SQRT_2 * difference.statistic().abs());
                intervals[pair] = interval_of(difference, critical);
            }
        }
        Ok(Adjusted { p, intervals })
    }
}

/// Holm (1979): the least p is multiplied by the number of tests, the next by one fewer, and so on.
fn step_down(p: &mut [f64], tested: &[usize]) {
    let unadjusted: Vec<f64> = tested.iter().map(|&pair| p[pair]).collect();
    let mut greatest: f64 = 0.0;
    for (rank, position) in order(&unadjusted).into_iter().enumerate() {
        let remaining = (tested.len() - rank) as f64;
        greatest = greatest.max(remaining * unadjusted[position]);
        p[tested[position]] = greatest.min(1.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holm_keeps_the_order_and_passes_over_what_is_not_tested() {
        let mut p = [0.25, f64::NAN, 0.0625, 0.3125];
        step_down(&mut p, &[0, 2, 3]);
        assert_eq!([p[0], p[2], p[3]], [0.5, 0.1875, 0.5]);
        assert!(p[1].is_nan());
    }
}
