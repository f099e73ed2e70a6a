//! Parquet. polars is built without its rarer types and would refuse a file for one of them, so it
//! is asked for the values as they are stored: integers, floating-point numbers and bytes.

use super::cells::Arrays;
use super::column::Column;
use super::convert::{to_category, to_vector};
use super::footer::{self, damaged};
use super::logical_type::{LevelOrder, LogicalType};
use super::pages::{bytes_of, check_pages, first_page, unpacker};
use super::parquet_schema::{ColumnSpec, column_specs};
use super::table::{require_room, require_room_to_unpack, to_table};
use crate::context::Context;
use crate::error::Result;
use crate::table::files::Bytes;
use crate::table::frame::Table;
use crate::table::read::{Input, Options};
use crate::table::vector::Vector;
use polars::prelude::{ParquetReader, SerReader};
use polars_arrow::array::Array;
use polars_arrow::datatypes::ArrowSchema;
use polars_parquet::parquet::metadata::SchemaDescriptor;
use polars_parquet::parquet::page::DictPage;
use polars_parquet::read::schema::read_custom_key_value_metadata;
use polars_parquet::read::{ColumnChunkMetadata, FileMetadata, PhysicalType};
use polars_parquet::write::schema_to_metadata_key;
use std::io::Cursor;

/// A few columns are read at a time, which saves memory and lets Ctrl-C in. Each pass copies the
/// footer, so a wide file cannot have one for each column.
const MAX_PASSES: usize = 32;

pub fn read(
    input: &Input,
    _: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let bytes = input.bytes()?;
    let metadata = footer::read(&bytes)?;
    File { bytes, metadata }.read_table(notes, context)
}

struct File {
    bytes: Bytes,
    metadata: FileMetadata,
}

impl File {
    fn read_table(&self, notes: &mut Vec<String>, context: &Context) -> Result<Table> {
        let fields = self.metadata.schema().fields();
        let input = Input::Memory(self.bytes.clone());
        let properties = read_custom_key_value_metadata(self.metadata.key_value_metadata());
        let specs = column_specs(self.metadata.schema(), &properties);
        let passes = specs.chunks(specs.len().div_ceil(MAX_PASSES).max(1));
        for pass in passes.clone() {
            self.check(pass, context)?;
        }
        require_room(self.metadata.num_rows, specs.len())?;
        let mut columns: Vec<Column> = fields.iter().map(|it| Column::named(it.name())).collect();
        for pass in passes {
            for (spec, arrays) in pass.iter().zip(self.decode(pass)?) {
                context.checkpoint()?;
                let column = &mut columns[spec.position];
                convert(&input, &self.metadata, spec, &arrays, column)?;
            }
        }
        to_table(self.metadata.num_rows, columns, &properties, notes)
    }

    fn check(&self, specs: &[ColumnSpec], context: &Context) -> Result<()> {
        let mut unpacked = 0.0;
        for group in &self.metadata.row_groups {
            for spec in specs {
                context.checkpoint()?;
                let chunk = &group.parquet_columns()[spec.chunk];
                unpacked += check_pages(&self.bytes, chunk, group.num_rows())?;
            }
        }
        require_room_to_unpack(unpacked)
    }

    /// The arrays of each column.
    fn decode(&self, specs: &[ColumnSpec]) -> Result<Vec<Vec<Box<dyn Array>>>> {
        // polars goes by Arrow's schema where a file has one, so it is given one of our making.
        let schema: ArrowSchema = specs.iter().map(|spec| spec.stored.clone()).collect();
        let metadata = FileMetadata {
            key_value_metadata: Some(vec![schema_to_metadata_key(&schema)]),
            schema_descr: SchemaDescriptor::new("".into(), Vec::new()),
            ..self.metadata.clone()
        };
        let mut reader = ParquetReader::new(Cursor::new(&self.bytes[..]));
        reader.set_metadata(metadata.into());
        let columns = reader
            .finish()
            .map_err(|_| damaged())?
            .into_columns()
            .into_iter();
        Ok(columns
            .map(|column| column.take_materialized_series().chunks().clone())
            .collect())
    }
}

pub(super) fn convert(
    input: &Input,
    metadata: &FileMetadata,
    spec: &ColumnSpec,
    arrays: &Arrays,
    column: &mut Column,
) -> Result<()> {
    let remarks = &mut column.remarks;
    let values = to_vector(&spec.logical_type, arrays, remarks);
    column.values = match (values, &spec.logical_type) {
        (Some(values), LogicalType::Category(_, order)) => {
            let dictionary = dictionary(input, metadata, spec)?;
            Some(to_category(&values, &dictionary, order, remarks)?)
        }
        (values, _) => values,
    };
    Ok(())
}

/// Arrow writes every level of text, in order, as the dictionary of each row group.
/// `ParquetReader` gives neither that order nor the unused levels. It is empty for other columns.
pub(super) fn dictionary(
    input: &Input,
    metadata: &FileMetadata,
    spec: &ColumnSpec,
) -> Result<Vector> {
    let is_ordered = matches!(
        spec.logical_type,
        LogicalType::Category(_, LevelOrder::Dictionary)
    );
    let mut pages = Vec::new();
    if is_ordered && spec.physical_type == PhysicalType::ByteArray {
        for group in &metadata.row_groups {
            pages.extend(dictionary_page(
                input,
                &group.parquet_columns()[spec.chunk],
            )?);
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

fn dictionary_page(input: &Input, chunk: &ColumnChunkMetadata) -> Result<Option<DictPage>> {
    let range = bytes_of(chunk);
    let first = first_page(input, range.clone())?;
    if !first.is_dictionary {
        return Ok(None);
    }
    let page = input.slice(range.start..range.start + first.bytes)?;
    let page = unpacker(page, chunk, 0, Vec::new()).read_dict_page();
    page.map_err(|_| damaged())
}
