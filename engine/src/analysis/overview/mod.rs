//! A first look at a table: each column, and each pair.

mod association;
mod description;
mod grouped;
mod outline;
mod pairs;
pub mod scanned;

pub use association::{Association, require_numbers};
pub use description::{ColumnSummary, Description, Statistics};
pub use grouped::describe_groups;

use crate::context::Context;
use crate::error::Result;
use crate::model::Value;
use crate::table::Table;

pub fn describe(table: &Table, context: &Context) -> Result<Value> {
    if table.is_scanned() {
        return scanned::describe_all(table, context);
    }
    Description::of(table, context)?.into_value(table)
}
