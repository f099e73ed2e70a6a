//! Workbooks: the choice of a sheet, whose cells keep their types.

mod container;
mod merges;
mod number_format;
mod ods;
mod ods_cell;
mod places;
mod serial;
mod sheet;
mod xls;
mod xls_records;
mod xlsb;
mod xlsx;
mod xlsx_markup;
mod xml;

use super::input::Input;
use super::options::Options;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::table::frame::Table;
use crate::words::{alternatives, listed, quoted};
use calamine::{Sheet as Tab, SheetType, SheetVisible};
use sheet::Sheet;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A sheet with fewer rows of several cells is a cover page.
const FEWEST_TABLE_ROWS: usize = 3;

/// What each format provides.
trait Workbook {
    fn tabs(&self) -> &[Tab];

    /// By its place among the tabs. Each is asked for once at most.
    fn sheet(&mut self, index: usize, context: &Context) -> Result<Sheet>;

    /// What is not read of this format, for the receipt.
    fn caveat(&self) -> Option<&'static str> {
        None
    }
}

pub fn read(
    input: &Input,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let bytes = input.bytes()?;
    // calamine panics on some damaged files.
    let choose = AssertUnwindSafe(|| chosen_sheet(&bytes, options, notes, context));
    let sheet = catch_unwind(choose).map_err(|_| unreadable("its contents make no sense"))??;
    sheet.into_table(options, notes, context)
}

fn chosen_sheet(
    bytes: &[u8],
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Sheet> {
    let mut workbook = container::open(bytes, context)?;
    let (index, sheet) = match &options.sheet {
        Some(wanted) => {
            let index = find_sheet(workbook.tabs(), wanted)?;
            (index, workbook.sheet(index, context)?)
        }
        None => first_table(&mut *workbook, context)?,
    };
    notes.extend(choice_note(workbook.tabs(), index));
    notes.extend(workbook.caveat().map(String::from));
    Ok(sheet)
}

fn unreadable(cause: impl Display) -> Error {
    error!("the workbook cannot be read: {cause}";
        "it may be damaged or cut short; open it in a spreadsheet, and save it as xlsx or CSV")
}

fn password_protected() -> Error {
    error!("the file is protected by a password";
        "open it in a spreadsheet, and save a copy without the password")
}

fn is_visible(tab: &Tab) -> bool {
    tab.visible == SheetVisible::Visible
}

fn label(tab: &Tab) -> String {
    let remark = if is_visible(tab) { "" } else { " (hidden)" };
    format!("{}{remark}", quoted(&tab.name))
}

fn choice_note(tabs: &[Tab], chosen: usize) -> Option<String> {
    let mut others: Vec<String> = tabs.iter().map(label).collect();
    let chosen = others.remove(chosen);
    (!others.is_empty()).then(|| {
        let others = listed(others);
        format!("sheet {chosen}; sheet= picks among the others: {others}")
    })
}

/// By its name in any letter case, or else by its number from 1.
fn find_sheet(tabs: &[Tab], wanted: &str) -> Result<usize> {
    let lower = wanted.to_lowercase();
    let by_name = tabs.iter().position(|tab| tab.name.to_lowercase() == lower);
    let by_number = (0..tabs.len()).find(|index| wanted.parse() == Ok(index + 1));
    let worksheets = tabs.iter().filter(|tab| tab.typ == SheetType::WorkSheet);
    let choices = alternatives(worksheets.map(label));
    let Some(index) = by_name.or(by_number) else {
        refuse!("the workbook has no sheet {}", quoted(wanted); "choose {choices}");
    };
    if tabs[index].typ != SheetType::WorkSheet {
        refuse!("sheet {} is a chart or a macro, and no table", label(&tabs[index]);
            "choose {choices}");
    }
    Ok(index)
}

/// The first visible sheet that is more than a cover page, or else the fullest.
fn first_table(workbook: &mut dyn Workbook, context: &Context) -> Result<(usize, Sheet)> {
    let mut fullest = None;
    let mut most_cells = 0;
    for index in 0..workbook.tabs().len() {
        let tab = &workbook.tabs()[index];
        if !is_visible(tab) || tab.typ != SheetType::WorkSheet {
            continue;
        }
        let sheet = workbook.sheet(index, context)?;
        if sheet.rows().filter(|row| row.len() > 1).count() >= FEWEST_TABLE_ROWS {
            return Ok((index, sheet));
        }
        if sheet.cells.len() > most_cells {
            most_cells = sheet.cells.len();
            fullest = Some((index, sheet));
        }
    }
    fullest.ok_or_else(|| nothing_visible(workbook.tabs()))
}

fn nothing_visible(tabs: &[Tab]) -> Error {
    if tabs.iter().all(is_visible) {
        return error!("the workbook is empty"; "check that it is the right file");
    }
    let hidden = tabs.iter().filter(|tab| !is_visible(tab));
    error!("the workbook's visible sheets are empty";
        "sheet= picks a hidden one: {}", alternatives(hidden.map(|tab| quoted(&tab.name))))
}
