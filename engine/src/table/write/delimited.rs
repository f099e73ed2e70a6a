//! CSV and TSV.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::blocks;
use crate::table::frame::Table;
use crate::table::text::guarded;
use crate::table::vector::Vector;
use polars::prelude::{Column, CsvWriter, DataFrame, QuoteStyle, SerWriter};
use std::io::Write;
use std::ops::Range;

/// Bounds the memory that cells take as text, and lets Ctrl-C in.
const ROWS_AT_ONCE: usize = 20_000;

pub fn write(
    table: &Table,
    separator: u8,
    mut out: &mut dyn Write,
    context: &Context,
) -> Result<()> {
    let quote_style = quote_style(table, separator);
    // A table without rows still gets its header.
    for block in blocks(0..table.height().max(1), ROWS_AT_ONCE) {
        context.checkpoint()?;
        let rows = block.start..block.end.min(table.height());
        let columns = table
            .columns()
            .map(|(name, vector)| spelled(name, &vector, rows.clone()));
        let mut frame = DataFrame::new(rows.len(), columns.collect())?;
        CsvWriter::new(&mut out)
            .include_header(rows.start == 0)
            .with_separator(separator)
            .with_quote_style(quote_style)
            .with_null_value("NA".into())
            .finish(&mut frame)?;
    }
    Ok(())
}

/// Unquoted, text that holds another separator could pass for several cells.
fn quote_style(table: &Table, separator: u8) -> QuoteStyle {
    let mut rivals = vec![',', ';', '|', '\t'];
    if table.width() == 1 {
        rivals.push(' ');
    }
    rivals.retain(|rival| *rival != char::from(separator));
    let has_rival = |text: &str| text.contains(&rivals[..]);
    for (name, vector) in table.columns() {
        let levels = vector.levels().unwrap_or_default();
        if has_rival(name) || levels.iter().any(|level| has_rival(level)) {
            return QuoteStyle::Always;
        }
    }
    QuoteStyle::Necessary
}

fn spelled(name: &str, vector: &Vector, rows: Range<usize>) -> Column {
    let labels = rows.map(|row| vector.full_label(row));
    let cells: Vec<Option<String>> = if vector.is_text() {
        labels.map(|label| label.map(guarded)).collect()
    } else {
        labels.collect()
    };
    Column::new(guarded(name.to_owned()).into(), cells)
}
