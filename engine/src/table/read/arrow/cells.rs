//! The values in a column's arrays, whichever of Arrow's layouts holds them.

use polars::prelude::pf16;
use polars_arrow::array::{
    Array, BinaryArray, BinaryViewArray, BooleanArray, FixedSizeBinaryArray, PrimitiveArray,
    Utf8Array, Utf8ViewArray,
};
use polars_arrow::types::NativeType;

/// A column's parts, from top to bottom.
pub type Arrays = [Box<dyn Array>];

type Cells<'a, T> = Box<dyn Iterator<Item = Option<T>> + 'a>;

pub fn length(arrays: &Arrays) -> usize {
    arrays.iter().map(|array| array.len()).sum()
}

fn downcast<A: 'static>(array: &dyn Array) -> Option<&A> {
    array.as_any().downcast_ref()
}

/// With their count known, so that a vector of them is allocated once.
fn chained<'a, T: 'a>(
    arrays: &'a Arrays,
    cells_of: fn(&'a dyn Array) -> Option<Cells<'a, T>>,
) -> impl Iterator<Item = Option<T>> {
    let parts = arrays.iter().filter_map(move |array| cells_of(&**array));
    let mut cells = parts.flatten();
    (0..length(arrays)).map(move |_| cells.next().expect("the layout suits the logical type"))
}

fn widened<Stored: NativeType + Into<T>, T: 'static>(array: &dyn Array) -> Option<Cells<'_, T>> {
    let cells = downcast::<PrimitiveArray<Stored>>(array)?.iter();
    Some(Box::new(cells.map(|cell| cell.map(|&value| value.into()))))
}

pub fn truths(arrays: &Arrays) -> impl Iterator<Item = Option<bool>> {
    chained(arrays, |array| {
        Some(Box::new(downcast::<BooleanArray>(array)?.iter()))
    })
}

pub fn floats(arrays: &Arrays) -> impl Iterator<Item = Option<f64>> {
    chained(arrays, |array| {
        widened::<f64, _>(array).or_else(|| widened::<f32, _>(array))
    })
}

/// Parquet has them as bytes.
pub fn float16s(arrays: &Arrays) -> impl Iterator<Item = Option<f64>> {
    fn from_bytes(cell: Option<&[u8]>) -> Option<f64> {
        Some(pf16::from_le_bytes(cell?.try_into().ok()?).into())
    }
    chained(arrays, |array| match bytes_of(array) {
        Some(cells) => Some(Box::new(cells.map(from_bytes))),
        None => widened::<pf16, _>(array),
    })
}

pub fn integers(arrays: &Arrays) -> impl Iterator<Item = Option<i64>> {
    chained(arrays, integers_of)
}

fn integers_of(array: &dyn Array) -> Option<Cells<'_, i64>> {
    widened::<i64, _>(array)
        .or_else(|| widened::<i32, _>(array))
        .or_else(|| widened::<i16, _>(array))
        .or_else(|| widened::<i8, _>(array))
        .or_else(|| widened::<u32, _>(array))
        .or_else(|| widened::<u16, _>(array))
        .or_else(|| widened::<u8, _>(array))
}

/// The digits of decimals, without their point.
pub fn long_integers(arrays: &Arrays) -> impl Iterator<Item = Option<i128>> {
    chained(arrays, |array| {
        if let Some(cells) = bytes_of(array) {
            return Some(Box::new(cells.map(|cell| from_big_endian(cell?))));
        }
        widened::<i128, _>(array)
            .or_else(|| widened::<u64, _>(array))
            .or_else(|| widened::<i64, _>(array))
            .or_else(|| widened::<i32, _>(array))
    })
}

/// Parquet stores as few bytes of two's complement as it likes.
fn from_big_endian(bytes: &[u8]) -> Option<i128> {
    let (first, rest) = bytes.split_first()?;
    let append = |digits: i128, &byte: &u8| digits << 8 | i128::from(byte);
    Some(rest.iter().fold(first.cast_signed().into(), append))
}

pub fn bytes(arrays: &Arrays) -> impl Iterator<Item = Option<&[u8]>> {
    chained(arrays, bytes_of)
}

fn bytes_of(array: &dyn Array) -> Option<Cells<'_, &[u8]>> {
    fn of_text(cell: Option<&str>) -> Option<&[u8]> {
        cell.map(str::as_bytes)
    }
    Some(if let Some(array) = downcast::<BinaryViewArray>(array) {
        Box::new(array.iter())
    } else if let Some(array) = downcast::<BinaryArray<i32>>(array) {
        Box::new(array.iter())
    } else if let Some(array) = downcast::<BinaryArray<i64>>(array) {
        Box::new(array.iter())
    } else if let Some(array) = downcast::<FixedSizeBinaryArray>(array) {
        Box::new(array.iter())
    } else if let Some(array) = downcast::<Utf8Array<i32>>(array) {
        Box::new(array.iter().map(of_text))
    } else if let Some(array) = downcast::<Utf8Array<i64>>(array) {
        Box::new(array.iter().map(of_text))
    } else {
        Box::new(downcast::<Utf8ViewArray>(array)?.iter().map(of_text))
    })
}
