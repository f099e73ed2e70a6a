//! Brings vectors to one type, to compare them or to put them end to end.

use super::text::Encoder;
use super::types::{Kind, Type};
use super::vector::Vector;
use super::wholes::to_whole;
use crate::context::require_length;
use crate::error::Result;
use crate::numeric::columns::Picks;
use crate::words::exact;
use std::sync::Arc;

impl Vector {
    /// The same vectors with one type, and text with one list of levels, so that their numbers can
    /// be compared. Nothing but missing values goes with any type.
    pub fn unified(vectors: &[Vector]) -> Result<Vec<Vector>> {
        let typed: Vec<&Vector> = vectors.iter().filter(|vector| has_type(vector)).collect();
        let Some(mut widest) = typed.first().copied().or(vectors.first()) else {
            return Ok(Vec::new());
        };
        if typed.iter().any(|vector| vector.has_long_wholes()) {
            return with_long_wholes(vectors, &typed);
        }
        for vector in &typed {
            widest = common_type(widest, vector)?;
        }
        if typed.iter().any(|vector| levels_differ(widest, vector)) {
            return Ok(match widest.column_type() {
                Type::Category => with_stored_order(vectors),
                _ => with_sorted_levels(vectors),
            });
        }
        let converted = vectors.iter().map(|vector| vector.with_type_of(widest));
        Ok(converted.collect())
    }

    /// The positions of the first vector with a type, and of the first that clashes with it.
    pub fn first_clash(vectors: &[Vector]) -> Option<[usize; 2]> {
        let mut typed = (0..vectors.len()).filter(|&at| has_type(&vectors[at]));
        let first = typed.next()?;
        let clashes = |&other: &usize| {
            vectors[other].column_type() != vectors[first].column_type()
                && Self::unified(&[vectors[first].clone(), vectors[other].clone()]).is_err()
        };
        Some([first, typed.find(clashes)?])
    }

    pub fn concat(vectors: &[Vector]) -> Result<Self> {
        let length: usize = vectors.iter().map(Vector::len).sum();
        require_length(length as f64, 1, "this list")?;
        Self::end_to_end(vectors)
    }

    /// The same, of a length that has been checked.
    pub(super) fn end_to_end(vectors: &[Vector]) -> Result<Self> {
        let parts = Self::unified(vectors)?;
        let Some(first) = parts.first() else {
            return Ok(Self::numbers([]));
        };
        let mut values = Vec::with_capacity(vectors.iter().map(Vector::len).sum());
        for part in &parts {
            values.extend_from_slice(part.values());
        }
        let is_model_output = parts.iter().any(|part| part.is_model_output);
        Ok(first
            .with_moved(values.into())
            .model_output(is_model_output))
    }
}

pub(super) fn has_type(vector: &Vector) -> bool {
    vector.is_text() || !vector.is_all_missing()
}

/// The one whose type holds the values of both.
fn common_type<'a>(a: &'a Vector, b: &'a Vector) -> Result<&'a Vector> {
    use Type::{Category, Date, DateTime, Number, Text, Truth, Whole};
    match (a.column_type(), b.column_type()) {
        (first, second) if first == second => Ok(a),
        (Number, Whole | Truth) | (Whole, Truth) | (Category, Text) | (DateTime, Date) => Ok(a),
        (Whole | Truth, Number) | (Truth, Whole) | (Text, Category) | (Date, DateTime) => Ok(b),
        (first, second) => refuse!("{} and {} do not mix", first.name(), second.name();
            "convert one with number(), text() or date()"),
    }
}

fn levels_differ(a: &Vector, b: &Vector) -> bool {
    matches!((&a.kind, &b.kind), (Kind::Text(a), Kind::Text(b)) if !Arc::ptr_eq(a, b) && a != b)
}

