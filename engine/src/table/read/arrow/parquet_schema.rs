//! The columns of a Parquet file that a table can hold: how each is stored, and what it means.

use super::logical_type::{LevelOrder, LogicalType};
use super::pandas;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field, Metadata, TimeUnit};
use polars_arrow::io::ipc::read::deserialize_schema;
use polars_parquet::parquet::metadata::SchemaDescriptor;
use polars_parquet::parquet::schema::types::PrimitiveType;
use polars_parquet::read::schema::parquet_to_arrow_schema;
use polars_parquet::read::{ParquetType, PhysicalType, PrimitiveLogicalType};
use std::panic::catch_unwind;

pub struct ColumnSpec {
    /// Among the file's columns.
    pub position: usize,
    /// Among the chunks of a row group, where a nested column has several.
    pub chunk: usize,
    pub physical_type: PhysicalType,
    /// What polars is asked for.
    pub stored: Field,
    pub logical_type: LogicalType,
}

pub fn column_specs(schema: &SchemaDescriptor, properties: &Metadata) -> Vec<ColumnSpec> {
    let originals = original_schema(properties).unwrap_or_default();
    let categories = pandas::categories(properties);
    let mut specs = Vec::new();
    let mut chunk = 0;
    for (position, field) in schema.fields().iter().enumerate() {
        let original = originals.get(field.name());
        if let ParquetType::PrimitiveType(primitive) = field
            && let Some(declared) =
                parquet_to_arrow_schema(std::slice::from_ref(field)).get(field.name())
            && let Some(mut logical_type) = logical_type_of(primitive, declared, original)
        {
            // pandas' other writer, fastparquet, records no Arrow schema.
            if original.is_none() && categories.contains(field.name()) {
                logical_type = LogicalType::Category(logical_type.into(), LevelOrder::Dictionary);
            }
            let stored = stored_type(primitive.physical_type, &declared.dtype);
            specs.push(ColumnSpec {
                position,
                chunk,
                physical_type: primitive.physical_type,
                stored: Field::new(declared.name.clone(), stored, true),
                logical_type,
            });
        }
        chunk += chunk_count(field);
    }
    specs
}

fn chunk_count(field: &ParquetType) -> usize {
    match field {
        ParquetType::PrimitiveType(_) => 1,
        ParquetType::GroupType { fields, .. } => fields.iter().map(chunk_count).sum(),
    }
}

/// Programs built on Arrow record the types that they had. It is no loss to the values if polars
/// does not know one of those, and panics.
fn original_schema(properties: &Metadata) -> Option<ArrowSchema> {
    let bytes = STANDARD
        .decode(properties.get("ARROW:schema")?.as_str())
        .ok()?;
    let message = match &bytes[..] {
        [0xff, 0xff, 0xff, 0xff, _, _, _, _, message @ ..] => message,
        message => message,
    };
    let (schema, ..) = catch_unwind(|| deserialize_schema(message)).ok()?.ok()?;
    Some(schema)
}

fn logical_type_of(
    primitive: &PrimitiveType,
    declared: &Field,
    original: Option<&Field>,
) -> Option<LogicalType> {
    let mut logical_type = LogicalType::of(declared)?;
    match primitive.logical_type {
        Some(PrimitiveLogicalType::Float16) => logical_type = LogicalType::Float16,
        Some(PrimitiveLogicalType::Uuid) => logical_type = LogicalType::Uuid,
        Some(PrimitiveLogicalType::Unknown) => logical_type = LogicalType::Null,
        _ => {}
    }
    if let LogicalType::Timestamp { unit, .. } = &mut logical_type
        && primitive.physical_type == PhysicalType::Int96
    {
        *unit = TimeUnit::Microsecond;
    }
    match original {
        Some(original) => Some(refined(logical_type, LogicalType::of(original)?)),
        None => Some(logical_type),
    }
}

/// Parquet has no zones, durations or categories. Its own unit of time is the one that holds.
fn refined(declared: LogicalType, original: LogicalType) -> LogicalType {
    match (declared, original) {
        (declared, LogicalType::Category(values, order)) => {
            LogicalType::Category(refined(declared, *values).into(), order)
        }
        (LogicalType::Timestamp { unit, .. }, LogicalType::Timestamp { zone, .. }) => {
            LogicalType::Timestamp { unit, zone }
        }
        (LogicalType::Whole, original @ (LogicalType::Duration(_) | LogicalType::Date { .. })) => {
            original
        }
        (LogicalType::Bytes, original @ (LogicalType::Float16 | LogicalType::Uuid)) => original,
        (declared, _) => declared,
    }
}

fn stored_type(physical_type: PhysicalType, declared: &ArrowDataType) -> ArrowDataType {
    match physical_type {
        _ if matches!(declared, ArrowDataType::UInt32 | ArrowDataType::UInt64) => declared.clone(),
        PhysicalType::Boolean => ArrowDataType::Boolean,
        PhysicalType::Int32 => ArrowDataType::Int32,
        PhysicalType::Int64 => ArrowDataType::Int64,
        PhysicalType::Int96 => ArrowDataType::Timestamp(TimeUnit::Microsecond, None),
        PhysicalType::Float => ArrowDataType::Float32,
        PhysicalType::Double => ArrowDataType::Float64,
        PhysicalType::ByteArray => ArrowDataType::BinaryView,
        PhysicalType::FixedLenByteArray(width) => ArrowDataType::FixedSizeBinary(width),
    }
}
