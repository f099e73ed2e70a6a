//! A part of a file, which is read by itself.

use crate::error::{Error, Result};
use crate::table::folders;
use crate::table::read::{Input, Packing, open_lazily};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    pub(super) file: Arc<File>,
    /// Among all the parts of its table.
    pub(super) index: usize,
    /// Row groups of Parquet, or the bytes of text from which its two cuts are looked for.
    pub(super) span: Range<usize>,
}

impl Part {
    /// It is absolute.
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    pub fn require_unchanged(&self) -> Result<()> {
        self.file.open().map(|_| ())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct File {
    pub path: PathBuf,
    /// As messages name it.
    pub name: String,
    /// Among the files that are not empty.
    pub number: usize,
    pub storage: Storage,
    pub length: usize,
    pub modified: Option<SystemTime>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Storage {
    /// With the file's own name for each column that has another in the table.
    Parquet(Vec<(String, String)>),
    Text(Packing),
}

impl File {
    /// Refuses it unless it is as it was when it was scanned.
    pub fn open(&self) -> Result<Input> {
        let hint = "scan it again, once nothing is writing to it";
        if !folders::exists(&self.path) {
            refuse!("{} has gone since it was scanned", self.path.display(); "{hint}");
        }
        let input = open_lazily(&self.path)?;
        if (input.len(), input.modified()) != (self.length, self.modified) {
            refuse!("{} has changed since it was scanned", self.name; "{hint}");
        }
        Ok(input)
    }

    /// What the file calls a column of the table.
    pub fn own_name<'a>(&'a self, name: &'a str) -> &'a str {
        let Storage::Parquet(names) = &self.storage else {
            return name;
        };
        let renamed = names.iter().find(|(in_table, _)| in_table == name);
        renamed.map_or(name, |(_, own)| own)
    }

    pub fn blame(&self, error: Error) -> Error {
        error.within(&self.name)
    }
}
