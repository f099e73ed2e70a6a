//! The cross-products of some slots under the working weights.

use super::basis::SolverRows;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::cross::Cross;
use crate::numeric::kernels::add_gram;
use crate::numeric::level_blocks::{LevelBlocks, Place};
use crate::numeric::matrix::column_of;
use crate::scan::Merge;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Those of each stretch of rows, with its group.
#[derive(Serialize, Deserialize)]
pub struct Information(pub Vec<(usize, Cross)>);

impl Information {
    /// Of the groups that are marked.
    pub fn of(&self, groups: &[bool]) -> Cross {
        let (_, any) = &self.0[0];
        let mut sum = Cross::zeros(any.size(), any.levels().clone());
        for (_, part) in self.0.iter().filter(|(group, _)| groups[*group]) {
            sum += part;
        }
        sum
    }
}

impl Merge for Information {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        for (group, sums) in later.0 {
            match self.0.iter_mut().find(|(own, _)| *own == group) {
                Some((_, own)) => *own += &sums,
                None => self.0.push((group, sums)),
            }
        }
        Ok(())
    }
}

/// Those of one stretch, while its blocks of rows are added.
pub struct InformationSums<'a> {
    /// Ascending. A slot's place among them is its own in `cross`.
    slots: &'a [usize],
    /// For those in the border, as the constant always is: the place, and the column of the rows.
    border: Vec<(usize, usize)>,
    /// Their lower triangle.
    of_border: Vec<f64>,
    /// So far, only what involves a level.
    cross: Cross,
    weighted: Vec<f64>,
}

impl<'a> InformationSums<'a> {
    /// `levels` are of all the slots, and `own_levels` of these.
    pub fn new(slots: &'a [usize], levels: &LevelBlocks, own_levels: Arc<LevelBlocks>) -> Self {
        let in_border = |(place, &slot): (usize, &usize)| match levels.place(slot) {
            Place::Border { position } => Some((place, position)),
            Place::Block { .. } => None,
        };
        let border = Vec::from_iter(slots.iter().enumerate().filter_map(in_border));
        Self {
            slots,
            of_border: vec![0.0; border.len().pow(2)],
            border,
            cross: Cross::zeros(slots.len(), own_levels),
            weighted: Vec::new(),
        }
    }

    pub fn add(&mut self, rows: &SolverRows, root_weights: &[f64]) {
        self.weighted.clear();
        for &(_, position) in &self.border {
            let pairs = column_of(&rows.border, position).iter().zip(root_weights);
            self.weighted
                .extend(pairs.map(|(value, root)| value * root));
        }
        add_gram(&self.weighted, root_weights.len(), &mut self.of_border);
        let mut earlier = Vec::new();
        for entries in rows.entries.chunk_by(|a, b| a.0 == b.0) {
            earlier.clear();
            for &(row, slot, value) in entries {
                let Ok(place) = self.slots.binary_search(&slot) else {
                    continue;
                };
                let value = value * root_weights[row];
                earlier.push((place, value));
                let columns = self.weighted.chunks(root_weights.len()).zip(&self.border);
                let of_border = columns.map(|(column, &(other, _))| (other, column[row]));
                for (other, others_value) in of_border.chain(earlier.iter().copied()) {
                    self.cross.add_at(place, other, value * others_value);
                }
            }
        }
    }

    pub fn finish(mut self) -> Cross {
        for (row, &(a, _)) in self.of_border.chunks(self.border.len()).zip(&self.border) {
            for (&product, &(b, _)) in row.iter().zip(&self.border).take_while(|it| it.1.0 <= a) {
                self.cross.set(a, b, product);
            }
        }
        self.cross
    }
}
