//! The options of `load`.

use crate::table::dates::DateOrder;
use crate::table::numbers::DecimalMark;
use encoding_rs::Encoding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Byte(u8),
    /// Runs of blanks and tabs.
    Blanks,
    /// A single column.
    Nothing,
}

/// What a time of two parts, such as `3:45`, counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeParts {
    HoursMinutes,
    MinutesSeconds,
}

/// Where the table ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowCount {
    /// What follows this many rows is passed over.
    First(usize),
    /// Only notes are passed over, and not what looks like a total, working or a second table.
    All,
}

/// What the user has settled; the rest is worked out.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub separator: Option<Separator>,
    /// Whether a quote at the start of a cell opens it, or is part of its text.
    pub quotes: Option<bool>,
    pub decimal: Option<DecimalMark>,
    /// The number of lines above the table.
    pub skip: Option<usize>,
    pub header: Option<bool>,
    /// The number of lines under the header that are not data.
    pub units: Option<usize>,
    pub rows: Option<RowCount>,
    /// Marks for missing values, besides the usual ones. An empty list takes those away too, and
    /// leaves only the empty cell.
    pub missing: Option<Vec<String>>,
    /// The columns to be read as text.
    pub text: Vec<String>,
    pub encoding: Option<&'static Encoding>,
    pub dates: Option<DateOrder>,
    pub times: Option<TimeParts>,
    /// A sheet's name, or its number from 1.
    pub sheet: Option<String>,
    /// Whether value labels make categories. Unless it is said, they do where every value has one.
    pub labels: Option<bool>,
    pub typed: Typed,
}

impl Options {
    /// Whether the user has declared this cell missing. `-99` also covers `-99.0`.
    pub(super) fn declares_missing(&self, cell: &str) -> bool {
        let is_same_number = |mark: &str| {
            cell.parse::<f64>()
                .is_ok_and(|value| mark.parse() == Ok(value))
        };
        let mut marks = self.missing.iter().flatten();
        marks.any(|mark| mark.eq_ignore_ascii_case(cell) || is_same_number(mark))
    }
}

/// The call of `load` as it was typed, from which a message makes the call to try next.
#[derive(Clone, Debug, Default)]
pub struct Typed {
    pub source: String,
    /// Each option's name and value.
    pub options: Vec<(String, String)>,
}

impl Typed {
    /// The statement with these options, which replace any of the same name.
    pub(super) fn with(&self, settings: &[(&str, String)]) -> String {
        let mut parts = vec![format!("load {}", self.source)];
        for (name, value) in &self.options {
            if settings.iter().all(|(setting, _)| setting != name) {
                parts.push(format!("{name}={value}"));
            }
        }
        for (name, value) in settings {
            parts.push(format!("{name}={value}"));
        }
        parts.join(", ")
    }

    /// A line of a hint, and under it the statement to run if that line is true.
    pub(super) fn choice(&self, condition: &str, settings: &[(&str, String)]) -> String {
        format!("{condition}:\n  {}", self.with(settings))
    }
}
