//! The formats that rgs reads, and the options of `load` that each has a use for.

use super::input::Input;
use crate::error::Result;

/// Enough for every signature, and for the first records of JSON.
pub const SNIFFED_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Workbook,
    Json,
    Parquet,
    Arrow,
    Stata,
    Spss,
}

impl Format {
    /// The format is told from the first bytes, since extensions are often wrong. Each signature
    /// includes a byte that text does not have.
    pub(super) fn of(input: &Input) -> Result<Self> {
        let head = input.slice(0..SNIFFED_BYTES)?;
        let tail = input.slice(input.len().saturating_sub(5)..input.len())?;
        Ok(match &head[..] {
            // The start of the first page, or else the top byte of the footer's length.
            [b'P', b'A', b'R', b'1', 0x15, ..] => Self::Parquet,
            [b'P', b'A', b'R', b'1', ..] if tail[..] == *b"\0PAR1" => Self::Parquet,
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, 0, ..] => Self::Arrow,
            // A stream starts with a continuation mark and the length of its schema.
            [0xFF, 0xFF, 0xFF, 0xFF, _, _, _, 0, ..] => Self::Arrow,
            // xlsx and ods are zip archives, and xls is a compound document.
            [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => Self::Workbook,
            _ if super::stata::recognises(&head) => Self::Stata,
            _ if super::spss::recognises(&head) => Self::Spss,
            _ if super::json::recognises(&head) => Self::Json,
            _ => Self::Text,
        })
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Workbook => "workbook",
            Self::Json => "JSON",
            Self::Parquet => "Parquet",
            Self::Arrow => "Arrow",
            Self::Stata => "Stata",
            Self::Spss => "SPSS",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Text => "delimited text",
            Self::Workbook => "a workbook",
            Self::Json => "a JSON file",
            Self::Parquet => "a Parquet file",
            Self::Arrow => "an Arrow file",
            Self::Stata => "a Stata file",
            Self::Spss => "an SPSS file",
        }
    }

    pub(super) fn stores_column_types(self) -> bool {
        matches!(self, Self::Parquet | Self::Arrow | Self::Stata | Self::Spss)
    }

    pub fn takes(self, option: &str) -> bool {
        use Format::{Json, Spss, Stata, Text, Workbook};
        match option {
            "na" | "text" => true,
            "decimal" | "dates" | "times" => matches!(self, Text | Workbook | Json),
            "skip" | "header" | "units" | "rows" => matches!(self, Text | Workbook),
            "encoding" => matches!(self, Text | Json | Stata),
            "sep" | "quotes" => self == Text,
            "sheet" => self == Workbook,
            "labels" => matches!(self, Stata | Spss),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_starts_as_a_format_does_is_text() {
        for text in [
            "x^2,y\n1,2\n",
            "PAR1,b\n1,PAR1",
            "PK,b\n1,2\n",
            "ARROW1,b\n1,2\n",
            "[id],b\n1,2\n",
        ] {
            let input = Input::Memory(text.as_bytes().to_vec().into());
            assert_eq!(Format::of(&input).unwrap(), Format::Text, "{text}");
        }
    }
}
