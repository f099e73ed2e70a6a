//! One value, a list or a column.

use super::dates;
use crate::error::Result;
use crate::numeric::columns::Picks;
use crate::words::exact;
use foldhash::{HashMap, HashMapExt};
use polars_buffer::Buffer;
use std::cmp::Ordering;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number,
    /// 0 and 1.
    Bool,
    /// Days since 1970, with the time of day as the fraction.
    Date,
    /// Positions in this list of levels, whose order is the order of the values. Not every level need occur.
    Text(Arc<[String]>),
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Kind::Number => "number",
            Kind::Bool => "true/false",
            Kind::Date => "date",
            Kind::Text(_) => "text",
        }
    }
}

/// Every kind is held as numbers, with NaN for missing, so that gathering, sorting and grouping have one form.
#[derive(Clone, Debug)]
pub struct Vector {
    pub kind: Kind,
    pub(super) values: Buffer<f64>,
    /// One value, as opposed to a list of one.
    pub is_scalar: bool,
    /// Made from a model's output for the rows that it was fitted on, so it has seen their response.
    pub is_model_output: bool,
}

/// Alphabetical whatever the letter case, as R sorts in most locales.
pub fn compare_text(a: &str, b: &str) -> Ordering {
    let folded = if a.is_ascii() && b.is_ascii() {
        a.bytes()
            .map(|byte| byte.to_ascii_lowercase())
            .cmp(b.bytes().map(|byte| byte.to_ascii_lowercase()))
    } else {
        a.chars()
            .flat_map(char::to_lowercase)
            .cmp(b.chars().flat_map(char::to_lowercase))
    };
    folded.then_with(|| b.cmp(a))
}

impl Vector {
    pub fn new(kind: Kind, values: Vec<f64>) -> Self {
        Self {
            kind,
            values: values.into(),
            is_scalar: false,
            is_model_output: false,
        }
    }

    pub fn numbers(values: impl IntoIterator<Item = f64>) -> Self {
        Self::new(Kind::Number, values.into_iter().collect())
    }

    pub fn counts(values: impl IntoIterator<Item = usize>) -> Self {
        Self::numbers(values.into_iter().map(|value| value as f64))
    }

    pub fn bools(values: impl IntoIterator<Item = Option<bool>>) -> Self {
        Self::new(
            Kind::Bool,
            values
                .into_iter()
                .map(|value| value.map_or(f64::NAN, f64::from))
                .collect(),
        )
    }

    pub fn texts<S: AsRef<str>>(values: impl IntoIterator<Item = S>) -> Self {
        Self::optional_texts(values.into_iter().map(Some))
    }

    pub fn optional_texts<S: AsRef<str>>(values: impl IntoIterator<Item = Option<S>>) -> Self {
        let mut seen: HashMap<String, usize> = HashMap::new();
        let mut code_of = |text: &str| {
            let next = seen.len();
            seen.get(text)
                .copied()
                .unwrap_or_else(|| *seen.entry(text.to_owned()).or_insert(next)) as f64
        };
        let mut codes: Vec<f64> = values
            .into_iter()
            .map(|value| value.map_or(f64::NAN, |text| code_of(text.as_ref())))
            .collect();
        let mut levels: Vec<(String, usize)> = seen.into_iter().collect();
        levels.sort_unstable_by(|a, b| compare_text(&a.0, &b.0));
        let mut rank_of = vec![0.0; levels.len()];
        levels
            .iter()
            .enumerate()
            .for_each(|(rank, (_, code))| rank_of[*code] = rank as f64);
        codes
            .iter_mut()
            .filter(|code| !code.is_nan())
            .for_each(|code| *code = rank_of[*code as usize]);
        Self::new(
            Kind::Text(levels.into_iter().map(|(level, _)| level).collect()),
            codes,
        )
    }

    pub fn number(value: f64) -> Self {
        Self::numbers([value]).scalar(true)
    }

    pub fn bool(value: bool) -> Self {
        Self::bools([Some(value)]).scalar(true)
    }

    pub fn text(value: &str) -> Self {
        Self::texts([value]).scalar(true)
    }

    pub fn scalar(self, is_scalar: bool) -> Self {
        Self { is_scalar, ..self }
    }

    pub fn model_output(self, is_model_output: bool) -> Self {
        Self {
            is_model_output,
            ..self
        }
    }

    pub fn with_kind(&self, kind: Kind) -> Self {
        Self {
            kind,
            ..self.clone()
        }
    }

