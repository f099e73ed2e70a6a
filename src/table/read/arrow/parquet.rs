//! Parquet. polars is built without its rarer types and would refuse a file for one of them, so it
//! is asked for the values as they are stored: integers, floating-point numbers and bytes.

use super::columns::{Column, require_room, to_table};
use super::convert::{to_category, to_vector};
use super::leaf::{Leaf, leaves};
use super::meaning::Meaning;
use super::pages::{check_pages, require_bytes};
use super::remarks::Remark;
use super::{Arrays, catching, cells, damaged, footer, unreadable};
use crate::context::Context;
use crate::error::Result;
use crate::table::files::Bytes;
use crate::table::frame::Table;
use crate::table::read::{Input, Options, stored};
use crate::table::vector::Vector;
use polars::prelude::{ParquetReader, SerReader};
use polars_arrow::array::Array;
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field, TimeUnit};
use polars_parquet::parquet::metadata::SchemaDescriptor;
use polars_parquet::read::schema::read_custom_key_value_metadata;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, FileMetadata, PageReader, PhysicalType,
    column_iter_to_arrays,
};
use polars_parquet::write::schema_to_metadata_key;
use std::io::Cursor;

/// A few columns are read at a time, which saves memory and lets Ctrl-C in. Each pass copies the
/// footer, so a wide file cannot have one for each column.
const MAX_PASSES: usize = 32;
/// What polars gives for a time that nanoseconds cannot count.
const OUT_OF_RANGE: i64 = i64::MAX;

pub fn read(
    input: &Input,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let bytes = input.bytes()?;
    let table = catching(|| File::open(bytes)?.read_table(notes, context));
    let table = table.map_err(|cause| unreadable("Parquet", cause))?;
    stored::apply_options(table, options, notes)
}

struct File {
    bytes: Bytes,
    metadata: FileMetadata,
}

impl File {
    fn open(bytes: Bytes) -> Result<Self> {
        let metadata = footer::read(&bytes)?;
        Ok(Self { bytes, metadata })
    }

    fn read_table(&self, notes: &mut Vec<String>, context: &Context) -> Result<Table> {
        let fields = self.metadata.schema().fields();
        let properties = read_custom_key_value_metadata(self.metadata.key_value_metadata());
        let leaves = leaves(self.metadata.schema(), &properties);
        let passes = leaves.chunks(leaves.len().div_ceil(MAX_PASSES).max(1));
        for pass in passes.clone() {
            self.check(pass, context)?;
        }
        require_room(self.metadata.num_rows, leaves.len())?;
        let mut columns: Vec<Column> = fields.iter().map(|it| Column::named(it.name())).collect();
        for pass in passes {
            for (leaf, arrays) in pass.iter().zip(self.decode(pass)?) {
                context.checkpoint()?;
                self.convert(leaf, &arrays, &mut columns[leaf.position])?;
            }
            for leaf in self.with_nanoseconds(pass)? {
                let remarks = &mut columns[leaf.position].remarks;
                remarks.insert(Remark::CutToMicroseconds);
            }
        }
        to_table(self.metadata.num_rows, columns, &properties, notes)
    }

    fn check(&self, leaves: &[Leaf], context: &Context) -> Result<()> {
        let mut unpacked = 0.0;
        for group in &self.metadata.row_groups {
            for leaf in leaves {
                context.checkpoint()?;
                let chunk = &group.parquet_columns()[leaf.chunk];
                unpacked += check_pages(&self.bytes, chunk, group.num_rows())?;
            }
        }
        require_bytes(unpacked)
    }

    /// The arrays of each leaf.
    fn decode(&self, leaves: &[Leaf]) -> Result<Vec<Vec<Box<dyn Array>>>> {
        if leaves.iter().any(|leaf| leaf.shares_name) {
            return leaves
                .iter()
                .map(|leaf| self.decode_by_position(leaf))
                .collect();
        }
        // polars goes by Arrow's schema where a file has one, so it is given one of our making.
        let schema: ArrowSchema = leaves.iter().map(|leaf| leaf.stored.clone()).collect();
        let metadata = FileMetadata {
            key_value_metadata: Some(vec![schema_to_metadata_key(&schema)]),
            schema_descr: SchemaDescriptor::new("".into(), Vec::new()),
            ..self.metadata.clone()
        };
        let mut reader = ParquetReader::new(Cursor::new(&self.bytes[..]));
        reader.set_metadata(metadata.into());
        let columns = reader.finish()?.into_columns().into_iter();
        Ok(columns
            .map(|column| column.take_materialized_series().chunks().clone())
            .collect())
    }

