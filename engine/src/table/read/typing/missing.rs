//! Which cells are missing.

use crate::table::numbers::{is_missing_mark, is_usual_missing_mark};
use crate::table::read::cell::{Cell, Cells};
use crate::table::read::options::Options;
use crate::table::read::remarks::Remark;

/// A column read as values, of which the marks for missing ones are no part.
#[derive(Clone, Copy)]
pub struct NonMissing<'a> {
    cells: &'a Cells,
    options: &'a Options,
}

impl<'a> NonMissing<'a> {
    pub fn new(cells: &'a Cells, options: &'a Options) -> Self {
        Self { cells, options }
    }

    /// With `None` for a missing cell.
    pub fn rows(self) -> impl Iterator<Item = Option<Cell<'a>>> {
        let is_present = move |cell: &Cell| !is_missing(cell, self.options, is_missing_mark);
        self.cells
            .iter()
            .map(move |cell| Some(cell).filter(is_present))
    }

    pub fn cells(self) -> impl Iterator<Item = Cell<'a>> {
        self.rows().flatten()
    }

    /// Whether every cell is text that passes the test, and there is one.
    pub fn are_all(self, test: impl Fn(&str) -> bool) -> bool {
        let mut cells = self.cells().peekable();
        cells.peek().is_some() && cells.all(|cell| cell.as_text().is_some_and(&test))
    }

    /// With NaN for a missing cell; `None` if another cannot be read.
    pub fn values(self, read: impl Fn(&Cell) -> Option<f64>) -> Option<Vec<f64>> {
        let mut values = Vec::with_capacity(self.cells.len());
        for row in self.rows() {
            values.push(row.map_or(Some(f64::NAN), |cell| read(&cell))?);
        }
        Some(values)
    }

    /// A dash, for one, means zero to some statistical offices.
    pub fn unusual_marks(self) -> Vec<Remark> {
        let mut remarks = Vec::new();
        for cell in self.cells.iter() {
            if let Some(text) = cell.as_text()
                && is_missing_mark(text)
                && !is_usual_missing_mark(text)
                && !self.options.declares_missing(text)
            {
                let remark = Remark::MissingMark(text.to_owned());
                if !remarks.contains(&remark) {
                    remarks.push(remark);
                }
            }
        }
        remarks
    }
}

/// In text, marks such as `-` and `?` may be categories, so fewer cells are missing.
pub fn is_missing_text(cell: &Cell, options: &Options) -> bool {
    is_missing(cell, options, |text| text == "NA")
}

fn is_missing(cell: &Cell, options: &Options, is_mark: impl Fn(&str) -> bool) -> bool {
    if cell.is_empty() || matches!(cell, Cell::Missing) {
        return true;
    }
    let is_marked = || cell.as_text().is_some_and(&is_mark);
    match options.missing.as_deref() {
        None => is_marked(),
        Some([]) => false,
        Some(_) => is_marked() || options.declares_missing(&cell.spelling()),
    }
}

/// Makes missing the numbers that `na=` names.
pub fn blank_declared(values: &mut [f64], options: &Options) {
    let marks = options.missing.iter().flatten();
    for mark in marks.filter_map(|mark| mark.parse::<f64>().ok()) {
        for value in values.iter_mut().filter(|value| **value == mark) {
            *value = f64::NAN;
        }
    }
}
