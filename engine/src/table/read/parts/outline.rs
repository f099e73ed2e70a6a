//! The table that a listing's files would make, as far as samples of them show it.

use super::combine::{Joined, ReadAll};
use super::listing::Listing;
use super::partitions::partition_columns;
use super::receipt::listing_notes;
use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;
use crate::table::read::Options;
use std::path::Path;

pub struct Outline {
    /// The columns of the files, with the samples' rows.
    pub samples: Table,
    /// The columns that the names of folders hold, with a row for each file.
    pub keys: Table,
    pub notes: Vec<String>,
}

impl Outline {
    /// `files` are those of the listing that are not empty, and `sample` reads some of some of them.
    pub fn of(
        listing: &Listing,
        files: &[&Path],
        options: &Options,
        sample: ReadAll,
        context: &Context,
    ) -> Result<Self> {
        let joined = Joined::of(listing, options, sample)?;
        let samples = Table::new(joined.names.iter().zip(joined.columns(options, context)?))?;
        let mut notes = Vec::new();
        if listing.files.len() + listing.passed_over.len() > 1 {
            notes = listing_notes(listing, files);
        }
        notes.extend(joined.notes);
        let mut by_file = Vec::new();
        if !joined.keys.is_empty() {
            by_file = partition_columns(&joined.keys, files, options, &mut notes, context)?;
        }
        Ok(Self {
            samples,
            keys: Table::with_height(files.len(), joined.keys.iter().zip(by_file))?,
            notes,
        })
    }
}
