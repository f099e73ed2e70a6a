//! An xlsx workbook of one sheet.

use super::round_trip::names_where;
use crate::context::Context;
use crate::error::Result;
use crate::table::dates;
use crate::table::frame::Table;
use crate::table::text::guarded;
use crate::table::types::{Kind, Type};
use crate::table::vector::Vector;
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};
use std::io::Write;

/// The format's limits. The header takes one row.
const MAX_ROWS: usize = (1 << 20) - 1;
const MAX_COLUMNS: usize = 1 << 14;

/// In characters: a date fits the narrowest column, and a long name does not fill the screen.
const MIN_WIDTH: usize = 12;
const MAX_WIDTH: usize = 40;
const NAME_PADDING: usize = 2;

/// Excel counts days from 30 December 1899, and has no earlier dates.
const SERIAL_OF_1970: f64 = 25569.0;
/// Before this day Excel's count is off by one, because it takes 1900 for a leap year.
const SERIAL_OF_MARCH_1900: f64 = 61.0;

/// A spreadsheet keeps 15 digits of a number.
const FIRST_TOO_LONG: f64 = 1e15;

/// What the receipt says of whole numbers that a sheet cannot hold.
pub fn workbook_note(table: &Table) -> Option<String> {
    let names = names_where(table, has_too_many_digits)?;
    Some(format!(
        "whole numbers in {names} are written as text, since a spreadsheet keeps only 15 digits; \
         load reads them back exactly"
    ))
}

fn has_too_many_digits(column: &Vector) -> bool {
    let mut values = column.values().iter();
    column.column_type() == Type::Whole && values.any(|value| value.abs() >= FIRST_TOO_LONG)
}

fn as_written(column: Vector) -> Vector {
    if has_too_many_digits(&column) {
        column.to_text()
    } else {
        column
    }
}

pub fn write(table: &Table, out: &mut dyn Write, context: &Context) -> Result<()> {
    if table.height() > MAX_ROWS || table.width() > MAX_COLUMNS {
        return Err(XlsxError::RowColumnLimitError.into());
    }
    let mut workbook = Workbook::new();
    let mut sheet = SheetWriter::new(workbook.add_worksheet());
    let vectors: Vec<Vector> = table
        .columns()
        .map(|(_, vector)| as_written(vector))
        .collect();
    let is_empty_row = |index: usize| vectors.iter().all(|vector| vector.values()[index].is_nan());
    for (column, (name, vector)) in (0..).zip(table.names().zip(&vectors)) {
        context.checkpoint()?;
        sheet.write_name(column, name)?;
        for (index, &value) in vector.values().iter().enumerate() {
            let row = index as u32 + 1;
            if !value.is_nan() {
                sheet.write_value(row, column, vector, value)?;
            } else if column == 0 && is_empty_row(index) {
                // An empty row would be passed over on loading.
                sheet.cells.write_string(row, column, "NA")?;
            }
        }
    }
    sheet.cells.set_freeze_panes(1, 0)?;
    out.write_all(&workbook.save_to_buffer()?)?;
    Ok(())
}

struct SheetWriter<'a> {
    cells: &'a mut Worksheet,
    date_format: Format,
    moment_format: Format,
}

impl<'a> SheetWriter<'a> {
    fn new(cells: &'a mut Worksheet) -> Self {
        Self {
            cells,
            date_format: Format::new().set_num_format("yyyy-mm-dd"),
            moment_format: Format::new().set_num_format("yyyy-mm-dd hh:mm:ss"),
        }
    }

    fn write_name(&mut self, column: u16, name: &str) -> Result<()> {
        let bold = Format::new().set_bold();
        let width = (name.chars().count() + NAME_PADDING).clamp(MIN_WIDTH, MAX_WIDTH);
        self.cells
            .write_string_with_format(0, column, name, &bold)?
            .set_column_width(column, width as f64)?;
        Ok(())
    }

    fn write_value(&mut self, row: u32, column: u16, vector: &Vector, value: f64) -> Result<()> {
        let cells = &mut *self.cells;
        match vector.kind {
            Kind::Number if value.is_finite() => cells.write_number(row, column, value)?,
            Kind::Bool => cells.write_boolean(row, column, value != 0.0)?,
            Kind::Date if let Some(serial) = date_serial(value) => {
                let format = if vector.column_type() == Type::Date {
                    &self.date_format
                } else {
                    &self.moment_format
                };
                cells.write_number_with_format(row, column, serial, format)?
            }
            _ => {
                let text = vector.spell(value).unwrap_or_default();
                cells.write_string(row, column, guarded_for_sheet(text))?
            }
        };
        Ok(())
    }
}

/// `None` for a date that a sheet cannot hold.
fn date_serial(days: f64) -> Option<f64> {
    let serial = days + SERIAL_OF_1970;
    (serial > SERIAL_OF_MARCH_1900 && dates::to_moment(days).is_some()).then_some(serial)
}

/// A string cell is never run. Only text that looks guarded needs the guard, to come back as it is.
fn guarded_for_sheet(text: String) -> String {
    if text.starts_with('\'') {
        guarded(text)
    } else {
        text
    }
}
