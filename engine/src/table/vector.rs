//! One value, a list or a column.

use super::text::Encoder;
use super::types::{Kind, Type};
use super::wholes::{LongWholes, is_rounded_as_number, is_short_whole, to_whole};
use crate::error::Result;
use crate::numeric::columns::{Picks, count_where};
use polars_buffer::Buffer;
use std::sync::{Arc, OnceLock};

/// For the memory that a vector holds.
const LEVELS_MEASURED: usize = 100;

/// What a type says beyond its kind.
#[derive(Clone, Debug)]
enum Subtype {
    Plain,
    /// With a table of the long ones, if a floating-point number would round any.
    Whole(Option<Arc<LongWholes>>),
    Category,
    DateTime,
}

impl Subtype {
    /// Dates have a time as soon as one of them has.
    fn implied(kind: &Kind, values: &[f64]) -> Self {
        if *kind == Kind::Date && values.iter().any(|days| days.fract().abs() > 0.0) {
            Self::DateTime
        } else {
            Self::Plain
        }
    }
}

/// The numeric view of any type, with NaN for missing, so that formulas have one form to work on.
#[derive(Clone, Debug)]
pub struct Vector {
    pub kind: Kind,
    subtype: Subtype,
    pub(super) values: Buffer<f64>,
    /// Of long whole numbers, once arithmetic has asked for them.
    nearest: OnceLock<Arc<[f64]>>,
    /// One value, as opposed to a list of one.
    pub is_scalar: bool,
    /// Made from a model's output for the rows that it was fitted on, so it has seen their
    /// response.
    pub is_model_output: bool,
}

impl Vector {
    pub fn new(kind: Kind, values: Vec<f64>) -> Self {
        let subtype = Subtype::implied(&kind, &values);
        Self::typed(kind, subtype, values)
    }

    fn typed(kind: Kind, subtype: Subtype, values: Vec<f64>) -> Self {
        Self {
            kind,
            subtype,
            values: values.into(),
            nearest: OnceLock::new(),
            is_scalar: false,
            is_model_output: false,
        }
    }

    pub fn numbers(values: impl IntoIterator<Item = f64>) -> Self {
        Self::new(Kind::Number, values.into_iter().collect())
    }

    /// Exact to 64 bits.
    pub fn wholes(values: impl IntoIterator<Item = Option<i64>>) -> Self {
        let values = values.into_iter();
        let mut views = Vec::with_capacity(values.size_hint().0);
        let mut long = Vec::new();
        for value in values {
            let view = value.map_or(f64::NAN, |whole| whole as f64);
            if let Some(whole) = value
                && !is_short_whole(view)
            {
                long.push((views.len(), whole));
            }
            views.push(view);
        }
        if !long.iter().any(|&(_, whole)| is_rounded_as_number(whole)) {
            return Self::typed(Kind::Number, Subtype::Whole(None), views);
        }
        let table = LongWholes::new(long.iter().map(|&(_, whole)| whole));
        for (index, whole) in long {
            views[index] = table.view(whole);
        }
        Self::typed(Kind::Number, Subtype::Whole(Some(table.into())), views)
    }

    /// Whole numbers if the values all are, and small enough not to have been rounded.
    pub fn wholes_or_numbers(values: Vec<f64>) -> Self {
        Self::wholes([]).with_values(values)
    }

    pub fn counts(values: impl IntoIterator<Item = usize>) -> Self {
        Self::wholes(values.into_iter().map(|value| Some(value as i64)))
    }

    /// The levels must differ, and keep this order.
    pub fn categories(levels: Arc<[String]>, codes: Vec<f64>) -> Self {
        Self::typed(Kind::Text(levels), Subtype::Category, codes)
    }

