//! Reads the files, and gives each column the type that it would have in one big file.

use super::listing::Listing;
use super::part::{Part, Reader};
use super::partitions::{partition_columns, partition_names};
use super::receipt::{listing_notes, summed_up};
use crate::context::{Context, require_length};
use crate::error::{Error, ErrorKind, Result};
use crate::syntax::{name_as_typed, text_as_typed};
use crate::table::frame::Table;
use crate::table::read::cell::{Cells, RawColumn};
use crate::table::read::typing::{Origin, typed_columns};
use crate::table::read::{Format, Loaded, Options, Separator, Typed};
use crate::table::types::Type;
use crate::table::vector::Vector;
use crate::words::listed;
use std::iter::repeat_n;
use std::path::Path;

/// `admit` refuses a format that has no use for the options.
pub fn parse_parts(
    listing: &Listing,
    options: &Options,
    admit: &dyn Fn(Format) -> Result<()>,
    context: &Context,
) -> Result<Loaded> {
    let keys = partition_keys(listing);
    let mut reader = Reader {
        root: &listing.root,
        options: options.clone(),
        admit,
        context,
    };
    reader.options.text.retain(|name| !keys.contains(name));
    let mut parts = read_all(listing, &reader)
        .map_err(|error| with_narrower_pattern(error, listing, options))?;
    // Some programs keep a partition's column in the files too.
    let (stored, keys): (Vec<String>, Vec<String>) =
        keys.into_iter().partition(|key| parts[0].table.has(key));
    if options.text.iter().any(|name| stored.contains(name)) {
        reader.options.text = options.text.clone();
        reader.options.text.retain(|name| !keys.contains(name));
        parts = read_all(listing, &reader)?;
    }

    let mut notes = listing_notes(listing, &parts);
    // A part without rows knows nothing of the types.
    if parts.iter().any(|part| part.table.height() > 0) {
        parts.retain(|part| part.table.height() > 0);
    }
    let names: Vec<String> = parts[0].table.names().map(String::from).collect();
    let height = parts.iter().map(|part| part.table.height() as f64).sum();
    let height = require_length(height, names.len() + keys.len(), "this table")?;
    let mut typing_notes = Vec::new();
    let mut columns = match shared_separator(&parts) {
        Some(separator) if !were_read_alike(&parts, &names)? => {
            typed_together(&mut parts, &names, separator, &reader, &mut typing_notes)?
        }
        _ => stacked(&mut parts, &names, &reader, &mut typing_notes)?,
    };
    if !keys.is_empty() {
        let files: Vec<&Path> = parts.iter().map(|part| part.file).collect();
        let by_file = partition_columns(&keys, &files, options, &mut typing_notes, context)?;
        let owners = file_of_each_row(&parts);
        columns.extend(by_file.iter().map(|column| column.pick_or_missing(&owners)));
    }
    notes.extend(summed_up(&parts));
    notes.extend(typing_notes);
    let table = Table::with_height(height, names.iter().chain(&keys).zip(columns))?;
    Ok(Loaded { table, notes })
}

fn partition_keys(listing: &Listing) -> Vec<String> {
    let mut keys = Vec::new();
    for key in listing.files.iter().flat_map(|file| partition_names(file)) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    keys
}

/// At least one part, and all with the same columns.
fn read_all<'a>(listing: &'a Listing, reader: &Reader) -> Result<Vec<Part<'a>>> {
    let task = reader.context.start("loading", listing.files.len());
    let mut parts: Vec<Part> = Vec::new();
    for file in &listing.files {
        if let Some(mut part) = reader.read(file, &[])? {
            if let Some(first) = parts.first() {
                part.conform_to(first)?;
            }
            parts.push(part);
        }
        task.step()?;
    }
    if parts.is_empty() {
        refuse!("all the files are empty"; "check how they were written");
    }
    Ok(parts)
}

fn with_narrower_pattern(error: Error, listing: &Listing, options: &Options) -> Error {
    match listing.narrower_pattern() {
        Some(pattern) if error.kind == ErrorKind::Failure => {
            let typed = Typed {
                source: text_as_typed(&pattern),
                ..options.typed.clone()
            };
            error.hint(typed.choice("the files are of several kinds; choose one", &[]))
        }
        _ => error,
    }
}

