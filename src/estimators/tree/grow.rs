//! Grows a regression tree. Each column is sorted once, and a split keeps both sides in order.

use crate::context::checkpoint;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::columns::in_parallel;
use std::ops::Range;

#[derive(Clone, Debug)]
pub enum Test {
    AtMost(f64),
    /// The levels on each side, ascending. One that is on neither goes with the larger side.
    Levels(Vec<u32>, Vec<u32>),
}

#[derive(Clone, Debug)]
pub struct Fork {
    pub column: usize,
    pub test: Test,
    /// The fall in the residual sum of squares.
    pub gain: f64,
    /// The second child follows it.
    pub first_child: usize,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub mean: f64,
    pub rows: usize,
    pub fork: Option<Fork>,
}

/// A parent comes before its children.
#[derive(Clone, Debug)]
pub struct Tree {
    pub nodes: Vec<Node>,
}

pub struct Limits {
    pub depth: usize,
    pub smallest_leaf: usize,
}

#[derive(Clone, Copy)]
struct Entry {
    value: f64,
    row: u32,
}

/// Gains that differ only by rounding are equal, so the first wins whatever the order of the rows.
const BETTER: f64 = 1.0 + 1e-10;

/// The best cut among `parts` (total of centred targets, rows, whether a cut may follow): its gain and place.
#[inline]
fn best_cut(
    parts: impl Iterator<Item = (f64, usize, bool)>,
    rows: usize,
    smallest_leaf: usize,
) -> Option<(f64, usize)> {
    let (mut total, mut count, mut best, mut place) = (0.0, 0, 0.0, None);
    for (at, (part_total, part_rows, may_cut)) in parts.enumerate() {
        (total, count) = (total + part_total, count + part_rows);
        let sizes = count as f64 * (rows - count) as f64;
        if total * total > BETTER * best * sizes
            && may_cut
            && count >= smallest_leaf
            && rows - count >= smallest_leaf
        {
            (best, place) = (total * total / sizes, Some(at));
        }
    }
    place.map(|place| (best * rows as f64, place))
}

fn best_test(
    entries: &[Entry],
    is_factor: bool,
    centred: impl Fn(&Entry) -> f64,
    smallest_leaf: usize,
) -> Option<(f64, Test)> {
    if !is_factor {
        let (gain, at) = best_cut(
            entries
                .windows(2)
                .map(|pair| (centred(&pair[0]), 1, pair[0].value < pair[1].value)),
            entries.len(),
            smallest_leaf,
        )?;
        let (below, above) = (entries[at].value, entries[at + 1].value);
        return Some((
            gain,
            Test::AtMost(
                Some(below.midpoint(above))
                    .filter(|middle| *middle < above)
                    .unwrap_or(below),
            ),
        ));
    }
    // For squared error, the best subset of levels is a cut in the order of their means (Fisher, 1958).
    let mut levels: Vec<(u32, f64, usize)> = entries
        .chunk_by(|a, b| a.value == b.value)
        .map(|run| {
            (
                run[0].value as u32,
                run.iter().map(&centred).sum(),
                run.len(),
            )
        })
        .collect();
    levels.sort_by(|a, b| (a.1 / a.2 as f64).total_cmp(&(b.1 / b.2 as f64)));
    let (gain, at) = best_cut(
        levels.iter().map(|&(_, total, rows)| (total, rows, true)),
        entries.len(),
        smallest_leaf,
    )?;
    let side = |levels: &[(u32, f64, usize)]| {
        levels
            .iter()
            .map(|level| level.0)
            .collect::<std::collections::BTreeSet<u32>>()
            .into_iter()
            .collect()
    };
    Some((
        gain,
        Test::Levels(side(&levels[..=at]), side(&levels[at + 1..])),
    ))
}

impl Test {
    /// `None` for a level that this node never saw.
    fn is_first(&self, value: f64) -> Option<bool> {
        match self {
            Self::AtMost(limit) => Some(value <= *limit),
            Self::Levels(first, second) => [first, second]
                .iter()
                .position(|side| side.binary_search(&(value as u32)).is_ok())
                .map(|side| side == 0),
        }
    }
}

