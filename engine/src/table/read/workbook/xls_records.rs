//! What calamine does not tell of an xls workbook: number formats, hidden rows and columns, and
//! formulas without results. The records' names and layouts are those of [MS-XLS], section 2.4.

use super::errors::password_protected;
use super::number_format::NumberFormat;
use super::places::Position;
use super::sheet::Markup;
use crate::context::Context;
use crate::error::Result;
use std::collections::HashMap;

const FORMULA: u16 = 0x0006;
const EOF: u16 = 0x000A;
const FILE_PASS: u16 = 0x002F;
const COL_INFO: u16 = 0x007D;
const BOUND_SHEET: u16 = 0x0085;
const MUL_RK: u16 = 0x00BD;
const XF: u16 = 0x00E0;
const LABEL_SST: u16 = 0x00FD;
const NUMBER: u16 = 0x0203;
const LABEL: u16 = 0x0204;
const BOOL_ERR: u16 = 0x0205;
const ROW: u16 = 0x0208;
const RK: u16 = 0x027E;
const FORMAT: u16 = 0x041E;
const BOF: u16 = 0x0809;

/// A record starts with its type and its length.
const HEADER_BYTES: usize = 4;
/// Each number of a `MUL_RK`, with its style.
const RK_BYTES: usize = 6;
const ROW_IS_HIDDEN: u16 = 0x20;
const COLUMN_IS_HIDDEN: u16 = 0x01;
const CALCULATE_ON_LOAD: u16 = 0x02;

#[derive(Default)]
pub struct Records {
    /// By the format's id.
    custom_formats: HashMap<u16, NumberFormat>,
    /// By the style's index.
    styles: Vec<NumberFormat>,
    /// Where each sheet starts in the stream, in the order of the tabs.
    offsets: Vec<usize>,
    sheets: HashMap<usize, SheetRecords>,
}

#[derive(Default)]
pub struct SheetRecords {
    markup: Markup,
    /// Of the numbers.
    styles: HashMap<Position, u16>,
    /// The last row and the last column that are filled.
    corner: Position,
    placeholders: Vec<Position>,
    has_results: bool,
}

/// A record's data. What a damaged one lacks reads as 0.
#[derive(Clone, Copy)]
struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn byte(self, at: usize) -> u8 {
        self.0.get(at).copied().unwrap_or(0)
    }

    fn word(self, at: usize) -> u16 {
        u16::from_le_bytes([self.byte(at), self.byte(at + 1)])
    }

    /// Of a record for a cell.
    fn position(self) -> Position {
        (self.word(0).into(), self.word(2).into())
    }

    /// Of a `FORMAT`.
    fn format_code(self) -> String {
        let text = self.0.get(5..).unwrap_or_default();
        let is_utf16 = self.byte(4) & 1 == 1;
        let encoding = if is_utf16 {
            encoding_rs::UTF_16LE
        } else {
            encoding_rs::WINDOWS_1252
        };
        encoding.decode_without_bom_handling(text).0.into_owned()
    }
}

impl Records {
    pub fn scan(stream: &[u8], context: &Context) -> Result<Self> {
        let mut records = Self::default();
        // Where the open substreams start: the globals or a sheet, and any chart inside that.
        let mut open = Vec::new();
        let mut offset = 0;
        while let Some((header, rest)) = stream[offset..].split_at_checked(HEADER_BYTES) {
            context.checkpoint()?;
            let kind = Fields(header).word(0);
            let Some(data) = rest.get(..Fields(header).word(2).into()) else {
                break;
            };
            match (kind, &open[..]) {
                (FILE_PASS, _) => return Err(password_protected()),
                (BOF, _) => open.push(offset),
                (EOF, _) => {
                    open.pop();
                }
                (_, [0]) => records.add_global(kind, Fields(data)),
                (_, &[start]) => records
                    .sheets
                    .entry(start)
                    .or_default()
                    .add(kind, Fields(data)),
                _ => {}
            }
            offset += HEADER_BYTES + data.len();
        }
        Ok(records)
    }

    /// The formats come before the styles that use them.
    fn add_global(&mut self, kind: u16, fields: Fields) {
        match kind {
            FORMAT => {
                let format = NumberFormat::of_code(&fields.format_code());
                self.custom_formats.insert(fields.word(0), format);
            }
            XF => {
                let id = fields.word(2);
                let custom = self.custom_formats.get(&id).cloned();
                self.styles
                    .push(custom.unwrap_or(NumberFormat::built_in(id.into())));
            }
            BOUND_SHEET => {
                let offset = usize::from(fields.word(0)) | usize::from(fields.word(2)) << 16;
                self.offsets.push(offset);
            }
            _ => {}
        }
    }

    /// The number of cells, filled or not, from each sheet's first to its last.
    pub fn area(&self) -> f64 {
        let area = |(row, column): Position| f64::from(row + 1) * f64::from(column + 1);
        self.sheets.values().map(|sheet| area(sheet.corner)).sum()
    }

    pub fn take_sheet(&mut self, index: usize) -> SheetRecords {
        let offset = self.offsets.get(index);
        let sheet = offset.and_then(|offset| self.sheets.remove(offset));
        sheet.unwrap_or_default()
    }

    pub fn format(&self, sheet: &SheetRecords, position: Position) -> &NumberFormat {
        let style = sheet.styles.get(&position);
        let format = style.and_then(|&style| self.styles.get(usize::from(style)));
        format.unwrap_or(&NumberFormat::Plain)
    }
}

impl SheetRecords {
    fn add(&mut self, kind: u16, fields: Fields) {
        let first = u32::from(fields.word(0));
        match kind {
            ROW if fields.word(12) & ROW_IS_HIDDEN != 0 => {
                self.markup.hidden_rows.push(first..=first);
            }
            COL_INFO if fields.word(8) & COLUMN_IS_HIDDEN != 0 => {
                self.markup
                    .hidden_columns
                    .push(first..=fields.word(2).into());
            }
            LABEL | LABEL_SST | BOOL_ERR => self.extend_to(fields.position()),
            NUMBER | RK => self.add_number(fields.position(), fields.word(4)),
            MUL_RK => {
                let (row, first_column) = fields.position();
                let numbers = fields.0.get(4..).unwrap_or_default().chunks_exact(RK_BYTES);
                for (column, number) in (first_column..).zip(numbers) {
                    self.add_number((row, column), Fields(number).word(0));
                }
            }
            FORMULA => self.add_formula(fields),
            _ => {}
        }
    }

    fn add_formula(&mut self, fields: Fields) {
        self.add_number(fields.position(), fields.word(4));
        let is_empty_text = fields.byte(6) == 3 && fields.word(12) == u16::MAX;
        let is_zero = (6..14).all(|at| fields.byte(at) == 0);
        if is_empty_text || (is_zero && fields.word(14) & CALCULATE_ON_LOAD != 0) {
            self.placeholders.push(fields.position());
        } else {
            self.has_results = true;
        }
    }

    fn add_number(&mut self, position: Position, style: u16) {
        self.styles.insert(position, style);
        self.extend_to(position);
    }

    fn extend_to(&mut self, (row, column): Position) {
        self.corner = (self.corner.0.max(row), self.corner.1.max(column));
    }

    /// Programs that cannot calculate write a placeholder for every result.
    pub fn into_markup(mut self) -> Markup {
        if !self.has_results {
            self.markup.uncalculated = self.placeholders;
        }
        self.markup
    }
}
