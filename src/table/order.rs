//! The order of rows by some keys.

use super::frame::to_polars;
use super::vector::Vector;
use crate::error::Result;
use polars::prelude::{Column, DataFrame, IdxCa, IntoColumn, SortMultipleOptions};

/// Row numbers in ascending order of the keys, missing values last and ties in their order.
pub fn order_by(keys: &[Vector], height: usize) -> Result<Vec<u32>> {
    let rows: Vec<u32> = (0..height as u32).collect();
    if keys.is_empty() {
        return Ok(rows);
    }
    let names: Vec<String> = (0..keys.len()).map(|index| index.to_string()).collect();
    let mut columns: Vec<Column> = names
        .iter()
        .zip(keys)
        .map(|(name, key)| to_polars(name, key))
        .collect();
    columns.push(IdxCa::from_vec("row".into(), rows).into_column());
    let stable = SortMultipleOptions::new().with_maintain_order(true);
    let sorted = DataFrame::new(height, columns)?.sort(names, stable)?;
    Ok(sorted.column("row")?.u32()?.into_no_null_iter().collect())
}
