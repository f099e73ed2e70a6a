//! Stepping back to an earlier table.

use super::declare::command;
use super::receipts::dimensions;
use crate::error::Result;
use crate::model::Value;
use crate::session::{Call, Command};

pub const UNDO: Command = command(
    "undo",
    "Steps back to the previous current table, up to 50 times.",
    "load credit\nfilter Age > 80\nundo",
    &[],
    undo,
);

fn undo(call: &mut Call) -> Result<Value> {
    let Some(earlier) = call.session.state.earlier_tables.pop() else {
        refuse!("there is nothing to undo"; "undo steps back from load, use and the table verbs");
    };
    let headline = match &earlier {
        Some(table) => format!("back to {}: {}", table.name, dimensions(table)),
        None => "back to no table".into(),
    };
    call.session.state.table = earlier;
    call.session.receipt(&[headline]);
    Ok(Value::Nothing)
}
