//! The options of `load`.

use super::records::Separator;
use crate::table::dates::DateOrder;
use crate::table::numbers::DecimalMark;
use encoding_rs::Encoding;

/// What the user has settled; the rest is worked out.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub separator: Option<Separator>,
    pub decimal: Option<DecimalMark>,
    /// The number of lines above the table.
    pub skip: Option<usize>,
    pub header: Option<bool>,
    /// The line under the header holds units.
    pub units: bool,
    /// Marks for missing values, besides the usual ones.
    pub missing: Vec<String>,
    pub encoding: Option<&'static Encoding>,
    pub dates: Option<DateOrder>,
    /// A sheet's name, or its number from 1.
    pub sheet: Option<String>,
}

impl Options {
    /// Whether the user has declared this cell missing. `-99` also covers `-99.0`.
    pub(super) fn declares_missing(&self, cell: &str) -> bool {
        let is_same_number = |mark: &str| {
            cell.parse::<f64>()
                .is_ok_and(|value| mark.parse() == Ok(value))
        };
        self.missing
            .iter()
            .any(|mark| mark.eq_ignore_ascii_case(cell) || is_same_number(mark))
    }
}
