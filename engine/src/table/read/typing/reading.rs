//! How a column's first cells were read, so that the later ones of a long file are read alike.

use super::locale::Locale;
use super::missing::{NonMissing, blank_declared};
use super::numeric::{Numbers, numbers_as_written};
use super::origin::Origin;
use super::temporal::{DateReader, durations};
use super::textual;
use crate::table::dates::{self, DateOrder, ShortYears, Verdict, read_date};
use crate::table::numbers::DecimalMark;
use crate::table::read::cell::{Cells, RawColumn};
use crate::table::read::options::{Options, Separator};
use crate::table::types::{Kind, Type};
use crate::table::vector::Vector;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Numbers {
        /// `None` if nothing has shown it yet.
        mark: Option<DecimalMark>,
        /// A currency or `%`.
        sign: Option<&'static str>,
    },
    Truths,
    Dates {
        /// `None` if it has made no difference yet.
        order: Option<DateOrder>,
        years: ShortYears,
    },
    Durations,
    Text,
    /// Every cell was missing.
    Empty {
        mark: Option<DecimalMark>,
    },
    /// Text for want of a decimal mark, which later cells might have shown.
    OpenMark,
    /// Likewise for the order of day and month.
    OpenOrder,
}

/// The first cell that cannot be read as those before it are.
pub struct BadCell {
    pub row: usize,
    pub text: String,
}

impl Reading {
    pub(super) fn of_plain_numbers(numbers: &Vector, locale: &Locale) -> Self {
        let has_points = numbers.column_type() == Type::Number && !numbers.is_all_missing();
        Self::Numbers {
            mark: has_points
                .then_some(DecimalMark::Point)
                .or(locale.decimal_mark()),
            sign: None,
        }
    }

    pub(super) fn of_numbers(numbers: &Numbers, locale: &Locale) -> Self {
        let mark = match locale.decimal_mark_of(numbers) {
            None if numbers.survey.evidence().is_none() => return Self::OpenMark,
            mark if numbers.has_marks() => mark,
            _ => locale.decimal_mark(),
        };
        let sign = numbers.survey.sign;
        Self::Numbers { mark, sign }
    }

    pub(super) fn of_dates(survey: &dates::Survey, locale: &Locale) -> Self {
        let Some(order) = locale.date_order_of(survey) else {
            return match locale.options.dates {
                None => Self::OpenOrder,
                Some(_) => Self::Text,
            };
        };
        let is_shown = survey.verdict() != Verdict::Plain || locale.options.dates == Some(order);
        Self::Dates {
            order: is_shown.then_some(order),
            years: survey.short_years(order),
        }
    }

    /// What it comes to, given the column that the first cells made.
    pub(super) fn borne_out_by(self, column: &Vector) -> Self {
        match self {
            Self::OpenMark | Self::OpenOrder => self,
            _ if column.is_text() => Self::Text,
            Self::Numbers { mark, .. } if column.is_all_missing() => Self::Empty { mark },
            _ => self,
        }
    }

    /// An empty column is read as the other files have it.
    pub fn expecting(self, expected: Type) -> Self {
        let Self::Empty { mark } = self else {
            return self;
        };
        match expected {
            Type::Number | Type::Whole => Self::Numbers { mark, sign: None },
            Type::Truth => Self::Truths,
            Type::Text | Type::Category => Self::Text,
            Type::Date | Type::DateTime => Self::Dates {
                order: None,
                years: ShortYears::default(),
            },
        }
    }

    pub fn apply(
        self,
        raw: RawColumn,
        origin: Origin,
        options: &Options,
    ) -> Result<Vector, BadCell> {
        match raw {
            RawColumn::Numbers {
                mut values,
                starts_whole,
            } => {
                blank_declared(&mut values, options);
                Ok(numbers_as_written(values, starts_whole))
            }
            RawColumn::Cells(cells) => {
                let read = |cells: &Cells| self.values(cells, origin, options);
                read(&cells).ok_or_else(|| first_bad_cell(&cells, |first| read(first).is_some()))
            }
        }
    }

    /// `None` unless every cell can be read so.
    fn values(self, cells: &Cells, origin: Origin, options: &Options) -> Option<Vector> {
        let present = NonMissing::new(cells, options);
        match self {
            Self::Text | Self::OpenMark | Self::OpenOrder => Some(textual::text(cells, options)),
            _ if present.cells().next().is_none() => {
                Some(Vector::numbers(vec![f64::NAN; cells.len()]))
            }
            Self::Empty { .. } => None,
            Self::Numbers { mark, sign } => {
                let numbers = Numbers::survey(present)?;
                let mut units = numbers.survey;
                units.add_unit(sign, false);
                // Blocks are read apart, so they could otherwise each take another mark.
                let own_mark = || {
                    let mark = Locale::shown_by(&[], origin, options).decimal_mark_of(&numbers);
                    mark.filter(|&it| !numbers.has_marks() || it == customary_mark(origin))
                };
                let (values, _) =
                    numbers.typed(present, mark.or_else(own_mark)?, origin, options)?;
                (!units.mixes_units()).then_some(values)
            }
            Self::Truths => {
                let truths = present.values(|cell| cell.truth().map(f64::from))?;
                Some(Vector::new(Kind::Bool, truths))
            }
            Self::Dates { order, years } => {
                let survey = dates::Survey::of(present.cells().map(|it| read_date(it.as_text()?)))?;
                let is_plain = survey.verdict() == Verdict::Plain;
                let order = order.or(is_plain.then_some(DateOrder::DayFirst))?;
                let dates = DateReader::new(order, years.century()).read_all(present)?;
                (!survey.short_years(order).strays_from(years)).then_some(dates)
            }
            Self::Durations => Some(durations(present, options.times)?.0),
        }
    }
}

fn customary_mark(origin: Origin) -> DecimalMark {
    match origin {
        Origin::Delimited(Separator::Byte(b';')) => DecimalMark::Comma,
        _ => DecimalMark::Point,
    }
}

/// Some cells are at fault only beside others, so it looks for the shortest run that is.
fn first_bad_cell(cells: &Cells, can_read: impl Fn(&Cells) -> bool) -> BadCell {
    let rows = Vec::from_iter(0..cells.len() - 1);
    let row = rows.partition_point(|&last| {
        let mut first = cells.clone();
        first.truncate(last + 1);
        can_read(&first)
    });
    BadCell {
        row,
        text: cells.get(row).spelling().into_owned(),
    }
}
