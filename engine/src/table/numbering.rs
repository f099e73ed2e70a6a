//! Where the rows of a batch stand in their file.

use std::fmt;
use std::sync::Arc;

/// The part of a file that a batch was read from.
pub trait Origin: Send + Sync {
    /// As messages name it.
    fn file(&self) -> &str;

    /// Among all the parts of its table.
    fn index(&self) -> usize;

    /// The file's rows before this part. Only a message asks, so it may take a reading of the file,
    /// which can fail.
    fn rows_before(&self) -> Option<usize>;
}

#[derive(Clone)]
pub struct Numbering {
    origin: Arc<dyn Origin>,
    /// The part's rows before the batch.
    first: usize,
    /// The batch's rows that are left; `None` for all.
    kept: Option<Arc<[u32]>>,
}

impl Numbering {
    pub fn new(origin: Arc<dyn Origin>, first: usize) -> Self {
        Self {
            origin,
            first,
            kept: None,
        }
    }

    pub(super) fn take(&self, rows: &[u32]) -> Self {
        let in_batch = |&row: &u32| self.in_batch(row as usize) as u32;
        Self {
            kept: Some(rows.iter().map(in_batch).collect()),
            ..self.clone()
        }
    }

    fn in_batch(&self, row: usize) -> usize {
        self.kept.as_ref().map_or(row, |kept| kept[row] as usize)
    }

    /// "row 12 of b.parquet".
    pub(super) fn place(&self, row: usize) -> String {
        let file = self.origin.file();
        match self.origin.rows_before() {
            Some(before) => format!(
                "row {} of {file}",
                before + self.first + self.in_batch(row) + 1
            ),
            None => format!("a row of {file}"),
        }
    }

    /// Its part, and its position there: the same in every pass, and no other row's.
    pub fn identity(&self, row: usize) -> (usize, usize) {
        (self.origin.index(), self.first + self.in_batch(row))
    }
}

impl fmt::Debug for Numbering {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "rows of {}", self.origin.file())
    }
}
