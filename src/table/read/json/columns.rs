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
use crate::table::text::tidied;
use crate::words::{counted, listed};
use foldhash::HashMap;

/// The room of a cell and of the value that it becomes, in 8-byte numbers.
const NUMBERS_PER_CELL: f64 = 6.0;

#[derive(Default)]
struct Column {
    name: String,
    /// Only of the rows that have this key, so that memory grows no faster than the file.
    cells: Cells,
    rows: Vec<usize>,
    holds_lists: bool,
    holds_objects: bool,
}

impl Column {
    /// A null in place of an object leaves a column of nothing beside those of the object's keys.
    fn is_only_a_parent(&self) -> bool {
        self.holds_objects && self.cells.iter().all(|cell| cell.is_empty())
    }

    fn into_cells(self, height: usize) -> Cells {
        if self.rows.len() == height {
            return self.cells;
        }
        let mut padded = Cells::default();
        for (&row, cell) in self.rows.iter().zip(self.cells.iter()) {
            pad(&mut padded, row);
            padded.push(&cell);
        }
        pad(&mut padded, height);
        padded
    }
}

pub struct Columns<'c> {
    columns: Vec<Column>,
    /// A key has several columns if a record repeats it.
    positions: HashMap<String, Vec<usize>>,
    height: usize,
    cell_count: usize,
    context: &'c Context,
}

impl<'c> Columns<'c> {
    pub fn new(context: &'c Context) -> Self {
        Self {
            columns: Vec::new(),
            positions: HashMap::default(),
            height: 0,
            cell_count: 0,
            context,
        }
    }

    pub fn height(&self) -> usize {
        self.height
    }

    /// Adds a row in which everything is missing, and gives its number.
    pub fn add_row(&mut self) -> usize {
        self.height += 1;
        self.height - 1
    }

    /// Gives a name its column, even if there will be no rows.
    pub fn declare(&mut self, name: &str) {
        self.position(name, 0);
    }

    /// Each column's rows must come in order.
    pub fn put(&mut self, name: &str, row: usize, node: &Node) -> Result<()> {
        self.count_cell()?;
        let position = self.position(name, row);
        let column = &mut self.columns[position];
        match node {
            Node::Cell(cell) => {
                column.rows.push(row);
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
    fn position(&mut self, name: &str, row: usize) -> usize {
        if let Some(namesakes) = self.positions.get(name) {
            let is_filled = |&it: &usize| self.columns[it].rows.last() >= Some(&row);
            let filled = namesakes.partition_point(is_filled);
            if let Some(&position) = namesakes.get(filled) {
                return position;
            }
        }
        let position = self.columns.len();
        let namesakes = self.positions.entry(name.into()).or_default();
        namesakes.push(position);
        self.columns.push(Column {
            name: tidied(name).into(),
            ..Column::default()
        });
        position
    }

    /// Each time that the cells have doubled, asks for the memory of as many again.
    fn count_cell(&mut self) -> Result<()> {
        self.cell_count += 1;
        if self.cell_count.is_power_of_two() {
            require_memory(self.cell_count as f64 * NUMBERS_PER_CELL, "this table")?;
        }
        self.context.checkpoint()
    }

    pub fn into_table(self, options: &Options, notes: &mut Vec<String>) -> Result<Table> {
        let (lists, mut kept): (Vec<Column>, Vec<Column>) =
            self.columns.into_iter().partition(|it| it.holds_lists);
        kept.retain(|column| !column.is_only_a_parent());
        if kept.is_empty() {
            return Err(no_table());
        }
        if !lists.is_empty() {
            let lists = listed(lists.iter().map(|column| name_as_typed(&column.name)));
            notes.push(format!("left out the lists in {lists}"));
        }
        require_room_for_gaps(&kept, self.height)?;

        let mut names = Vec::new();
        let mut raw = Vec::new();
        for column in kept {
            self.context.checkpoint()?;
            names.push(match column.name.as_str() {
                "" => format!("V{}", names.len() + 1),
                name => name.into(),
            });
            raw.push(RawColumn::Cells(column.into_cells(self.height)));
        }
        let names = told_apart(&names, notes);
        let vectors = typed_columns(&names, raw, Origin::Typed, options, notes, self.context)?;
        Table::with_height(self.height, names.iter().zip(vectors))
    }
}

/// Records whose keys all differ make a small file a vast table.
fn require_room_for_gaps(columns: &[Column], height: usize) -> Result<()> {
    let gaps = columns.iter().map(|it| (height - it.rows.len()) as f64);
    let rows = counted(height, "row");
    let keys = counted(columns.len(), "different key");
    let what = format!("a table of {rows} and {keys}");
    require_memory(gaps.sum::<f64>() * NUMBERS_PER_CELL, &what)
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
