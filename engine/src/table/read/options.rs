//! The options of `load` and `scan`.

use crate::syntax::text_as_typed;
use crate::table::dates::DateOrder;
use crate::table::numbers::DecimalMark;
use encoding_rs::Encoding;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Separator {
    Byte(u8),
    /// Runs of blanks and tabs.
    Blanks,
    /// A single column.
    Nothing,
}

/// What a time of two parts, such as `3:45`, counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TimeParts {
    HoursMinutes,
    MinutesSeconds,
}

/// Where the table ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RowCount {
    /// What follows this many rows is passed over.
    First(usize),
    /// Only notes are passed over, and not what looks like a total, working or a second table.
    All,
}

/// What the user has settled; the rest is worked out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
    #[serde(serialize_with = "encoding_name", deserialize_with = "named_encoding")]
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

    /// A line of a hint, and under it the statement that reads this column as text too.
    pub(crate) fn text_choice(&self, condition: &str, name: &str) -> String {
        let names = list_with(&self.text, name);
        self.typed.choice(condition, &[("text", names)])
    }

    /// Likewise, with this cell as one more mark for a missing value.
    pub(crate) fn missing_choice(&self, cell: &str) -> String {
        let marks = list_with(self.missing.as_deref().unwrap_or_default(), cell);
        let condition = "if it marks a missing value";
        self.typed.choice(condition, &[("na", marks)])
    }
}

fn list_with(items: &[String], last: &str) -> String {
    let items = items.iter().map(String::as_str).chain([last]);
    format!("[{}]", Vec::from_iter(items.map(text_as_typed)).join(", "))
}

fn encoding_name<S: Serializer>(
    encoding: &Option<&'static Encoding>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    encoding.map(Encoding::name).serialize(serializer)
}

fn named_encoding<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<&'static Encoding>, D::Error> {
    let name = Option::<String>::deserialize(deserializer)?;
    Ok(name.and_then(|name| Encoding::for_label(name.as_bytes())))
}

/// The call as it was typed, from which a message makes the call to try next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Typed {
    /// Or else it is of `load`.
    pub is_scan: bool,
    pub source: String,
    /// Each option's name and value.
    pub options: Vec<(String, String)>,
}

impl Typed {
    /// The statement with these options, which replace any of the same name.
    pub(super) fn with(&self, settings: &[(&str, String)]) -> String {
        let command = if self.is_scan { "scan" } else { "load" };
        let mut parts = vec![format!("{command} {}", self.source)];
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

    /// The hint for a table that is too large to load.
    pub fn as_scan(&self) -> String {
        let scan = Self {
            is_scan: true,
            ..self.clone()
        };
        scan.choice("pass over it a batch at a time instead", &[])
    }

    /// A line of a hint, and under it the statement to run if that line is true.
    pub(super) fn choice(&self, condition: &str, settings: &[(&str, String)]) -> String {
        format!("{condition}:\n  {}", self.with(settings))
    }
}
