//! Arrow IPC, as a file (which Feather 2 is) or as a stream. polars' own readers refuse the key of
//! -1 that pandas leaves under a missing category, so keys and dictionaries are decoded apart.

use super::cells;
use super::column::{Column, ColumnRemarks};
use super::convert::{to_category, to_vector};
use super::logical_type::LogicalType;
use super::messages::{self, Message};
use super::table::{repeated_name, require_room, require_room_to_unpack, to_table};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::table::frame::Table;
use crate::table::read::{Input, Options, errors};
use crate::table::vector::Vector;
use polars::prelude::PolarsResult;
use polars_arrow::array::Array;
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema};
use polars_arrow::io::ipc::format::ipc::{MessageHeaderRef, MetadataVersion};
use polars_arrow::io::ipc::read::common::{read_dictionary, read_record_batch};
use polars_arrow::io::ipc::read::{
    Dictionaries, StreamMetadata, read_file_metadata, read_stream_metadata,
};
use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

const FILE_SIGNATURE: &[u8] = b"ARROW1";

/// What one batch holds of a column.
#[derive(Clone)]
struct Part {
    /// Of a category, the positions in its dictionary.
    values: Box<dyn Array>,
    dictionary: Option<Box<dyn Array>>,
}

pub fn read(
    input: &Input,
    _: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let bytes = input.bytes()?;
    let (metadata, messages) = open(&bytes)?;
    if metadata.schema.len() < metadata.ipc_schema.fields.len() {
        return Err(repeated_name());
    }
    let height = messages.iter().map(|message| message.rows).sum();
    require_room(height, metadata.schema.len())?;
    require_room_to_unpack(messages.iter().map(|it| it.unpacked_bytes as f64).sum())?;

    let decoded = decode(&messages, &metadata, context)?;
    let mut columns = Vec::new();
    for (field, parts) in metadata.schema.iter_values().zip(decoded) {
        context.checkpoint()?;
        let mut column = Column::named(&field.name);
        if let Some(logical_type) = LogicalType::of(field) {
            column.values = convert(&logical_type, parts, &mut column.remarks)?;
        }
        columns.push(column);
    }
    let properties = metadata.custom_schema_metadata.unwrap_or_default();
    to_table(height, columns, &properties, notes)
}

fn damaged() -> Error {
    errors::damaged("Arrow")
}

fn open(mut bytes: &[u8]) -> Result<(StreamMetadata, Vec<Message<'_>>)> {
    if !bytes.starts_with(FILE_SIGNATURE) {
        let metadata = of_known_types(|| read_stream_metadata(&mut bytes))?;
        return Ok((metadata, messages::of_stream(bytes).ok_or_else(damaged)?));
    }
    let file = of_known_types(|| read_file_metadata(&mut Cursor::new(bytes)))?;
    let messages = messages::of_file(bytes, &file).ok_or_else(damaged)?;
    let metadata = StreamMetadata {
        schema: (*file.schema).clone(),
        custom_schema_metadata: file.custom_schema_metadata.as_deref().cloned(),
        // Earlier versions differ only in unions, which are left out.
        version: MetadataVersion::V5,
        ipc_schema: file.ipc_schema,
    };
    Ok((metadata, messages))
}

/// polars panics on a schema with one of Arrow's newest layouts, and cannot pass over its column.
fn of_known_types<T>(read_metadata: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    let Ok(metadata) = catch_unwind(AssertUnwindSafe(read_metadata)) else {
        refuse!("a column of the Arrow file is stored as runs or as a list view";
            "write the table as Parquet, or without that column");
    };
    metadata.map_err(|_| damaged())
}

/// The parts of each column; one that is left out has none.
fn decode(
    messages: &[Message],
    metadata: &StreamMetadata,
    context: &Context,
) -> Result<Vec<Vec<Part>>> {
    let layout = &metadata.ipc_schema;
    let keyed = with_keys_for_categories(&metadata.schema);
    let fields = metadata.schema.iter_values().enumerate();
    let held = fields.filter(|(_, field)| LogicalType::of(field).is_some());
    let wanted: Vec<usize> = held.map(|(position, _)| position).collect();
    let mut columns = vec![Vec::new(); keyed.len()];
    let mut dictionaries = Dictionaries::default();
    let mut scratch = Vec::new();
    for message in messages {
        context.checkpoint()?;
        let mut body = Cursor::new(message.body);
        let with_checks = Default::default();
        match message.header {
            MessageHeaderRef::DictionaryBatch(batch) => read_dictionary(
                batch,
                &metadata.schema,
                layout,
                &mut dictionaries,
                &mut body,
                0,
                &mut scratch,
                with_checks,
            )
            .map_err(|_| damaged())?,
            MessageHeaderRef::RecordBatch(batch) if !wanted.is_empty() => {
                let batch = read_record_batch(
                    batch,
                    &keyed,
                    layout,
                    Some(&wanted),
                    None,
                    &dictionaries,
                    metadata.version,
                    &mut body,
                    0,
                    &mut scratch,
                    with_checks,
                );
                let arrays = batch.map_err(|_| damaged())?.into_arrays();
                for (&position, values) in wanted.iter().zip(arrays) {
                    let id = layout.fields[position].dictionary_id;
                    let dictionary = id.and_then(|id| dictionaries.get(&id)).cloned();
                    columns[position].push(Part { values, dictionary });
                }
            }
            _ => {}
        }
    }
    Ok(columns)
}

fn with_keys_for_categories(schema: &ArrowSchema) -> ArrowSchema {
    let mut schema = schema.clone();
    for field in schema.iter_values_mut() {
        if let ArrowDataType::Dictionary(key, ..) = *field.dtype.to_storage() {
            field.dtype = match key.into() {
                ArrowDataType::UInt64 => ArrowDataType::Int64,
                narrower => narrower,
            };
        }
    }
    schema
}

fn convert(
    logical_type: &LogicalType,
    parts: Vec<Part>,
    remarks: &mut ColumnRemarks,
) -> Result<Option<Vector>> {
    let LogicalType::Category(_, order) = logical_type else {
        let arrays: Vec<_> = parts.into_iter().map(|part| part.values).collect();
        return Ok(to_vector(logical_type, &arrays, remarks));
    };
    // Batches mostly share one dictionary, but a stream may replace it.
    let mut dictionaries: Vec<Box<dyn Array>> = Vec::new();
    let mut start = 0;
    let mut positions = Vec::new();
    for part in parts {
        let dictionary = part.dictionary.ok_or_else(damaged)?;
        let known_keys = 0..dictionary.len() as i64;
        if dictionaries.last() != Some(&dictionary) {
            start += dictionaries.last().map_or(0, |previous| previous.len());
            dictionaries.push(dictionary);
        }
        for key in cells::integers(&[part.values]) {
            if key.is_some_and(|key| !known_keys.contains(&key)) {
                return Err(damaged());
            }
            positions.push(key.map(|key| (start + key as usize) as u32));
        }
    }
    let Some(dictionary) = to_vector(logical_type, &dictionaries, remarks) else {
        return Ok(None);
    };
    let values = dictionary.pick_or_missing(&positions);
    to_category(&values, &dictionary, order, remarks).map(Some)
}
