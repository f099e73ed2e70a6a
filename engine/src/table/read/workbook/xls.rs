//! xls: calamine reads the values and the merges, and the rest comes from the file's records.

use super::errors::unreadable;
use super::serial::Epoch;
use super::sheet::Sheet;
use super::tabs::{Tab, Workbook};
use super::xls_records::Records;
use crate::context::{Context, require_memory};
use crate::error::Result;
use calamine::{Data, DataRef, Reader};
use std::io::Cursor;

/// calamine holds the whole rectangle of each sheet, for values and for formulas, and hands out a
/// copy.
const NUMBERS_PER_CELL: f64 = 11.0;

pub struct Xls<'a> {
    values: calamine::Xls<Cursor<&'a [u8]>>,
    records: Records,
}

impl<'a> Xls<'a> {
    /// `stream` is the workbook's stream in the compound file `bytes`.
    pub fn open(bytes: &'a [u8], stream: &[u8], context: &Context) -> Result<Self> {
        let records = Records::scan(stream, context)?;
        require_memory(NUMBERS_PER_CELL * records.area(), "this workbook")?;
        let values = Reader::new(Cursor::new(bytes)).map_err(unreadable)?;
        Ok(Self { values, records })
    }
}

impl Workbook for Xls<'_> {
    fn tabs(&self) -> &[Tab] {
        self.values.sheets_metadata()
    }

    fn sheet(&mut self, index: usize, context: &Context) -> Result<Sheet> {
        let name = self.tabs()[index].name.clone();
        let epoch = Epoch::new(self.values.has_1904_epoch());
        let range = self.values.worksheet_range(&name).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        let records = self.records.take_sheet(index);
        let mut sheet = Sheet::default();
        for (row, column, data) in range.used_cells() {
            context.checkpoint()?;
            let position = (top + row as u32, left + column as u32);
            let format = self.records.format(&records, position);
            sheet.add_data(position, &borrowed(data), format, epoch)?;
        }
        let mut markup = records.into_markup();
        let merges = self.values.merge_cells_by_sheet_name(&name);
        markup.merges = merges.map_err(unreadable)?;
        sheet.with_markup(markup)
    }
}

fn borrowed(data: &Data) -> DataRef<'_> {
    match data {
        Data::Empty => DataRef::Empty,
        Data::Int(whole) => DataRef::Int(*whole),
        Data::Float(value) => DataRef::Float(*value),
        Data::Bool(truth) => DataRef::Bool(*truth),
        Data::DateTime(moment) => DataRef::DateTime(*moment),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            DataRef::SharedString(text)
        }
    }
}
