//! What pandas records about a frame: its categories, and its index, which is stored as a column
//! or only described if it is a range.

use super::columns::Column;
use super::meaning::LevelOrder;
use super::remarks::Remark;
use crate::table::types::Type;
use crate::table::vector::Vector;
use foldhash::HashMap;
use polars_arrow::datatypes::Metadata;
use serde_json::Value;
use std::ops::RangeInclusive;

/// How the columns of an index without a name begin: pandas' own, and Dask's.
const UNNAMED_PREFIXES: [&str; 2] = ["__index_level_", "__null_dask_index__"];
/// The name that pandas' `reset_index` gives.
const INDEX: &str = "index";
/// A filter or a sample leaves gaps in the row numbers, but sparser ones are rather identifiers.
const MAX_ROW_NUMBERS_PER_ROW: f64 = 1000.0;
/// An index that stays within these is taken for years.
const YEARS: RangeInclusive<f64> = 1500.0..=2200.0;

/// Null for a file that is not from pandas.
pub fn description(properties: &Metadata) -> Value {
    let text = properties.get("pandas").map_or("", |text| text.as_str());
    serde_json::from_str(text).unwrap_or_default()
}

/// Drops an unnamed index of row numbers, and makes any other a column.
pub fn restore_index(
    columns: &mut Vec<Column>,
    height: usize,
    description: &Value,
    notes: &mut Vec<String>,
) {
    let width = columns.len();
    columns.retain(|column| !is_unnamed(column) || !holds_row_numbers(column));
    if columns.len() < width {
        notes.push("dropped pandas' index of row numbers".into());
    }
    for column in columns.iter_mut().filter(|column| is_unnamed(column)) {
        column.name = INDEX.into();
        column.remarks.insert(Remark::Index);
    }
    let range = range_index(description, height);
    columns.extend(range.filter(|range| columns.iter().all(|column| column.name != range.name)));
}

fn is_unnamed(column: &Column) -> bool {
    let mut prefixes = UNNAMED_PREFIXES.iter();
    prefixes.any(|prefix| column.name.starts_with(prefix))
}

fn holds_row_numbers(column: &Column) -> bool {
    column.values.as_ref().is_some_and(is_row_numbers)
}

fn is_row_numbers(index: &Vector) -> bool {
    let possible = 0.0..=MAX_ROW_NUMBERS_PER_ROW * index.len() as f64;
    let is_within = |range: RangeInclusive<f64>| index.values().iter().all(|it| range.contains(it));
    index.is_empty()
        || (index.column_type() == Type::Whole && is_within(possible) && !is_within(YEARS))
}

/// pandas keeps no column for evenly spaced whole numbers, even after `set_index("year")`.
fn range_index(description: &Value, height: usize) -> Option<Column> {
    let range = &description["index_columns"][0];
    let start = range["start"].as_i64()?;
    let stop = range["stop"].as_i64()?;
    let step = range["step"].as_i64().filter(|step| *step != 0)?;
    // Other programs pass the description on when they change the rows.
    if stop.abs_diff(start).div_ceil(step.unsigned_abs()) != height as u64 {
        return None;
    }
    let name = range["name"].as_str();
    if name.is_none() && start == 0 {
        return None;
    }
    let labels = (0..height as i64).map(|row| start.checked_add(row.checked_mul(step)?));
    let values = Vector::wholes(labels);
    if name.is_none() && is_row_numbers(&values) {
        return None;
    }
    Some(Column {
        name: name.unwrap_or(INDEX).into(),
        values: Some(values),
        remarks: [Remark::Index].into(),
    })
}

/// The columns of categories, by name.
pub fn categories(description: &Value) -> HashMap<String, LevelOrder> {
    let mut categories = HashMap::default();
    for column in description["columns"].as_array().into_iter().flatten() {
        if column["pandas_type"] == "categorical"
            && let Some(name) = column["name"].as_str()
        {
            let is_ranking = column["metadata"]["ordered"] == true;
            categories.insert(name.to_owned(), LevelOrder::Dictionary { is_ranking });
        }
    }
    categories
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn years_and_identifiers_are_no_row_numbers() {
        let is_rows = |labels: [i64; 3]| is_row_numbers(&Vector::wholes(labels.map(Some)));
        assert!(is_rows([7, 0, 391]));
        assert!(!is_rows([1990, 1995, 2005]));
        assert!(!is_rows([100_234, 100_871, 104_002]));
        assert!(!is_rows([-1, 0, 1]));
    }

    #[test]
    fn a_range_of_another_length_is_out_of_date() {
        let years = &serde_json::json!({"index_columns": [{"name": "year", "start": 2001, "stop": 2006, "step": 2}]});
        let values = range_index(years, 3).unwrap().values.unwrap();
        assert_eq!(values.values(), [2001.0, 2003.0, 2005.0]);
        assert!(range_index(years, 2).is_none());
    }
}
