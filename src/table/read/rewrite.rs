//! Rewrites the rows of a file that polars would misread as standard CSV.

use super::header::Layout;
use super::raw::{ReadAs, is_plain_number};
use super::records::{Record, Records, needs_quotes, push_record};
use super::sample::is_value;
use crate::context::Context;
use crate::error::Result;
use crate::table::numbers::is_missing_mark;
use crate::words::{counted, quoted};

/// polars may take text that starts so for a byte-order mark, or for gzip, zstd or zlib.
const MISLEADING_STARTS: [char; 4] = ['\u{feff}', '\u{1f}', '(', 'x'];

/// The rows without empty ones or a footer. A column that turns out to hold more than plain numbers
/// is set to text in `plan`.
pub fn to_standard_csv(
    text: &str,
    layout: &Layout,
    plan: &mut [ReadAs],
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<String> {
    let mut csv = String::with_capacity(text.len() - layout.start.byte);
    let mut blanks_since_row = 0;
    let mut blanks_passed_over = 0;
    // The records since an empty line that look like notes. They are a footer unless a row follows.
    let mut footer: Vec<Record> = Vec::new();
    for record in Records::new(text, layout.separator, layout.start) {
        let record = record?;
        context.checkpoint()?;
        if record.is_blank() || record.is_rule() {
            blanks_since_row += 1;
        } else if blanks_since_row > 0 && !csv.is_empty() && is_note(&record, layout) {
            footer.push(record);
        } else {
            for row in footer.drain(..).chain([record]) {
                push_row(&mut csv, &row, plan)?;
            }
            blanks_passed_over += blanks_since_row;
            blanks_since_row = 0;
        }
    }
    if blanks_passed_over > 0 {
        let rows = counted(blanks_passed_over, "empty row");
        notes.push(format!("passed over {rows}"));
    }
    if let Some(first) = footer.first() {
        notes.push(format!(
            "dropped a footer of {} from line {}: {}",
            counted(footer.len(), "line"),
            first.line(),
            quoted(first.text.trim().trim_matches([',', ';']))
        ));
    }
    Ok(csv)
}

fn push_row(csv: &mut String, row: &Record, plan: &mut [ReadAs]) -> Result<()> {
    let width = plan.len();
    if !row.fits(width) {
        return Err(row.wrong_width(width));
    }
    for (read_as, cell) in plan.iter_mut().zip(&row.cells) {
        if *read_as == ReadAs::Numbers && !is_plain_number(cell) {
            *read_as = ReadAs::Text;
        }
    }
    let first = row.cell(0);
    if csv.is_empty() && first.starts_with(MISLEADING_STARTS) && !needs_quotes(first) {
        csv.push(' ');
    }
    push_record(csv, &row.cells[..width]);
    Ok(())
}

fn is_note(record: &Record, layout: &Layout) -> bool {
    let value_columns = &layout.value_columns;
    let value_cells = || value_columns.iter().map(|&column| record.cell(column));
    let values = value_cells().filter(|cell| is_value(cell)).count();
    if !record.fits(layout.width()) {
        let is_broken_row = is_value(record.cell(0)) && record.filled() > 1;
        return !is_broken_row && 2 * values <= value_columns.len();
    }
    let is_named = |column: usize| !layout.has_header || !layout.names[column].is_empty();
    let is_beside_table = !(0..layout.width())
        .filter(|&column| !record.cell(column).is_empty())
        .any(is_named);
    let has_missing_marks = value_cells().any(|cell| !cell.is_empty() && is_missing_mark(cell));
    let lacks_values = !value_columns.is_empty() && values == 0 && !has_missing_marks;
    is_beside_table || lacks_values
}
