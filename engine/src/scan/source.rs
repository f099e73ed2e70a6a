//! Where the rows of a scanned table come from: its files, and the steps since.

use super::cluster::Cluster;
use super::columns::ColumnSet;
use super::route::Route;
use super::step::{AnyStep, Step};
use crate::table::scan::Files;
use crate::table::{Rows, Table};
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub struct Scan {
    pub files: Arc<Files>,
    pub cluster: Option<Arc<dyn Cluster>>,
    stages: Vec<Stage>,
    pub(super) row_count: Arc<OnceLock<usize>>,
}

#[derive(Clone)]
struct Stage {
    step: Arc<dyn AnyStep>,
    /// The columns before the step.
    input: Table,
}

impl Scan {
    pub fn of(rows: &Rows) -> Option<&Scan> {
        rows.scan()?.downcast_ref()
    }

    /// The number of rows, if it is known without a pass.
    pub fn known_row_count(&self) -> Option<usize> {
        self.row_count.get().copied()
    }

    fn then<S: Step>(&self, step: S, input: &Table) -> Self {
        let mut longer = self.clone();
        longer.stages.push(Stage {
            step: Arc::new(step),
            input: input.without_scan(),
        });
        if !S::KEEPS_ROWS {
            longer.row_count = Arc::default();
        }
        longer
    }

    /// The way to rows that have these columns of `table`, which stands in for them.
    pub(super) fn route<'a>(&'a self, table: &'a Table, columns: &ColumnSet) -> Route<'a> {
        let mut wanted = columns.resolved_in(table);
        let mut steps = Vec::new();
        for Stage { step, input } in self.stages.iter().rev() {
            let needed = step.columns_for(&wanted).resolved_in(input);
            steps.push((step.clone(), std::mem::replace(&mut wanted, needed)));
        }
        steps.reverse();
        let read = self.files.schema.names().filter(|name| wanted.has(name));
        Route {
            reader: &self.files.reader,
            name: &table.name,
            columns: read.map(str::to_owned).collect(),
            steps,
        }
    }
}

impl Table {
    /// The table that these files hold.
    pub fn scanning(files: Files, cluster: Option<Arc<dyn Cluster>>) -> Table {
        let schema = files.schema.clone();
        let row_count = files.row_count.map_or_else(OnceLock::new, OnceLock::from);
        schema.standing_for(Arc::new(Scan {
            files: Arc::new(files),
            cluster,
            stages: Vec::new(),
            row_count: Arc::new(row_count),
        }))
    }

    /// The number of rows, unless it is scanned and that would take a pass.
    pub fn known_height(&self) -> Option<usize> {
        match Scan::of(&Rows::all(self)) {
            Some(scan) => scan.known_row_count(),
            None => Some(self.height()),
        }
    }

    /// This scanned table after a step, which gives it the columns of `schema`.
    pub fn then(&self, step: impl Step, schema: &Table) -> Table {
        let rows = Rows::all(self);
        let scan = Scan::of(&rows).expect("only a scanned table takes steps");
        let longer = Arc::new(scan.then(step, self));
        schema.standing_for(longer).derived_from(self)
    }
}

impl Rows {
    /// These scanned rows after a step that leaves the columns as they are. Their table stays.
    pub fn then(&self, step: impl Step) -> Rows {
        let scan = Scan::of(self).expect("only scanned rows take steps");
        self.with_scan(Arc::new(scan.then(step, &self.table)))
    }

    /// Keeps the number of scanned rows that some other pass has found.
    pub fn known_to_be(self, count: usize) -> Rows {
        if let Some(scan) = Scan::of(&self) {
            scan.row_count.get_or_init(|| count);
        }
        self
    }
}
