//! `save` of a scanned table.

use crate::context::Context;
use crate::error::Result;
use crate::scan::{ColumnSet, Scan};
use crate::session::Call;
use crate::table::scan::Flow;
use crate::table::write::{Saved, Streamed, print_batches, save_batches};
use crate::table::{Rows, Table};
use crate::words::counted;
use std::path::Path;

/// Writes it to a file, or else where results go, and gives a receipt.
pub fn save_scanned(call: &Call, table: &Table, path: Option<&Path>) -> Result<()> {
    call.require_all_read()?;
    let context = call.context();
    let feed = |take: &mut dyn FnMut(&Table) -> Result<()>| each_batch(table, &context, take);
    let size = |saved: &Saved| {
        let [rows, columns] = [counted(saved.rows, "row"), counted(table.width(), "column")];
        format!("{rows} and {columns}")
    };
    let Some(path) = path else {
        let saved = print_batches(&feed, &|text| call.session.output.write(text), &context)?;
        let mut receipt = vec![format!("wrote {} to standard output", size(&saved))];
        receipt.extend(saved.warning);
        call.session.receipt(&receipt);
        return Ok(());
    };

    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let Some(format) = Streamed::named(&extension.to_lowercase()) else {
        refuse!("{} is scanned, and only .parquet, .csv and .tsv are written a batch at a time", table.name;
            "end the name in one of those; or draw some of its rows first, with `sample 100000`");
    };
    let rows = Rows::all(table);
    let files = &Scan::of(&rows).expect("the table is scanned").files;
    if files.reads(path) {
        refuse!("{} is being scanned, and the table would lose its rows", path.display();
            "save it under another name");
    }
    let saved = save_batches(&feed, format, path, &context)?;
    let mut receipt = vec![format!("saved {} to {}", size(&saved), path.display())];
    receipt.extend(saved.warning);
    // The list of files was made when they were scanned, so the new one is not read as it is written.
    if files.would_read(path, &context) {
        receipt.push(format!(
            "it is no part of {} now, but would be if that were scanned again",
            table.name
        ));
    }
    call.session.receipt(&receipt);
    Ok(())
}

/// With the table's columns in their order. A table with no rows gives one batch of none.
fn each_batch(
    table: &Table,
    context: &Context,
    take: &mut dyn FnMut(&Table) -> Result<()>,
) -> Result<()> {
    let mut is_empty = true;
    Rows::all(table).for_each_batch(&ColumnSet::all_of(table), "saving", context, &mut |rows| {
        let mut columns = Vec::new();
        for name in table.names() {
            columns.push((name, rows.gather(&rows.table.require(name)?)));
        }
        is_empty = false;
        take(&Table::with_height(rows.len(), columns)?)?;
        Ok(Flow::Continue(()))
    })?;
    if is_empty {
        take(&table.without_scan())?;
    }
    Ok(())
}
