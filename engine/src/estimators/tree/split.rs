//! The best split of one node on one column.

use super::nodes::Test;
use super::sorted::Keyed;
use crate::estimators::features::weight_of;

/// Gains that differ only by rounding are equal, so the first wins whatever the order of the rows.
pub const BETTER: f64 = 1.0 + 1e-10;

/// What a tree is fitted to, with one entry for each row.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub values: &'a [f64],
    pub frequencies: Option<&'a [f64]>,
    pub weights: Option<&'a [f64]>,
}

pub struct Split {
    pub test: Test,
    /// The decrease in the weighted residual sum of squares.
    pub gain: f64,
}

/// What splitting one node needs to know. Its methods take the node's rows, sorted by a column.
pub struct Splitter<'a> {
    pub target: Target<'a>,
    /// That column's, by row.
    pub values: &'a [f64],
    /// The node's.
    pub mean: f64,
    /// In observations.
    pub smallest_leaf: f64,
    /// From [`write_gain_scales`], where rows are not weighted.
    pub gain_scales: &'a [f64],
}

/// For each cut of so many rows, what turns a squared total into a gain; zero if a side is too small.
pub fn write_gain_scales(rows: usize, smallest_leaf: usize, gain_scales: &mut Vec<f64>) {
    let scale = |first: usize| match first.min(rows - first) >= smallest_leaf {
        true => rows as f64 / (first as f64 * (rows - first) as f64),
        false => 0.0,
    };
    gain_scales.clear();
    gain_scales.extend((1..rows).map(scale));
}

/// Sums over some rows.
#[derive(Clone, Copy, Default)]
struct Sums {
    observations: f64,
    weight: f64,
    /// Of the weighted targets, each less a centre.
    total: f64,
}

/// The rows that have one value in a column.
struct Group {
    value: f64,
    sums: Sums,
}

struct Cut {
    /// The first position on the second side.
    at: usize,
    gain: f64,
}

impl Sums {
    fn add(&mut self, other: Self) {
        self.observations += other.observations;
        self.weight += other.weight;
        self.total += other.total;
    }

    fn mean(self) -> f64 {
        self.total / self.weight
    }
}

/// The rows of a node that has not been split.
#[derive(Clone, Copy)]
pub struct Leaf {
    /// Weighted.
    pub mean: f64,
    /// The sum of the frequencies.
    pub rows: f64,
    /// The sum of the weights.
    pub weight: f64,
}

impl Target<'_> {
    pub fn is_weighted(&self) -> bool {
        self.frequencies.is_some() || self.weights.is_some()
    }

    fn sums(&self, members: &[Keyed], centre: f64) -> Sums {
        let mut sums = Sums::default();
        for keyed in members {
            let row = keyed.row as usize;
            let weight = weight_of(self.weights, row);
            sums.add(Sums {
                observations: weight_of(self.frequencies, row),
                weight,
                total: weight * (keyed.target - centre),
            });
        }
        sums
    }

    /// Its mean is taken about one of its own values, so that it is exact where they are all equal.
    /// A share of ones is taken about zero, so that equal shares tie: 1 − 2/3 is not quite 1/3.
    pub fn leaf(&self, members: &[Keyed]) -> Leaf {
        let first = members[0].target;
        let pivot = if first == 1.0 { 0.0 } else { first };
        let sums = self.sums(members, pivot);
        Leaf {
            mean: pivot + sums.mean(),
            rows: sums.observations,
            weight: sums.weight,
        }
    }
}

/// A limit that `below` is within and `above` is not, even if they are adjacent numbers.
fn limit_between(below: f64, above: f64) -> Test {
    let middle = below.midpoint(above);
    Test::AtMost(if middle < above { middle } else { below })
}

fn ascending_codes(levels: &[Group]) -> Vec<u32> {
    let mut codes: Vec<u32> = levels.iter().map(|level| level.value as u32).collect();
    codes.sort_unstable();
    codes
}

