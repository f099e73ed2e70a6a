//! A column of figures, declared once for a result's table and for its report.

use crate::error::Result;
use crate::report::Cell;
use crate::table::{Table, Vector};

/// The kind of [`Cell`] in which a figure is shown.
#[derive(Clone, Copy)]
pub enum Format {
    Number,
    Fixed(usize),
    Datum,
    P,
}

impl Format {
    pub fn cell(self, value: f64) -> Cell {
        match self {
            Self::Number => Cell::Number(value),
            Self::Fixed(decimals) => Cell::Fixed(value, decimals),
            Self::Datum => Cell::Datum(value),
            Self::P => Cell::P(value),
        }
    }
}

pub struct Column {
    pub name: &'static str,
    pub format: Format,
    pub values: Vec<f64>,
}

impl Column {
    pub fn new(name: &'static str, format: Format, values: Vec<f64>) -> Self {
        Self {
            name,
            format,
            values,
        }
    }

    pub fn cell(&self, row: usize) -> Cell {
        self.format.cell(self.values[row])
    }

    pub fn named_vector(&self) -> (&'static str, Vector) {
        (self.name, Vector::numbers(self.values.iter().copied()))
    }
}

/// A column of labels under `heading`, and then the figures.
pub fn labelled_table(heading: &str, labels: &[String], columns: &[Column]) -> Result<Table> {
    let mut vectors = vec![(heading, Vector::texts(labels))];
    for column in columns {
        vectors.push(column.named_vector());
    }
    Table::new(vectors)
}

/// The same, as the lines of a grid.
pub fn labelled_lines(labels: &[String], columns: &[Column]) -> Vec<Vec<Cell>> {
    let mut lines = Vec::new();
    for (row, label) in labels.iter().enumerate() {
        let mut line = vec![Cell::text(label)];
        line.extend(columns.iter().map(|column| column.cell(row)));
        lines.push(line);
    }
    lines
}
