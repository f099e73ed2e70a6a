//! Columns of dates, and of times without a date.

use super::locale::Locale;
use super::missing::NonMissing;
use crate::table::dates::{
    Century, DateOrder, Duration, Reading, Survey, Verdict, from_microseconds, is_span_of_years,
    read_date, read_duration, to_microseconds,
};
use crate::table::read::cell::Cell;
use crate::table::read::options::TimeParts;
use crate::table::read::remarks::Remark;
use crate::table::types::Kind;
use crate::table::vector::Vector;
use std::collections::BTreeSet;

/// Of the cells that are text; `None` unless all cells are dates.
pub fn survey_dates(present: NonMissing) -> Option<Survey> {
    if present.are_all(is_span_of_years) {
        return None;
    }
    let is_stored = |cell: &Cell| matches!(cell, Cell::Date(_) | Cell::DateTime(_));
    let others = present.cells().filter(|cell| !is_stored(cell));
    Survey::of(others.map(|cell| read_date(cell.as_text()?)))
}

/// `None` if the column stays text.
pub fn dates(
    present: NonMissing,
    survey: &Survey,
    locale: &Locale,
) -> Option<(Vector, Vec<Remark>)> {
    let order = locale.date_order_of(survey)?;
    let short_years = survey.short_years(order);
    let mut reader = DateReader::new(order, short_years.century());
    let vector = reader.read_all(present)?;
    let mut remarks = vec![match survey.verdict() {
        Verdict::Plain => Remark::phrase("dates"),
        _ => Remark::Phrase(format!("dates, {} first,", order.first_part())),
    }];
    if let Some(years) = short_years.range() {
        remarks.push(Remark::Century(*years.start(), *years.end()));
    }
    remarks.extend(reader.losses());
    Some((vector, remarks))
}

/// Reads a column's dates, and keeps count of what that loses.
pub struct DateReader {
    order: DateOrder,
    century: Century,
    has_time: bool,
    is_cut_to_microseconds: bool,
    is_cut_to_milliseconds: bool,
    /// From UTC, of the times that have a zone.
    offsets: BTreeSet<i64>,
}

impl DateReader {
    pub fn new(order: DateOrder, century: Century) -> Self {
        Self {
            order,
            century,
            has_time: false,
            is_cut_to_microseconds: false,
            is_cut_to_milliseconds: false,
            offsets: BTreeSet::new(),
        }
    }

    /// `None` unless every cell is a date.
    pub fn read_all(&mut self, present: NonMissing) -> Option<Vector> {
        let mut days = Vec::new();
        for row in present.rows() {
            days.push(row.map_or(Some(f64::NAN), |cell| self.read(&cell))?);
        }
        days.shrink_to_fit();
        Some(if self.has_time {
            Vector::date_times(days)
        } else {
            Vector::new(Kind::Date, days)
        })
    }

    fn read(&mut self, cell: &Cell) -> Option<f64> {
        match *cell {
            Cell::Date(days) => Some(days),
            Cell::DateTime(days) => {
                self.has_time = true;
                Some(days)
            }
            _ => self.read_spelt(&read_date(cell.as_text()?)?),
        }
    }

    fn read_spelt(&mut self, reading: &Reading) -> Option<f64> {
        let clock = reading.microseconds(self.order, self.century)?;
        let days = from_microseconds(clock);
        if let Some(time) = reading.time {
            self.has_time = true;
            self.is_cut_to_microseconds |= time.is_cut;
            self.is_cut_to_milliseconds |= to_microseconds(days) != Some(clock);
            self.offsets.extend(time.offset);
        }
        Some(days)
    }

    fn losses(self) -> Vec<Remark> {
        let mut losses = Vec::new();
        if self.is_cut_to_microseconds {
            losses.push(Remark::CutToMicroseconds);
        }
        if self.is_cut_to_milliseconds {
            losses.push(Remark::CutToMilliseconds);
        }
        match self.offsets.len() {
            0 => {}
            1 => losses.push(Remark::phrase(
                "time zone dropped, and the clock time kept,",
            )),
            _ => losses.push(Remark::phrase(
                "time zone offsets that differ dropped, and each clock time kept,",
            )),
        }
        losses
    }
}

/// `None` unless the cells are times, of which the parts are known.
pub fn durations(present: NonMissing, parts: Option<TimeParts>) -> Option<(Vector, Vec<Remark>)> {
    let days = present.values(|cell| days_of(cell, parts))?;
    let is_time = |cell: Cell| !matches!(cell, Cell::Number(_) | Cell::Whole(_));
    if !present.cells().any(is_time) {
        return None;
    }
    Some((Vector::new(Kind::Number, days), vec![Remark::TimesAsDays]))
}

fn days_of(cell: &Cell, parts: Option<TimeParts>) -> Option<f64> {
    match *cell {
        // To the microsecond, so that it equals the same time as text.
        Cell::Duration(days) => to_microseconds(days).map(from_microseconds),
        // A spreadsheet's times are days, even in a cell that has lost its format.
        Cell::Number(days) => Some(days),
        Cell::Whole(days) => Some(days as f64),
        _ => match read_duration(cell.as_text()?)? {
            Duration::Certain(days) => Some(days),
            Duration::TwoParts {
                hours_minutes,
                minutes_seconds,
            } => match parts? {
                TimeParts::HoursMinutes => Some(hours_minutes),
                TimeParts::MinutesSeconds => Some(minutes_seconds),
            },
        },
    }
}
