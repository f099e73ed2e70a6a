//! Keys as polars compares them, and the order of rows by some keys.

use super::vector::Vector;
use crate::error::Result;
use polars::chunked_array::ops::sort::arg_sort;
use polars::prelude::{Column, IntoColumn, SortMultipleOptions, UInt32Chunked};

/// With fewer rows, waking other threads takes longer than the work.
pub(super) const FEWEST_ROWS_FOR_THREADS: usize = 10_000;

/// Text goes as its codes, whose order is that of the levels. Polars would compare its bytes.
pub(super) fn key_column(name: &str, key: &Vector) -> Column {
    if !key.is_text() {
        return key.to_polars(name).to_physical_repr();
    }
    let codes = key.values().iter();
    let codes: UInt32Chunked = codes
        .map(|&code| (!code.is_nan()).then_some(code as u32))
        .collect();
    codes.with_name(name.into()).into_column()
}

/// Each is named by its position.
pub(super) fn key_columns<'a>(keys: impl IntoIterator<Item = &'a Vector>) -> Vec<Column> {
    let keys = keys.into_iter().enumerate();
    keys.map(|(index, key)| key_column(&index.to_string(), key))
        .collect()
}

/// Row numbers in the order of the keys, missing values last and ties in their order.
pub(super) fn order_by(keys: &[Column], descends: Vec<bool>, height: usize) -> Result<Vec<u32>> {
    if keys.is_empty() || height < 2 {
        return Ok((0..height as u32).collect());
    }
    let options = SortMultipleOptions::new()
        .with_order_descending_multi(descends)
        .with_nulls_last_multi(vec![true; keys.len()])
        .with_maintain_order(true)
        .with_multithreaded(height >= FEWEST_ROWS_FOR_THREADS);
    Ok(arg_sort(keys, options)?.into_no_null_iter().collect())
}
