//! The values in a column's arrays, whichever of Arrow's layouts holds them.

use super::Arrays;
use polars_arrow::array::{
    Array, BinaryArray, BinaryViewArray, BooleanArray, DictionaryArray, DictionaryKey,
    FixedSizeBinaryArray, PrimitiveArray, Utf8Array, Utf8ViewArray,
};
use polars_arrow::types::{NativeType, i256};

type Cells<'a, T> = Box<dyn Iterator<Item = Option<T>> + 'a>;

fn downcast<A: 'static>(array: &dyn Array) -> Option<&A> {
    array.as_any().downcast_ref()
}

/// An array of another layout gives nothing, and its column is refused for its length.
fn chained<'a, T: 'a>(
    arrays: &'a Arrays,
    cells_of: fn(&'a dyn Array) -> Option<Cells<'a, T>>,
) -> impl Iterator<Item = Option<T>> {
    let parts = arrays.iter().filter_map(move |array| cells_of(&**array));
    parts.flatten()
}

fn widened<Stored: NativeType + Into<T>, T: 'static>(array: &dyn Array) -> Option<Cells<'_, T>> {
    let cells = downcast::<PrimitiveArray<Stored>>(array)?.iter();
    Some(Box::new(cells.map(|cell| cell.map(|&value| value.into()))))
}

pub fn natives<T: NativeType>(arrays: &Arrays) -> impl Iterator<Item = Option<T>> {
    chained(arrays, widened::<T, T>)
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
pub fn long_integers(arrays: &Arrays) -> impl Iterator<Item = Option<i256>> {
    chained(arrays, |array| {
        if let Some(cells) = bytes_of(array) {
            return Some(Box::new(cells.map(|cell| from_big_endian(cell?))));
        }
        let cells = widened::<i128, i128>(array)
            .or_else(|| widened::<u64, _>(array))
            .or_else(|| widened::<i64, _>(array))
            .or_else(|| widened::<i32, _>(array))?;
        Some(Box::new(cells.map(|cell| Some(i256(cell?.into())))))
    })
}

/// Parquet stores as few bytes of two's complement as it likes.
fn from_big_endian(bytes: &[u8]) -> Option<i256> {
    let is_negative = bytes.first()?.cast_signed() < 0;
    let mut padded = [if is_negative { u8::MAX } else { 0 }; size_of::<i256>()];
    let start = padded.len().checked_sub(bytes.len())?;
    padded[start..].copy_from_slice(bytes);
    let (high, low) = padded.split_at(size_of::<i128>());
    let word = |half: &[u8]| half.try_into().ok().map(i128::from_be_bytes);
    Some(i256::from_words(word(high)?, word(low)?))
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

/// The dictionary of an array of categories, and each row's position in it.
pub fn dictionary(array: &dyn Array) -> Option<(&dyn Array, Cells<'_, usize>)> {
    fn keyed_by<K: DictionaryKey>(array: &dyn Array) -> Option<(&dyn Array, Cells<'_, usize>)> {
        let array = downcast::<DictionaryArray<K>>(array)?;
        Some((&**array.values(), Box::new(array.keys_iter())))
    }
    keyed_by::<i8>(array)
        .or_else(|| keyed_by::<i16>(array))
        .or_else(|| keyed_by::<i32>(array))
        .or_else(|| keyed_by::<i64>(array))
        .or_else(|| keyed_by::<u8>(array))
        .or_else(|| keyed_by::<u16>(array))
        .or_else(|| keyed_by::<u32>(array))
        .or_else(|| keyed_by::<u64>(array))
}
