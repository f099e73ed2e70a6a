//! Gathers JSON values into columns.

use super::node::Node;
use super::shape::no_table;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::frame::{Table, unique_names};
use crate::table::read::cell::{Cell, Cells, RawColumn};
use crate::table::read::options::Options;
use crate::table::read::typing::{Origin, typed_columns};
use crate::table::text::as_seen;
use crate::words::{counted, listed};
use foldhash::HashMap;

/// The room of a cell and of the value that it becomes, in 8-byte numbers.
const NUMBERS_PER_CELL: f64 = 6.0;

#[derive(Default)]
struct Column {
    name: String,
    /// As far as the last row that had this key.
    cells: Cells,
    holds_lists: bool,
    holds_objects: bool,
}

pub struct Columns<'c> {
    columns: Vec<Column>,
    /// A key has several columns if a record repeats it.
    positions: HashMap<String, Vec<usize>>,
    height: usize,
    /// The size of table for which there is known to be memory.
    cells_allowed: usize,
    context: &'c Context,
}

impl<'c> Columns<'c> {
    pub fn new(context: &'c Context) -> Self {
        Self {
            columns: Vec::new(),
            positions: HashMap::default(),
            height: 0,
            cells_allowed: 0,
            context,
        }
    }

    pub fn height(&self) -> usize {
        self.height
    }

    /// Adds a row in which everything is missing, and gives its number.
    pub fn add_row(&mut self) -> Result<usize> {
        self.height += 1;
        self.require_room()?;
        Ok(self.height - 1)
    }

    /// Gives a name its column, even if there will be no rows.
    pub fn declare(&mut self, name: &str) -> Result<()> {
        self.position(name, 0).map(drop)
    }

    /// Each column's rows must come in order.
    pub fn put(&mut self, name: &str, row: usize, node: &Node) -> Result<()> {
        let position = self.position(name, row)?;
        let column = &mut self.columns[position];
        match node {
            Node::Cell(cell) => {
                pad(&mut column.cells, row);
                column.cells.push(cell);
            }
            Node::List { .. } => column.holds_lists = true,
            Node::Object(members) => {
                column.holds_objects = true;
                for (key, inner) in members {
                    self.put(&format!("{name}.{key}"), row, inner)?;
                }
            }
        }
        Ok(())
    }

    /// The first column of this name in which the row is still free.
    fn position(&mut self, name: &str, row: usize) -> Result<usize> {
        self.context.checkpoint()?;
        if let Some(namesakes) = self.positions.get(name) {
            let filled = namesakes.partition_point(|&it| self.columns[it].cells.len() > row);
            if let Some(&position) = namesakes.get(filled) {
                return Ok(position);
            }
        }
        let position = self.columns.len();
        let namesakes = self.positions.entry(name.into()).or_default();
        namesakes.push(position);
        self.columns.push(Column {
            name: as_seen(name).into(),
            ..Column::default()
        });
        self.require_room()?;
        Ok(position)
    }

    /// Asks each time that the table has doubled. Records whose keys all differ make a small file
    /// a vast table.
    fn require_room(&mut self) -> Result<()> {
        let cells = self.height.saturating_mul(self.columns.len());
        if cells > self.cells_allowed {
            let rows = counted(self.height, "row");
            let keys = counted(self.columns.len(), "different key");
            let what = format!("a table of at least {rows} and {keys}");
            require_memory(cells as f64 * NUMBERS_PER_CELL, &what)?;
            self.cells_allowed = 2 * cells;
        }
        Ok(())
    }

    pub fn into_table(self, options: &Options, notes: &mut Vec<String>) -> Result<Table> {
        let mut names = Vec::new();
        let mut raw = Vec::new();
        let mut lists = Vec::new();
        for mut column in self.columns {
            self.context.checkpoint()?;
            if column.holds_lists {
                lists.push(column.name);
            } else if !column.holds_objects || column.cells.iter().any(|cell| !cell.is_empty()) {
                if column.name.is_empty() {
                    column.name = format!("V{}", names.len() + 1);
                }
                pad(&mut column.cells, self.height);
                names.push(column.name);
                raw.push(RawColumn::Cells(column.cells));
            }
        }
        if names.is_empty() {
            return Err(no_table());
        }
        if !lists.is_empty() {
            let lists = listed(lists.iter().map(|name| name_as_typed(name)));
            notes.push(format!("left out the lists in {lists}"));
        }
        let names = told_apart(&names, notes);
        let vectors = typed_columns(&names, raw, Origin::Typed, options, notes, self.context)?;
        Table::with_height(self.height, names.iter().zip(vectors))
    }
}

fn pad(cells: &mut Cells, length: usize) {
    while cells.len() < length {
        cells.push(&Cell::EMPTY);
    }
}

fn told_apart(names: &[String], notes: &mut Vec<String>) -> Vec<String> {
    let unique = unique_names(names);
    let changed = unique.iter().zip(names).filter(|(new, old)| new != old);
    let renamed = listed(changed.map(|(new, _)| name_as_typed(new)));
    if !renamed.is_empty() {
        notes.push(format!("repeated keys became {renamed}"));
    }
    unique
}
