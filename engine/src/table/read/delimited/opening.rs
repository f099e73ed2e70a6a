//! What the first megabytes of a scanned text settle. A text that ends within them is simply loaded.

use super::batches::{Dropped, Long, Text, not_utf8};
use super::blocks::CutRule;
use super::encoding;
use super::head::Head;
use super::lines;
use super::plan::Plan;
use super::rows::RowReader;
use super::tokens::{Dialect, Records, tabs_as_blanks};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::syntax::name_as_typed;
use crate::table::dates::DateOrder;
use crate::table::read::input::Input;
use crate::table::read::layout::{Layout, Preview};
use crate::table::read::options::{Options, RowCount};
use crate::table::read::parse::Loaded;
use crate::table::read::sizes::Sizes;
use crate::table::read::stream::{Packing, Stream};
use crate::table::read::typing::{Origin, Reading};
use encoding_rs::Encoding;

pub struct Opening {
    /// The first rows.
    pub sample: Loaded,
    /// `None` if those are all.
    pub long: Option<Long>,
    /// How much text they take.
    pub bytes: usize,
}

impl Opening {
    /// Whether a text can be read from its middle. `marked` is what its byte-order mark says.
    pub fn can_be_cut(
        packing: Packing,
        marked: Option<&'static Encoding>,
        options: &Options,
    ) -> bool {
        let encoding = marked.or(options.encoding);
        let is_counted = matches!(options.rows, Some(RowCount::First(_)));
        packing == Packing::Plain
            && encoding.is_none_or(Encoding::is_ascii_compatible)
            && !is_counted
    }

    pub fn read(
        input: &Input,
        packing: Packing,
        options: &Options,
        sizes: &Sizes,
        context: &Context,
    ) -> Result<Self> {
        let mut notes = Vec::new();
        if packing == Packing::Gzip {
            notes.push("unpacked from gzip".to_owned());
        }
        let mut start = Vec::new();
        let wanted = sizes.block_bytes + sizes.reach_bytes;
        let is_long = Stream::new(input, packing, None).append(wanted, &mut start)?;
        let bytes = start.len();
        if !is_long {
            let table = super::read(&Input::Memory(start.into()), options, &mut notes, context)?;
            let sample = Loaded { table, notes };
            return Ok(Self {
                sample,
                long: None,
                bytes,
            });
        }

        let encoding = encoding::shown_by(&start, options.encoding);
        if let Some(encoding) = encoding {
            notes.push(format!("encoding {}", encoding.name()));
            start = encoding.decode(&start).0.into_owned().into_bytes();
        }
        start.truncate(lines::ends(&start).last().unwrap_or(0));
        let Some(head) = Head::read(&Input::Memory(start.into()), options)? else {
            return Err(no_table_in(wanted));
        };
        let text = Text {
            packing,
            encoding,
            rule: CutRule {
                separator: head.separator(options, &mut notes),
                has_quotes: options.quotes != Some(false),
                reach: sizes.reach_bytes,
            },
            block_bytes: sizes.block_bytes,
        };
        let (sample, long) = settle(input, text, head, options, notes, context)?;
        Ok(Self {
            sample,
            long: Some(long),
            bytes,
        })
    }
}

fn no_table_in(bytes: usize) -> Error {
    error!("no row is found in its first {} MB", bytes.div_ceil(1 << 20); "`load` it instead")
}

fn settle(
    input: &Input,
    text: Text,
    head: Head,
    options: &Options,
    mut notes: Vec<String>,
    context: &Context,
) -> Result<(Loaded, Long)> {
    let separator = text.rule.separator;
    let top = tabs_as_blanks(head.unskipped(), separator);
    let dialect = Dialect::of(&top, separator, options);
    let preview = Preview::take(Records::new(&top, head.first_line, dialect, options))?;
    let layout = Layout::find(preview, head.first_line, options, &mut notes)?;

    let first = text
        .blocks(input, 0, context)?
        .next(text.block_bytes, usize::MAX, context)?;
    let first = first.ok_or_else(|| no_table_in(text.block_bytes))?;
    let block = text.decoded(first.bytes);
    let mut rows = RowReader::under(&head, &layout, dialect, &block, options);
    rows.block.is_last = first.is_last;
    if rows.start >= block.len() {
        return Err(no_table_in(text.block_bytes));
    }
    let mut plan = Plan::new(&layout, separator, options);
    let Some(body) = rows.read(&mut plan, context)? else {
        return Err(not_utf8(&block, 1, options));
    };
    let (table, typed) = body.into_sample(Origin::Delimited(separator), &mut notes, context)?;

    let names = layout.column_names();
    let mut dropped = Vec::new();
    for (index, (name, (column, reading))) in names.iter().zip(&typed).enumerate() {
        require_settled(name, *reading, options)?;
        let filled = column.len() - column.missing_count();
        if !table.has(name) && filled <= 1 {
            dropped.push(Dropped { index, filled });
        }
    }
    let long = Long {
        text,
        dialect,
        plan,
        columns: names.into_iter().zip(typed.iter().map(|it| it.1)).collect(),
        dropped,
        options: options.clone(),
        head,
    };
    Ok((Loaded { table, notes }, long))
}

/// `load` would look further for what settles it.
fn require_settled(name: &str, reading: Reading, options: &Options) -> Result<()> {
    let choice = |condition: &str, option, value: &str| {
        options
            .typed
            .choice(condition, &[(option, value.to_owned())])
    };
    let (question, mut choices) = match reading {
        Reading::OpenMark => {
            let point = choice("if it is a point", "decimal", "\".\"");
            let comma = choice("if it is a comma", "decimal", "\",\"");
            ("the decimal mark", vec![point, comma])
        }
        Reading::OpenOrder => {
            let order = |order: DateOrder| {
                let condition = format!("if the {} comes first", order.first_part());
                choice(&condition, "dates", order.word())
            };
            (
                "the order of day and month",
                DateOrder::ALL.map(order).into(),
            )
        }
        _ => return Ok(()),
    };
    choices.push(options.text_choice("if it is text", name));
    refuse!("the first rows do not show {question} in {}", name_as_typed(name);
        "{}", choices.join("\n"))
}
