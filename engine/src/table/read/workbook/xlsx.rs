//! xlsx: calamine reads the values and their formats, while a second pass reads the markup.

use super::errors::unreadable;
use super::number_format::NumberFormat;
use super::serial::Epoch;
use super::sheet::Sheet;
use super::tabs::{Tab, Workbook};
use super::xlsx_markup::Parts;
use super::xml::Archive;
use crate::context::Context;
use crate::error::Result;
use calamine::{Reader, Style};
use std::io::Cursor;

type Values<'a> = calamine::Xlsx<Cursor<&'a [u8]>>;

pub struct Xlsx<'a> {
    values: Values<'a>,
    parts: Parts<'a>,
}

impl<'a> Xlsx<'a> {
    pub fn open(bytes: &'a [u8], archive: Archive<'a>, context: &Context) -> Result<Self> {
        let parts = Parts::open(archive, context)?;
        let values = Values::new(Cursor::new(bytes)).map_err(unreadable)?;
        Ok(Self { values, parts })
    }
}

impl Workbook for Xlsx<'_> {
    fn tabs(&self) -> &[Tab] {
        self.values.sheets_metadata()
    }

    fn sheet(&mut self, index: usize, context: &Context) -> Result<Sheet> {
        let name = self.tabs()[index].name.clone();
        let (sheet, markup) = rayon::join(
            || read_values(&mut self.values, &name, context),
            || self.parts.markup(index, context),
        );
        sheet?.with_markup(markup?)
    }
}

fn read_values(values: &mut Values, name: &str, context: &Context) -> Result<Sheet> {
    let epoch = Epoch::new(values.has_1904_epoch());
    let mut reader = values.worksheet_cells_reader(name).map_err(unreadable)?;
    let formats: Vec<NumberFormat> = reader.styles().iter().map(number_format).collect();
    let mut sheet = Sheet::default();
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(unreadable)? {
        context.checkpoint()?;
        let format = formats.get(style).unwrap_or(&NumberFormat::Plain);
        sheet.add_data(cell.get_position(), cell.get_value(), format, epoch)?;
    }
    Ok(sheet)
}

fn number_format(style: &Style) -> NumberFormat {
    let Some(format) = &style.number_format else {
        return NumberFormat::Plain;
    };
    match (format.format_code.as_str(), format.format_id) {
        // calamine has no codes for the built-in formats of East Asia.
        ("General", Some(id)) => NumberFormat::built_in(id),
        (code, _) => NumberFormat::of_code(code),
    }
}