    /// Dates with a time, even if each is at midnight.
    pub fn date_times(days: Vec<f64>) -> Self {
        Self::typed(Kind::Date, Subtype::DateTime, days)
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
        let levels = encoder.into_sorted(&mut codes);
        Self::new(Kind::Text(levels), codes)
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

    pub fn column_type(&self) -> Type {
        match (&self.kind, &self.subtype) {
            (Kind::Number, Subtype::Whole(_)) => Type::Whole,
            (Kind::Number, _) => Type::Number,
            (Kind::Bool, _) => Type::Truth,
            (Kind::Date, Subtype::DateTime) => Type::DateTime,
            (Kind::Date, _) => Type::Date,
            (Kind::Text(_), Subtype::Category) => Type::Category,
            (Kind::Text(_), _) => Type::Text,
        }
    }

    /// Exact; `None` if it is missing or the type is another.
    pub fn whole(&self, index: usize) -> Option<i64> {
        self.whole_of(self.values[index])
    }

    pub(super) fn whole_of(&self, value: f64) -> Option<i64> {
        match &self.subtype {
            Subtype::Whole(Some(long)) => long.whole(value),
            Subtype::Whole(None) => to_whole(value),
            _ => None,
        }
    }

    /// Whole numbers from a column in which floating-point numbers would round some. The view
    /// keeps their order and tells them apart, but only [`Vector::unified`] makes the views of two
    /// such vectors comparable.
    pub fn has_long_wholes(&self) -> bool {
        matches!(self.subtype, Subtype::Whole(Some(_)))
    }

    /// The same numbers read another way. Whole numbers become plain ones, and categories text.
    pub fn with_kind(&self, kind: Kind) -> Self {
        let mut converted = self.clone();
        if self.has_long_wholes() {
            converted.values = self.nearest_values().to_vec().into();
            converted.nearest = OnceLock::new();
        }
        if kind != Kind::Date || self.kind != Kind::Date {
            converted.subtype = Subtype::implied(&kind, &converted.values);
        }
        converted.kind = kind;
        converted
    }

    /// The same numbers in the type of `model`, which must allow them.
    pub(super) fn with_type_of(&self, model: &Vector) -> Self {
        Self {
            kind: model.kind.clone(),
            subtype: model.subtype.clone(),
            ..self.clone()
        }
    }

    /// Other values of the same kind, and of the same type if they allow it.
    pub fn with_values(&self, values: Vec<f64>) -> Self {
        let is_whole = |&value: &f64| {
            is_short_whole(value)
                || value.is_nan()
                || (self.has_long_wholes() && self.whole_of(value).is_some())
        };
        let subtype = match &self.subtype {
            Subtype::Plain => Subtype::implied(&self.kind, &values),
            Subtype::Whole(_) if !values.iter().all(is_whole) => Subtype::Plain,
            kept => kept.clone(),
        };
        Self {
            subtype,
            is_scalar: self.is_scalar && values.len() == 1,
            ..self.with_moved(values.into())
        }
    }

    /// A list of values that are all this vector's own, or missing.
    pub(super) fn with_moved(&self, values: Buffer<f64>) -> Self {
        Self {
            kind: self.kind.clone(),
            subtype: self.subtype.clone(),
            values,
            nearest: OnceLock::new(),
            is_scalar: false,
            is_model_output: self.is_model_output,
        }
    }

    /// The address and the size in bytes of each block of memory that it keeps alive.
    pub(super) fn buffers(&self) -> Vec<(usize, usize)> {
        let length = self.values.offset() + self.values.clone().expand_end_to_storage().len();
        let mut buffers = vec![(self.values.storage_ptr().addr(), length * size_of::<f64>())];
        if let Some(levels) = self.levels() {
            // Every verb asks, so the texts' bytes are estimated from some of them.
            let stride = levels.len().div_ceil(LEVELS_MEASURED).max(1);
            let measured = levels.iter().step_by(stride).map(String::capacity);
            let texts = stride * measured.sum::<usize>();
            buffers.push((levels.as_ptr().addr(), size_of_val(levels) + texts));
        }
        if let Subtype::Whole(Some(long)) = &self.subtype {
            buffers.push((Arc::as_ptr(long).addr(), long.bytes()));
        }
        buffers
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The values for arithmetic: long whole numbers are rounded, where the view moves them apart.
    pub fn nearest_values(&self) -> &[f64] {
        if !self.has_long_wholes() {
            return &self.values;
        }
        let nearest = |value| self.whole_of(value).map_or(value, |whole| whole as f64);
        self.nearest
            .get_or_init(|| self.map_present(nearest).into())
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
        count_where(&self.values, f64::is_nan)
    }

    /// The values that are not missing, for arithmetic.
    pub fn present(&self) -> Vec<f64> {
        let values = self.nearest_values().iter().copied();
        values.filter(|value| !value.is_nan()).collect()
    }

    pub(super) fn iter_present(&self) -> impl Iterator<Item = f64> + Clone {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }

    /// Missing values stay missing.
    pub(super) fn map_present(&self, map: impl Fn(f64) -> f64) -> Vec<f64> {
        self.values
            .iter()
            .map(|&value| if value.is_nan() { value } else { map(value) })
            .collect()
    }

    pub fn element(&self, index: usize) -> Self {
        self.with_moved(vec![self.values[index]].into())
            .scalar(true)
    }

    pub fn pick(&self, picks: &Picks) -> Self {
        let values = match picks {
            Picks::Range(range) => self.values.clone().sliced(range.clone()),
            Picks::List(_) => picks.gather(&self.values).into(),
        };
        self.with_moved(values)
    }

    pub fn pick_or_missing(&self, positions: &[Option<u32>]) -> Self {
        let value = |at: &Option<u32>| at.map_or(f64::NAN, |at| self.values[at as usize]);
        self.with_moved(positions.iter().map(value).collect::<Vec<_>>().into())
    }

    /// One value repeated, or a list of that length as it is.
    pub fn stretched(&self, length: usize) -> Result<Self> {
        match self.len() {
            actual if actual == length => Ok(self.clone().scalar(false)),
            1 => Ok(self.with_moved(vec![self.values[0]; length].into())),
            actual => refuse!("{actual} values do not fit {length} rows";
                "give one value, or one for each row"),
        }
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
