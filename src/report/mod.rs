//! Results as plain values, with their numbers unrounded. Rendering comes later and elsewhere.

pub mod figure;

use crate::table::Table;
use figure::Figure;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Blank,
    Text(String),
    /// A statistic, shown to the session's significant digits.
    Number(f64),
    /// Shown to this many decimals.
    Fixed(f64, usize),
    /// A value from the data or a count, shown with no more digits than it has.
    Datum(f64),
    P(f64),
    /// Another cell with text before and after it; its decimal point still lines up.
    Wrapped(&'static str, Box<Cell>, &'static str),
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn count(count: usize) -> Self {
        Self::Datum(count as f64)
    }

    pub fn marked(self, mark: &'static str) -> Self {
        Self::Wrapped("", Box::new(self), mark)
    }

    /// Blank in place of a missing number.
    pub fn or_blank(self) -> Self {
        match self {
            Self::Number(value) | Self::Fixed(value, _) | Self::Datum(value) | Self::P(value)
                if value.is_nan() =>
            {
                Self::Blank
            }
            other => other,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Grid {
    /// All empty for a grid without a header.
    pub headers: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// A rule is drawn above this row.
    pub rule_above: Option<usize>,
}

impl Grid {
    pub fn new<S: Into<String>>(
        headers: impl IntoIterator<Item = S>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        Self {
            headers: headers.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().collect(),
            rule_above: None,
        }
    }

    /// These rows of a table.
    pub fn of_table(table: &Table, rows: impl IntoIterator<Item = usize>) -> Self {
        let columns: Vec<_> = table.columns().collect();
        let cell = |(name, column): &(&str, crate::table::Vector), row: usize| match column.kind {
            crate::table::Kind::Number
                if *name == "p"
                    && (0.0..=1.0).contains(&column.values()[row])
                    && table.has("term") =>
            {
                Cell::P(column.values()[row])
            }
            crate::table::Kind::Number => Cell::Datum(column.values()[row]),
            _ => Cell::Text(column.label(row).unwrap_or_else(|| "NA".into())),
        };
        Self::new(
            table.names(),
            rows.into_iter()
                .map(|row| columns.iter().map(|column| cell(column, row)).collect()),
        )
    }
}

/// A table of any size, of which a screen may show part.
#[derive(Clone, Debug)]
pub struct Data {
    pub table: Table,
    /// Past this many rows, only the two ends are shown.
    pub most_rows: usize,
    /// This many columns at the right are the last to be cut.
    pub kept_columns: usize,
}

#[derive(Clone, Debug)]
pub enum Block {
    Heading(String),
    Text(String),
    Note(String),
    /// Lines that are not wrapped as prose: statements, equations, rules.
    Code(String),
    Grid(Grid),
    /// Labelled figures, set side by side where there is room.
    Facts(Vec<(String, Cell)>),
    /// A label, a verdict and what follows from it, then perhaps a statement to try.
    Finding {
        label: String,
        verdict: String,
        ok: Option<bool>,
        text: String,
        statement: Option<String>,
    },
    /// Sentences under a title.
    List(String, Vec<String>),
    Data(Data),
    Figure(Figure),
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub blocks: Vec<Block>,
}

impl Report {
    pub fn titled(heading: impl Into<String>) -> Self {
        Self::default().with(Block::Heading(heading.into()))
    }

    pub fn heading(&self) -> Option<&str> {
        self.blocks.iter().find_map(|block| {
            if let Block::Heading(text) = block {
                Some(&text[..])
            } else {
                None
            }
        })
    }

    pub fn figure(&self) -> Option<&Figure> {
        self.blocks.iter().find_map(|block| {
            if let Block::Figure(figure) = block {
                Some(figure)
            } else {
                None
            }
        })
    }

    pub fn with(mut self, block: Block) -> Self {
        self.blocks.push(block);
        self
    }

    pub fn text(self, text: impl Into<String>) -> Self {
        self.with(Block::Text(text.into()))
    }

    pub fn code(self, code: impl Into<String>) -> Self {
        self.with(Block::Code(code.into()))
    }

    pub fn grid(self, grid: Grid) -> Self {
        self.with(Block::Grid(grid))
    }

    pub fn data(self, table: &Table) -> Self {
        self.data_keeping(table, 1)
    }

    pub fn data_keeping(self, table: &Table, kept_columns: usize) -> Self {
        self.with(Block::Data(Data {
            table: table.clone(),
            most_rows: 30,
            kept_columns,
        }))
    }

    pub fn facts<S: Into<String>>(self, facts: impl IntoIterator<Item = (S, Cell)>) -> Self {
        self.with(Block::Facts(
            facts
                .into_iter()
                .map(|(label, cell)| (label.into(), cell))
                .collect(),
        ))
    }

    pub fn notes<S: Into<String>>(mut self, notes: impl IntoIterator<Item = S>) -> Self {
        self.blocks
            .extend(notes.into_iter().map(|note| Block::Note(note.into())));
        self
    }

    pub fn then(mut self, other: Report) -> Self {
        self.blocks.extend(other.blocks);
        self
    }
}
