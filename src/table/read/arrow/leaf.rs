//! The columns of a Parquet file that a table can hold: how each is stored, and what it means.

use super::meaning::Meaning;
use super::{catching, pandas};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use foldhash::HashMap;
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field, Metadata, TimeUnit};
use polars_arrow::io::ipc::read::deserialize_schema;
use polars_parquet::parquet::metadata::SchemaDescriptor;
use polars_parquet::parquet::schema::types::PrimitiveType;
use polars_parquet::read::schema::parquet_to_arrow_schema;
use polars_parquet::read::{ParquetType, PhysicalType, PrimitiveLogicalType};

#[derive(Clone)]
pub struct Leaf {
    /// Among the file's columns.
    pub position: usize,
    /// Among the chunks of a row group, where a nested column has several.
    pub chunk: usize,
    pub physical_type: PhysicalType,
    /// What polars is asked for.
    pub stored: Field,
    pub meaning: Meaning,
    pub shares_name: bool,
}

pub fn leaves(schema: &SchemaDescriptor, properties: &Metadata) -> Vec<Leaf> {
    let originals = original_schema(properties).unwrap_or_default();
    let mut categories = pandas::categories(&pandas::description(properties));
    let mut name_counts: HashMap<&str, usize> = HashMap::default();
    for field in schema.fields() {
        *name_counts.entry(field.name()).or_default() += 1;
    }
    let mut leaves = Vec::new();
    let mut chunk = 0;
    for (position, field) in schema.fields().iter().enumerate() {
        let shares_name = name_counts[field.name()] > 1;
        let original = originals.get(field.name()).filter(|_| !shares_name);
        if let ParquetType::PrimitiveType(primitive) = field
            && let Some(declared) =
                parquet_to_arrow_schema(std::slice::from_ref(field)).get(field.name())
            && let Some(mut meaning) = meaning(primitive, declared, original)
        {
            // pandas' other writer, fastparquet, records no Arrow schema.
            if let Some(order) = categories
                .remove(field.name())
                .filter(|_| original.is_none())
            {
                meaning = Meaning::Category(meaning.into(), order);
            }
            let stored = stored_type(primitive.physical_type, &declared.dtype);
            leaves.push(Leaf {
                position,
                chunk,
                physical_type: primitive.physical_type,
                stored: Field::new(declared.name.clone(), stored, true),
                meaning,
                shares_name,
            });
        }
        chunk += chunk_count(field);
    }
    leaves
}

fn chunk_count(field: &ParquetType) -> usize {
    match field {
        ParquetType::PrimitiveType(_) => 1,
        ParquetType::GroupType { fields, .. } => fields.iter().map(chunk_count).sum(),
    }
}

/// Programs built on Arrow record the types that they had. It is no loss to the values if polars
/// does not know one of those.
fn original_schema(properties: &Metadata) -> Option<ArrowSchema> {
    let bytes = STANDARD
        .decode(properties.get("ARROW:schema")?.as_str())
        .ok()?;
    let message = match &bytes[..] {
        [0xff, 0xff, 0xff, 0xff, _, _, _, _, message @ ..] => message,
        message => message,
    };
    catching(|| Ok(deserialize_schema(message)?.0)).ok()
}

fn meaning(
    primitive: &PrimitiveType,
    declared: &Field,
    original: Option<&Field>,
) -> Option<Meaning> {
    let mut meaning = Meaning::of(declared)?;
    match primitive.logical_type {
        Some(PrimitiveLogicalType::Float16) => meaning = Meaning::Half,
        Some(PrimitiveLogicalType::Uuid) => meaning = Meaning::Uuid,
        Some(PrimitiveLogicalType::Unknown) => meaning = Meaning::Null,
        _ => {}
    }
    if let Meaning::Moment { unit, .. } = &mut meaning
        && primitive.physical_type == PhysicalType::Int96
    {
        *unit = TimeUnit::Microsecond;
    }
    match original {
        Some(original) => Some(refined(meaning, Meaning::of(original)?)),
        None => Some(meaning),
    }
}

/// Parquet has no zones, durations or categories. Its own unit of time is the one that holds.
fn refined(declared: Meaning, original: Meaning) -> Meaning {
    match (declared, original) {
        (declared, Meaning::Category(values, order)) => {
            Meaning::Category(refined(declared, *values).into(), order)
        }
        (Meaning::Moment { unit, .. }, Meaning::Moment { zone, .. }) => {
            Meaning::Moment { unit, zone }
        }
        (
            Meaning::Whole,
            original @ (Meaning::Duration(_) | Meaning::Date { .. } | Meaning::Period { .. }),
        ) => original,
        (Meaning::Bytes, original @ (Meaning::Half | Meaning::Uuid)) => original,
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
