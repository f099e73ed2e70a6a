//! Parquet, which keeps every type.

use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;
use polars::prelude::{DataFrame, ParquetWriter};
use std::io::Write;

/// The typed columns are made anew, so that the table does not hold them afterwards.
pub fn write(table: &Table, out: &mut dyn Write, context: &Context) -> Result<()> {
    let mut columns = Vec::new();
    for (name, vector) in table.columns() {
        context.checkpoint()?;
        columns.push(vector.to_polars(name));
    }
    let mut frame = DataFrame::new(table.height(), columns)?;
    ParquetWriter::new(out).finish(&mut frame)?;
    Ok(())
}
