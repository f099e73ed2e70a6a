//! xlsb, of which calamine gives the values and the merges.

use super::number_format::NumberFormat;
use super::serial::Epoch;
use super::sheet::{Markup, Sheet};
use super::{Tab, Workbook, unreadable};
use crate::context::Context;
use crate::error::Result;
use calamine::Reader;
use std::io::Cursor;

pub struct Xlsb<'a>(calamine::Xlsb<Cursor<&'a [u8]>>);

impl<'a> Xlsb<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        Reader::new(Cursor::new(bytes))
            .map(Self)
            .map_err(unreadable)
    }
}

impl Workbook for Xlsb<'_> {
    fn tabs(&self) -> &[Tab] {
        self.0.sheets_metadata()
    }

    fn sheet(&mut self, index: usize, context: &Context) -> Result<Sheet> {
        let name = self.tabs()[index].name.clone();
        let epoch = Epoch::new(self.0.has_1904_epoch());
        let merges = self
            .0
            .merge_cells_by_sheet_name(&name)
            .map_err(unreadable)?;
        let mut reader = self.0.worksheet_cells_reader(&name).map_err(unreadable)?;
        let mut sheet = Sheet::default();
        while let Some(cell) = reader.next_cell().map_err(unreadable)? {
            context.checkpoint()?;
            let position = cell.get_position();
            sheet.add_data(position, cell.get_value(), &NumberFormat::Plain, epoch)?;
        }
        sheet.with_markup(Markup {
            merges,
            ..Markup::default()
        })
    }

    fn caveat(&self) -> Option<&'static str> {
        Some(
            "from xlsb, 10% is read as 0.1, codes lose their leading zeros, and hidden rows are \
             not named; save it as xlsx if that matters",
        )
    }
}
