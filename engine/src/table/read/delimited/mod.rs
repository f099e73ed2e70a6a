//! Delimited text. polars reads the rows for as long as they are plainly clean, and the tokeniser
//! the rest.

mod batches;
mod blocks;
mod clean;
mod encoding;
mod head;
mod lines;
mod opening;
mod plan;
mod rows;
mod separator;
mod slabs;
mod tokens;

pub use encoding::decode;
pub use opening::Opening;

use super::input::Input;
use super::layout::{Layout, Preview};
use super::options::Options;
use super::typing::Origin;
use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;
use head::Head;
use plan::Plan;
use rows::RowReader;
use tokens::{Dialect, Records, tabs_as_blanks};

pub fn read(
    input: &Input,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    // UTF-8 needs no decoding, and so need not be in memory all at once. It is checked as it is read,
    // because a pass of its own would add a tenth to the time.
    let earlier_notes = notes.len();
    if options.encoding.is_none()
        && let Some(table) = read_utf8(input, options, notes, context)?
    {
        return Ok(table);
    }
    notes.truncate(earlier_notes);
    let text = decode(&input.bytes()?, options.encoding, notes).into_owned();
    let decoded = Input::Memory(text.into_bytes().into());
    let table = read_utf8(&decoded, options, notes, context)?;
    Ok(table.expect("decoded text is UTF-8"))
}

/// `None` if the input turns out not to be UTF-8.
fn read_utf8(
    input: &Input,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Option<Table>> {
    let Some(head) = Head::read(input, options)? else {
        return Ok(None);
    };
    let separator = head.separator(options, notes);
    let text = tabs_as_blanks(head.unskipped(), separator);
    let dialect = Dialect::of(&text, separator, options);
    let preview = Preview::take(Records::new(&text, head.first_line, dialect, options))?;
    let layout = Layout::find(preview, head.first_line, options, notes)?;
    let rows = RowReader::under(&head, &layout, dialect, input, options);
    let mut plan = Plan::new(&layout, separator, options);
    let body = rows.read(&mut plan, context)?;
    let origin = Origin::Delimited(separator);
    body.map(|body| body.into_table(origin, notes, context))
        .transpose()
}
