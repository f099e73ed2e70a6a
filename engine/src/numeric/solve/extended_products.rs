//! Cross-products in extended precision. Beside the blocks of levels, which QR would fill in, they give
//! at least the digits that plain QR does.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::{Block, Layout, Picks};
use crate::numeric::cross::Cross;
use crate::numeric::merge::Merge;
use crate::numeric::moments::Problem;
use crate::numeric::parallel::{blocks, in_parallel, stretches};
use crate::numeric::regression::Reduction;
use qd::Quad;
use serde::{Deserialize, Serialize};

/// It holds the shift.
#[derive(Serialize, Deserialize)]
pub struct ExtendedProducts(pub Vec<f64>);

impl Reduction for ExtendedProducts {
    type State = ExtendedCross;

    fn of(&self, problem: &Problem) -> Result<ExtendedCross> {
        let (layout, context) = (problem.columns.layout(), problem.columns.context());
        let stretches = stretches(problem.columns.row_count(), 2 * layout.product_count())?;
        let parts = in_parallel(&stretches, |stretch| {
            let mut cross = ExtendedCross::zeros(layout);
            for rows in blocks(stretch.clone(), layout.block_rows()) {
                cross.add_rows(problem, &self.0, &Picks::Range(rows))?;
            }
            Ok(cross)
        })?;
        let mut total = ExtendedCross::zeros(layout);
        for part in parts {
            total.merge(part, context)?;
        }
        Ok(total)
    }
}

/// Each product as the two numbers that it is made of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExtendedCross {
    pub(super) high: Cross,
    low: Cross,
}

impl ExtendedCross {
    fn zeros(layout: &Layout) -> Self {
        Self {
            high: layout.no_products(),
            low: layout.no_products(),
        }
    }

    pub(super) fn product(&self, a: usize, b: usize) -> Quad {
        Quad(self.high[(a, b)], self.low[(a, b)])
    }

    pub(super) fn add_at(&mut self, a: usize, b: usize, value: Quad) {
        let Quad(high, low) = self.product(a, b).add_accurate(value);
        self.high.set(a, b, high);
        self.low.set(a, b, low);
    }

    fn add_rows(&mut self, problem: &Problem, shift: &[f64], picks: &Picks) -> Result<()> {
        let layout = problem.columns.layout();
        let mut block = Block::default();
        problem.columns.fill(picks, &mut block)?;
        let widened = || block.dense.iter().copied().map(Quad::from).collect();
        let dense = problem.columns.extended(picks)?.unwrap_or_else(widened);
        let response = picks.gather(problem.response);
        let weights = problem.weights.map(|weights| picks.gather(weights));
        let shifted = |slot: usize, value: Quad| (slot, value.sub_accurate(shift[slot].into()));
        let mut entries = Vec::new();
        for row in 0..block.rows {
            entries.clear();
            entries.push((0, Quad::from(1.0)));
            for (index, &slot) in layout.dense.iter().enumerate() {
                entries.push(shifted(slot, dense[index * block.rows + row]));
            }
            entries.extend(
                block
                    .coded_in(row)
                    .map(|(slot, value)| (slot, value.into())),
            );
            entries.push(shifted(layout.slots, response[row].into()));
            let weight = Quad::from(weights.as_ref().map_or(1.0, |weights| weights[row]));
            for (index, &(a, value)) in entries.iter().enumerate() {
                let weighted = weight * value;
                for &(b, other) in &entries[..=index] {
                    self.add_at(a, b, weighted * other);
                }
            }
        }
        Ok(())
    }
}

impl Merge for ExtendedCross {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        for (a, b) in later.high.pairs() {
            self.add_at(a, b, later.product(a, b));
        }
        Ok(())
    }
}
