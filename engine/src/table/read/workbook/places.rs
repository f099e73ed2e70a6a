//! Rows, columns and cells as a spreadsheet names them.

use crate::words::listed;
use calamine::Dimensions;

/// A row and a column, from 0.
pub type Position = (u32, u32);

const LETTERS: u32 = 26;

pub fn row_name(row: u32) -> String {
    (u64::from(row) + 1).to_string()
}

pub fn column_name(column: u32) -> String {
    let last = char::from(b'A' + (column % LETTERS) as u8);
    match column / LETTERS {
        0 => last.to_string(),
        before => format!("{}{last}", column_name(before - 1)),
    }
}

fn cell_name((row, column): Position) -> String {
    column_name(column) + &row_name(row)
}

pub fn area_name(area: &Dimensions) -> String {
    if area.start == area.end {
        return cell_name(area.start);
    }
    format!("{}:{}", cell_name(area.start), cell_name(area.end))
}

/// "B2:B9 and D4".
pub fn cell_names(mut cells: Vec<Position>) -> String {
    cells.sort_unstable_by_key(|&(row, column)| (column, row));
    let runs = cells.chunk_by(|above, below| above.1 == below.1 && below.0 - above.0 <= 1);
    listed(runs.map(|run| area_name(&Dimensions::new(run[0], run[run.len() - 1]))))
}

/// "row 3", "columns B to D and F", of lines that are in order. `None` if there are none.
pub fn line_names(noun: &str, lines: &[u32], name: fn(u32) -> String) -> Option<String> {
    let run_name = |run: &[u32]| match *run {
        [first, .., last] => format!("{} to {}", name(first), name(last)),
        _ => name(run[0]),
    };
    let runs = listed(lines.chunk_by(|a, b| b - a == 1).map(run_name));
    match lines.len() {
        0 => None,
        1 => Some(format!("{noun} {runs}")),
        _ => Some(format!("{noun}s {runs}")),
    }
}

/// Of a name such as `B3`.
pub fn parse_cell(name: &str) -> Option<Position> {
    let (letters, digits) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let mut column = 0_u32;
    for letter in letters.chars() {
        let value = letter.to_digit(10 + LETTERS)? - 9;
        column = column.checked_mul(LETTERS)?.checked_add(value)?;
    }
    let row: u32 = digits.parse().ok()?;
    Some((row.checked_sub(1)?, column.checked_sub(1)?))
}

/// Of a name such as `B3:C9`.
pub fn parse_area(name: &str) -> Option<Dimensions> {
    let (start, end) = name.split_once(':')?;
    Some(Dimensions::new(parse_cell(start)?, parse_cell(end)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_positions_agree() {
        for (name, position) in [("A1", (0, 0)), ("AA10", (9, 26)), ("XFD3", (2, 16_383))] {
            assert_eq!(parse_cell(name), Some(position));
            assert_eq!(cell_name(position), name);
        }
        assert_eq!(parse_cell("A0"), None);
    }

    #[test]
    fn neighbours_are_named_together() {
        assert_eq!(cell_names(vec![(1, 1), (1, 3), (2, 1)]), "B2:B3 and D2");
        let rows = line_names("row", &[1, 2, 3, 8], row_name);
        assert_eq!(rows.unwrap(), "rows 2 to 4 and 9");
    }
}
