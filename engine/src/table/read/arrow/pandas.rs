//! What pandas records about a frame: its categories, and its index, which is stored as a column
//! or only described if it is a range.

use super::column::Column;
use crate::table::read::remarks::Remark;
use crate::table::types::Type;
use crate::table::vector::Vector;
use foldhash::HashSet;
use polars_arrow::datatypes::Metadata;
use serde_json::Value;
use std::ops::Range;

/// How the columns of an index without a name begin: pandas' own, and Dask's.
const UNNAMED_PREFIXES: [&str; 2] = ["__index_level_", "__null_dask_index__"];
/// The name that pandas' `reset_index` gives.
const INDEX: &str = "index";
const KEPT: &str = "kept pandas' index";
/// Ages and years start higher.
const HIGHEST_FIRST_ROW_NUMBER: f64 = 3.0;
/// With fewer rows, the gaps of a sample cannot be told from those between ages.
const ROWS_TO_JUDGE_GAPS: usize = 20;
/// A random sample of rows starts within this many of its mean gaps, 49 times in 50.
const GAPS_BEFORE_A_SAMPLE: f64 = 4.0;
/// More labels of an even range show nothing new.
const ROWS_TO_JUDGE_A_RANGE: usize = 10_000;

/// Null for a file that is not from pandas.
fn description(properties: &Metadata) -> Value {
    let text = properties.get("pandas").map_or("", |text| text.as_str());
    serde_json::from_str(text).unwrap_or_default()
}

/// Drops an unnamed index of row numbers, and makes any other a column.
pub fn restore_index(
    columns: &mut Vec<Column>,
    height: usize,
    properties: &Metadata,
    notes: &mut Vec<String>,
) {
    let width = columns.len();
    columns.retain(|column| !is_dropped(column));
    if columns.len() < width {
        notes.push("dropped pandas' index of row numbers".into());
    }
    for column in columns.iter_mut().filter(|column| is_unnamed(column)) {
        column.name = INDEX.into();
        column.remarks.insert(Remark::phrase(KEPT));
    }
    let range = RangeIndex::of(properties, height).map(|range| range.column(height));
    columns.extend(range.filter(|range| columns.iter().all(|column| column.name != range.name)));
}

fn is_unnamed(column: &Column) -> bool {
    let mut prefixes = UNNAMED_PREFIXES.iter();
    prefixes.any(|prefix| column.name.starts_with(prefix))
}

pub fn is_dropped(column: &Column) -> bool {
    is_unnamed(column) && column.values.as_ref().is_some_and(is_row_numbers)
}

/// Distinct whole numbers that start near 0, as a filter, a sample or a shuffle leaves them. Gaps
/// count for less than in other files, since pandas says that this is an index.
fn is_row_numbers(index: &Vector) -> bool {
    let mut numbers = index.values().to_vec();
    numbers.sort_by(f64::total_cmp);
    let (Some(&lowest), Some(&highest)) = (numbers.first(), numbers.last()) else {
        return true;
    };
    let are_distinct = numbers.is_sorted_by(|a, b| a < b);
    let mean_gap = (highest - lowest) / numbers.len() as f64;
    let starts_as_a_sample =
        numbers.len() >= ROWS_TO_JUDGE_GAPS && lowest <= GAPS_BEFORE_A_SAMPLE * mean_gap;
    index.column_type() == Type::Whole
        && are_distinct
        && lowest >= 0.0
        && (lowest <= HIGHEST_FIRST_ROW_NUMBER || starts_as_a_sample)
}

/// pandas keeps no column for evenly spaced whole numbers, even after `set_index("year")`.
pub struct RangeIndex {
    pub name: String,
    start: i64,
    step: i64,
}

impl RangeIndex {
    /// `None` if there is none, or it only numbers the rows.
    pub fn of(properties: &Metadata, height: usize) -> Option<Self> {
        Self::described(&description(properties), height)
    }

    fn described(description: &Value, height: usize) -> Option<Self> {
        let range = &description["index_columns"][0];
        let start = range["start"].as_i64()?;
        let stop = range["stop"].as_i64()?;
        let step = range["step"].as_i64().filter(|step| *step != 0)?;
        // Other programs pass the description on when they change the rows.
        if stop.abs_diff(start).div_ceil(step.unsigned_abs()) != height as u64 {
            return None;
        }
        let name = range["name"].as_str();
        let index = Self {
            name: name.unwrap_or(INDEX).into(),
            start,
            step,
        };
        let lowest_rows = if step > 0 {
            0..height.min(ROWS_TO_JUDGE_A_RANGE)
        } else {
            height.saturating_sub(ROWS_TO_JUDGE_A_RANGE)..height
        };
        let numbers_rows = || start == 0 || is_row_numbers(&index.labels(lowest_rows));
        (name.is_some() || !numbers_rows()).then_some(index)
    }

    pub fn labels(&self, rows: Range<usize>) -> Vector {
        let label = |row: usize| self.start.checked_add((row as i64).checked_mul(self.step)?);
        Vector::wholes(rows.map(label))
    }

    /// Of the first rows.
    pub fn column(&self, height: usize) -> Column {
        Column {
            name: self.name.clone(),
            values: Some(self.labels(0..height)),
            remarks: [Remark::phrase(KEPT)].into(),
        }
    }
}

/// The names of the columns of categories.
pub fn categories(properties: &Metadata) -> HashSet<String> {
    let description = description(properties);
    let mut categories = HashSet::default();
    for column in description["columns"].as_array().into_iter().flatten() {
        if column["pandas_type"] == "categorical"
            && let Some(name) = column["name"].as_str()
        {
            categories.insert(name.to_owned());
        }
    }
    categories
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ages_years_and_identifiers_are_no_row_numbers() {
        let is_rows =
            |labels: Vec<i64>| is_row_numbers(&Vector::wholes(labels.into_iter().map(Some)));
        assert!(is_rows(vec![7, 0, 391]));
        assert!(is_rows((0..30).map(|row| 170 + 100 * row).collect()));
        assert!(!is_rows(vec![18, 25, 40, 65]));
        assert!(!is_rows((18..65).collect()));
        assert!(!is_rows(vec![1990, 1995, 2005]));
        assert!(!is_rows(vec![100_234, 100_871, 104_002]));
        assert!(!is_rows(vec![-1, 0, 1]));
        assert!(!is_rows(vec![1, 1, 2]));
    }

    #[test]
    fn a_range_of_another_length_is_out_of_date() {
        let years = &serde_json::json!({"index_columns": [{"name": "year", "start": 2001, "stop": 2006, "step": 2}]});
        let values = RangeIndex::described(years, 3).unwrap().labels(0..3);
        assert_eq!(values.values(), [2001.0, 2003.0, 2005.0]);
        assert!(RangeIndex::described(years, 2).is_none());
    }
}
