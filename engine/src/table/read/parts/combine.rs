//! Reads each file, and puts the tables end to end.

use super::clash::{Clash, is_partly_text};
use super::listing::Listing;
use super::part::{Part, Reader};
use super::partitions::{partition_columns, partition_names};
use super::receipt::{listing_notes, notes_of_files};
use crate::context::{Context, require_length};
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::frame::Table;
use crate::table::read::{Format, Loaded, Options};
use crate::table::vector::Vector;
use crate::words::listed;
use foldhash::HashSet;
use std::iter::repeat_n;
use std::path::Path;

/// `admit` refuses a format that has no use for the options.
pub fn parse_parts(
    listing: &Listing,
    options: &Options,
    admit: &dyn Fn(Format) -> Result<()>,
    context: &Context,
) -> Result<Loaded> {
    listing.require_room()?;
    let read = |options: &Options| {
        let reader = Reader {
            root: &listing.root,
            options: options.clone(),
            admit,
            context,
        };
        read_all(listing, &reader)
    };
    let joined = Joined::of(listing, options, &read)?;
    let mut notes = listing_notes(listing, &joined.files);
    notes.extend_from_slice(&joined.notes);

    let Joined {
        parts, names, keys, ..
    } = &joined;
    let height = parts.iter().map(|part| part.table.height() as f64).sum();
    let height = require_length(height, names.len() + keys.len(), "this table")?;
    let mut columns = joined.columns(options, context)?;
    if !keys.is_empty() {
        let files: Vec<&Path> = parts.iter().map(|part| part.file).collect();
        let by_file = partition_columns(keys, &files, options, &mut notes, context)?;
        let owners = file_of_each_row(parts);
        columns.extend(by_file.iter().map(|column| column.pick_or_missing(&owners)));
    }
    let table = Table::with_height(height, names.iter().chain(keys).zip(columns))?;
    Ok(Loaded { table, notes })
}

/// Reads the files with these options, and gives at least one part, all with the same columns.
pub type ReadAll<'r, 'a> = &'r dyn Fn(&Options) -> Result<Vec<Part<'a>>>;

/// Parts in which a column is text in all or in none.
pub(super) struct Joined<'a> {
    /// Those with rows, if any has one.
    pub parts: Vec<Part<'a>>,
    /// All that were read.
    pub files: Vec<&'a Path>,
    pub names: Vec<String>,
    /// The columns that only the names of folders hold.
    pub keys: Vec<String>,
    pub notes: Vec<String>,
    /// The columns that had to be read again.
    as_text: HashSet<String>,
}

impl<'a> Joined<'a> {
    pub fn of(listing: &Listing, options: &Options, read: ReadAll<'_, 'a>) -> Result<Self> {
        let mut keys = partition_names(&listing.files);
        let mut file_options = options.clone();
        file_options.text.retain(|name| !keys.contains(name));
        let mut parts = read(&file_options)?;
        let files = parts.iter().map(|part| part.file).collect();
        drop_rowless(&mut parts);

        let names: Vec<String> = parts[0].table.names().map(String::from).collect();
        let mut as_text = Vec::new();
        for name in &names {
            // Some programs keep a partition's column in the files too.
            let is_asked_key = keys.contains(name) && options.text.contains(name);
            if is_asked_key || is_partly_text(name, &parts, options)? {
                as_text.push(name.clone());
            }
        }
        keys.retain(|key| !parts[0].table.has(key));
        let mut notes = Vec::new();
        if !as_text.is_empty() {
            file_options.text.extend_from_slice(&as_text);
            parts = read(&file_options)?;
            drop_rowless(&mut parts);
            let names = listed(as_text.iter().map(|name| name_as_typed(name)));
            notes.push(format!("read {names} as text in all the files"));
        }
        notes.extend(notes_of_files(&parts));
        Ok(Self {
            parts,
            files,
            names,
            keys,
            notes,
            as_text: HashSet::from_iter(as_text),
        })
    }

    /// One for each of the names, with the parts' rows end to end.
    pub fn columns(&self, options: &Options, context: &Context) -> Result<Vec<Vector>> {
        let mut columns = Vec::new();
        for name in &self.names {
            context.checkpoint()?;
            let column = end_to_end(name, &self.parts, options)?;
            columns.push(match column.levels() {
                // `text=` makes categories, and a formula would not doubt those.
                Some(levels) if self.as_text.contains(name) => {
                    column.look_up(&Vector::texts(levels))
                }
                _ => column,
            });
        }
        Ok(columns)
    }
}

/// At least one part, and all with the same columns.
fn read_all<'a>(listing: &'a Listing, reader: &Reader) -> Result<Vec<Part<'a>>> {
    let task = reader.context.start("loading", listing.files.len());
    let mut parts: Vec<Part> = Vec::new();
    let mut rows = 0;
    for file in &listing.files {
        if let Some(mut part) = reader.read(file)? {
            if let Some(first) = parts.first() {
                part.conform_to(first, Some(rows))?;
            }
            rows += part.table.height();
            parts.push(part);
        }
        task.step()?;
    }
    if parts.is_empty() {
        refuse!("all the files are empty"; "check how they were written");
    }
    Ok(parts)
}

/// A part without rows knows nothing of the types.
fn drop_rowless(parts: &mut Vec<Part>) {
    if parts.iter().any(|part| part.table.height() > 0) {
        parts.retain(|part| part.table.height() > 0);
    }
}

fn end_to_end(name: &str, parts: &[Part], options: &Options) -> Result<Vector> {
    let pieces = parts.iter().map(|part| part.table.require(name));
    let pieces = pieces.collect::<Result<Vec<Vector>>>()?;
    let error = match Vector::concat(&pieces) {
        Ok(column) => return Ok(column),
        Err(error) => error,
    };
    Err(match Vector::first_clash(&pieces) {
        Some(sides) => Clash::new(name, sides.map(|at| &parts[at]), options)?.refusal(Vec::new()),
        None => error.within(format!("in {}", name_as_typed(name))),
    })
}

fn file_of_each_row(parts: &[Part]) -> Vec<Option<u32>> {
    let runs = (0..)
        .zip(parts)
        .map(|(index, part)| repeat_n(Some(index), part.table.height()));
    runs.flatten().collect()
}