/// Long whole numbers are identifiers, and are never rounded: they meet text as their digits, and
/// other numbers only if those are whole too.
fn with_long_wholes(vectors: &[Vector], typed: &[&Vector]) -> Result<Vec<Vector>> {
    if typed.iter().any(|vector| vector.is_text()) {
        let spelled = vectors.iter().map(|vector| match vector.column_type() {
            Type::Whole => vector.to_text(),
            _ => vector.clone(),
        });
        return Vector::unified(&spelled.collect::<Vec<_>>());
    }
    for vector in typed {
        common_type(typed[0], vector)?;
    }
    let mut wholes = Vec::new();
    for vector in vectors {
        for (index, &value) in vector.values().iter().enumerate() {
            let whole = vector.whole(index).or_else(|| to_whole(value));
            if whole.is_none() && !value.is_nan() {
                refuse!("long whole numbers would lose digits beside {}", exact(value);
                    "convert them with number() to round them, or both with text()");
            }
            wholes.push(whole);
        }
    }
    let parts = split(&Vector::wholes(wholes), vectors.iter().map(Vector::len));
    let marked = parts.into_iter().zip(vectors).map(|(part, vector)| {
        part.scalar(vector.is_scalar)
            .model_output(vector.is_model_output)
    });
    Ok(marked.collect())
}

fn split(all: &Vector, lengths: impl Iterator<Item = usize>) -> Vec<Vector> {
    let mut parts = Vec::new();
    let mut start = 0;
    for length in lengths {
        parts.push(all.pick(&Picks::Range(start..start + length)));
        start += length;
    }
    parts
}

fn levels_of(vector: &Vector) -> &[String] {
    vector.levels().unwrap_or_default()
}

/// `shared_codes` has each vector's levels in turn, as codes into the union of them all.
fn recoded(vectors: &[Vector], shared_codes: &Vector) -> Vec<Vector> {
    let lengths = vectors.iter().map(|vector| levels_of(vector).len());
    let pairs = vectors.iter().zip(split(shared_codes, lengths));
    pairs
        .map(|(vector, codes)| vector.look_up(&codes))
        .collect()
}

fn with_sorted_levels(vectors: &[Vector]) -> Vec<Vector> {
    recoded(vectors, &Vector::texts(vectors.iter().flat_map(levels_of)))
}

/// The levels of the leading category, then any others of categories, then any other text that
/// occurs.
fn with_stored_order(vectors: &[Vector]) -> Vec<Vector> {
    let is_category = |vector: &&Vector| vector.column_type() == Type::Category;
    let categories: Vec<&[String]> = vectors.iter().filter(is_category).map(levels_of).collect();
    let mut encoder = Encoder::default();
    for level in leading(&categories)
        .iter()
        .chain(categories.iter().copied().flatten())
    {
        encoder.encode(level);
    }
    for text in vectors.iter().filter(|vector| !is_category(vector)) {
        for code in text.distinct() {
            encoder.encode(&levels_of(text)[code as usize]);
        }
    }
    let levels = vectors.iter().flat_map(levels_of);
    let codes = levels.map(|level| encoder.code(level).map_or(f64::NAN, |code| code as f64));
    let codes = codes.collect();
    recoded(vectors, &Vector::categories(encoder.into_levels(), codes))
}

/// The first levels, unless later ones hold them all in the same order.
fn leading<'a>(categories: &[&'a [String]]) -> &'a [String] {
    let mut leading: &[String] = &[];
    for levels in categories {
        let mut rest = levels.iter();
        if leading.iter().all(|level| rest.any(|other| other == level)) {
            leading = levels;
        }
    }
    leading
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_values_join_any_kind_but_kinds_do_not_mix() {
        let parts = [
            Vector::text("z"),
            Vector::number(f64::NAN),
            Vector::text("a"),
        ];
        let joined = Vector::concat(&parts).unwrap();
        assert_eq!(
            [0, 1, 2].map(|index| joined.label(index)),
            [Some("z".into()), None, Some("a".into())]
        );
        assert!(Vector::concat(&[Vector::text("z"), Vector::number(1.0)]).is_err());
    }

    #[test]
    fn model_output_stays_marked_when_combined() {
        for (plain, other) in [
            (Vector::bool(true), Vector::number(2.0)),
            (Vector::text("a"), Vector::text("b")),
        ] {
            let parts = [plain, other.model_output(true)];
            let unified = Vector::unified(&parts).unwrap();
            assert!(!unified[0].is_model_output);
            assert!(unified[1].is_model_output);
            assert!(Vector::concat(&parts).unwrap().is_model_output);
            assert!(!Vector::concat(&parts[..1]).unwrap().is_model_output);
        }
    }
}
