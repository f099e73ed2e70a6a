//! Arrow IPC, as a file (which Feather 2 is) or as a stream.

use super::columns::{Column, require_room, to_table};
use super::convert::{to_category, to_vector};
use super::meaning::Meaning;
use super::messages::{self, Message, unpacked_size};
use super::pages::require_bytes;
use super::remarks::Remarks;
use super::{Arrays, catching, cells, damaged, unreadable};
use crate::context::Context;
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::frame::Table;
use crate::table::read::{Input, Options, stored};
use crate::table::vector::Vector;
use polars_arrow::array::{Array, BinaryArray};
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Metadata};
use polars_arrow::io::ipc::IpcSchema;
use polars_arrow::io::ipc::format::ipc::{self as format, MessageHeader, MessageHeaderRef, Type};
use polars_arrow::io::ipc::read::common::{read_dictionary, read_record_batch};
use polars_arrow::io::ipc::read::{Dictionaries, deserialize_schema};
use polars_arrow::types::i256;
use std::io::Cursor;

pub fn read(
    input: &Input,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let bytes = input.bytes()?;
    let table = catching(|| read_table(&bytes, notes, context));
    let table = table.map_err(|cause| unreadable("Arrow", cause))?;
    stored::apply_options(table, options, notes)
}

fn read_table(bytes: &[u8], notes: &mut Vec<String>, context: &Context) -> Result<Table> {
    let (mut schema, messages) = messages::split(bytes)?;
    let mut columns = take_names(&mut schema)?;
    let height = checked_height(&messages)?;
    require_room(height, columns.len())?;

    let (fields, layout, properties) = to_polars(schema)?;
    let mut wanted = Vec::new();
    let mut meanings = Vec::new();
    for (position, field) in fields.iter_values().enumerate() {
        if let Some(meaning) = Meaning::of(field) {
            wanted.push(position);
            meanings.push((meaning, field));
        }
    }
    let decoded = decode(&messages, &as_stored(&fields), &layout, &wanted, context)?;
    for ((position, (meaning, field)), mut arrays) in wanted.into_iter().zip(meanings).zip(decoded)
    {
        context.checkpoint()?;
        if let ArrowDataType::Decimal256(..) = field.dtype {
            arrays = vec![to_big_endian(&arrays)];
        }
        let column = &mut columns[position];
        column.values = convert(&meaning, &arrays, &mut column.remarks)?;
    }
    to_table(height, columns, &properties.unwrap_or_default(), notes)
}

/// Leaves numbers in their place, because polars would keep only one column of each name.
fn take_names(schema: &mut format::Schema) -> Result<Vec<Column>> {
    let mut columns = Vec::new();
    for field in schema.fields.iter_mut().flatten() {
        let name = field
            .name
            .replace(columns.len().to_string())
            .unwrap_or_default();
        if is_unknown_to_polars(field) {
            refuse!("{} is stored as runs or as a list view", name_as_typed(&name);
                "write the table as Parquet, or without that column");
        }
        columns.push(Column::named(&name));
    }
    Ok(columns)
}

fn is_unknown_to_polars(field: &format::Field) -> bool {
    matches!(
        field.type_,
        Some(Type::RunEndEncoded(_) | Type::ListView(_) | Type::LargeListView(_))
    ) || field.children.iter().flatten().any(is_unknown_to_polars)
}

/// polars takes a schema only as the bytes of a message.
fn to_polars(schema: format::Schema) -> Result<(ArrowSchema, IpcSchema, Option<Metadata>)> {
    let message = format::Message {
        header: Some(MessageHeader::Schema(schema.into())),
        ..Default::default()
    };
    let mut builder = format::planus::Builder::new();
    Ok(deserialize_schema(builder.finish(&message, None))?)
}

