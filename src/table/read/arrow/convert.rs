//! Arrays to vectors.

use super::meaning::{LevelOrder, Meaning};
use super::remarks::{Remark, Remarks};
use super::{Arrays, cells, times};
use crate::error::Result;
use crate::table::text::Encoder;
use crate::table::types::Kind;
use crate::table::vector::Vector;
use crate::table::wholes::is_long_whole;
use polars_arrow::types::i256;

/// Up to here a power of ten is exact as a floating-point number, so one division rounds rightly.
const MAX_EXACT_SCALE: usize = 22;

/// `None` if the values turn out to be of a kind that a table cannot hold. Of a category it gives
/// the plain values.
pub fn to_vector(meaning: &Meaning, arrays: &Arrays, remarks: &mut Remarks) -> Option<Vector> {
    Some(match meaning {
        Meaning::Null => Vector::numbers(vec![f64::NAN; length(arrays)]),
        Meaning::Truth => Vector::bools(cells::truths(arrays)),
        Meaning::Whole => Vector::wholes(sized(arrays, cells::integers(arrays))),
        Meaning::Number => numbers(arrays, cells::floats(arrays)),
        Meaning::Half => halves(arrays),
        Meaning::Decimal { scale: 0 } => identifiers(arrays, remarks),
        Meaning::Decimal { scale } => {
            let digits = cells::long_integers(arrays);
            numbers(arrays, digits.map(|cell| scaled(cell?, *scale)))
        }
        Meaning::Text => texts(arrays)?,
        Meaning::Bytes => texts(arrays).filter(is_readable)?,
        Meaning::Uuid => Vector::optional_texts(cells::bytes(arrays).map(|cell| uuid(cell?))),
        Meaning::Date { ticks_per_day } => times::dates(arrays, *ticks_per_day, remarks),
        Meaning::Period { months } => times::periods(arrays, *months, remarks),
        Meaning::Moment { unit, zone } => times::moments(arrays, *unit, zone.as_deref(), remarks),
        Meaning::Duration(unit) => times::durations(arrays, *unit, remarks),
        Meaning::Interval => times::intervals(arrays, remarks)?,
        Meaning::Category(values, _) => to_vector(values, arrays, remarks)?,
    })
}

/// `dictionary` has the levels in the file's order, perhaps repeated; it is empty if the file does
/// not store them.
pub fn to_category(
    values: &Vector,
    dictionary: &Vector,
    order: &LevelOrder,
    remarks: &mut Remarks,
) -> Result<Vector> {
    if !values.is_text() {
        remarks.insert(Remark::CategoryOfValues);
    }
    let mut levels = Encoder::default();
    match order {
        LevelOrder::Sorted => return Ok(values.to_categories()),
        LevelOrder::Dictionary { is_ranking } if dictionary.is_empty() => {
            if *is_ranking && !values.is_all_missing() {
                remarks.insert(Remark::OrderNotStored);
            }
            return Ok(values.to_categories());
        }
        LevelOrder::Dictionary { .. } => {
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

fn length(arrays: &Arrays) -> usize {
    arrays.iter().map(|array| array.len()).sum()
}

/// The same cells with their count known, so that a vector of them is allocated once.
fn sized<T>(
    arrays: &Arrays,
    mut cells: impl Iterator<Item = Option<T>>,
) -> impl Iterator<Item = Option<T>> {
    (0..length(arrays)).map(move |_| cells.next().expect("the layout suits the meaning"))
}

pub fn numbers(arrays: &Arrays, cells: impl Iterator<Item = Option<f64>>) -> Vector {
    Vector::numbers(sized(arrays, cells).map(|cell| cell.unwrap_or(f64::NAN)))
}

/// Parquet has them as bytes, and an IPC file is made to give their bits.
fn halves(arrays: &Arrays) -> Vector {
    let from_bytes = |cell: Option<&[u8]>| Some(u16::from_le_bytes(cell?.try_into().ok()?));
    let bits = cells::bytes(arrays)
        .map(from_bytes)
        .chain(cells::natives(arrays));
    numbers(arrays, bits.map(|cell| cell.map(from_half)))
}

/// IEEE 754's binary16: a sign, five bits of exponent and ten of fraction.
fn from_half(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff) / 1024.0;
    let magnitude = match i32::from((bits >> 10) & 0x1f) {
        0 => fraction * 2f64.powi(-14),
        0x1f if fraction == 0.0 => f64::INFINITY,
        0x1f => f64::NAN,
        exponent => (1.0 + fraction) * 2f64.powi(exponent - 15),
    };
    if bits.cast_signed() < 0 {
        -magnitude
    } else {
        magnitude
    }
}

/// Databases export their identifiers as decimals without a fraction.
fn identifiers(arrays: &Arrays, remarks: &mut Remarks) -> Vector {
    let cells = || sized(arrays, cells::long_integers(arrays));
    if cells().flatten().all(|digits| to_whole(digits).is_some()) {
        return Vector::wholes(cells().map(|cell| to_whole(cell?)));
    }
    remarks.insert(Remark::LongWholesAsText);
    Vector::optional_texts(cells().map(|cell| Some(cell?.0.to_string())))
}

fn to_whole(digits: i256) -> Option<i64> {
    digits.0.try_into().ok()
}

/// The nearest floating-point number.
fn scaled(digits: i256, scale: usize) -> Option<f64> {
    match to_whole(digits) {
        Some(whole) if !is_long_whole(whole) && scale <= MAX_EXACT_SCALE => {
            Some(whole as f64 / 10_u128.pow(scale as u32) as f64)
        }
        _ => format!("{}e-{scale}", digits.0).parse().ok(),
    }
}

/// `None` unless all is UTF-8.
fn texts(arrays: &Arrays) -> Option<Vector> {
    let mut encoder = Encoder::default();
    let mut codes = Vec::with_capacity(length(arrays));
    for cell in sized(arrays, cells::bytes(arrays)) {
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
    fn halves_are_exact() {
        let values = [0x3c00, 0xc100, 0x7bff, 0x0001, 0xfc00].map(from_half);
        assert_eq!(values, [1.0, -2.5, 65504.0, 2f64.powi(-24), -f64::INFINITY]);
        assert!(from_half(0x7e00).is_nan());
    }

    #[test]
    fn a_decimal_is_the_nearest_number_whatever_its_scale() {
        let decimal = |digits: i128, scale| scaled(i256(digits.into()), scale).unwrap();
        assert_eq!(decimal(-115, 2), -1.15);
        assert_eq!(decimal(11 * 10_i128.pow(29), 30), 1.1);
    }
}
