//! Files cut into parts that are read apart.

use super::conform::blank;
use super::part::Part;
use super::reader::{Reader, Settings};
use super::sampling::{Findings, Glance, samples};
use super::{cutting, levels};
use crate::context::Context;
use crate::error::Result;
use crate::table::files::locate;
use crate::table::folders;
use crate::table::frame::Table;
use crate::table::read::{
    Format, Listing, Options, Outline, STANDARD_STREAM, Sizes, Sorting, is_url,
};
use crate::table::types::Type;
use crate::table::vector::Vector;
use foldhash::HashSet;
use rayon::prelude::*;
use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Files {
    pub reader: Reader,
    /// In the order of their rows.
    pub parts: Vec<Part>,
    /// Runs of parts, which cover them all. Each is one task of a cluster.
    pub stretches: Vec<Range<usize>>,
    /// The columns, with no rows.
    pub schema: Table,
    pub file_count: usize,
    /// If the files say it without being read.
    pub row_count: Option<usize>,
    /// What was decided, for the receipt.
    pub notes: Vec<String>,
    /// The file, folder or pattern, and the folder that it was typed in.
    source: (String, PathBuf),
}

impl Files {
    /// `typed` is a file, a folder or a pattern. `admit` refuses a format that has no use for the
    /// options.
    pub fn open(
        typed: &str,
        folder: &Path,
        options: &Options,
        admit: &dyn Fn(Format) -> Result<()>,
        context: &Context,
    ) -> Result<Self> {
        let sizes = Sizes::current();
        let listing = listing(typed, folder, context)?;
        let glances = glances(&listing, options, &sizes, context)?;
        if glances.is_empty() {
            refuse!("{typed} is empty"; "check how it was written");
        }
        glances.iter().try_for_each(|glance| admit(glance.format))?;

        let names: Vec<&Path> = glances.iter().map(|glance| glance.name).collect();
        let findings = RefCell::new(Findings::default());
        let sample = |options: &Options| {
            samples(
                &glances,
                options,
                &sizes,
                &mut findings.borrow_mut(),
                context,
            )
        };
        let Outline {
            samples,
            keys,
            mut notes,
        } = Outline::of(&listing, &names, options, &sample, context)?;
        let findings = findings.into_inner();
        if !findings.is_exhaustive {
            notes.push("the types are those of the first rows, and a later cell that does not fit is refused".into());
        }

        let mut settings = Settings {
            options: options.clone(),
            sizes,
            columns: blanks(samples.columns())?,
            keys,
            first_file: glances[0].file.name.clone(),
        };
        let heights = glances.iter().map(|glance| glance.height);
        let row_count = heights.sum();
        let (parts, bytes) = parts_of(glances, &findings);
        let unlisted = unlisted(&settings.columns, findings.unlisted, options);
        levels::gather(&mut settings, &parts, &unlisted, &mut notes, context)?;
        Ok(Self {
            schema: blanks(settings.columns.columns().chain(settings.keys.columns()))?,
            reader: Reader::new(settings),
            stretches: cutting::stretches(&bytes, &sizes),
            parts,
            file_count: names.len(),
            row_count,
            notes,
            source: (typed.to_owned(), folder.to_owned()),
        })
    }

    /// Whether this is one of the files, by whatever name.
    pub fn reads(&self, path: &Path) -> bool {
        let path = folders::canonical(path);
        let mut firsts = self.parts.iter().filter(|part| part.span.start == 0);
        firsts.any(|part| folders::canonical(part.path()) == path)
    }

    /// Whether the same folder or pattern would now take in this file.
    pub fn would_read(&self, path: &Path, context: &Context) -> bool {
        let (typed, folder) = &self.source;
        let paths = listing(typed, folder, context).map(|listing| listing.paths());
        let path = folders::canonical(path);
        let mut others = paths.iter().flatten();
        others.any(|other| folders::canonical(other) == path)
    }
}

fn listing(typed: &str, folder: &Path, context: &Context) -> Result<Listing> {
    if is_url(typed) {
        refuse!("a URL cannot be scanned, since each pass would download it again";
            "download it, and scan the file; or `load` it");
    }
    if typed == STANDARD_STREAM {
        refuse!("standard input cannot be scanned, since it can be read only once";
            "write it to a file, and scan that; or `load` it");
    }
    let listing = Listing::of(typed, folder, context)?;
    Ok(listing.unwrap_or_else(|| Listing::of_file(&locate(typed, folder))))
}

/// Of the files that are not empty.
fn glances<'a>(
    listing: &'a Listing,
    options: &Options,
    sizes: &Sizes,
    context: &Context,
) -> Result<Vec<Glance<'a>>> {
    let paths = listing.paths();
    let task = context.start("opening", paths.len());
    let glance = |(path, name): (&PathBuf, &'a PathBuf)| {
        task.step()?;
        Glance::at(path, name, options, sizes)
    };
    // Gathered first, so that the error is the first file's.
    let glances: Vec<_> = paths.par_iter().zip(listing.names()).map(glance).collect();
    glances.into_iter().filter_map(Result::transpose).collect()
}

/// With the bytes of each.
fn parts_of(glances: Vec<Glance>, findings: &Findings) -> (Vec<Part>, Vec<usize>) {
    let mut parts = Vec::new();
    let mut bytes = Vec::new();
    for (number, mut glance) in glances.into_iter().enumerate() {
        findings.complete(&mut glance);
        glance.file.number = number;
        let file = Arc::new(glance.file);
        for piece in glance.pieces {
            bytes.push(piece.bytes);
            parts.push(Part {
                file: file.clone(),
                index: parts.len(),
                span: piece.span,
            });
        }
    }
    (parts, bytes)
}

fn blanks<'a>(columns: impl Iterator<Item = (&'a str, Vector)>) -> Result<Table> {
    Table::with_height(0, columns.map(|(name, column)| (name, blank(&column))))
}

/// The categories whose levels only their values give: those that `text=` makes, and some of Parquet's.
fn unlisted(
    columns: &Table,
    stored: Vec<(String, Sorting)>,
    options: &Options,
) -> Vec<(String, Sorting)> {
    let asked = options.text.iter().filter_map(|name| columns.resolve(name));
    let mut unlisted: Vec<_> = asked
        .map(|name| (name.to_owned(), Sorting::AsText))
        .collect();
    unlisted.extend(stored);
    let mut seen = HashSet::default();
    unlisted.retain(|(name, _)| {
        let column = columns.column(name);
        column.is_some_and(|it| it.column_type() == Type::Category) && seen.insert(name.clone())
    });
    unlisted
}
