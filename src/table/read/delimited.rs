//! Delimited text to a table, stage by stage.

use super::body::Body;
use super::options::Options;
use super::typing::Typing;
use super::{dialect, header, tidy, total};
use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;

/// Enough to tell text from other bytes.
const CHARACTERS_INSPECTED: usize = 1000;
/// Text has hardly any control characters, and random bytes have one in eight.
const MAX_CONTROL_PERCENT: usize = 5;
const MARKUP_OPENINGS: [&str; 6] = ["<!DOCTYPE", "<!doctype", "<html", "<?xml", "{\"", "[{"];

pub fn read(
    text: &str,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    if is_binary(text) {
        refuse!("the file is not text, a workbook or Parquet";
            "if it is UTF-16 with no byte-order mark, add encoding=\"utf-16le\"");
    }
    if is_markup(text) {
        refuse!("the file holds HTML, XML or JSON, not a table";
            "export the data as CSV, xlsx or Parquet");
    }
    let sample = dialect::sniff(text, options, notes)?;
    let layout = header::locate(sample, options, notes)?;
    let mut body = Body::read(text, &layout, options, notes, context)?;
    // A total's label may stand in a column of numbers, so it is looked for before typing.
    let typing = match total::typing_without_total(&mut body, &layout, options, notes, context)? {
        Some(typing) => typing,
        None => Typing::survey(body.rows, &mut body, &layout, options, context)?,
    };
    let columns = typing.apply(body.columns, &layout.column_names(), notes, context)?;
    tidy::into_table(&layout, columns, notes)
}

fn is_binary(text: &str) -> bool {
    let start = text.chars().take(CHARACTERS_INSPECTED);
    let length = start.clone().count();
    let controls = start.filter(|c| c.is_control() && !c.is_whitespace());
    100 * controls.count() > MAX_CONTROL_PERCENT * length
}

fn is_markup(text: &str) -> bool {
    let text = text.trim_start();
    MARKUP_OPENINGS
        .iter()
        .any(|opening| text.starts_with(opening))
}