impl Tree {
    pub fn grow(
        columns: &Matrix,
        is_factor: &[bool],
        target: &[f64],
        limits: &Limits,
    ) -> Result<Self> {
        crate::context::require_memory(2.0 * columns.len() as f64, "this tree")?;
        let mut sorted = in_parallel(&(0..columns.ncols()).collect::<Vec<_>>(), |&column| {
            let mut entries: Vec<Entry> = columns
                .column(column)
                .iter()
                .zip(0..)
                .map(|(&value, row)| Entry { value, row })
                .collect();
            entries.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
            checkpoint().map(|()| entries)
        })?;
        let root = Node {
            mean: crate::numeric::stats::mean(target),
            rows: target.len(),
            fork: None,
        };
        let (mut nodes, mut pending): (_, Vec<(usize, Range<usize>, usize)>) =
            (vec![root], vec![(0, 0..target.len(), 0)]);
        let (mut goes_first, mut spare) = (
            vec![false; target.len()],
            vec![Entry { value: 0.0, row: 0 }; target.len()],
        );
        while let Some((node, range, depth)) = pending.pop() {
            checkpoint()?;
            if depth >= limits.depth || range.len() < limits.smallest_leaf.saturating_mul(2) {
                continue;
            }
            let mean = nodes[node].mean;
            let centred = |entry: &Entry| target[entry.row as usize] - mean;
            let tests = sorted.iter().enumerate().filter_map(|(column, entries)| {
                Some((
                    column,
                    best_test(
                        &entries[range.clone()],
                        is_factor[column],
                        centred,
                        limits.smallest_leaf,
                    )?,
                ))
            });
            let best = tests.reduce(|best, other| {
                if other.1.0 > BETTER * best.1.0 {
                    other
                } else {
                    best
                }
            });
            // A gain within the rounding of the mean is none.
            let Some((column, (gain, test))) =
                best.filter(|(_, (gain, _))| *gain > range.len() as f64 * (1e-13 * mean).powi(2))
            else {
                continue;
            };
            let mut first_rows = 0;
            for entry in &sorted[column][range.clone()] {
                let is_first = test.is_first(entry.value) == Some(true);
                goes_first[entry.row as usize] = is_first;
                first_rows += usize::from(is_first);
            }
            if gain
                <= 1e-13
                    * sorted[column][range.clone()]
                        .iter()
                        .map(|entry| centred(entry).powi(2))
                        .sum::<f64>()
            {
                continue;
            }
            sorted.iter_mut().for_each(|entries| {
                partition(&mut entries[range.clone()], &goes_first, &mut spare)
            });
            let (first_child, middle) = (nodes.len(), range.start + first_rows);
            nodes[node].fork = Some(Fork {
                column,
                test,
                gain,
                first_child,
            });
            nodes.extend(
                [range.start..middle, middle..range.end]
                    .map(|side| leaf(&sorted[column][side], target)),
            );
            pending.extend([
                (first_child + 1, middle..range.end, depth + 1),
                (first_child, range.start..middle, depth + 1),
            ]);
        }
        Ok(Self { nodes })
    }

    /// The nodes that a row passes, from the root to its leaf.
    pub fn route<'a>(
        &'a self,
        columns: &'a Matrix,
        row: usize,
    ) -> impl Iterator<Item = usize> + 'a {
        std::iter::successors(Some(0), move |&node| {
            let Fork {
                column,
                test,
                first_child,
                ..
            } = self.nodes[node].fork.as_ref()?;
            let is_first = test.is_first(columns[(row, *column)]).unwrap_or_else(|| {
                self.nodes[*first_child].rows >= self.nodes[first_child + 1].rows
            });
            Some(first_child + usize::from(!is_first))
        })
    }

    /// Each fork with its node, parents first.
    pub fn forks(&self) -> impl DoubleEndedIterator<Item = (usize, &Fork)> {
        self.nodes
            .iter()
            .enumerate()
            .filter_map(|(node, own)| Some((node, own.fork.as_ref()?)))
    }

    pub fn leaves(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }
}

/// Its mean is taken about one of its own values, so that it is exact where they are all equal.
fn leaf(entries: &[Entry], target: &[f64]) -> Node {
    let pivot = target[entries[0].row as usize];
    let total: f64 = entries
        .iter()
        .map(|entry| target[entry.row as usize] - pivot)
        .sum();
    Node {
        mean: pivot + total / entries.len() as f64,
        rows: entries.len(),
        fork: None,
    }
}

/// Stable, and without a branch that would be mispredicted half the time.
fn partition(entries: &mut [Entry], goes_first: &[bool], spare: &mut [Entry]) {
    let (mut first, mut second) = (0, 0);
    for at in 0..entries.len() {
        let (entry, is_first) = (entries[at], goes_first[entries[at].row as usize]);
        (entries[first], spare[second]) = (entry, entry);
        (first, second) = (
            first + usize::from(is_first),
            second + usize::from(!is_first),
        );
    }
    entries[first..].copy_from_slice(&spare[..second]);
}
