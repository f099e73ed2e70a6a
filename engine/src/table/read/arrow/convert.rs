//! Arrays to vectors.

use super::cells::{self, Arrays};
use super::column::ColumnRemarks;
use super::logical_type::{LevelOrder, LogicalType};
use super::times;
use crate::error::Result;
use crate::table::read::remarks::Remark;
use crate::table::text::Encoder;
use crate::table::types::Kind;
use crate::table::vector::Vector;
use crate::table::wholes::is_long_whole;
use polars_arrow::array::{Array, PrimitiveArray};
use polars_arrow::types::NativeType;

/// Up to here a power of ten is exact as a floating-point number, so one division rounds rightly.
const MAX_EXACT_SCALE: usize = 22;

/// `None` if the values turn out to be of a kind that a table cannot hold. Of a category it gives
/// the plain values.
pub fn to_vector(
    logical_type: &LogicalType,
    arrays: &Arrays,
    remarks: &mut ColumnRemarks,
) -> Option<Vector> {
    Some(match logical_type {
        LogicalType::Null => Vector::numbers(vec![f64::NAN; cells::length(arrays)]),
        LogicalType::Truth => Vector::bools(cells::truths(arrays)),
        LogicalType::Whole => wholes(arrays),
        LogicalType::Number => floats(arrays),
        LogicalType::Float16 => numbers(cells::float16s(arrays)),
        LogicalType::Decimal { scale: 0 } => identifiers(arrays, remarks),
        LogicalType::Decimal { scale } => {
            let digits = cells::long_integers(arrays);
            numbers(digits.map(|cell| scaled(cell?, *scale)))
        }
        LogicalType::Text => texts(arrays)?,
        LogicalType::Bytes => texts(arrays).filter(is_readable)?,
        LogicalType::Uuid => Vector::optional_texts(cells::bytes(arrays).map(|cell| uuid(cell?))),
        LogicalType::Date { ticks_per_day } => times::dates(arrays, *ticks_per_day, remarks),
        LogicalType::Timestamp { unit, zone } => {
            times::timestamps(arrays, *unit, zone.as_deref(), remarks)
        }
        LogicalType::Duration(unit) => times::durations(arrays, *unit, remarks),
        LogicalType::Category(values, _) => to_vector(values, arrays, remarks)?,
    })
}

/// `dictionary` has the levels in the file's order, perhaps repeated; it is empty if the file does
/// not store them.
pub fn to_category(
    values: &Vector,
    dictionary: &Vector,
    order: &LevelOrder,
    remarks: &mut ColumnRemarks,
) -> Result<Vector> {
    if !values.is_text() {
        remarks.insert(Remark::phrase("categories, as the file has them,"));
    }
    let mut levels = Encoder::default();
    match order {
        LevelOrder::Sorted => return Ok(values.to_categories()),
        LevelOrder::Dictionary if dictionary.is_empty() => {
            if !values.is_all_missing() {
                remarks.insert(Remark::phrase(
                    "levels sorted, as the file does not hold their order,",
                ));
            }
            return Ok(values.to_categories());
        }
        LevelOrder::Dictionary => {
            for level in (0..dictionary.len()).filter_map(|row| dictionary.label(row)) {
                levels.encode(&level);
            }
        }
        LevelOrder::Listed(listed) => {
            for level in listed {
                levels.encode(level);
            }
        }
    }
    let ordered = Vector::categories(levels.into_levels(), Vec::new());
    Vector::concat(&[ordered, values.to_text()])
}

/// The usual widths go without an indirect call for each value.
fn wholes(arrays: &Arrays) -> Vector {
    if let Some(array) = only::<i64>(arrays) {
        Vector::wholes(array.iter().map(Option::<&i64>::copied))
    } else if let Some(array) = only::<i32>(arrays) {
        Vector::wholes(array.iter().map(|cell| cell.map(|&whole| whole.into())))
    } else {
        Vector::wholes(cells::integers(arrays))
    }
}

/// One array with no missing value is not copied.
fn floats(arrays: &Arrays) -> Vector {
    match only::<f64>(arrays) {
        Some(array) if array.null_count() == 0 => {
            Vector::numbers([]).with_moved(array.values().clone())
        }
        Some(array) => numbers(array.iter().map(Option::<&f64>::copied)),
        None => numbers(cells::floats(arrays)),
    }
}

fn only<T: NativeType>(arrays: &Arrays) -> Option<&PrimitiveArray<T>> {
    match arrays {
        [array] => array.as_any().downcast_ref(),
        _ => None,
    }
}

fn numbers(cells: impl Iterator<Item = Option<f64>>) -> Vector {
    Vector::numbers(cells.map(|cell| cell.unwrap_or(f64::NAN)))
}

/// Databases export their identifiers as decimals without a fraction.
fn identifiers(arrays: &Arrays, remarks: &mut ColumnRemarks) -> Vector {
    let cells = || cells::long_integers(arrays);
    if cells().flatten().all(|digits| to_whole(digits).is_some()) {
        return Vector::wholes(cells().map(|cell| to_whole(cell?)));
    }
    remarks.insert(Remark::phrase("whole numbers past 64 bits as text"));
    Vector::optional_texts(cells().map(|cell| Some(cell?.to_string())))
}

fn to_whole(digits: i128) -> Option<i64> {
    digits.try_into().ok()
}

/// The nearest floating-point number.
fn scaled(digits: i128, scale: usize) -> Option<f64> {
    match to_whole(digits) {
        Some(whole) if !is_long_whole(whole) && scale <= MAX_EXACT_SCALE => {
            Some(whole as f64 / 10_u128.pow(scale as u32) as f64)
        }
        _ => format!("{digits}e-{scale}").parse().ok(),
    }
}

/// `None` unless all is UTF-8.
fn texts(arrays: &Arrays) -> Option<Vector> {
    let mut encoder = Encoder::default();
    let mut codes = Vec::with_capacity(cells::length(arrays));
    for cell in cells::bytes(arrays) {
        codes.push(match cell {
            Some(bytes) => encoder.encode(str::from_utf8(bytes).ok()?) as f64,
            None => f64::NAN,
        });
    }
    let levels = encoder.into_sorted(&mut codes);
    Some(Vector::new(Kind::Text(levels), codes))
}

/// The bytes of small numbers are valid UTF-8 too.
fn is_readable(texts: &Vector) -> bool {
    let is_unprintable = |letter: char| letter.is_control() && !letter.is_whitespace();
    let mut levels = texts.levels().unwrap_or_default().iter();
    !levels.any(|level| level.contains(is_unprintable))
}

fn uuid(bytes: &[u8]) -> Option<String> {
    let mut digits = format!("{:032x}", u128::from_be_bytes(bytes.try_into().ok()?));
    for hyphen in [8, 13, 18, 23] {
        digits.insert(hyphen, '-');
    }
    Some(digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decimal_is_the_nearest_number_whatever_its_scale() {
        assert_eq!(scaled(-115, 2), Some(-1.15));
        assert_eq!(scaled(11 * 10_i128.pow(29), 30), Some(1.1));
    }
}
