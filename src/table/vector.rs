//! One value, a list or a column.

use super::dates;
use super::text::compare_text;
use crate::error::Result;
use crate::numeric::columns::Picks;
use crate::words::exact;
use foldhash::{HashMap, HashMapExt};
use polars_buffer::Buffer;
use std::sync::Arc;

/// With more levels than this to a value, hashing the values is faster than a counter per level.
const MAX_COUNTERS_PER_VALUE: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number,
    /// 0 and 1.
    Bool,
    /// Days since 1970, with the time of day as the fraction.
    Date,
    /// Positions in this list of levels, whose order is the order of the values. Not every level
    /// need occur.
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

/// Every kind is held as numbers, with NaN for missing, so that gathering, sorting and grouping
/// have one form.
#[derive(Clone, Debug)]
pub struct Vector {
    pub kind: Kind,
    pub(super) values: Buffer<f64>,
    /// One value, as opposed to a list of one.
    pub is_scalar: bool,
    /// Made from a model's output for the rows that it was fitted on, so it has seen their
    /// response.
    pub is_model_output: bool,
}

/// Bits that are equal where values are: -0 is 0, and all missing values are one.
pub(super) fn hash_key(value: f64) -> u64 {
    if value.is_nan() {
        u64::MAX
    } else {
        (value + 0.0).to_bits()
    }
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
        let numbers = values
            .into_iter()
            .map(|value| value.map_or(f64::NAN, f64::from));
        Self::new(Kind::Bool, numbers.collect())
    }

    pub fn texts<S: AsRef<str>>(values: impl IntoIterator<Item = S>) -> Self {
        Self::optional_texts(values.into_iter().map(Some))
    }

    pub fn optional_texts<S: AsRef<str>>(values: impl IntoIterator<Item = Option<S>>) -> Self {
        let values = values.into_iter();
        let mut codes = Vec::with_capacity(values.size_hint().0);
        let mut encoder = Encoder::default();
        for value in values {
            codes.push(match value {
                Some(text) => encoder.encode(text.as_ref()) as f64,
                None => f64::NAN,
            });
        }
        encoder.into_sorted(codes)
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

    /// The values that are not missing.
    pub fn present(&self) -> Vec<f64> {
        self.iter_present().collect()
    }

    fn iter_present(&self) -> impl Iterator<Item = f64> {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }

    /// The values that occur, in order, each with its count.
    pub fn tally(&self) -> Vec<(f64, usize)> {
        match self.levels() {
            Some(levels) if levels.len() <= MAX_COUNTERS_PER_VALUE * self.len() => {
                self.tally_by_level(levels.len())
            }
            _ => self.tally_by_hashing(),
        }
    }

    fn tally_by_level(&self, level_count: usize) -> Vec<(f64, usize)> {
        let mut counts = vec![0; level_count];
        for code in self.iter_present() {
            counts[code as usize] += 1;
        }
        counts
            .into_iter()
            .enumerate()
            .filter(|(_, count)| *count > 0)
            .map(|(code, count)| (code as f64, count))
            .collect()
    }

    fn tally_by_hashing(&self) -> Vec<(f64, usize)> {
        let mut counts: HashMap<u64, usize> = HashMap::new();
        for value in self.iter_present() {
            *counts.entry(hash_key(value)).or_default() += 1;
        }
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
        if value.is_nan() {
            return None;
        }
        Some(match &self.kind {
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
        if self.is_text() {
            return self.clone();
        }
        let labels = (0..self.len()).map(|index| self.label(index));
        Self::optional_texts(labels)
            .scalar(self.is_scalar)
            .model_output(self.is_model_output)
    }

    /// As [`Vector::to_text`], but with the levels in the values' own order: 2 before 10.
    pub fn to_categories(&self) -> Self {
        let distinct = self.distinct();
        let levels = distinct.iter().filter_map(|&value| self.spell(value));
        let codes = self.map_present(|value| distinct.partition_point(|&v| v < value) as f64);
        Self::new(Kind::Text(levels.collect()), codes).model_output(self.is_model_output)
    }

    /// Replaces each text by the entry of `by_level` for its level.
    pub fn look_up(&self, by_level: &Vector) -> Self {
        let values = self.map_present(|code| by_level.values[code as usize]);
        Self::new(by_level.kind.clone(), values)
            .scalar(self.is_scalar)
            .model_output(self.is_model_output || by_level.is_model_output)
    }

    /// Missing values stay missing.
    fn map_present(&self, map: impl Fn(f64) -> f64) -> Vec<f64> {
        self.values
            .iter()
            .map(|&value| if value.is_nan() { value } else { map(value) })
            .collect()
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
            actual => refuse!("{actual} values do not fit {length} rows";
                "give one value, or one for each row"),
        }
    }
}

/// Gives texts their codes, in order of appearance.
#[derive(Default)]
struct Encoder {
    codes: HashMap<String, usize>,
}

impl Encoder {
    fn encode(&mut self, text: &str) -> usize {
        // Looked up first, so that a text seen before is not copied.
        if let Some(&code) = self.codes.get(text) {
            return code;
        }
        let code = self.codes.len();
        self.codes.insert(text.to_owned(), code);
        code
    }

    /// The vector of these codes, renumbered so that its levels are sorted.
    fn into_sorted(self, mut codes: Vec<f64>) -> Vector {
        let mut levels: Vec<(String, usize)> = self.codes.into_iter().collect();
        levels.sort_unstable_by(|a, b| compare_text(&a.0, &b.0));
        let mut rank_of = vec![0.0; levels.len()];
        for (rank, (_, code)) in levels.iter().enumerate() {
            rank_of[*code] = rank as f64;
        }
        for code in &mut codes {
            if !code.is_nan() {
                *code = rank_of[*code as usize];
            }
        }
        let levels = levels.into_iter().map(|(level, _)| level);
        Vector::new(Kind::Text(levels.collect()), codes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_sort_whatever_their_case() {
        let vector = Vector::optional_texts([Some("b"), None, Some("C"), Some("a")]);
        assert_eq!(vector.levels().unwrap(), ["a", "b", "C"]);
        assert_eq!(vector.label(1), None);
        assert_eq!(vector.label(2), Some("C".into()));
    }

    #[test]
    fn model_output_stays_marked_when_converted() {
        let plain = Vector::numbers([2.0, 1.0]);
        let marked = plain.clone().model_output(true);
        assert!(marked.to_text().is_model_output);
        assert!(marked.to_categories().is_model_output);
        assert!(marked.to_text().look_up(&plain).is_model_output);
        assert!(plain.to_text().look_up(&marked).is_model_output);
        assert!(!plain.to_text().look_up(&plain).is_model_output);
    }
}
