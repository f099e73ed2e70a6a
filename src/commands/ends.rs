//! The rows at either end of a table.

use super::convert::count_from;
use super::declare::{command, scanning};
use super::params::DATA;
use crate::analysis::scanned::first_rows;
use crate::error::{Located, Result};
use crate::expr::signature::{Form, Param, Takes, optional};
use crate::model::Value;
use crate::report::{Block, Data, Report};
use crate::session::{Call, Command};
use crate::table::Table;

/// Rows that were asked for are all shown, up to as many as anyone would scroll through.
const MAX_ROWS_SHOWN: usize = 10_000;

const COUNT: Param = optional("n", Takes::Value, "how many").or("6");
const TABLE: Param = Param {
    form: Form::Optional,
    help: "the table, which may also come first; by default the current one",
    ..DATA
};
const PARAMS: &[Param] = &[COUNT, TABLE];

pub const HEAD: Command = scanning(command(
    "head",
    "The first rows.",
    "load credit\nhead 3",
    PARAMS,
    |call| rows_at(call, End::Top),
));

pub const TAIL: Command = command(
    "tail",
    "The last rows.",
    "load credit\ntail 3",
    PARAMS,
    |call| rows_at(call, End::Bottom),
);

enum End {
    Top,
    Bottom,
}

fn rows_at(call: &mut Call, end: End) -> Result<Value> {
    let (table, count) = match table_in_place_of_count(call)? {
        Some(table) => (table, count_after_table(call)?),
        None => (call.table()?, call.get("n", count_from(0))?),
    };
    let rows = match end {
        End::Top if table.is_scanned() => first_rows(&table, count, &call.context())?,
        End::Top => table.take((0..count.min(table.height()) as u32).collect())?,
        End::Bottom => {
            let first = table.height().saturating_sub(count);
            table.take((first as u32..table.height() as u32).collect())?
        }
    };
    let block = Block::Data(Data {
        table: rows.clone(),
        most_rows: MAX_ROWS_SHOWN,
    });
    Ok(Value::from(rows).shown_as(Report::default().with(block)))
}

/// `head t`.
fn table_in_place_of_count(call: &mut Call) -> Result<Option<Table>> {
    let Some(expr) = call.given("n") else {
        return Ok(None);
    };
    match call.object_from(expr)?.plain() {
        Value::Table(table) => Ok(Some(table.clone())),
        _ => Ok(None),
    }
}

/// `head t, 3`, where the count stands in the table's place.
fn count_after_table(call: &mut Call) -> Result<usize> {
    let Some(expr) = call.given("data") else {
        return Ok(COUNT.default.parse().expect("it is a count"));
    };
    let value = call.object_from(expr)?;
    let Value::Vector(count) = value.plain() else {
        let error = error!("data= has no effect beside another table"; "leave it out");
        return Err(error.at(&expr.span));
    };
    count.as_count(0).at(&expr.span)
}
