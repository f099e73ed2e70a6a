//! An xlsx workbook of one sheet. Its rows wait in a temporary file, so memory stays bounded.

mod cells;

pub use cells::workbook_note;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::table::frame::Table;
use rust_xlsxwriter::{Workbook, XlsxError};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The format's limits. The header takes one row.
const MAX_ROWS: usize = (1 << 20) - 1;
const MAX_COLUMNS: usize = 1 << 14;

/// More than a write of the library's, so that it fails where that did.
const PROBE_BYTES: usize = 1 << 16;

pub fn write(table: &Table, out: &mut dyn Write, context: &Context) -> Result<()> {
    if table.height() > MAX_ROWS || table.width() > MAX_COLUMNS {
        return Err(XlsxError::RowColumnLimitError.into());
    }
    let mut workbook = Workbook::new();
    let mut spool = Spool {
        file: tempfile::tempfile().map_err(temporary_file_failed)?,
        context,
        failure: None,
    };
    // The library panics if it cannot write its temporary file. Another write shows why.
    let outcome = catch_unwind(AssertUnwindSafe(|| pack(table, &mut workbook, &mut spool)));
    let Ok(packed) = outcome else {
        let cause = spool.file.write_all(&vec![0; PROBE_BYTES]).err();
        let unknown = || io::Error::other("it could not be written");
        return Err(temporary_file_failed(cause.unwrap_or_else(unknown)));
    };
    if let Some(failure) = spool.failure {
        return Err(failure);
    }
    packed?;
    // This frees the rows' room on the disk.
    drop(workbook);
    spool.file.rewind()?;
    io::copy(&mut spool.file, out)?;
    Ok(())
}

fn pack(table: &Table, workbook: &mut Workbook, spool: &mut Spool) -> Result<()> {
    let sheet = workbook.add_worksheet_with_constant_memory()?;
    cells::write_table(table, sheet, spool.context)?;
    Ok(workbook.save_to_writer(spool)?)
}

fn temporary_file_failed(cause: io::Error) -> Error {
    let folder = std::env::temp_dir();
    let cause = match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "the disk is full".into(),
        _ => cause.to_string(),
    };
    error!("its temporary file in {} failed: {cause}", folder.display();
        "make room there, name another folder in TMPDIR, or use .csv or .parquet")
}

/// Takes the packed workbook, and lets the packing be interrupted.
struct Spool<'a> {
    file: File,
    context: &'a Context,
    failure: Option<Error>,
}

impl Write for Spool<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // An abandoned archive still writes its end, and prints to the terminal if that fails.
        if self.failure.is_some() {
            return Ok(bytes.len());
        }
        let written = self.file.write_all(bytes).map_err(temporary_file_failed);
        self.failure = written.and(self.context.checkpoint()).err();
        match self.failure {
            Some(_) => Err(io::ErrorKind::Other.into()),
            None => Ok(bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
