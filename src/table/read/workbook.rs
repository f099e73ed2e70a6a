//! A workbook's sheet as delimited text, so that titles, footers and spellings get the same reading as in CSV.

use super::records::push_record;
use crate::context::{checkpoint, require_memory};
use crate::error::{Error, Result};
use crate::table::dates;
use crate::table::numbers::read_number;
use crate::words::{alternatives, exact, listed, quoted};
use calamine::{Data, Reader, SheetVisible, Sheets, open_workbook_auto_from_rs};
use std::collections::BTreeSet;
use std::io::Cursor;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;
/// Row, column and text of each filled cell. Keeping only these makes a stray far-away cell cost nothing.
type Filled = Vec<(u32, u32, String)>;

fn unreadable(cause: impl std::fmt::Display) -> Error {
    error!("the workbook cannot be read: {cause}";
        "open it in a spreadsheet, delete any far-away cells, and save it as xlsx or CSV")
}

pub fn to_text(bytes: &[u8], wanted: Option<&str>, notes: &mut Vec<String>) -> Result<String> {
    let mut workbook = open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let names = workbook.sheet_names();
    let (name, mut cells) = match wanted {
        Some(wanted) => {
            let by_number = wanted
                .parse::<usize>()
                .ok()
                .and_then(|number| names.get(number.checked_sub(1)?));
            let Some(name) = names
                .iter()
                .find(|name| name.to_lowercase() == wanted.to_lowercase())
                .or(by_number)
            else {
                refuse!("the workbook has no sheet {}", quoted(wanted);
                    "choose {}", alternatives(names.iter().map(|name| quoted(name))));
            };
            (name.clone(), filled_cells(&mut workbook, name)?)
        }
        None => first_table(&mut workbook)?,
    };
    if names.len() > 1 {
        let others = names
            .iter()
            .filter(|other| **other != name)
            .map(|other| quoted(other));
        notes.push(format!(
            "sheet {}; sheet= picks among the others: {}",
            quoted(&name),
            listed(others)
        ));
    }
    cells.sort_by_key(|(row, column, _)| (*row, *column));
    let columns: Vec<u32> = cells
        .iter()
        .map(|(_, column, _)| *column)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    let rows: Vec<_> = cells.chunk_by(|a, b| a.0 == b.0).collect();
    require_memory(2.0 * rows.len() as f64 * columns.len() as f64, "this sheet")?;
    let (mut text, mut next_row) = (String::new(), 0);
    for row in rows {
        // Empty rows are kept, so that lines in messages are the sheet's row numbers.
        text.extend(std::iter::repeat_n(
            '\n',
            (row[0].0 - next_row).min(1 << 20) as usize,
        ));
        next_row = row[0].0.saturating_add(1);
        let mut record = vec![""; columns.len()];
        row.iter().for_each(|(_, column, cell)| {
            record[columns.partition_point(|other| other < column)] = cell
        });
        push_record(&mut text, record);
    }
    Ok(text)
}

/// The first visible sheet that is more than a cover page, or else the fullest.
fn first_table(workbook: &mut Workbook) -> Result<(String, Filled)> {
    let sheets = workbook.sheets_metadata().to_vec();
    let mut fullest = (String::new(), Filled::new());
    for sheet in sheets.iter().filter(|sheet| {
        sheet.visible == SheetVisible::Visible && sheet.typ == calamine::SheetType::WorkSheet
    }) {
        let cells = filled_cells(workbook, &sheet.name)?;
        if cells
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|row| row.len() > 1)
            .count()
            > 2
        {
            return Ok((sheet.name.clone(), cells));
        }
        if cells.len() > fullest.1.len() {
            fullest = (sheet.name.clone(), cells);
        }
    }
    Ok(fullest)
}

fn filled_cells(workbook: &mut Workbook, name: &str) -> Result<Filled> {
    let mut cells = Filled::new();
    let mut add = |row: u32, column: u32, data: &Data| {
        cells.extend(
            Some(spell(data))
                .filter(|text| !text.is_empty())
                .map(|text| (row, column, text)),
        );
        checkpoint()
    };
    if let Sheets::Xlsx(xlsx) = workbook {
        let mut reader = xlsx.worksheet_cells_reader(name).map_err(unreadable)?;
        while let Some(cell) = reader.next_cell().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            add(row, column, &cell.get_value().clone().into())?;
        }
    } else {
        let range = workbook.worksheet_range(name).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        range.used_cells().try_for_each(|(row, column, data)| {
            add(top + row as u32, left + column as u32, data)
        })?;
    }
    Ok(cells)
}

fn spell(data: &Data) -> String {
    match data {
        Data::Float(value) => {
            // A cell's 1.234 is a number already; a fourth decimal keeps it from being taken for thousands.
            let text = exact(*value);
            if read_number(&text).is_some_and(|reading| reading.is_ambiguous()) {
                text + "0"
            } else {
                text
            }
        }
        Data::DateTime(moment) if moment.is_datetime() && moment.as_f64() >= 1.0 => moment
            .as_datetime()
            .map_or_else(String::new, |moment| dates::format(dates::to_days(moment))),
        Data::DateTime(duration) => exact(duration.as_f64()),
        Data::Error(_) => "NA".into(),
        other => other.to_string().trim().to_owned(),
    }
}
