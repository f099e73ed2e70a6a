//! Gathers JSON values into columns.

use super::node::Node;
use crate::context::{Context, require_memory};
use crate::error::{Error, Result};
use crate::table::frame::Table;
use crate::table::read::cell::{Cell, Cells, RawColumn};
use crate::table::read::naming;
use crate::table::read::options::Options;
use crate::table::read::remarks::{Remark, Remarks};
use crate::table::read::typing::{Origin, typed_columns};
use crate::table::text::tidied;
use crate::words::{counted, grouped, quoted};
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
    /// Whether a number lies beyond the whole numbers of 64 bits.
    pub has_vast_numbers: bool,
    context: &'c Context,
}

impl<'c> Columns<'c> {
    pub fn new(context: &'c Context) -> Self {
        Self {
            columns: Vec::new(),
            positions: HashMap::default(),
            height: 0,
            has_vast_numbers: false,
            context,
        }
    }

    pub fn add_record(&mut self, record: &Node) -> Result<()> {
        let members = match record {
            Node::Object(members) => members,
            _ if self.height == 0 => return Err(no_table()),
            _ => refuse!("item {} is not a record, as those before it are",
                grouped(self.height + 1); "write each row as {{\"name\": value, …}}"),
        };
        for (key, node) in members {
            self.put(key, self.height, node)?;
        }
        self.height += 1;
        Ok(())
    }

    pub fn add_column(&mut self, name: &str, values: &[Node]) -> Result<()> {
        if !self.columns.is_empty() && values.len() != self.height {
            refuse!("{} has {}, but the arrays before it have {}",
                quoted(name), counted(values.len(), "value"), grouped(self.height);
                "a table's columns are equally long; write null where a value is missing");
        }
        self.height = values.len();
        // The column is there even if it has no rows.
        self.position(name, 0);
        for (row, node) in values.iter().enumerate() {
            self.put(name, row, node)?;
        }
        Ok(())
    }

    /// Each column's rows must come in order.
    fn put(&mut self, name: &str, row: usize, node: &Node) -> Result<()> {
        self.context.checkpoint()?;
        let position = self.position(name, row);
        let column = &mut self.columns[position];
        match node {
            Node::Cell(cell) => {
                column.rows.push(row);
                column.cells.push(cell);
                if let Cell::Number(number) = cell {
                    self.has_vast_numbers |= number.abs() >= i64::MAX as f64;
                }
            }
            // Some programs write an empty list for a missing value.
            Node::List(items) => column.holds_lists |= !items.is_empty(),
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

    pub fn into_table(self, options: &Options, notes: &mut Vec<String>) -> Result<Table> {
        let (lists, mut kept): (Vec<Column>, Vec<Column>) =
            self.columns.into_iter().partition(|it| it.holds_lists);
        kept.retain(|column| !column.is_only_a_parent());
        if kept.is_empty() {
            return Err(no_table());
        }
        let mut remarks = Remarks::default();
        for column in lists {
            remarks.add(&column.name, [Remark::LeftOut("lists")]);
        }
        notes.extend(remarks.into_notes());
        require_room_for_gaps(&kept, self.height)?;

        let given: Vec<String> = kept.iter().map(|column| column.name.clone()).collect();
        let names = naming::unique(&given, notes);
        let mut raw = Vec::new();
        for column in kept {
            self.context.checkpoint()?;
            raw.push(RawColumn::Cells(column.into_cells(self.height)));
        }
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

pub fn no_table() -> Error {
    error!("the JSON is neither an array of records nor an object of columns";
        "export the table as records, in pandas with to_json(orient=\"records\"), or as CSV")
}
