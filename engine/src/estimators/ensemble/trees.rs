//! The function that a forest or boosting learns.

use super::nodes::{Tree, Values};
use crate::error::Result;
use crate::formula::Design;
use crate::model::{Fit, Function};
use crate::numeric::columns::{Columns, Picks, blocks, in_parallel};
use std::ops::Range;

/// A block of this many values stays in the second-level cache, and has rows enough to repay
/// fetching each tree.
const BLOCK_VALUES: usize = 30_000;
const FEWEST_BLOCK_ROWS: usize = 248;

/// `start` plus the sum of the trees over `divisor`.
pub struct Trees {
    pub start: f64,
    pub divisor: f64,
    pub trees: Vec<Tree>,
}

impl Trees {
    pub fn mean_leaves(&self) -> f64 {
        self.trees.iter().map(Tree::leaves).sum::<usize>() as f64 / self.trees.len() as f64
    }

    /// On what they predict, and on the importances or why there are none.
    pub fn notes(&self, fit: &Fit) -> Vec<String> {
        let mut notes = Vec::new();
        if fit.predicts_probability() {
            let event = fit.event();
            notes.push(format!(
                "It predicts the probability of {event}, so the MSE is the Brier score."
            ));
        }
        let on_splits = if self.trees.iter().all(|tree| tree.leaves() == 1) {
            "No tree found a split, so the trees give every row the same value. A split must leave \
             min_leaf= rows on each side."
        } else {
            "Importance is the share of the splits' gain, which favours terms of many values; \
             `importance` measures it on held-out rows."
        };
        notes.push(on_splits.into());
        notes
    }

    fn of_block(&self, design: &Design, block: &Range<usize>) -> Result<Vec<f64>> {
        let rows = block.len();
        let with_constant = design.matrix(&Picks::Range(block.clone()), &[])?;
        let columns = &with_constant.as_slice()[rows..];
        let mut totals = vec![0.0; rows];
        for tree in &self.trees {
            design.context().checkpoint()?;
            tree.add_predictions(Values { columns, rows }, |row| row, &mut totals);
        }
        let finish = |total: f64| self.start + total / self.divisor;
        Ok(totals.into_iter().map(finish).collect())
    }
}

impl Function for Trees {
    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        let size = (BLOCK_VALUES / design.layout().slots).max(FEWEST_BLOCK_ROWS);
        let blocks: Vec<_> = blocks(0..design.row_count(), size).collect();
        Ok(in_parallel(&blocks, |block| self.of_block(design, block))?.concat())
    }
}
