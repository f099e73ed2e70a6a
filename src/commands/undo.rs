//! Stepping back to an earlier table.

use super::declare::command;
use super::receipts::dimensions;
use crate::error::Result;
use crate::model::Value;
use crate::session::{Call, Command};

pub const UNDO: Command = command(
    "undo",
    "Steps back to the previous current table, up to 50 times, while the earlier ones fit \
     in 256 MB.",
    "load credit\nfilter Age > 80\nundo",
    &[],
    undo,
);

fn undo(call: &mut Call) -> Result<Value> {
    let earlier = call.session.state.earlier_tables.pop()?;
    let headline = match &earlier {
        Some(table) => format!("back to {}: {}", table.name, dimensions(table)),
        None => "back to no table".into(),
    };
    call.session.state.table = earlier;
    let mut receipt = vec![headline];
    receipt.extend(call.session.state.earlier_tables.end_note());
    call.session.receipt(&receipt);
    Ok(Value::Nothing)
}
