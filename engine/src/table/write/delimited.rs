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

#[derive(Clone, Copy)]
pub struct Style {
    pub separator: u8,
    pub quotes_all: bool,
    pub has_header: bool,
}

pub fn write(table: &Table, separator: u8, out: &mut dyn Write, context: &Context) -> Result<()> {
    let style = Style {
        separator,
        quotes_all: needs_all_quoted(table, separator),
        has_header: true,
    };
    write_in(style, table, out, context)
}

pub fn write_in(
    style: Style,
    table: &Table,
    mut out: &mut dyn Write,
    context: &Context,
) -> Result<()> {
    let quote_style = match style.quotes_all {
        true => QuoteStyle::Always,
        false => QuoteStyle::Necessary,
    };
    // A table without rows still gets its header.
    for block in blocks(0..table.height().max(1), ROWS_AT_ONCE) {
        context.checkpoint()?;
        let rows = block.start..block.end.min(table.height());
        let columns = table
            .columns()
            .map(|(name, vector)| spelled(name, &vector, rows.clone()));
        let mut frame = DataFrame::new(rows.len(), columns.collect())?;
        CsvWriter::new(&mut out)
            .include_header(style.has_header && rows.start == 0)
            .with_separator(style.separator)
            .with_quote_style(quote_style)
            .with_null_value("NA".into())
            .finish(&mut frame)?;
    }
    Ok(())
}

/// Unquoted, text that holds another separator could pass for several cells.
pub fn needs_all_quoted(table: &Table, separator: u8) -> bool {
    let mut rivals = vec![',', ';', '|', '\t'];
    if table.width() == 1 {
        rivals.push(' ');
    }
    rivals.retain(|rival| *rival != char::from(separator));
    let has_rival = |text: &str| text.contains(&rivals[..]);
    table.columns().any(|(name, vector)| {
        let levels = vector.levels().unwrap_or_default();
        has_rival(name) || levels.iter().any(|level| has_rival(level))
    })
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