    /// Other values of the same kind.
    pub fn with_values(&self, values: Vec<f64>) -> Self {
        Self {
            kind: self.kind.clone(),
            is_scalar: self.is_scalar && values.len() == 1,
            is_model_output: self.is_model_output,
            values: values.into(),
        }
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn levels(&self) -> Option<&[String]> {
        match &self.kind {
            Kind::Text(levels) => Some(levels),
            _ => None,
        }
    }

    pub fn is_text(&self) -> bool {
        self.levels().is_some()
    }

    /// Text and true/false are categories; numbers and dates are quantities.
    pub fn is_categorical(&self) -> bool {
        self.is_text() || self.kind == Kind::Bool
    }

    /// Nothing but missing values, which go with any kind.
    pub fn is_all_missing(&self) -> bool {
        self.values.iter().all(|value| value.is_nan())
    }

    pub fn missing_count(&self) -> usize {
        self.values.iter().filter(|value| value.is_nan()).count()
    }

    pub fn present(&self) -> Vec<f64> {
        self.values
            .iter()
            .copied()
            .filter(|value| !value.is_nan())
            .collect()
    }

    /// The values that occur, in order, each with its count.
    pub fn tally(&self) -> Vec<(f64, usize)> {
        let present = self.values.iter().filter(|value| !value.is_nan());
        if let Some(levels) = self
            .levels()
            .filter(|levels| levels.len() <= 4 * self.len())
        {
            let mut counts = vec![0; levels.len()];
            present.for_each(|&code| counts[code as usize] += 1);
            return counts
                .into_iter()
                .enumerate()
                .filter(|(_, count)| *count > 0)
                .map(|(code, n)| (code as f64, n))
                .collect();
        }
        let mut counts: HashMap<u64, usize> = HashMap::new();
        present.for_each(|value| *counts.entry((value + 0.0).to_bits()).or_default() += 1);
        let mut tally: Vec<(f64, usize)> = counts
            .into_iter()
            .map(|(bits, count)| (f64::from_bits(bits), count))
            .collect();
        tally.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        tally
    }

    /// The values that occur, in order.
    pub fn distinct(&self) -> Vec<f64> {
        self.tally().into_iter().map(|(value, _)| value).collect()
    }

    /// How a value of this kind is written; `None` if it is missing.
    pub fn spell(&self, value: f64) -> Option<String> {
        (!value.is_nan()).then(|| match &self.kind {
            Kind::Number => exact(value),
            Kind::Bool => (value != 0.0).to_string(),
            Kind::Date => dates::format(value),
            Kind::Text(levels) => levels[value as usize].clone(),
        })
    }

    pub fn label(&self, index: usize) -> Option<String> {
        self.spell(self.values[index])
    }

    /// The same values as text.
    pub fn to_text(&self) -> Self {
        match self.kind {
            Kind::Text(_) => self.clone(),
            _ => Self::optional_texts((0..self.len()).map(|index| self.label(index)))
                .scalar(self.is_scalar),
        }
    }

    /// As [`Vector::to_text`], but with the levels in the values' own order: 2 before 10.
    pub fn to_categories(&self) -> Self {
        let distinct = self.distinct();
        let code = |value: &f64| {
            if value.is_nan() {
                *value
            } else {
                distinct.partition_point(|other| other < value) as f64
            }
        };
        Self::new(
            Kind::Text(
                distinct
                    .iter()
                    .filter_map(|&value| self.spell(value))
                    .collect(),
            ),
            self.values.iter().map(code).collect(),
        )
    }

    /// Replaces each text by the entry of `by_level` for its level.
    pub fn look_up(&self, by_level: &Vector) -> Self {
        let values = self.values.iter().map(|&code| {
            if code.is_nan() {
                code
            } else {
                by_level.values[code as usize]
            }
        });
        Self::new(by_level.kind.clone(), values.collect()).scalar(self.is_scalar)
    }

    pub fn element(&self, index: usize) -> Self {
        self.with_values(vec![self.values[index]]).scalar(true)
    }

    pub fn pick(&self, picks: &Picks) -> Self {
        let values = match picks {
            Picks::Range(range) => self.values.clone().sliced(range.clone()),
            Picks::List(_) => picks.gather(&self.values).into(),
        };
        Self {
            kind: self.kind.clone(),
            values,
            is_scalar: false,
            is_model_output: self.is_model_output,
        }
    }

    /// One value repeated, or a list of that length as it is.
    pub fn stretched(&self, length: usize) -> Result<Self> {
        match self.len() {
            actual if actual == length => Ok(self.clone().scalar(false)),
            1 => Ok(self.with_values(vec![self.values[0]; length]).scalar(false)),
            actual => {
                refuse!("{actual} values do not fit {length} rows"; "give one value, or one for each row")
            }
        }
    }

    /// The same vectors with one kind, and text with one list of levels, so that their numbers can be compared.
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
                (a, b) => {
                    refuse!("{} and {} do not mix", a.name(), b.name(); "convert one with number(), text() or date()")
                }
            }
        }
        if !levels_differ {
            return Ok(vectors
                .iter()
                .map(|vector| vector.with_kind(kind.clone()))
                .collect());
        }
        let all = Self::texts(
            vectors
                .iter()
                .flat_map(|vector| vector.levels().unwrap_or_default()),
        );
        let mut start = 0;
        let recode = |vector: &Vector| {
            let own = start..start + vector.levels().map_or(0, <[String]>::len);
            start = own.end;
            vector.look_up(&all.pick(&Picks::Range(own)))
        };
        Ok(vectors.iter().map(recode).collect())
    }

    pub fn concat(vectors: &[Vector]) -> Result<Self> {
        let total: usize = vectors.iter().map(Vector::len).sum();
        crate::context::require_length(total as f64, 1, "this list")?;
        let parts = Self::unified(vectors)?;
        let kind = parts.first().map_or(Kind::Number, |part| part.kind.clone());
        Ok(Self::new(
            kind,
            parts
                .iter()
                .map(Vector::values)
                .collect::<Vec<_>>()
                .concat(),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_sort_whatever_their_case() {
        let vector = Vector::optional_texts([Some("b"), None, Some("C"), Some("a")]);
        assert_eq!(vector.levels().unwrap(), ["a", "b", "C"]);
        assert_eq!((vector.label(1), vector.label(2)), (None, Some("C".into())));
    }

    #[test]
    fn missing_values_join_any_kind_but_kinds_do_not_mix() {
        let joined = Vector::concat(&[
            Vector::text("z"),
            Vector::number(f64::NAN),
            Vector::text("a"),
        ])
        .unwrap();
        assert_eq!(
            [0, 1, 2].map(|index| joined.label(index)),
            [Some("z".into()), None, Some("a".into())]
        );
        assert!(Vector::concat(&[Vector::text("z"), Vector::number(1.0)]).is_err());
    }
}
