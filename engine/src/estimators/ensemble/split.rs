//! The best split of a node on one column, from the sums in each of its bins.

use crate::estimators::tree::BETTER;
use std::ops::{AddAssign, Sub};

/// Means that differ by less than this differ by rounding. Targets are scaled to a range of 1.
const LEAST_DIFFERENCE: f64 = 1e-10;
/// A side is found by subtraction, so one with less than this share of the weight is rounding.
pub const LEAST_SHARE: f64 = 1e-10;
/// Levels whose means agree to one part in this many are tied, whatever the order of the rows.
const LEVEL_RESOLUTION: f64 = 1e9;

/// Over some rows: the weighted target, the weight, and the observations. With two lanes the last
/// two are one, and a histogram is a third smaller.
#[derive(Clone, Copy)]
pub struct Sums<const LANES: usize = 3>([f64; LANES]);

impl<const LANES: usize> Sums<LANES> {
    pub const ZERO: Self = Self([0.0; LANES]);

    pub fn new(total: f64, weight: f64, observations: f64) -> Self {
        Self(std::array::from_fn(|at| [total, weight, observations][at]))
    }

    pub fn total(self) -> f64 {
        self.0[0]
    }

    pub fn weight(self) -> f64 {
        self.0[1]
    }

    pub fn observations(self) -> f64 {
        self.0[LANES - 1]
    }

    pub fn mean(self) -> f64 {
        self.total() / self.weight()
    }
}

impl<const LANES: usize> AddAssign for Sums<LANES> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.0 = std::array::from_fn(|at| self.0[at] + other.0[at]);
    }
}

impl<const LANES: usize> Sub for Sums<LANES> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] - other.0[at]))
    }
}

/// Which bins go to the second child.
pub enum Rule {
    /// `above` is the first bin with rows after `below`; it and all later ones go.
    Between { below: u16, above: u16 },
    /// Ascending. They are the smaller side, so a level that the node never saw joins the larger.
    Levels(Box<[u16]>),
}

pub struct Split<const LANES: usize = 3> {
    pub column: usize,
    pub rule: Rule,
    pub first: Sums<LANES>,
    /// The decrease in the weighted sum of squares.
    pub gain: f64,
}

/// Is shown one node's columns in turn, and keeps the best split. The first of equals wins.
pub struct SplitSearch<const LANES: usize = 3> {
    whole: Sums<LANES>,
    fewest_observations: f64,
    least_weight: f64,
    pub best: Option<Split<LANES>>,
}

/// A place between two of a sequence of bins.
struct Cut<const LANES: usize> {
    before: u16,
    after: u16,
    first: Sums<LANES>,
    gain: f64,
}

impl<const LANES: usize> SplitSearch<LANES> {
    /// The limits are for each side.
    pub fn new(whole: Sums<LANES>, fewest_observations: f64, least_weight: f64) -> Self {
        Self {
            whole,
            fewest_observations,
            least_weight,
            best: None,
        }
    }

    pub fn is_hopeless(&self) -> bool {
        self.whole.observations() < 2.0 * self.fewest_observations
    }

    /// `bins` are those with rows, ascending.
    pub fn try_numbers(&mut self, column: usize, bins: impl Iterator<Item = (u16, Sums<LANES>)>) {
        let Some(cut) = self.better_cut(bins) else {
            return;
        };
        self.best = Some(Split {
            column,
            rule: Rule::Between {
                below: cut.before,
                above: cut.after,
            },
            first: cut.first,
            gain: cut.gain,
        });
    }

