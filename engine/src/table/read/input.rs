//! The bytes to be read: in memory, or in a file that is too large to copy there without need.

use crate::error::{Error, Result};
use crate::table::files::{Bytes, require_memory_to_load};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

/// A smaller file is read at once.
const WORTH_STREAMING: u64 = 4 << 20;

pub enum Input {
    Memory(Bytes),
    File {
        file: Mutex<File>,
        length: usize,
        modified: Option<SystemTime>,
    },
}

impl Input {
    pub fn of_file(mut file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        // A pipe has no length, and can be read only once.
        if metadata.len() < WORTH_STREAMING {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            return Ok(Self::Memory(bytes.into()));
        }
        Self::left_in(file)
    }

    /// However small the file is, nothing is read until it is asked for.
    pub fn left_in(file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        Ok(Self::File {
            file: Mutex::new(file),
            length: metadata.len() as usize,
            modified: metadata.modified().ok(),
        })
    }

    pub fn modified(&self) -> Option<SystemTime> {
        match self {
            Self::Memory(_) => None,
            Self::File { modified, .. } => *modified,
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Memory(bytes) => bytes.len(),
            Self::File { length, .. } => *length,
        }
    }

    /// Appends the bytes of `range`, which is cut to the input's length.
    pub fn copy(&self, range: Range<usize>, out: &mut Vec<u8>) -> Result<()> {
        let range = range.start.min(self.len())..range.end.min(self.len());
        match self {
            Self::Memory(bytes) => out.extend_from_slice(&bytes[range]),
            Self::File { file, modified, .. } => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(range.start as u64))?;
                out.reserve(range.len());
                let read = Read::take(&mut *file, range.len() as u64).read_to_end(out)?;
                if read < range.len() || file.metadata()?.modified().ok() != *modified {
                    return Err(changed());
                }
            }
        }
        Ok(())
    }

    /// The bytes of `range`, which is cut to the input's length.
    pub fn slice(&self, range: Range<usize>) -> Result<Bytes> {
        let range = range.start.min(self.len())..range.end.min(self.len());
        if let Self::Memory(bytes) = self {
            return Ok(bytes.clone().sliced(range));
        }
        require_memory_to_load(range.len() as u64, "this file")?;
        let mut bytes = Vec::new();
        self.copy(range, &mut bytes)?;
        Ok(bytes.into())
    }

    pub fn bytes(&self) -> Result<Bytes> {
        self.slice(0..self.len())
    }
}

fn changed() -> Error {
    error!("the file changed while it was being read"; "read it again once it has been written")
}