impl Splitter<'_> {
    fn residual(&self, keyed: &Keyed) -> f64 {
        keyed.target - self.mean
    }

    pub fn value(&self, keyed: &Keyed) -> f64 {
        self.values[keyed.row as usize]
    }

    pub fn sum_of_squares(&self, sorted: &[Keyed]) -> f64 {
        let weight = |keyed: &Keyed| weight_of(self.target.weights, keyed.row as usize);
        let square = |keyed: &Keyed| weight(keyed) * self.residual(keyed).powi(2);
        sorted.iter().map(square).sum()
    }

    pub fn on_number(&self, sorted: &[Keyed]) -> Option<Split> {
        let groups = self.groups(sorted);
        let Cut { at, gain } = self.best_cut(&groups)?;
        let test = limit_between(groups[at - 1].value, groups[at].value);
        Some(Split { test, gain })
    }

    /// For squared error, the best subset of levels is a cut in the order of their means (Fisher,
    /// 1958).
    pub fn on_factor(&self, sorted: &[Keyed]) -> Option<Split> {
        let mut levels = self.groups(sorted);
        levels.sort_by(|a, b| a.sums.mean().total_cmp(&b.sums.mean()));
        let Cut { at, gain } = self.best_cut(&levels)?;
        let (first, second) = levels.split_at(at);
        let test = Test::Levels(ascending_codes(first), ascending_codes(second));
        Some(Split { test, gain })
    }

    fn groups(&self, sorted: &[Keyed]) -> Vec<Group> {
        let group = |run: &[Keyed]| Group {
            value: self.value(&run[0]),
            sums: self.target.sums(run, self.mean),
        };
        sorted
            .chunk_by(|a, b| a.rank == b.rank)
            .map(group)
            .collect()
    }

    /// Each side is summed from its own end. Found by subtraction, a light side would be lost in
    /// the rounding of a heavy one.
    fn best_cut(&self, groups: &[Group]) -> Option<Cut> {
        let mut tails = vec![Sums::default(); groups.len() + 1];
        for (at, group) in groups.iter().enumerate().rev() {
            tails[at] = tails[at + 1];
            tails[at].add(group.sums);
        }
        let mut first = Sums::default();
        let mut best = Cut { at: 0, gain: 0.0 };
        for at in 1..groups.len() {
            first.add(groups[at - 1].sums);
            let second = tails[at];
            let second_share = second.weight / (first.weight + second.weight);
            let gain = first.weight * second_share * (first.mean() - second.mean()).powi(2);
            if gain > BETTER * best.gain && self.allows(first.observations, second.observations) {
                best = Cut { at, gain };
            }
        }
        (best.at > 0).then_some(best)
    }

    /// A shortcut. Residuals sum to zero, so with a total t over the first m of n rows the gain is
    /// n t² / (m (n − m)). Each row's comes with the cut after it, and is zero where there can be none.
    #[inline(always)]
    fn unweighted_gains(&self, sorted: &[Keyed]) -> impl Iterator<Item = f64> {
        let mut total = 0.0;
        sorted
            .windows(2)
            .zip(self.gain_scales)
            .map(move |(pair, factor)| {
                total += self.residual(&pair[0]);
                f64::from(pair[0].rank < pair[1].rank) * factor * total * total
            })
    }

    /// Of the best split on a number, where rows are not weighted. No branch depends on the data.
    pub fn best_unweighted_gain(&self, sorted: &[Keyed]) -> f64 {
        let larger = |best: f64, gain: f64| if gain > best { gain } else { best };
        self.unweighted_gains(sorted).fold(0.0, larger)
    }

    /// The first that gains so much.
    pub fn unweighted_split(&self, sorted: &[Keyed], gain: f64) -> Option<Split> {
        let is_best = |own: f64| BETTER * own >= gain;
        let before = self.unweighted_gains(sorted).position(is_best)?;
        let test = limit_between(self.value(&sorted[before]), self.value(&sorted[before + 1]));
        Some(Split { test, gain })
    }

    fn allows(&self, first_observations: f64, second_observations: f64) -> bool {
        first_observations >= self.smallest_leaf && second_observations >= self.smallest_leaf
    }
}
