//! One column of some row groups, decoded a few pages at a time.

use super::cells;
use super::footer::damaged;
use super::pages::{bytes_of, check_run, first_page, unpacker};
use super::parquet_schema::ColumnSpec;
use super::plain_floats;
use super::table::{require_room, require_room_to_unpack};
use crate::error::Result;
use crate::table::files::Bytes;
use crate::table::read::Input;
use polars_arrow::array::{Array, PrimitiveArray};
use polars_arrow::datatypes::ArrowDataType;
use polars_parquet::read::{ColumnChunkMetadata, RowGroupMetadata, column_iter_to_arrays};
use std::collections::VecDeque;
use std::ops::Range;

pub struct Cursor<'a> {
    input: &'a Input,
    pub spec: &'a ColumnSpec,
    later_groups: std::slice::Iter<'a, RowGroupMetadata>,
    /// `None` between two row groups.
    chunk: Option<Chunk<'a>>,
    /// The rows that are decoded, and not yet taken.
    decoded: VecDeque<Box<dyn Array>>,
}

/// What is left of the column in one row group.
struct Chunk<'a> {
    metadata: &'a ColumnChunkMetadata,
    unread: Range<usize>,
    rows_left: usize,
    /// The page that the others refer to, once it has been passed.
    dictionary: Vec<u8>,
}

impl<'a> Cursor<'a> {
    pub fn new(input: &'a Input, spec: &'a ColumnSpec, groups: &'a [RowGroupMetadata]) -> Self {
        Self {
            input,
            spec,
            later_groups: groups.iter(),
            chunk: None,
            decoded: VecDeque::new(),
        }
    }

    /// The next rows. All the columns of a batch can share one `scratch`.
    pub fn take(&mut self, mut rows: usize, scratch: &mut Vec<u8>) -> Result<Vec<Box<dyn Array>>> {
        let mut arrays = Vec::new();
        while rows > 0 {
            let Some(mut array) = self.decoded.pop_front() else {
                self.decode(rows, scratch)?;
                continue;
            };
            if array.len() > rows {
                self.decoded
                    .push_front(array.sliced(rows, array.len() - rows));
                array.slice(0, rows);
            }
            rows -= array.len();
            arrays.push(array);
        }
        Ok(arrays)
    }

    /// Decodes at least this many rows, or else the rest of a row group.
    fn decode(&mut self, least: usize, scratch: &mut Vec<u8>) -> Result<()> {
        let mut chunk = match self.chunk.take() {
            Some(chunk) => chunk,
            None => Chunk::of(self.later_groups.next().ok_or_else(damaged)?, self.spec)?,
        };
        let (pages, rows) = chunk.next_pages(self.input, least)?;
        let metadata = chunk.metadata;
        require_room_to_unpack(check_run(&pages, metadata, rows)?)?;
        require_room(rows, 0)?;
        let pages = Bytes::from(pages);
        let arrays = match plain_floats::decode(pages.clone(), metadata, rows, scratch) {
            Some(values) => vec![PrimitiveArray::new(ArrowDataType::Float64, values, None).boxed()],
            None => {
                let pages = vec![unpacker(pages, metadata, rows, Vec::new())];
                let types = vec![&metadata.descriptor().descriptor.primitive_type];
                let decoded = column_iter_to_arrays(pages, types, self.spec.stored.clone(), None);
                decoded.map_err(|_| damaged())?.0
            }
        };
        if cells::length(&arrays) != rows {
            return Err(damaged());
        }
        self.decoded.extend(arrays);
        self.chunk = Some(chunk).filter(|chunk| chunk.rows_left > 0);
        Ok(())
    }
}

impl<'a> Chunk<'a> {
    fn of(group: &'a RowGroupMetadata, spec: &ColumnSpec) -> Result<Self> {
        let metadata = &group.parquet_columns()[spec.chunk];
        if metadata.num_values() != group.num_rows() as i64 {
            return Err(damaged());
        }
        Ok(Self {
            metadata,
            unread: bytes_of(metadata),
            rows_left: group.num_rows(),
            dictionary: Vec::new(),
        })
    }

    /// Pages that can be decoded by themselves, and the number of their rows.
    fn next_pages(&mut self, input: &Input, least: usize) -> Result<(Vec<u8>, usize)> {
        if self.unread.end > input.len() {
            return Err(damaged());
        }
        let mut pages = self.dictionary.clone();
        let start = self.unread.start;
        let rows = if least >= self.rows_left {
            self.unread.start = self.unread.end;
            self.rows_left
        } else {
            self.pass_pages(input, least)?
        };
        self.rows_left = self.rows_left.checked_sub(rows).ok_or_else(damaged)?;
        require_room_to_unpack((start..self.unread.start).len() as f64)?;
        input.copy(start..self.unread.start, &mut pages)?;
        Ok((pages, rows))
    }

    /// Moves on by whole pages with at least this many rows, and gives their number of rows.
    fn pass_pages(&mut self, input: &Input, least: usize) -> Result<usize> {
        let mut rows = 0;
        while rows < least {
            let page = first_page(input, self.unread.clone())?;
            let bytes = self.unread.start..self.unread.start + page.bytes;
            self.unread.start = bytes.end;
            if page.is_dictionary {
                input.copy(bytes, &mut self.dictionary)?;
            }
            rows += page.rows;
        }
        Ok(rows)
    }
}