/// The types that polars cannot give are read as others of the same layout.
fn as_stored(fields: &ArrowSchema) -> ArrowSchema {
    let mut fields = fields.clone();
    for field in fields.iter_values_mut() {
        match field.dtype {
            ArrowDataType::Float16 => field.dtype = ArrowDataType::UInt16,
            ArrowDataType::Decimal256(..) => {
                field.dtype = ArrowDataType::FixedSizeBinary(size_of::<i256>());
            }
            _ => {}
        }
    }
    fields
}

/// Decimals' bytes in the order that Parquet has them.
fn to_big_endian(arrays: &Arrays) -> Box<dyn Array> {
    let reversed = |bytes: &[u8]| bytes.iter().rev().copied().collect::<Vec<u8>>();
    let cells = cells::bytes(arrays).map(|cell| cell.map(reversed));
    cells.collect::<BinaryArray<i64>>().boxed()
}

fn checked_height(messages: &[Message]) -> Result<usize> {
    let mut height = 0;
    let mut unpacked = 0.0;
    for message in messages {
        let batch = match message.metadata.header()? {
            Some(MessageHeaderRef::RecordBatch(batch)) => {
                height = usize::saturating_add(height, batch.length()? as usize);
                batch
            }
            Some(MessageHeaderRef::DictionaryBatch(batch)) => batch.data()?.ok_or_else(damaged)?,
            _ => return Err(damaged()),
        };
        unpacked += unpacked_size(batch, message.body)?;
    }
    require_bytes(unpacked)?;
    Ok(height)
}

/// The arrays of each of the `wanted` columns.
fn decode(
    messages: &[Message],
    fields: &ArrowSchema,
    layout: &IpcSchema,
    wanted: &[usize],
    context: &Context,
) -> Result<Vec<Vec<Box<dyn Array>>>> {
    let mut columns = vec![Vec::new(); wanted.len()];
    let mut dictionaries = Dictionaries::default();
    let mut scratch = Vec::new();
    for message in messages {
        context.checkpoint()?;
        let mut body = Cursor::new(message.body);
        let with_checks = Default::default();
        match message.metadata.header()? {
            Some(MessageHeaderRef::DictionaryBatch(batch)) => read_dictionary(
                batch,
                fields,
                layout,
                &mut dictionaries,
                &mut body,
                0,
                &mut scratch,
                with_checks,
            )?,
            Some(MessageHeaderRef::RecordBatch(batch)) if !wanted.is_empty() => {
                let version = message.metadata.version()?;
                let batch = read_record_batch(
                    batch,
                    fields,
                    layout,
                    Some(wanted),
                    None,
                    &dictionaries,
                    version,
                    &mut body,
                    0,
                    &mut scratch,
                    with_checks,
                )?;
                for (column, array) in columns.iter_mut().zip(batch.into_arrays()) {
                    column.push(array);
                }
            }
            _ => {}
        }
    }
    Ok(columns)
}

fn convert(meaning: &Meaning, arrays: &Arrays, remarks: &mut Remarks) -> Result<Option<Vector>> {
    let Meaning::Category(_, order) = meaning else {
        return Ok(to_vector(meaning, arrays, remarks));
    };
    // Batches mostly share one dictionary, but a stream may replace it.
    let mut dictionaries: Vec<Box<dyn Array>> = Vec::new();
    let mut start = 0;
    let mut positions = Vec::new();
    for array in arrays {
        let (dictionary, keys) = cells::dictionary(&**array).ok_or_else(damaged)?;
        let previous = dictionaries.last().map(|previous| &**previous);
        if previous != Some(dictionary) {
            start += previous.map_or(0, Array::len);
            dictionaries.push(dictionary.to_boxed());
        }
        positions.extend(keys.map(|key| Some((start + key?) as u32)));
    }
    let Some(dictionary) = to_vector(meaning, &dictionaries, remarks) else {
        return Ok(None);
    };
    let values = dictionary.pick_or_missing(&positions);
    to_category(&values, &dictionary, order, remarks).map(Some)
}
