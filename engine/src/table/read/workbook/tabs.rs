//! The choice of a sheet.

use super::sheet::Sheet;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::table::read::options::Options;
use crate::words::{alternatives, listed, quoted};
pub use calamine::Sheet as Tab;
use calamine::{SheetType, SheetVisible};

/// A sheet with fewer rows of several cells is a cover page.
const FEWEST_TABLE_ROWS: usize = 3;

/// What each format provides.
pub trait Workbook {
    fn tabs(&self) -> &[Tab];

    /// By its place among the tabs. Each is asked for once at most.
    fn sheet(&mut self, index: usize, context: &Context) -> Result<Sheet>;
}

pub fn chosen_sheet(
    workbook: &mut dyn Workbook,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Sheet> {
    let (index, sheet) = match &options.sheet {
        Some(wanted) => {
            let index = find_sheet(workbook.tabs(), wanted)?;
            (index, workbook.sheet(index, context)?)
        }
        None => first_table(workbook, context)?,
    };
    notes.extend(choice_note(workbook.tabs(), index));
    Ok(sheet)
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
