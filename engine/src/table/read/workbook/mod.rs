//! Workbooks. A format gives the cells of the chosen sheet, which keep their types.

mod container;
mod errors;
mod merges;
mod number_format;
mod ods;
mod ods_cell;
mod places;
mod serial;
mod sheet;
mod table;
mod tabs;
mod xls;
mod xls_records;
mod xlsx;
mod xlsx_markup;
mod xml;

use super::input::Input;
use super::options::Options;
use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;

pub fn read(
    input: &Input,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let sheet = {
        let bytes = input.bytes()?;
        let mut workbook = container::open(&bytes, context)?;
        tabs::chosen_sheet(&mut *workbook, options, notes, context)?
    };
    table::of_sheet(sheet, options, notes, context)
}
