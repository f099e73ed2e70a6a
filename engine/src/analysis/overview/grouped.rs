//! A summary of each column within each group of rows.

use super::description::{ColumnSummary, Description, as_columns};
use crate::context::{Context, require_length};
use crate::error::Result;
use crate::expr::Grouping;
use crate::model::Value;
use crate::numeric::columns::Picks;
use crate::report::Report;
use crate::table::{Table, Vector};

/// More descriptions than this would flood the screen, so they are shown as one table.
const MAX_GROUPS_IN_FULL: usize = 12;

/// About how many numbers a summary takes, first by itself and then as a row.
const NUMBERS_PER_SUMMARY: usize = 20;

/// Each group's description in turn, after the group's keys.
pub fn describe_groups(table: &Table, grouping: &Grouping, context: &Context) -> Result<Value> {
    let group_count = grouping.groups.count();
    let height = group_count as f64 * table.width() as f64;
    let numbers_per_row = NUMBERS_PER_SUMMARY + grouping.keys.len();
    let height = require_length(height, numbers_per_row, "this description")?;
    let described: Vec<Vector> = table.columns().map(|(_, column)| column).collect();
    let mut summaries = Vec::with_capacity(height);
    let mut group_of_summary = Vec::with_capacity(height);
    for (group, rows) in grouping.groups.iter().enumerate() {
        for column in &described {
            let part = column.pick(&Picks::List(rows));
            summaries.push(ColumnSummary::of(&part, context)?);
            group_of_summary.push(group as u32);
        }
    }
    let mut columns = Vec::new();
    for (name, key) in &grouping.keys {
        columns.push((name.clone(), key.pick(&Picks::List(&group_of_summary))));
    }
    columns.extend(as_columns(&summaries, table));
    let value = Value::from(Table::with_unique_names(columns)?);
    if !(1..=MAX_GROUPS_IN_FULL).contains(&group_count) {
        return Ok(value);
    }
    Ok(value.shown_as(report(summaries, table, grouping)?))
}

fn report(summaries: Vec<ColumnSummary>, table: &Table, grouping: &Grouping) -> Result<Report> {
    let mut summaries = summaries.into_iter();
    let mut report = Report::default();
    for (group, rows) in grouping.groups.iter().enumerate() {
        let description = Description {
            columns: summaries.by_ref().take(table.width()).collect(),
        };
        let title = format!("{}, {}", table.name, grouping.label(group));
        report = report.then(description.report(&table.take(rows.to_vec())?, &title));
    }
    Ok(report)
}
