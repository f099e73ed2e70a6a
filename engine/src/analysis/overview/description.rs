//! A summary of each column of a table.

use super::outline::outline;
use crate::context::Context;
use crate::error::Result;
use crate::model::Value;
use crate::numeric::columns::{Picks, in_parallel};
use crate::numeric::stats;
use crate::report::{Cell, Grid, Report};
use crate::syntax::name_as_typed;
use crate::table::{Kind, Table, Vector, dates};
use crate::words::{counted, grouped, listed, significant};

pub struct Description {
    /// In the table's order.
    pub columns: Vec<ColumnSummary>,
    /// Each column's histogram or levels.
    pub(super) outlines: Vec<String>,
    pub(super) height: usize,
}

#[derive(Clone, Copy)]
pub struct ColumnSummary {
    pub present: usize,
    pub missing: usize,
    pub statistics: Statistics,
}

/// All NaN for text.
#[derive(Clone, Copy)]
pub struct Statistics {
    pub mean: f64,
    pub sd: f64,
    pub min: f64,
    pub q1: f64,
    pub median: f64,
    pub q3: f64,
    pub max: f64,
}

impl Statistics {
    const NAMES: [&str; 7] = ["mean", "sd", "min", "q1", "median", "q3", "max"];

    /// The shares of the quantiles from `min` to `max`.
    pub(super) const QUARTERS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

    pub(super) const UNAVAILABLE: Self = Self {
        mean: f64::NAN,
        sd: f64::NAN,
        min: f64::NAN,
        q1: f64::NAN,
        median: f64::NAN,
        q3: f64::NAN,
        max: f64::NAN,
    };

    fn of(column: &Vector) -> Self {
        if column.is_text() {
            return Self::UNAVAILABLE;
        }
        let values = column.present();
        let quartiles = stats::quantiles(&values, &Self::QUARTERS);
        let sd = stats::variance(&values).sqrt();
        Self::new(stats::mean(&values), sd, &quartiles)
    }

    /// The quartiles are at [`Self::QUARTERS`].
    pub(super) fn new(mean: f64, sd: f64, quartiles: &[f64]) -> Self {
        Self {
            mean,
            sd,
            min: quartiles[0],
            q1: quartiles[1],
            median: quartiles[2],
            q3: quartiles[3],
            max: quartiles[4],
        }
    }

    /// In the order of [`Self::NAMES`].
    fn values(&self) -> [f64; 7] {
        [
            self.mean,
            self.sd,
            self.min,
            self.q1,
            self.median,
            self.q3,
            self.max,
        ]
    }
}

impl ColumnSummary {
    pub(super) fn of(column: &Vector, context: &Context) -> Result<Self> {
        context.checkpoint()?;
        let missing = column.missing_count();
        Ok(Self {
            present: column.len() - missing,
            missing,
            statistics: Statistics::of(column),
        })
    }
}

impl Description {
    pub fn of(table: &Table, context: &Context) -> Result<Self> {
        let columns: Vec<Vector> = table.columns().map(|(_, column)| column).collect();
        let summaries = in_parallel(&columns, |column| ColumnSummary::of(column, context))?;
        Ok(Self::outlining(table, summaries))
    }

    /// For a table whose columns have these summaries.
    pub(super) fn outlining(table: &Table, columns: Vec<ColumnSummary>) -> Self {
        let outlines = table.columns().map(|(_, column)| outline(&column));
        Self {
            columns,
            outlines: outlines.collect(),
            height: table.height(),
        }
    }

    /// `table` has the columns that were described.
    pub fn into_value(self, table: &Table) -> Result<Value> {
        let report = self.report(table, &table.name);
        Ok(Value::from(Table::new(as_columns(&self.columns, table))?).shown_as(report))
    }

    pub(super) fn report(&self, table: &Table, title: &str) -> Report {
        let mut numbers = Vec::new();
        let mut others = Vec::new();
        for (index, (name, column)) in table.columns().enumerate() {
            let statistics = &self.columns[index].statistics;
            let outline = Cell::text(&self.outlines[index]);
            let type_name = column.column_type().name();
            let mut line = vec![Cell::text(name)];
            match column.kind {
                Kind::Number => {
                    line.extend(statistics.values().map(short_cell));
                    line.push(outline);
                    numbers.push(line);
                }
                Kind::Date => {
                    let first = dates::format(statistics.min);
                    let last = dates::format(statistics.max);
                    line.extend([
                        Cell::text(type_name),
                        Cell::Text(format!("{first} to {last}")),
                    ]);
                    others.push(line);
                }
                _ => {
                    line.extend([Cell::text(type_name), outline]);
                    others.push(line);
                }
            }
        }
        let mut report = Report::titled(format!(
            "{title}: {}, {}",
            counted(self.height, "row"),
            counted(table.width(), "column")
        ));
        if !numbers.is_empty() {
            let headers = ["column"]
                .into_iter()
                .chain(Statistics::NAMES)
                .chain(["shape"]);
            report = report.grid(Grid::new(headers, numbers));
        }
        if !others.is_empty() {
            report = report.grid(Grid::new(["column", "type", "values"], others));
        }
        report.notes([self.missing_note(table)])
    }

    fn missing_note(&self, table: &Table) -> String {
        let mut parts = Vec::new();
        for (name, ColumnSummary { missing, .. }) in table.names().zip(&self.columns) {
            if *missing > 0 {
                parts.push(format!("{} in {}", grouped(*missing), name_as_typed(name)));
            }
        }
        match parts.is_empty() {
            true => "Nothing is missing.".into(),
            false => format!("Missing: {}.", listed(parts)),
        }
    }
}

/// One row for each summary. They go through the columns of `table`, perhaps several times.
pub(super) fn as_columns(summaries: &[ColumnSummary], table: &Table) -> Vec<(String, Vector)> {
    let positions = (0..table.width() as u32).cycle().take(summaries.len());
    let positions: Vec<u32> = positions.collect();
    let repeated = |by_column: Vector| by_column.pick(&Picks::List(&positions));
    let types = table
        .columns()
        .map(|(_, column)| column.column_type().name());
    let present = summaries.iter().map(|summary| summary.present);
    let missing = summaries.iter().map(|summary| summary.missing);
    let mut columns = vec![
        ("column".into(), repeated(Vector::texts(table.names()))),
        ("type".into(), repeated(Vector::texts(types))),
        ("n".into(), Vector::counts(present)),
        ("missing".into(), Vector::counts(missing)),
    ];
    for (index, name) in Statistics::NAMES.into_iter().enumerate() {
        let values = summaries.iter().map(|it| it.statistics.values()[index]);
        columns.push((name.into(), Vector::numbers(values)));
    }
    columns
}

/// Rounded first, so that a whole number or a short one shows as it is.
fn short_cell(value: f64) -> Cell {
    /// Few enough for seven statistics to share a line.
    const DIGITS: usize = 4;
    Cell::Datum(significant(value, DIGITS).parse().unwrap_or(value)).marked("")
}
