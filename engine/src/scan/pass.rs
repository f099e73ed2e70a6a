//! One pass over some rows.
//!
//! States merge in a fixed order: batches into their part, parts into their stretch, and stretches
//! into the total. So the result depends neither on the threads nor on the machines.

use super::columns::ColumnSet;
use super::job::run_on;
use super::pipeline::in_order;
use super::route::Route;
use super::source::Scan;
use super::statistic::{AnyState, AnyStatistic, Statistic, Total, typed};
use crate::context::Context;
use crate::error::Result;
use crate::table::Rows;
use crate::table::scan::{Files, Flow};
use serde::{Deserialize, Serialize};
use std::sync::atomic::AtomicBool;

impl Rows {
    /// Rows in memory are a single batch.
    pub fn pass<S: Statistic>(&self, statistic: &S, context: &Context) -> Result<S::State> {
        let Some(scan) = Scan::of(self) else {
            return statistic.of(self, context);
        };
        let route = scan.route(&self.table, &statistic.columns());
        let state = match &scan.cluster {
            Some(cluster) => run_on(
                &**cluster,
                &scan.files,
                &route,
                statistic,
                S::LABEL,
                context,
            )?,
            None => run_here(&scan.files, &route, statistic, S::LABEL, context)?,
        };
        match state {
            Some(state) => Ok(typed::<S>(state)),
            None => statistic.of(&Rows::all(&self.table.without_scan()), context),
        }
    }

    /// Their number, which may take a pass the first time.
    pub fn count(&self, context: &Context) -> Result<usize> {
        self.count_past(usize::MAX, context)
    }

    /// Their number; or, if they are more than `limit`, perhaps only so many of them.
    pub fn count_past(&self, limit: usize, context: &Context) -> Result<usize> {
        let Some(scan) = Scan::of(self) else {
            return Ok(self.len());
        };
        if let Some(count) = scan.known_row_count() {
            return Ok(count);
        }
        let count = self.pass(&Count { limit }, context)?;
        if count <= limit {
            scan.row_count.get_or_init(|| count);
        }
        Ok(count)
    }

    /// Hands on the batches in order, with these columns at least, until that breaks. They are read
    /// on this machine, even where there is a cluster.
    pub fn for_each_batch(
        &self,
        columns: &ColumnSet,
        label: &'static str,
        context: &Context,
        take: &mut dyn FnMut(Rows) -> Result<Flow>,
    ) -> Result<()> {
        let Some(scan) = Scan::of(self) else {
            return take(self.clone()).map(|_| ());
        };
        let route = scan.route(&self.table, columns);
        let parts = &scan.files.parts;
        let progress = context.start(label, parts.len());
        let mut parts_done = 0;
        let produce =
            |index: usize, is_over: &AtomicBool, send: &mut dyn FnMut(Rows) -> Result<Flow>| {
                route.read(&parts[index], is_over, context, send)
            };
        in_order(parts.len(), &produce, &mut |part, rows| {
            while parts_done < part {
                progress.step()?;
                parts_done += 1;
            }
            take(rows)
        })
    }
}

fn run_here(
    files: &Files,
    route: &Route,
    statistic: &dyn AnyStatistic,
    label: &'static str,
    context: &Context,
) -> Result<Option<AnyState>> {
    let progress = context.start(label, files.parts.len());
    let mut total = Total::new(statistic);
    let mut stretch = Total::new(statistic);
    let mut ends = files.stretches.iter().map(|it| it.end).peekable();
    route.states(&files.parts, statistic, context, &mut |part, state| {
        progress.step()?;
        let is_enough = stretch.add(state, context)?.is_break();
        if ends.next_if_eq(&(part + 1)).is_none() && !is_enough {
            return Ok(Flow::Continue(()));
        }
        total.add(stretch.state.take(), context)
    })?;
    Ok(total.state)
}

#[derive(Serialize, Deserialize)]
pub(super) struct Count {
    /// The pass stops once there are more rows than this.
    limit: usize,
}

impl Statistic for Count {
    type State = usize;

    const LABEL: &'static str = "counting";

    fn columns(&self) -> ColumnSet {
        ColumnSet::default()
    }

    fn of(&self, rows: &Rows, _: &Context) -> Result<usize> {
        Ok(rows.len())
    }

    fn is_enough(&self, count: &usize) -> bool {
        *count > self.limit
    }
}
