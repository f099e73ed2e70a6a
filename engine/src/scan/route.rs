//! The way from a part of a file to the rows that a pass sees, and to their state.

use super::columns::ColumnSet;
use super::pipeline::in_order;
use super::statistic::{AnyState, AnyStatistic, Total};
use super::step::AnyStep;
use crate::context::Context;
use crate::error::Result;
use crate::table::Rows;
use crate::table::scan::{Flow, Part, Reader};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(super) struct Route<'a> {
    pub reader: &'a Reader,
    /// The table's name.
    pub name: &'a str,
    /// Those that are read from the files, in their order there.
    pub columns: Vec<String>,
    /// Each with the columns that are wanted of it.
    pub steps: Vec<(Arc<dyn AnyStep>, ColumnSet)>,
}

impl Route<'_> {
    /// Hands on each batch that has a row left, until that breaks or the pass is over.
    pub fn read(
        &self,
        part: &Part,
        is_over: &AtomicBool,
        context: &Context,
        take: &mut dyn FnMut(Rows) -> Result<Flow>,
    ) -> Result<()> {
        self.reader
            .read(part, &self.columns, context, &mut |batch| {
                context.checkpoint()?;
                if is_over.load(Relaxed) {
                    return Ok(Flow::Break(()));
                }
                let mut rows = Rows::all(&batch.named(self.name));
                for (step, wanted) in &self.steps {
                    if !rows.is_empty() {
                        rows = step.run(rows, wanted, context)?;
                    }
                }
                match rows.is_empty() {
                    true => Ok(Flow::Continue(())),
                    false => take(rows),
                }
            })
    }

    /// Hands on each part's state in order, until that breaks. A part with no row left has none.
    pub fn states(
        &self,
        parts: &[Part],
        statistic: &dyn AnyStatistic,
        context: &Context,
        take: &mut dyn FnMut(usize, Option<AnyState>) -> Result<Flow>,
    ) -> Result<()> {
        let produce =
            |index: usize,
             is_over: &AtomicBool,
             send: &mut dyn FnMut(Option<AnyState>) -> Result<Flow>| {
                let mut total = Total::new(statistic);
                self.read(&parts[index], is_over, context, &mut |rows| {
                    total.add(Some(statistic.state_of(&rows, context)?), context)
                })?;
                send(total.state).map(|_| ())
            };
        in_order(parts.len(), &produce, take)
    }
}
