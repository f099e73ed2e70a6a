//! Parquet and Arrow IPC, whose columns bring their own types. Both are decoded to Arrow's arrays,
//! and share the way from there to a table.

mod cells;
mod columns;
mod convert;
mod footer;
pub mod ipc;
mod leaf;
mod meaning;
mod messages;
mod pages;
mod pandas;
pub mod parquet;
mod remarks;
mod times;

use crate::error::{Error, ErrorKind, Result};
use polars_arrow::array::Array;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A column's parts, from top to bottom.
type Arrays = [Box<dyn Array>];

fn damaged() -> Error {
    error!("it is damaged or cut short")
}

/// polars panics on some damaged files, and on types that it does not know.
fn catching<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged()))
}

fn unreadable(format: &str, cause: Error) -> Error {
    let error = cause.within(format!("the {format} file cannot be read"));
    if error.hint.is_some() || error.kind != ErrorKind::Failure {
        return error;
    }
    error.hint("copy or export it again")
}
