//! Files cut into parts that are read apart.

use crate::context::Context;
use crate::error::Result;
use crate::table::files::locate;
use crate::table::frame::Table;
use crate::table::numbering::{Numbering, Origin};
use crate::table::read::{self, Format, Listing, Options};
use serde::{Deserialize, Serialize};
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Whether to read on.
pub type Flow = ControlFlow<()>;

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
}

/// How any part is read.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reader;

#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    path: PathBuf,
    name: String,
    index: usize,
}

impl Origin for Part {
    fn file(&self) -> &str {
        &self.name
    }

    fn index(&self) -> usize {
        self.index
    }

    fn rows_before(&self) -> usize {
        0
    }
}

impl Files {
    /// `typed` is a file, a folder or a pattern. `admit` refuses a format that has no use for the
    /// options.
    pub fn open(
        typed: &str,
        folder: &Path,
        _options: &Options,
        _admit: &dyn Fn(Format) -> Result<()>,
        context: &Context,
    ) -> Result<Self> {
        let paths = match Listing::of(typed, folder, context)? {
            Some(listing) => listing.paths(),
            None => vec![locate(typed, folder)],
        };
        let part = |(index, path): (usize, PathBuf)| Part {
            name: path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            path,
            index,
        };
        let parts: Vec<Part> = paths.into_iter().enumerate().map(part).collect();
        Ok(Self {
            reader: Reader,
            schema: parts[0].load(context)?.take(Vec::new())?,
            stretches: (0..parts.len()).map(|at| at..at + 1).collect(),
            file_count: parts.len(),
            parts,
            row_count: None,
            notes: Vec::new(),
        })
    }
}

impl Part {
    fn load(&self, context: &Context) -> Result<Table> {
        let path = self.path.to_string_lossy();
        let input = read::fetch(&path, Path::new(""), context)?;
        let unpacked = read::unpack(input, &path, context)?;
        Ok(read::parse(&unpacked, &Options::default(), context)?.table)
    }
}

impl Reader {
    /// Hands on the part's batches in order, until that breaks. Each has just these columns, which may
    /// be none, and its numbering.
    pub fn read(
        &self,
        part: &Part,
        columns: &[String],
        context: &Context,
        take: &mut dyn FnMut(Table) -> Result<Flow>,
    ) -> Result<()> {
        let table = part.load(context)?;
        let wanted = table.names().zip(0..);
        let batch = table.select(wanted.filter(|(name, _)| columns.iter().any(|it| it == name)))?;
        take(batch.numbered(Numbering::new(Arc::new(part.clone()), 0))).map(|_| ())
    }
}