/// Files with other separators were written by other customs, and settle nothing for each other.
fn shared_separator(parts: &[Part]) -> Option<Separator> {
    let first = parts[0].separator;
    first.filter(|_| parts.iter().all(|part| part.separator == first))
}

/// Whether the same was decided for every file, and each column came out as one type.
fn were_read_alike(parts: &[Part], names: &[String]) -> Result<bool> {
    let kind = |column: Vector| match column.column_type() {
        Type::Whole if !column.has_long_wholes() => Type::Number,
        other => other,
    };
    for part in &parts[1..] {
        if part.notes != parts[0].notes {
            return Ok(false);
        }
        for name in names {
            if kind(part.column(name)?) != kind(parts[0].column(name)?) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// One file may settle another's decimal mark, day order or codes, so all cells are typed at once.
fn typed_together(
    parts: &mut [Part],
    names: &[String],
    separator: Separator,
    reader: &Reader,
    notes: &mut Vec<String>,
) -> Result<Vec<Vector>> {
    let mut columns: Vec<Cells> = names.iter().map(|_| Cells::default()).collect();
    for part in parts {
        let again = reader.read_again(part, names)?;
        for (name, cells) in names.iter().zip(&mut columns) {
            let column = again.column(name)?;
            for row in 0..column.len() {
                cells.push_text(&column.label(row).unwrap_or_default());
            }
        }
        part.notes = again.notes;
    }
    let columns = columns.into_iter().map(RawColumn::Cells).collect();
    let origin = Origin::Delimited(separator);
    typed_columns(
        names,
        columns,
        origin,
        &reader.options,
        notes,
        reader.context,
    )
}

/// A column that is text in one file is read as text in all.
fn stacked(
    parts: &mut [Part],
    names: &[String],
    reader: &Reader,
    notes: &mut Vec<String>,
) -> Result<Vec<Vector>> {
    let mut mixed = Vec::new();
    for name in names {
        let pieces = pieces_of(name, parts)?;
        let has_values = |piece: &Vector| !piece.is_text() && !piece.is_all_missing();
        if pieces.iter().any(Vector::is_text) && pieces.iter().any(has_values) {
            mixed.push(name.clone());
        }
    }
    if !mixed.is_empty() {
        for part in parts.iter_mut() {
            *part = reader.read_again(part, &mixed)?;
        }
        let mixed = listed(mixed.iter().map(|name| name_as_typed(name)));
        notes.push(format!(
            "{mixed}: text in some files, and so read as text in all"
        ));
    }
    let mut columns = Vec::new();
    for name in names {
        reader.context.checkpoint()?;
        columns.push(end_to_end(name, parts, &reader.options)?);
    }
    Ok(columns)
}

fn pieces_of(name: &str, parts: &[Part]) -> Result<Vec<Vector>> {
    parts.iter().map(|part| part.column(name)).collect()
}

fn end_to_end(name: &str, parts: &[Part], options: &Options) -> Result<Vector> {
    let pieces = pieces_of(name, parts)?;
    Vector::concat(&pieces).map_err(|error| {
        let Some(clash) = Vector::first_clash(&pieces) else {
            return error.within(format!("in {}", name_as_typed(name)));
        };
        let [one, other] = clash.map(|at| {
            format!(
                "{} in {}",
                pieces[at].column_type().name(),
                parts[at].file.display()
            )
        });
        let as_text = options.text.iter().map(String::as_str).chain([name]);
        let as_text = format!(
            "[{}]",
            Vec::from_iter(as_text.map(text_as_typed)).join(", ")
        );
        error!("{} is {one}, but {other}", name_as_typed(name)).hint(
            options
                .typed
                .choice("to keep both as text", &[("text", as_text)]),
        )
    })
}

fn file_of_each_row(parts: &[Part]) -> Vec<Option<u32>> {
    let runs = (0..)
        .zip(parts)
        .map(|(index, part)| repeat_n(Some(index), part.table.height()));
    runs.flatten().collect()
}
