//! Brings vectors to one kind, to compare them or to put them end to end.

use super::vector::{Kind, Vector};
use crate::context::require_length;
use crate::error::Result;
use crate::numeric::columns::Picks;
use std::sync::Arc;

impl Vector {
    /// The same vectors with one kind, and text with one list of levels, so that their numbers can
    /// be compared.
    pub fn unified(vectors: &[Vector]) -> Result<Vec<Vector>> {
        let mut typed = vectors
            .iter()
            .filter(|vector| vector.is_text() || !vector.is_all_missing());
        let Some(first) = typed.next().or(vectors.first()) else {
            return Ok(Vec::new());
        };
        let mut kind = first.kind.clone();
        let mut levels_differ = false;
        for vector in typed {
            match (&kind, &vector.kind) {
                (Kind::Text(a), Kind::Text(b)) => levels_differ |= !Arc::ptr_eq(a, b) && a != b,
                (a, b) if a == b => {}
                (Kind::Number | Kind::Bool, Kind::Number | Kind::Bool) => kind = Kind::Number,
                (a, b) => refuse!("{} and {} do not mix", a.name(), b.name();
                    "convert one with number(), text() or date()"),
            }
        }
        if levels_differ {
            return Ok(with_shared_levels(vectors));
        }
        let converted = vectors.iter().map(|vector| vector.with_kind(kind.clone()));
        Ok(converted.collect())
    }

    pub fn concat(vectors: &[Vector]) -> Result<Self> {
        let length: usize = vectors.iter().map(Vector::len).sum();
        require_length(length as f64, 1, "this list")?;
        let parts = Self::unified(vectors)?;
        let kind = parts.first().map_or(Kind::Number, |part| part.kind.clone());
        let mut values = Vec::with_capacity(length);
        for part in &parts {
            values.extend_from_slice(part.values());
        }
        let is_model_output = parts.iter().any(|part| part.is_model_output);
        Ok(Self::new(kind, values).model_output(is_model_output))
    }
}

fn with_shared_levels(vectors: &[Vector]) -> Vec<Vector> {
    let levels = vectors
        .iter()
        .flat_map(|vector| vector.levels().unwrap_or_default());
    // Each vector's levels in turn, as codes into the union of them all.
    let shared_codes = Vector::texts(levels);
    let mut recoded = Vec::with_capacity(vectors.len());
    let mut start = 0;
    for vector in vectors {
        let end = start + vector.levels().unwrap_or_default().len();
        recoded.push(vector.look_up(&shared_codes.pick(&Picks::Range(start..end))));
        start = end;
    }
    recoded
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
