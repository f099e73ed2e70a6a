//! The best split of one node on one column.

use super::nodes::Test;

/// Gains that differ only by rounding are equal, so the first wins whatever the order of the rows.
pub const BETTER: f64 = 1.0 + 1e-10;

/// A row with its value in one column.
#[derive(Clone, Copy, Default)]
pub struct Keyed {
    pub value: f64,
    pub row: u32,
}

pub struct Split {
    pub test: Test,
    /// The fall in the residual sum of squares.
    pub gain: f64,
}

/// What splitting one node needs to know. Its methods take the node's rows, sorted by a column.
pub struct Splitter<'a> {
    pub target: &'a [f64],
    /// The node's.
    pub mean: f64,
    pub smallest_leaf: usize,
}

/// Rows that stay together.
struct Group {
    /// Of the residuals.
    total: f64,
    rows: usize,
    may_cut_after: bool,
}

struct Cut {
    /// The last position on the first side.
    after: usize,
    gain: f64,
}

/// A limit that `below` is within and `above` is not, even if they are adjacent numbers.
fn limit_between(below: f64, above: f64) -> Test {
    let middle = below.midpoint(above);
    Test::AtMost(if middle < above { middle } else { below })
}

fn ascending_codes(levels: &[(u32, Group)]) -> Vec<u32> {
    let mut codes: Vec<u32> = levels.iter().map(|(code, _)| *code).collect();
    codes.sort_unstable();
    codes
}

impl Splitter<'_> {
    fn residual(&self, keyed: &Keyed) -> f64 {
        self.target[keyed.row as usize] - self.mean
    }

    pub fn sum_of_squares(&self, sorted: &[Keyed]) -> f64 {
        let residuals = sorted.iter().map(|keyed| self.residual(keyed));
        residuals.map(|residual| residual.powi(2)).sum()
    }

    pub fn on_number(&self, sorted: &[Keyed]) -> Option<Split> {
        let groups = sorted.windows(2).map(|pair| Group {
            total: self.residual(&pair[0]),
            rows: 1,
            may_cut_after: pair[0].value < pair[1].value,
        });
        let Cut { after, gain } = self.best_cut(groups, sorted.len())?;
        let test = limit_between(sorted[after].value, sorted[after + 1].value);
        Some(Split { test, gain })
    }

    /// For squared error, the best subset of levels is a cut in the order of their means (Fisher,
    /// 1958).
    pub fn on_factor(&self, sorted: &[Keyed]) -> Option<Split> {
        let mut levels = Vec::new();
        for run in sorted.chunk_by(|a, b| a.value == b.value) {
            let group = Group {
                total: run.iter().map(|keyed| self.residual(keyed)).sum(),
                rows: run.len(),
                may_cut_after: true,
            };
            levels.push((run[0].value as u32, group));
        }
        let mean = |group: &Group| group.total / group.rows as f64;
        levels.sort_by(|(_, a), (_, b)| mean(a).total_cmp(&mean(b)));
        let groups = levels.iter().map(|(_, group)| Group { ..*group });
        let Cut { after, gain } = self.best_cut(groups, sorted.len())?;
        let (first, second) = levels.split_at(after + 1);
        let test = Test::Levels(ascending_codes(first), ascending_codes(second));
        Some(Split { test, gain })
    }

    /// Residuals sum to zero, so with a total t over the first m of n rows the gain is
    /// n t² / (m (n − m)).
    #[inline]
    fn best_cut(&self, groups: impl Iterator<Item = Group>, rows: usize) -> Option<Cut> {
        let mut total = 0.0;
        let mut first_rows = 0;
        let mut best_gain_per_row = 0.0;
        let mut best = None;
        for (at, group) in groups.enumerate() {
            total += group.total;
            first_rows += group.rows;
            let second_rows = rows - first_rows;
            let sizes = first_rows as f64 * second_rows as f64;
            // The test that seldom passes comes first, and has no division.
            if total * total > BETTER * best_gain_per_row * sizes
                && group.may_cut_after
                && first_rows >= self.smallest_leaf
                && second_rows >= self.smallest_leaf
            {
                best_gain_per_row = total * total / sizes;
                best = Some(at);
            }
        }
        Some(Cut {
            after: best?,
            gain: best_gain_per_row * rows as f64,
        })
    }
}
