//! A table's values as a sheet's cells.

use crate::context::Context;
use crate::error::Result;
use crate::table::dates::{self, MICROSECONDS_PER_SECOND, SERIAL_OF_1970, SERIAL_OF_10000};
use crate::table::frame::Table;
use crate::table::text::guarded;
use crate::table::types::{Kind, Type};
use crate::table::vector::Vector;
use crate::table::write::round_trip::names_where;
use rust_xlsxwriter::{Format, Worksheet};
use std::ops::Range;

/// In characters: a date fits the narrowest column, and a long name does not fill the screen.
const MIN_WIDTH: usize = 12;
const MAX_WIDTH: usize = 40;
const PADDING: usize = 2;

/// From March 1900, before which Excel's count of days is off by one, to the end of 9999.
const SERIALS_OF_DATES: Range<f64> = 61.0..SERIAL_OF_10000;

/// A spreadsheet keeps 15 digits of a number.
const FIRST_TOO_LONG: f64 = 1e15;
const MICROSECONDS_PER_MILLISECOND: i64 = 1000;

/// What the receipt says of values that a sheet cannot hold.
pub fn workbook_note(table: &Table) -> Option<String> {
    let wholes = names_where(table, has_too_many_digits).map(|n| format!("whole numbers in {n}"));
    let times = names_where(table, has_too_fine_times).map(|n| format!("times in {n}"));
    let values: Vec<String> = wholes.into_iter().chain(times).collect();
    (!values.is_empty()).then(|| {
        format!(
            "{} are written as text, since a spreadsheet keeps only 15 digits; load reads them \
             back exactly",
            values.join(" and ")
        )
    })
}

fn has_too_many_digits(column: &Vector) -> bool {
    let mut values = column.values().iter();
    column.column_type() == Type::Whole && values.any(|value| value.abs() >= FIRST_TOO_LONG)
}

fn has_too_fine_times(column: &Vector) -> bool {
    has_times_finer_than(column, MICROSECONDS_PER_MILLISECOND)
}

fn has_times_finer_than(column: &Vector, microseconds: i64) -> bool {
    let days = column.values().iter();
    let mut times = days.filter_map(|&days| dates::to_microseconds(days));
    column.column_type() == Type::DateTime && times.any(|time| time % microseconds != 0)
}

/// Row by row, since a row cannot be returned to.
pub fn write_table(table: &Table, sheet: &mut Worksheet, context: &Context) -> Result<()> {
    sheet.set_freeze_panes(1, 0)?;
    let bold = Format::new().set_bold();
    let mut columns = Vec::new();
    for (index, (name, vector)) in (0..).zip(table.columns()) {
        let column = Column::new(index, vector);
        let width = name.chars().count().max(column.widest) + PADDING;
        sheet.set_column_width(index, width.clamp(MIN_WIDTH, MAX_WIDTH) as f64)?;
        sheet.write_string_with_format(0, index, guarded_for_sheet(name.to_owned()), &bold)?;
        columns.push(column);
    }
    for (row, index) in (1..).zip(0..table.height()) {
        context.checkpoint()?;
        let mut is_empty = true;
        for column in &columns {
            let value = column.vector.values()[index];
            if !value.is_nan() {
                column.write(sheet, row, value)?;
                is_empty = false;
            }
        }
        if is_empty {
            // An empty row would be passed over on loading.
            sheet.write_string(row, 0, "NA")?;
        }
    }
    Ok(())
}

struct Column {
    index: u16,
    vector: Vector,
    is_written_as_text: bool,
    date_format: Format,
    /// In characters. A date that does not fit is shown as `####`.
    widest: usize,
}

impl Column {
    fn new(index: u16, vector: Vector) -> Self {
        let date_code = if has_times_finer_than(&vector, MICROSECONDS_PER_SECOND) {
            "yyyy-mm-dd hh:mm:ss.000"
        } else if vector.column_type() == Type::DateTime {
            "yyyy-mm-dd hh:mm:ss"
        } else {
            "yyyy-mm-dd"
        };
        Self {
            index,
            is_written_as_text: has_too_many_digits(&vector) || has_too_fine_times(&vector),
            date_format: Format::new().set_num_format(date_code),
            widest: date_code.len(),
            vector,
        }
    }

    fn write(&self, sheet: &mut Worksheet, row: u32, value: f64) -> Result<()> {
        let column = self.index;
        let serial = value + SERIAL_OF_1970;
        match self.vector.kind {
            _ if self.is_written_as_text => sheet.write_string(row, column, self.text(value))?,
            Kind::Number if value.is_finite() => sheet.write_number(row, column, value)?,
            Kind::Bool => sheet.write_boolean(row, column, value != 0.0)?,
            Kind::Date if SERIALS_OF_DATES.contains(&serial) => {
                sheet.write_number_with_format(row, column, serial, &self.date_format)?
            }
            _ => sheet.write_string(row, column, self.text(value))?,
        };
        Ok(())
    }

    fn text(&self, value: f64) -> String {
        guarded_for_sheet(self.vector.spell(value).unwrap_or_default())
    }
}

/// A string cell is never run. Only text that looks guarded needs the guard, to come back as it is.
fn guarded_for_sheet(text: String) -> String {
    if text.starts_with('\'') {
        guarded(text)
    } else {
        text
    }
}
