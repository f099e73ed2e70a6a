//! One column, from what its cells allow to its values.

use super::locale::{Evidence, Locale};
use super::missing::{NonMissing, blank_declared};
use super::numeric::{Numbers, numbers_as_written};
use super::reading::Reading;
use super::serial_dates::serial_dates;
use super::{temporal, textual};
use crate::table::dates::{self, Verdict};
use crate::table::numbers::DecimalMark;
use crate::table::read::cell::{Cells, RawColumn};
use crate::table::read::options::Options;
use crate::table::read::remarks::Remark;
use crate::table::types::Kind;
use crate::table::vector::Vector;

/// What all of a column's cells can be read as.
enum Content {
    Numbers(Numbers),
    Truths,
    Dates(Box<dates::Survey>),
    /// Or else text.
    Other,
    AskedAsText,
}

enum Stage {
    Parsed(Vector),
    Cells(Cells, Content),
}

/// A column that waits for what the other columns show.
pub struct Surveyed<'a> {
    name: &'a str,
    stage: Stage,
}

impl<'a> Surveyed<'a> {
    pub fn new(name: &'a str, raw: RawColumn, is_asked_as_text: bool, options: &Options) -> Self {
        let stage = match raw {
            RawColumn::Numbers {
                mut values,
                starts_whole,
            } => {
                blank_declared(&mut values, options);
                Stage::Parsed(numbers_as_written(values, starts_whole))
            }
            RawColumn::Cells(cells) if is_asked_as_text => {
                Stage::Cells(cells, Content::AskedAsText)
            }
            RawColumn::Cells(cells) => {
                let content = content_of(NonMissing::new(&cells, options));
                Stage::Cells(cells, content)
            }
        };
        Self { name, stage }
    }

    pub fn evidence(&self) -> Option<Evidence<'_>> {
        match &self.stage {
            Stage::Parsed(vector) => {
                let has_fraction = vector.values().iter().any(|it| it.fract().abs() > 0.0);
                has_fraction.then_some(Evidence::Point)
            }
            Stage::Cells(_, Content::Numbers(numbers)) => match numbers.survey.evidence()? {
                DecimalMark::Point => Some(Evidence::Point),
                DecimalMark::Comma => Some(Evidence::Comma(numbers)),
            },
            Stage::Cells(_, Content::Dates(survey)) => match survey.verdict() {
                Verdict::Needs(order) => Some(Evidence::Order(order)),
                Verdict::Plain | Verdict::Open => None,
            },
            Stage::Cells(..) => None,
        }
    }

    /// How its cells are read, unless they turn out to be text.
    pub fn reading(&self, locale: &Locale) -> Reading {
        match &self.stage {
            Stage::Parsed(vector) => Reading::of_plain_numbers(vector, locale),
            Stage::Cells(_, Content::Numbers(numbers)) => Reading::of_numbers(numbers, locale),
            Stage::Cells(_, Content::Truths) => Reading::Truths,
            Stage::Cells(_, Content::Dates(survey)) => Reading::of_dates(survey, locale),
            Stage::Cells(_, Content::Other) => Reading::Durations,
            Stage::Cells(_, Content::AskedAsText) => Reading::Text,
        }
    }

    pub fn typed(self, locale: &Locale) -> (Vector, Vec<Remark>) {
        let (vector, mut remarks) = match self.stage {
            Stage::Parsed(vector) => (vector, Vec::new()),
            Stage::Cells(cells, Content::AskedAsText) => {
                let text = textual::text(&cells, locale.options);
                (textual::meant_as_text(text), Vec::new())
            }
            Stage::Cells(cells, content) => as_values(&cells, &content, locale)
                .unwrap_or_else(|| textual::explained(self.name, &cells, locale.options)),
        };
        remarks.extend(serial_dates(self.name, &vector));
        (vector, remarks)
    }
}

fn content_of(present: NonMissing) -> Content {
    if let Some(numbers) = Numbers::survey(present) {
        Content::Numbers(numbers)
    } else if present.cells().all(|cell| cell.truth().is_some()) {
        Content::Truths
    } else if let Some(survey) = temporal::survey_dates(present) {
        Content::Dates(survey.into())
    } else {
        Content::Other
    }
}

/// `None` if the column is text.
fn as_values(cells: &Cells, content: &Content, locale: &Locale) -> Option<(Vector, Vec<Remark>)> {
    let present = NonMissing::new(cells, locale.options);
    let (vector, mut remarks) = match content {
        Content::Numbers(numbers) => {
            let mark = locale.decimal_mark_of(numbers)?;
            numbers.typed(present, mark, locale.origin, locale.options)?
        }
        Content::Truths => {
            let truths = present.values(|cell| cell.truth().map(f64::from))?;
            (Vector::new(Kind::Bool, truths), Vec::new())
        }
        Content::Dates(survey) => temporal::dates(present, survey, locale)?,
        Content::Other => temporal::durations(present, locale.options.times)?,
        Content::AskedAsText => return None,
    };
    if vector.missing_count() > 0 {
        remarks.extend(present.unusual_marks());
    }
    Some((vector, remarks))
}