    /// `ParquetReader` finds columns by their names, and so only one of those that share a name.
    fn decode_by_position(&self, leaf: &Leaf) -> Result<Vec<Box<dyn Array>>> {
        let mut arrays = Vec::new();
        for chunk in self.chunks(leaf) {
            let types = vec![&chunk.descriptor().descriptor.primitive_type];
            let pages = vec![self.pages(chunk)];
            arrays.extend(column_iter_to_arrays(pages, types, leaf.stored.clone(), None)?.0);
        }
        Ok(arrays)
    }

    fn convert(&self, leaf: &Leaf, arrays: &Arrays, column: &mut Column) -> Result<()> {
        let remarks = &mut column.remarks;
        column.values = match (to_vector(&leaf.meaning, arrays, remarks), &leaf.meaning) {
            (Some(values), Meaning::Category(_, order)) => Some(to_category(
                &values,
                &self.dictionary(leaf)?,
                order,
                remarks,
            )?),
            (values, _) => values,
        };
        Ok(())
    }

    /// Arrow writes every level of text, in order, as the dictionary of each row group.
    /// `ParquetReader` gives neither that order nor the unused levels.
    fn dictionary(&self, leaf: &Leaf) -> Result<Vector> {
        let mut pages = Vec::new();
        if leaf.physical_type == PhysicalType::ByteArray {
            for chunk in self.chunks(leaf) {
                pages.extend(self.pages(chunk).read_dict_page().map_err(|_| damaged())?);
                pages.dedup_by(|page, previous| *page.buffer == *previous.buffer);
            }
        }
        let mut levels = Vec::new();
        for page in &pages {
            let mut rest = &page.buffer[..];
            while let Some((length, tail)) = rest.split_first_chunk() {
                rest = tail;
                let level = rest.split_off(..u32::from_le_bytes(*length) as usize);
                levels.push(String::from_utf8_lossy(level.ok_or_else(damaged)?));
            }
        }
        Ok(Vector::texts(levels))
    }

    /// Those of Spark's times that lost digits. They are read as microseconds, because nanoseconds
    /// reach only from 1677 to 2262.
    fn with_nanoseconds(&self, leaves: &[Leaf]) -> Result<Vec<Leaf>> {
        let mut times = leaves.to_vec();
        times.retain(|leaf| leaf.physical_type == PhysicalType::Int96);
        if times.is_empty() {
            return Ok(times);
        }
        for leaf in &mut times {
            let dtype = ArrowDataType::Timestamp(TimeUnit::Nanosecond, None);
            leaf.stored = Field::new(leaf.stored.name.clone(), dtype, true);
        }
        let decoded = self.decode(&times)?;
        let is_fine = |ticks: i64| ticks % 1000 != 0 && ticks != OUT_OF_RANGE;
        let pairs = times.into_iter().zip(decoded);
        let fine = pairs.filter(|(_, arrays)| cells::integers(arrays).flatten().any(is_fine));
        Ok(fine.map(|(leaf, _)| leaf).collect())
    }

    fn chunks(&self, leaf: &Leaf) -> impl Iterator<Item = &ColumnChunkMetadata> {
        let groups = self.metadata.row_groups.iter();
        groups.map(|group| &group.parquet_columns()[leaf.chunk])
    }

    fn pages(&self, chunk: &ColumnChunkMetadata) -> BasicDecompressor {
        let range = chunk.byte_range();
        let bytes = self
            .bytes
            .clone()
            .sliced(range.start as usize..range.end as usize);
        let pages = PageReader::new(Cursor::new(bytes), chunk, Vec::new(), usize::MAX);
        BasicDecompressor::new(pages, Vec::new())
    }
}
