//! The table in a sheet.

use super::block::Block;
use super::body::Body;
use super::preview::Preview;
use super::start::Layout;
use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;
use crate::table::read::cell::{Cells, RawColumn};
use crate::table::read::options::Options;
use crate::table::read::record::Record;
use crate::table::read::typing::Origin;

/// The rows are in order and of one width. Empty ones may be left out.
pub fn read_sheet<'a>(
    records: impl Iterator<Item = Record<'a>> + Clone,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let from_line = |line: usize| records.clone().skip_while(move |it| it.line < line).map(Ok);
    let first_line = options.skip.unwrap_or(0).saturating_add(1);
    let preview = Preview::take(from_line(first_line))?;
    if preview.records.is_empty() && first_line > 1 {
        refuse!("the sheet has nothing below row {}", first_line - 1; "skip fewer");
    }
    let layout = Layout::find(preview, first_line, options, notes)?;
    let columns = (0..layout.width()).map(|_| RawColumn::Cells(Cells::default()));
    let mut body = Body::new(
        &layout,
        columns.collect(),
        Block::all(layout.first_line),
        options,
    );
    body.add(from_line(layout.first_line), context)?;
    body.into_table(Origin::Typed, notes, context)
}
