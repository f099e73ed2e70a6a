//! The best split of one node on one column.

use super::nodes::Test;
use crate::estimators::features::weight_of;

/// Gains that differ only by rounding are equal, so the first wins whatever the order of the rows.
pub const BETTER: f64 = 1.0 + 1e-10;

/// A row with its value in one column.
#[derive(Clone, Copy, Default)]
pub struct Keyed {
    pub value: f64,
    pub row: u32,
}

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
    /// The node's.
    pub mean: f64,
    /// In observations.
    pub smallest_leaf: f64,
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
    fn is_weighted(&self) -> bool {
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
                total: weight * (self.values[row] - centre),
            });
        }
        sums
    }

    /// Its mean is taken about one of its own values, so that it is exact where they are all equal.
    /// A share of ones is taken about zero, so that equal shares tie: 1 − 2/3 is not quite 1/3.
    pub fn leaf(&self, members: &[Keyed]) -> Leaf {
        let first = self.values[members[0].row as usize];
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
        self.target.values[keyed.row as usize] - self.mean
    }

    pub fn sum_of_squares(&self, sorted: &[Keyed]) -> f64 {
        let weight = |keyed: &Keyed| weight_of(self.target.weights, keyed.row as usize);
        let square = |keyed: &Keyed| weight(keyed) * self.residual(keyed).powi(2);
        sorted.iter().map(square).sum()
    }

    pub fn on_number(&self, sorted: &[Keyed]) -> Option<Split> {
        if !self.target.is_weighted() {
            let Cut { at, gain } = self.best_unweighted_cut(sorted)?;
            let test = limit_between(sorted[at - 1].value, sorted[at].value);
            return Some(Split { test, gain });
        }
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
            value: run[0].value,
            sums: self.target.sums(run, self.mean),
        };
        sorted
            .chunk_by(|a, b| a.value == b.value)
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

    /// A shortcut in one pass. Residuals sum to zero, so with a total t over the first m of n rows
    /// the gain is n t² / (m (n − m)).
    fn best_unweighted_cut(&self, sorted: &[Keyed]) -> Option<Cut> {
        let rows = sorted.len() as f64;
        let mut total = 0.0;
        let mut first_rows = 0.0;
        let mut best_gain_per_row = 0.0;
        let mut best = None;
        for (before, pair) in sorted.windows(2).enumerate() {
            total += self.residual(&pair[0]);
            first_rows += 1.0;
            let second_rows = rows - first_rows;
            let sizes = first_rows * second_rows;
            // The test that seldom passes comes first, and has no division.
            if total * total > BETTER * best_gain_per_row * sizes
                && pair[0].value < pair[1].value
                && self.allows(first_rows, second_rows)
            {
                best_gain_per_row = total * total / sizes;
                best = Some(before + 1);
            }
        }
        Some(Cut {
            at: best?,
            gain: best_gain_per_row * rows,
        })
    }

    fn allows(&self, first_observations: f64, second_observations: f64) -> bool {
        first_observations >= self.smallest_leaf && second_observations >= self.smallest_leaf
    }
}
