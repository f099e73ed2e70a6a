//! The columns of one of the regressions that two-stage least squares makes.

use crate::context::Context;
use crate::error::Result;
use crate::model::Sample;
use crate::numeric::columns::{Block, Columns, Layout, Picks};
use crate::numeric::moments::Problem;

/// The first slots of a design that it owns, with more dense columns after them.
pub struct Regressors<'a> {
    base: Box<dyn Columns + 'a>,
    extra: Vec<&'a [f64]>,
    layout: Layout,
    sample: &'a Sample,
}

impl<'a> Regressors<'a> {
    /// The base's slots from `slots` on must be dense.
    pub fn new(
        base: Box<dyn Columns + 'a>,
        slots: usize,
        extra: Vec<&'a [f64]>,
        sample: &'a Sample,
    ) -> Self {
        let mut layout = base.layout().clone();
        layout.dense.retain(|&slot| slot < slots);
        layout.slots = slots + extra.len();
        layout.dense.extend(slots..layout.slots);
        Self {
            base,
            extra,
            layout,
            sample,
        }
    }

    /// Under the sample's weights.
    pub fn problem<'p>(&'p self, response: &'p [f64]) -> Problem<'p> {
        Problem {
            columns: self,
            response,
            weights: self.sample.weights(),
            intercept: self.sample.formula.intercept,
        }
    }
}

impl Columns for Regressors<'_> {
    fn row_count(&self) -> usize {
        self.base.row_count()
    }

    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn context(&self) -> &Context {
        self.base.context()
    }

    fn write(&self, picks: &Picks, block: &mut Block) -> Result<()> {
        self.base.fill(picks, block)?;
        block
            .dense
            .resize(self.layout.dense.len() * block.rows, 0.0);
        let first = self.layout.dense.len() - self.extra.len();
        for (index, column) in (first..).zip(&self.extra) {
            picks.gather_into(column, &mut block.dense[index * block.rows..]);
        }
        Ok(())
    }
}
