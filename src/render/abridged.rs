//! The rows of a long table that a screen or a page shows.

use crate::report::{Cell, Grid};
use crate::table::Table;
use crate::words::grouped;

/// With the header and the note, the two ends fit a terminal of 24 lines.
const FIRST_ROWS: usize = 10;
const LAST_ROWS: usize = 5;

pub struct Abridged {
    pub grid: Grid,
    /// Says how many rows are shown, if some were left out.
    pub note: Option<String>,
}

impl Abridged {
    pub fn of(table: &Table, most_rows: usize) -> Self {
        let height = table.height();
        if height <= most_rows {
            return Self {
                grid: Grid::of_table(table, 0..height),
                note: None,
            };
        }
        let ends = (0..FIRST_ROWS).chain(height - LAST_ROWS..height);
        let mut grid = Grid::of_table(table, ends);
        let ellipses = vec![Cell::text("…"); table.width()];
        grid.rows.insert(FIRST_ROWS, ellipses);
        let shown = FIRST_ROWS + LAST_ROWS;
        Self {
            grid,
            note: Some(format!("{shown} of {} rows shown.", grouped(height))),
        }
    }
}
