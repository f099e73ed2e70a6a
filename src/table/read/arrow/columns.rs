//! Columns to a table and its receipt.

use super::remarks::{Remark, Remarks};
use super::{damaged, pandas};
use crate::context::require_length;
use crate::error::Result;
use crate::table::frame::{Table, unique_names};
use crate::table::vector::Vector;
use polars_arrow::datatypes::Metadata;
use std::collections::BTreeMap;

/// A column exists as arrays and as a vector while it is converted.
const WORKING_COLUMNS: usize = 2;

pub struct Column {
    pub name: String,
    /// `None` if it is left out.
    pub values: Option<Vector>,
    pub remarks: Remarks,
}

impl Column {
    pub fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            values: None,
            remarks: Remarks::new(),
        }
    }
}

pub fn require_room(height: usize, width: usize) -> Result<()> {
    require_length(height as f64, width + WORKING_COLUMNS, "this table")?;
    Ok(())
}

pub fn to_table(
    height: usize,
    mut columns: Vec<Column>,
    properties: &Metadata,
    notes: &mut Vec<String>,
) -> Result<Table> {
    let mut vectors = columns.iter().filter_map(|column| column.values.as_ref());
    if vectors.any(|vector| vector.len() != height) {
        return Err(damaged());
    }
    pandas::restore_index(
        &mut columns,
        height,
        &pandas::description(properties),
        notes,
    );
    give_unique_names(&mut columns);
    note_remarks(&columns, notes);
    let kept = columns.into_iter();
    Table::with_height(
        height,
        kept.filter_map(|column| Some((column.name, column.values?))),
    )
}

fn give_unique_names(columns: &mut [Column]) {
    let mut names = Vec::new();
    for (position, column) in columns.iter().enumerate() {
        names.push(match column.name.as_str() {
            "" => format!("V{}", position + 1),
            name => name.to_owned(),
        });
    }
    for (column, name) in columns.iter_mut().zip(unique_names(&names)) {
        if column.name != name && !column.remarks.contains(&Remark::Index) {
            column.remarks.insert(Remark::Renamed);
        }
        column.name = name;
    }
}

fn note_remarks(columns: &[Column], notes: &mut Vec<String>) {
    let mut names: BTreeMap<&Remark, Vec<&str>> = BTreeMap::new();
    for column in columns {
        let left_out = column.values.is_none().then_some(&Remark::LeftOut);
        for remark in column.remarks.iter().chain(left_out) {
            names.entry(remark).or_default().push(&column.name);
        }
    }
    notes.extend(names.iter().map(|(remark, names)| remark.about(names)));
}
