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
pub(super) const MAX_GROUPS_IN_FULL: usize = 12;

/// About how many numbers a summary takes, first by itself and then as a row.
const NUMBERS_PER_SUMMARY: usize = 20;

/// Each group's description in turn, after the group's keys.
pub fn describe_groups(table: &Table, grouping: &Grouping, context: &Context) -> Result<Value> {
    let mut summaries = room_for_summaries(table, grouping)?;
    let described: Vec<Vector> = table.columns().map(|(_, column)| column).collect();
    for rows in grouping.groups.iter() {
        for column in &described {
            let part = column.pick(&Picks::List(rows));
            summaries.push(ColumnSummary::of(&part, context)?);
        }
    }
    into_value(&summaries, table, grouping, |group, summaries| {
        let own_table = table.take(grouping.groups.rows_of(group).to_vec())?;
        Ok(Description::outlining(&own_table, summaries))
    })
}

/// For one of each column in each group.
pub(super) fn room_for_summaries(table: &Table, grouping: &Grouping) -> Result<Vec<ColumnSummary>> {
    let height = grouping.groups.count() as f64 * table.width() as f64;
    let numbers_per_row = NUMBERS_PER_SUMMARY + grouping.keys.len();
    let height = require_length(height, numbers_per_row, "this description")?;
    Ok(Vec::with_capacity(height))
}

/// The summaries go group after group. `outline` completes those of a group that is shown in full.
pub(super) fn into_value(
    summaries: &[ColumnSummary],
    table: &Table,
    grouping: &Grouping,
    outline: impl Fn(usize, Vec<ColumnSummary>) -> Result<Description>,
) -> Result<Value> {
    let (group_count, width) = (grouping.groups.count(), table.width());
    let group_of_summary: Vec<u32> = (0..summaries.len()).map(|at| (at / width) as u32).collect();
    let mut columns = Vec::new();
    for (name, key) in &grouping.keys {
        columns.push((name.clone(), key.pick(&Picks::List(&group_of_summary))));
    }
    columns.extend(as_columns(summaries, table));
    let value = Value::from(Table::with_unique_names(columns)?);
    if !(1..=MAX_GROUPS_IN_FULL).contains(&group_count) {
        return Ok(value);
    }
    let mut report = Report::default();
    for group in 0..group_count {
        let description = outline(group, summaries[group * width..][..width].to_vec())?;
        let title = format!("{}, {}", table.name, grouping.label(group));
        report = report.then(description.report(table, &title));
    }
    Ok(value.shown_as(report))
}
