//! Parquet and Arrow IPC, whose columns bring their own types. Both are decoded to Arrow's arrays,
//! and share the way from there to a table.

pub mod batches;
mod cells;
mod column;
mod convert;
mod cursor;
mod footer;
pub mod ipc;
mod logical_type;
mod messages;
mod pages;
mod pandas;
pub mod parquet;
mod parquet_schema;
mod plain_floats;
mod table;
mod times;
