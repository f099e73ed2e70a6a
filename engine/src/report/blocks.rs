//! A report, and the blocks that it is made of.

use super::figure::Figure;
use super::grid::{Cell, Grid};
use crate::table::Table;

/// A table of about a screen's height is shown whole.
const MOST_ROWS: usize = 30;

/// A table of any size, of which a screen may show part.
#[derive(Clone, Debug)]
pub struct Data {
    pub table: Table,
    /// Past this many rows, only the two ends are shown.
    pub most_rows: usize,
}

#[derive(Clone, Debug)]
pub enum Block {
    Heading(String),
    Text(String),
    Note(String),
    /// A note on what to type next, which has no place in a document.
    Advice(String),
    /// Lines that are not wrapped as prose: statements, equations, rules.
    Code(String),
    Grid(Grid),
    /// Labelled figures, set side by side where there is room.
    Facts(Vec<(String, Cell)>),
    /// A label, a verdict and what follows from it, then perhaps a statement to try, and others that
    /// could stand in for it.
    Finding {
        label: String,
        verdict: String,
        /// Whether the check was passed; `None` where that cannot be told.
        ok: Option<bool>,
        text: String,
        statements: Vec<String>,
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

    /// The first heading.
    pub fn heading(&self) -> Option<&str> {
        self.blocks.iter().find_map(|block| match block {
            Block::Heading(text) => Some(text.as_str()),
            _ => None,
        })
    }

    /// The first figure.
    pub fn figure(&self) -> Option<&Figure> {
        self.blocks.iter().find_map(|block| match block {
            Block::Figure(figure) => Some(figure),
            _ => None,
        })
    }

    /// The rows of all its grids.
    pub fn grid_rows(&self) -> usize {
        let rows = self.blocks.iter().map(|block| match block {
            Block::Grid(grid) => grid.rows.len(),
            _ => 0,
        });
        rows.sum()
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
        self.with(Block::Data(Data {
            table: table.clone(),
            most_rows: MOST_ROWS,
        }))
    }

    pub fn facts<S: Into<String>>(self, facts: impl IntoIterator<Item = (S, Cell)>) -> Self {
        let facts = facts.into_iter().map(|(label, cell)| (label.into(), cell));
        self.with(Block::Facts(facts.collect()))
    }

    pub fn notes<S: Into<String>>(mut self, notes: impl IntoIterator<Item = S>) -> Self {
        for note in notes {
            self.blocks.push(Block::Note(note.into()));
        }
        self
    }

    pub fn then(mut self, other: Report) -> Self {
        self.blocks.extend(other.blocks);
        self
    }
}