    /// The best subset of levels is a cut in the order of their means (Fisher, 1958).
    pub fn try_levels(&mut self, column: usize, levels: &mut [(u16, Sums<LANES>)]) {
        let mean = |sums: Sums<LANES>| sums.total() / sums.weight().max(self.least_weight);
        let sizes = levels.iter().map(|&(_, sums)| mean(sums).abs());
        let scale = LEVEL_RESOLUTION / sizes.fold(LEAST_DIFFERENCE, f64::max);
        levels.sort_by_cached_key(|&(level, sums)| ((mean(sums) * scale).round() as i64, level));
        let Some(cut) = self.better_cut(levels.iter().copied()) else {
            return;
        };
        let lower_count = levels.iter().take_while(|it| it.0 != cut.after).count();
        let (lower, upper) = levels.split_at(lower_count);
        let rest = self.whole - cut.first;
        let (first, second) = if BETTER * cut.first.observations() >= rest.observations() {
            (cut.first, upper)
        } else {
            (rest, lower)
        };
        let mut listed: Box<[u16]> = second.iter().map(|&(level, _)| level).collect();
        listed.sort_unstable();
        self.best = Some(Split {
            column,
            rule: Rule::Levels(listed),
            first,
            gain: cut.gain,
        });
    }

    /// With weights a and b on the two sides, and a total t of the first about the node's mean,
    /// the gain is t² (a + b) / (a b).
    fn better_cut(&self, mut bins: impl Iterator<Item = (u16, Sums<LANES>)>) -> Option<Cut<LANES>> {
        let (mean, weight) = (self.whole.mean(), self.whole.weight());
        let mut to_beat = match &self.best {
            Some(best) => BETTER * best.gain / weight,
            None => LEAST_DIFFERENCE * LEAST_DIFFERENCE,
        };
        let mut best = None;
        let (mut before, mut first) = bins.next()?;
        for (after, sums) in bins {
            let second = self.whole - first;
            let square = (first.total() - mean * first.weight()).powi(2);
            let weights = first.weight() * second.weight();
            if square > to_beat * weights && self.allows(first) && self.allows(second) {
                to_beat = BETTER * square / weights;
                best = Some(Cut {
                    before,
                    after,
                    first,
                    gain: weight * square / weights,
                });
            }
            first += sums;
            before = after;
        }
        best
    }

    fn allows(&self, side: Sums<LANES>) -> bool {
        side.observations() >= self.fewest_observations && side.weight() >= self.least_weight
    }
}

/// Brings the first side to the front, in order, and gives its length. Each item is written to both
/// sides and only its own moves on, since a branch would be mispredicted half the time.
#[inline]
pub fn partition<T: Copy>(
    items: &mut [T],
    spare: &mut [T],
    mut goes_second: impl FnMut(&T) -> bool,
) -> usize {
    let mut second = 0;
    for at in 0..items.len() {
        let item = items[at];
        items[at - second] = item;
        spare[second] = item;
        second += usize::from(goes_second(&item));
    }
    let first = items.len() - second;
    items[first..].copy_from_slice(&spare[..second]);
    first
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Bins 0, 2, 4 and 6, of two rows each, with these means.
    fn search(means: [f64; 4], fewest: f64) -> (SplitSearch, [(u16, Sums); 4]) {
        let bins = [0, 1, 2, 3].map(|at| (2 * at as u16, Sums::new(2.0 * means[at], 2.0, 2.0)));
        let whole = Sums::new(2.0 * means.iter().sum::<f64>(), 8.0, 8.0);
        (SplitSearch::new(whole, fewest, LEAST_SHARE), bins)
    }

    #[test]
    fn a_cut_has_the_greatest_gain_that_leaves_enough_rows() {
        for (fewest, expected_below, gain) in [(1.0, 0, 24.0), (3.0, 2, 8.0)] {
            let (mut search, bins) = search([4.0, 0.0, 0.0, 0.0], fewest);
            search.try_numbers(0, bins.into_iter());
            let best = search.best.unwrap();
            assert!(matches!(best.rule, Rule::Between { below, .. } if below == expected_below));
            assert_eq!(best.gain, gain);
        }
    }

    #[test]
    fn the_smaller_subset_of_levels_is_listed() {
        let (mut search, mut levels) = search([5.0, 0.0, 4.0, 5.0], 1.0);
        search.try_levels(0, &mut levels);
        let best = search.best.unwrap();
        assert!(matches!(best.rule, Rule::Levels(listed) if *listed == [2]));
        assert_eq!(best.first.total(), 28.0);
    }
}
