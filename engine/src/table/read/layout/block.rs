//! Where some lines stand in their file.

/// Lines that are read together. None is cut, and nor is any record.
#[derive(Clone, Copy)]
pub struct Block {
    pub first_line: usize,
    pub rows_before: usize,
    /// Whether the file ends with it.
    pub is_last: bool,
}

impl Block {
    /// All that is under a header.
    pub fn all(first_line: usize) -> Self {
        Self {
            first_line,
            rows_before: 0,
            is_last: true,
        }
    }

    pub fn is_all(&self) -> bool {
        self.rows_before == 0 && self.is_last
    }
}
