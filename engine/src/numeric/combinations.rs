//! Many linear functions of a design's columns, such as the dependences among them. A row is at one
//! level of a factor, and takes time only for the functions that involve that level.

use super::columns::{Block, Columns, Picks, blocks};
use super::sparse::Entry;
use crate::error::Result;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Serialize, Deserialize)]
pub struct Combinations {
    count: usize,
    /// Each function that involves the slot, with its weight there.
    by_slot: Vec<Vec<Entry>>,
    /// By slot. It is taken off the dense columns.
    shift: Vec<f64>,
}

/// A function's value in one row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sum {
    pub value: f64,
    /// Of its terms' absolute values, by which its rounding is judged.
    pub size: f64,
}

/// Those of the functions that one row involves.
pub struct RowSums {
    by_function: Vec<Option<Sum>>,
    involved: Vec<usize>,
}

impl RowSums {
    pub fn add(&mut self, function: usize, term: f64) {
        let sum = self.by_function[function].get_or_insert_with(|| {
            self.involved.push(function);
            Sum::default()
        });
        sum.value += term;
        sum.size += term.abs();
    }

    /// In the order of the functions.
    pub fn drain(&mut self) -> impl Iterator<Item = (usize, Sum)> + '_ {
        self.involved.sort_unstable();
        let functions = self.involved.drain(..);
        functions.filter_map(|function| Some((function, self.by_function[function].take()?)))
    }
}

impl Combinations {
    /// From each function's slots and weights.
    pub fn new<F: IntoIterator<Item = Entry>>(
        functions: impl IntoIterator<Item = F>,
        shift: Vec<f64>,
    ) -> Self {
        let mut by_slot = vec![Vec::new(); shift.len()];
        let mut count = 0;
        for entries in functions {
            for (slot, weight) in entries {
                by_slot[slot].push((count, weight));
            }
            count += 1;
        }
        Self {
            count,
            by_slot,
            shift,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Gives `visit` each of these rows with its sums, which it must drain.
    pub fn visit_rows(
        &self,
        columns: &dyn Columns,
        rows: Range<usize>,
        mut visit: impl FnMut(usize, &mut RowSums),
    ) -> Result<()> {
        let layout = columns.layout();
        let dense = layout.dense.iter().copied().enumerate();
        let dense = Vec::from_iter(dense.filter(|&(_, slot)| !self.by_slot[slot].is_empty()));
        let mut sums = RowSums {
            by_function: vec![None; self.count],
            involved: Vec::new(),
        };
        let mut block = Block::default();
        for range in blocks(rows, layout.block_rows()) {
            columns.fill(&Picks::Range(range.clone()), &mut block)?;
            for (place, row) in range.enumerate() {
                let shifted = |&(index, slot): &(usize, usize)| {
                    (slot, block.column(index)[place] - self.shift[slot])
                };
                let entries = [(0, 1.0)].into_iter().chain(dense.iter().map(shifted));
                for (slot, value) in entries.chain(block.coded_in(place)) {
                    for &(function, weight) in &self.by_slot[slot] {
                        sums.add(function, weight * value);
                    }
                }
                visit(row, &mut sums);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::Context;
    use crate::numeric::columns::Augmented;

    #[test]
    fn each_row_gets_each_function_s_value_and_size() {
        let context = Context::default();
        let columns = Augmented::new(None, vec![&[11.0, 13.0], &[5.0, -2.0]], &context);
        let functions = [vec![(2, 1.0), (1, -2.0)], vec![], vec![(0, 7.0)]];
        let combinations = Combinations::new(functions, vec![0.0, 10.0, 0.0]);
        let mut found = Vec::new();
        let record = |row, sums: &mut RowSums| {
            found.extend(sums.drain().map(|(at, sum)| (row, at, sum.value, sum.size)));
        };
        combinations.visit_rows(&columns, 0..2, record).unwrap();
        let expected = [
            (0, 0, 3.0, 7.0),
            (0, 2, 7.0, 7.0),
            (1, 0, -8.0, 8.0),
            (1, 2, 7.0, 7.0),
        ];
        assert_eq!(found, expected);
    }
}
