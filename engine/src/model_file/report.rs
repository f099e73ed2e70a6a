//! The parts of a summary, with their numbers unrounded.

use crate::error::Result;
use crate::report::{Block, Cell, Grid, Report};
use crate::stored::{Number, StoredTable, require};
use serde::{Deserialize, Serialize};

/// A double has no more digits to show.
const MOST_DECIMALS: usize = 17;
/// All that a summary sets beside a number.
const MARKS: [&str; 7] = ["", "%", "†", " ◂", "*", "(", ")"];

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct StoredReport(Vec<StoredBlock>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredBlock {
    Heading(String),
    Text(String),
    Note(String),
    Code(String),
    Grid(StoredGrid),
    Facts(Vec<(String, StoredCell)>),
    List(String, Vec<String>),
    Data(StoredTable),
}

#[derive(Serialize, Deserialize)]
struct StoredGrid {
    headers: Vec<String>,
    rows: Vec<Vec<StoredCell>>,
    rule_above: Option<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredCell {
    Blank,
    Text(String),
    Number(Number),
    Fixed(Number, usize),
    Datum(Number),
    P(Number),
    Interval(Number, Number),
    Wrapped(String, Box<StoredCell>, String),
}

impl StoredReport {
    pub fn of(report: &Report) -> Result<Self> {
        let blocks = report.blocks.iter().map(StoredBlock::of);
        Ok(Self(blocks.collect::<Result<_>>()?))
    }

    pub fn restore(self) -> Result<Report> {
        let mut report = Report::default();
        for block in self.0 {
            report = block.added_to(report)?;
        }
        Ok(report)
    }
}

impl StoredBlock {
    fn of(block: &Block) -> Result<Self> {
        let fact = |(label, cell): &(String, Cell)| (label.clone(), StoredCell::of(cell));
        Ok(match block {
            Block::Heading(text) => Self::Heading(text.clone()),
            Block::Text(text) => Self::Text(text.clone()),
            Block::Note(text) | Block::Advice(text) => Self::Note(text.clone()),
            Block::Code(text) => Self::Code(text.clone()),
            Block::Grid(grid) => Self::Grid(StoredGrid::of(grid)),
            Block::Facts(facts) => Self::Facts(facts.iter().map(fact).collect()),
            Block::List(title, items) => Self::List(title.clone(), items.clone()),
            Block::Data(data) => Self::Data(StoredTable::of(&data.table)),
            Block::Finding { .. } | Block::Figure(_) => {
                refuse!("a model file cannot hold the figure or finding in this model's summary")
            }
        })
    }

    fn added_to(self, report: Report) -> Result<Report> {
        let fact = |(label, cell): (String, StoredCell)| cell.restore().map(|cell| (label, cell));
        let block = match self {
            Self::Heading(text) => Block::Heading(text),
            Self::Text(text) => Block::Text(text),
            Self::Note(text) => Block::Note(text),
            Self::Code(text) => Block::Code(text),
            Self::Grid(grid) => Block::Grid(grid.restore()?),
            Self::Facts(facts) => Block::Facts(facts.into_iter().map(fact).collect::<Result<_>>()?),
            Self::List(title, items) => Block::List(title, items),
            Self::Data(table) => return Ok(report.data(&table.restore()?)),
        };
        Ok(report.with(block))
    }
}

impl StoredGrid {
    /// Rows are made as long as the header, which is how they are shown.
    fn of(grid: &Grid) -> Self {
        let mut rows = Vec::new();
        for row in &grid.rows {
            let cell = |column| StoredCell::of(row.get(column).unwrap_or(&Cell::Blank));
            rows.push((0..grid.headers.len()).map(cell).collect());
        }
        Self {
            headers: grid.headers.clone(),
            rows,
            rule_above: grid.rule_above,
        }
    }

    fn restore(self) -> Result<Grid> {
        let is_even = self.rows.iter().all(|row| row.len() == self.headers.len());
        require(is_even, "a grid's rows differ in length")?;
        let is_inside = self.rule_above.is_none_or(|row| row <= self.rows.len());
        require(is_inside, "a grid's rule lies outside it")?;
        let mut rows = Vec::new();
        for row in self.rows {
            let cells = row.into_iter().map(StoredCell::restore);
            rows.push(cells.collect::<Result<_>>()?);
        }
        Ok(Grid {
            headers: self.headers,
            rows,
            rule_above: self.rule_above,
        })
    }
}

fn mark(text: &str) -> Result<&'static str> {
    let known = MARKS.into_iter().find(|mark| *mark == text);
    known.ok_or_else(|| error!("a number has an unknown mark"))
}

impl StoredCell {
    fn of(cell: &Cell) -> Self {
        match *cell {
            Cell::Blank => Self::Blank,
            Cell::Text(ref text) | Cell::Remark(ref text) => Self::Text(text.clone()),
            Cell::Number(value) => Self::Number(Number(value)),
            Cell::Fixed(value, decimals) => Self::Fixed(Number(value), decimals),
            Cell::Datum(value) => Self::Datum(Number(value)),
            Cell::P(value) => Self::P(Number(value)),
            Cell::Interval(lower, upper) => Self::Interval(Number(lower), Number(upper)),
            Cell::Wrapped(before, ref inner, after) => {
                Self::Wrapped(before.into(), Box::new(Self::of(inner)), after.into())
            }
        }
    }

    fn restore(self) -> Result<Cell> {
        Ok(match self {
            Self::Blank => Cell::Blank,
            Self::Text(text) => Cell::Text(text),
            Self::Number(value) => Cell::Number(value.0),
            Self::Fixed(value, decimals) => {
                require(decimals <= MOST_DECIMALS, "a number has too many decimals")?;
                Cell::Fixed(value.0, decimals)
            }
            Self::Datum(value) => Cell::Datum(value.0),
            Self::P(value) => Cell::P(value.0),
            Self::Interval(lower, upper) => Cell::Interval(lower.0, upper.0),
            Self::Wrapped(before, inner, after) => {
                Cell::Wrapped(mark(&before)?, Box::new(inner.restore()?), mark(&after)?)
            }
        })
    }
}
