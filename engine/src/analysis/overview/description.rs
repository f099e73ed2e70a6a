//! A summary of each column of a table.

use crate::context::Context;
use crate::error::Result;
use crate::model::Value;
use crate::numeric::columns::{Picks, in_parallel};
use crate::numeric::stats;
use crate::report::{Cell, Grid, Report};
use crate::table::{Kind, Table, Vector, dates};
use crate::words::{counted, grouped, significant};

pub struct Description {
    /// In the table's order.
    pub columns: Vec<ColumnSummary>,
}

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

    const UNAVAILABLE: Self = Self {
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
        let quartiles = stats::quantiles(&values, &[0.0, 0.25, 0.5, 0.75, 1.0]);
        Self {
            mean: stats::mean(&values),
            sd: stats::variance(&values).sqrt(),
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
        Ok(Self {
            columns: in_parallel(&columns, |column| ColumnSummary::of(column, context))?,
        })
    }

    /// `table` is the one that was described.
    pub fn into_value(self, table: &Table) -> Result<Value> {
        let report = self.report(table, &table.name);
        Ok(Value::from(Table::new(as_columns(&self.columns, table))?).shown_as(report))
    }

    pub(super) fn report(&self, table: &Table, title: &str) -> Report {
        let mut numbers = Vec::new();
        let mut others = Vec::new();
        for ((name, column), summary) in table.columns().zip(&self.columns) {
            let statistics = &summary.statistics;
            let type_name = column.column_type().name();
            let mut line = vec![Cell::text(name)];
            match column.kind {
                Kind::Number => {
                    line.extend(statistics.values().map(short_cell));
                    line.push(Cell::Text(small_histogram(&column)));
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
                    line.extend([Cell::text(type_name), Cell::Text(levels(&column))]);
                    others.push(line);
                }
            }
        }
        let mut report = Report::titled(format!(
            "{title}: {}, {}",
            counted(table.height(), "row"),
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
        report.notes([missing_note(table)])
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

fn missing_note(table: &Table) -> String {
    let Some(mut note) = table.missing_note() else {
        return "Nothing is missing.".into();
    };
    note[..1].make_ascii_uppercase();
    note + "."
}

/// Rounded first, so that a whole number or a short one shows as it is.
fn short_cell(value: f64) -> Cell {
    /// Few enough for seven statistics to share a line.
    const DIGITS: usize = 4;
    Cell::Datum(significant(value, DIGITS).parse().unwrap_or(value)).marked("")
}

fn small_histogram(column: &Vector) -> String {
    /// A character each, in what room the statistics leave.
    const BINS: usize = 8;
    const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let values = column.nearest_values().iter().copied();
    let finite: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    let (low, high) = stats::range(&finite);
    let counts = stats::histogram(&finite, low, high, BINS);
    let (_, largest) = stats::range(&counts);
    let tallest = (BARS.len() - 1) as f64;
    counts
        .iter()
        .map(|count| BARS[(tallest * count / largest).ceil() as usize])
        .collect()
}

/// Every level with its count, or only the commonest if they would not fit a line.
fn levels(column: &Vector) -> String {
    /// About as many as fit a line.
    const MOST_IN_FULL: usize = 5;
    /// Fewer, to leave room for the number of levels.
    const COMMONEST: usize = 3;
    let mut tally = column.tally();
    if tally.len() <= MOST_IN_FULL {
        return with_counts(column, &tally);
    }
    tally.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let commonest = with_counts(column, &tally[..COMMONEST]);
    format!("{}: {commonest}, …", counted(tally.len(), "level"))
}

/// "No (360), Yes (40)".
fn with_counts(column: &Vector, tally: &[(f64, usize)]) -> String {
    /// In characters: half a line, so that free text does not flood the report.
    const LONGEST_LEVEL: usize = 40;
    let mut parts = Vec::new();
    for &(value, count) in tally {
        let level = column.spell(value).unwrap_or_default();
        let level: String = level.chars().take(LONGEST_LEVEL).collect();
        parts.push(format!("{level} ({})", grouped(count)));
    }
    parts.join(", ")
}
