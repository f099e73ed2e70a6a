//! A workbook's sheet as delimited text, so that titles, footers and spellings get the same reading
//! as in CSV.

use super::records::push_record;
use crate::context::{Context, require_memory};
use crate::error::{Error, Result};
use crate::table::dates;
use crate::table::numbers::read_number;
use crate::words::{alternatives, exact, listed, quoted};
use calamine::{Data, Reader, SheetType, SheetVisible, Sheets, open_workbook_auto_from_rs};
use std::collections::BTreeSet;
use std::io::Cursor;

/// A sheet with fewer rows of several cells is a cover page.
const FEWEST_TABLE_ROWS: usize = 3;
/// No sheet has more rows, so only a damaged file asks for a longer gap.
const LONGEST_GAP: u32 = 1 << 20;
/// A cell is held once as text and once as a number.
const NUMBERS_PER_CELL: f64 = 2.0;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

#[derive(Default)]
struct Sheet {
    name: String,
    /// Keeping only the filled cells makes a stray far-away one cost nothing.
    cells: Vec<FilledCell>,
}

struct FilledCell {
    row: u32,
    column: u32,
    text: String,
}

pub fn to_csv(
    bytes: &[u8],
    wanted: Option<&str>,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<String> {
    let mut workbook = open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let names = workbook.sheet_names();
    let sheet = match wanted {
        Some(wanted) => Sheet::read(&mut workbook, find_sheet(&names, wanted)?, context)?,
        None => first_table(&mut workbook, context)?,
    };
    if names.len() > 1 {
        let others = names.iter().filter(|name| **name != sheet.name);
        notes.push(format!(
            "sheet {}; sheet= picks among the others: {}",
            quoted(&sheet.name),
            listed(others.map(|name| quoted(name)))
        ));
    }
    sheet.into_csv()
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    error!("the workbook cannot be read: {cause}";
        "open it in a spreadsheet, delete any far-away cells, and save it as xlsx or CSV")
}

/// By its name in any letter case, or else by its number from 1.
fn find_sheet<'a>(names: &'a [String], wanted: &str) -> Result<&'a str> {
    let lower = wanted.to_lowercase();
    if let Some(name) = names.iter().find(|name| name.to_lowercase() == lower) {
        return Ok(name);
    }
    if let Ok(number) = wanted.parse::<usize>()
        && (1..=names.len()).contains(&number)
    {
        return Ok(&names[number - 1]);
    }
    refuse!("the workbook has no sheet {}", quoted(wanted);
        "choose {}", alternatives(names.iter().map(|name| quoted(name))))
}

/// The first visible sheet that is more than a cover page, or else the fullest.
fn first_table(workbook: &mut Workbook, context: &Context) -> Result<Sheet> {
    let mut candidates = workbook.sheets_metadata().to_vec();
    candidates.retain(|sheet| {
        sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
    });
    let mut fullest = Sheet::default();
    for candidate in candidates {
        let sheet = Sheet::read(workbook, &candidate.name, context)?;
        if sheet.rows().filter(|row| row.len() > 1).count() >= FEWEST_TABLE_ROWS {
            return Ok(sheet);
        }
        if sheet.cells.len() > fullest.cells.len() {
            fullest = sheet;
        }
    }
    Ok(fullest)
}

impl Sheet {
    fn read(workbook: &mut Workbook, name: &str, context: &Context) -> Result<Self> {
        let mut sheet = Self {
            name: name.to_owned(),
            cells: Vec::new(),
        };
        if let Sheets::Xlsx(xlsx) = workbook {
            let mut reader = xlsx.worksheet_cells_reader(name).map_err(unreadable)?;
            while let Some(cell) = reader.next_cell().map_err(unreadable)? {
                context.checkpoint()?;
                let (row, column) = cell.get_position();
                sheet.add(row, column, &cell.get_value().clone().into());
            }
        } else {
            let range = workbook.worksheet_range(name).map_err(unreadable)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, data) in range.used_cells() {
                context.checkpoint()?;
                sheet.add(top + row as u32, left + column as u32, data);
            }
        }
        Ok(sheet)
    }

    fn add(&mut self, row: u32, column: u32, data: &Data) {
        let text = spell(data);
        if !text.is_empty() {
            self.cells.push(FilledCell { row, column, text });
        }
    }

    fn rows(&self) -> impl Iterator<Item = &[FilledCell]> {
        self.cells.chunk_by(|a, b| a.row == b.row)
    }

    /// Empty columns are left out. Empty rows are kept, so that lines in messages are the sheet's
    /// row numbers.
    fn into_csv(mut self) -> Result<String> {
        self.cells.sort_by_key(|cell| (cell.row, cell.column));
        let columns: BTreeSet<u32> = self.cells.iter().map(|cell| cell.column).collect();
        let columns = Vec::from_iter(columns);
        let cell_count = self.rows().count() as f64 * columns.len() as f64;
        require_memory(NUMBERS_PER_CELL * cell_count, "this sheet")?;

        let mut csv = String::new();
        let mut next_row = 0;
        for cells in self.rows() {
            let row = cells[0].row;
            let gap = (row - next_row).min(LONGEST_GAP);
            csv.extend(std::iter::repeat_n('\n', gap as usize));
            let mut record = vec![""; columns.len()];
            for cell in cells {
                let index = columns.partition_point(|column| *column < cell.column);
                record[index] = &cell.text;
            }
            push_record(&mut csv, record);
            next_row = row.saturating_add(1);
        }
        Ok(csv)
    }
}

fn spell(data: &Data) -> String {
    match data {
        Data::Float(value) => spell_number(*value),
        // Under one day, it is a time without a date.
        Data::DateTime(moment) if moment.is_datetime() && moment.as_f64() >= 1.0 => moment
            .as_datetime()
            .map_or_else(String::new, |moment| dates::format(dates::to_days(moment))),
        Data::DateTime(duration) => exact(duration.as_f64()),
        Data::Error(_) => "NA".into(),
        other => other.to_string().trim().to_owned(),
    }
}

/// A cell's 1.234 is a number already; a fourth decimal keeps it from being taken for thousands.
fn spell_number(value: f64) -> String {
    let mut text = exact(value);
    if read_number(&text).is_some_and(|reading| reading.is_ambiguous()) {
        text.push('0');
    }
    text
}
