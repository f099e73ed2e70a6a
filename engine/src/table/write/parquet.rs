//! Parquet, which keeps every type.

use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;
use polars::io::parquet::write::BatchedWriter;
use polars::prelude::{DataFrame, ParquetWriter};
use std::io::Write;

/// Batches are joined into row groups of about this many rows, unless their values fill the memory.
const GROUP_ROWS: usize = 100_000;
const GROUP_BYTES: usize = 16 << 20;

pub fn write(table: &Table, out: &mut dyn Write, context: &Context) -> Result<()> {
    ParquetWriter::new(out).finish(&mut typed(table, context)?)?;
    Ok(())
}

/// The typed columns are made anew, so that the table does not hold them afterwards.
fn typed(table: &Table, context: &Context) -> Result<DataFrame> {
    let mut columns = Vec::new();
    for (name, vector) in table.columns() {
        context.checkpoint()?;
        columns.push(vector.to_polars(name));
    }
    Ok(DataFrame::new(table.height(), columns)?)
}

/// Writes batches that all have the same types.
pub struct Groups<'a> {
    writer: BatchedWriter<&'a mut dyn Write>,
    unwritten: DataFrame,
}

impl<'a> Groups<'a> {
    pub fn starting_with(batch: &Table, out: &'a mut dyn Write, context: &Context) -> Result<Self> {
        let unwritten = typed(batch, context)?;
        let writer = ParquetWriter::new(out).batched(unwritten.schema())?;
        Ok(Self { writer, unwritten })
    }

    pub fn add(&mut self, batch: &Table, context: &Context) -> Result<()> {
        if self.unwritten.height() >= GROUP_ROWS || self.unwritten.estimated_size() >= GROUP_BYTES {
            self.flush()?;
        }
        self.unwritten.vstack_mut(&typed(batch, context)?)?;
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        self.writer.finish()?;
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        // Each chunk would be a row group.
        self.writer.write_batch(self.unwritten.rechunk_mut())?;
        self.unwritten = self.unwritten.clear();
        Ok(())
    }
}
