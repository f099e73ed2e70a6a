//! Fills the columns from JSON of each shape.

use super::columns::Columns;
use super::node::{Member, Node};
use super::shape::{Shape, no_table};
use super::stream::Place;
use crate::error::Result;
use crate::table::read::cell::Cell;
use crate::words::{counted, grouped, quoted};

/// The column of pandas' row labels.
const INDEX: &str = "index";

pub fn fill(text: &str, shape: Shape, columns: &mut Columns) -> Result<()> {
    match shape {
        Shape::Records(place) => place.for_each(text, &mut |_, it| add_record(&it, columns))?,
        Shape::Rows(place) => read_rows(text, &place, None, columns)?,
        Shape::Columns => read_columns(text, columns)?,
        Shape::IndexedColumns => read_indexed_columns(text, columns)?,
        Shape::IndexedRecords => read_indexed_records(text, columns)?,
        Shape::Split {
            columns: names,
            index,
            data,
        } => {
            let names = names_in(&all_at(text, &names)?).ok_or_else(no_table)?;
            read_rows(text, &data, Some(names), columns)?;
            if let Some(index) = index {
                add_index(&all_at(text, &index)?, columns)?;
            }
        }
    }
    Ok(())
}

fn all_at<'a>(text: &'a str, place: &Place) -> Result<Vec<Node<'a>>> {
    let mut nodes = Vec::new();
    place.for_each(text, &mut |_, node| {
        nodes.push(node);
        Ok(())
    })?;
    Ok(nodes)
}

fn add_record(record: &Node, columns: &mut Columns) -> Result<()> {
    let row = columns.add_row();
    let Some(members) = record.members() else {
        refuse!("item {} is not a record, as those before it are", grouped(row + 1);
            "write each row as {{\"name\": value, …}}");
    };
    for (key, node) in members {
        columns.put(key, row, node)?;
    }
    Ok(())
}

/// Without `names`, the first row gives them.
fn read_rows(
    text: &str,
    place: &Place,
    mut names: Option<Vec<String>>,
    columns: &mut Columns,
) -> Result<()> {
    place.for_each(text, &mut |_, node| {
        let items = node.items().ok_or_else(no_table)?;
        match &names {
            Some(names) => add_row(names, items, columns)?,
            None => names = Some(header_of(items)?),
        }
        Ok(())
    })?;
    if columns.height() == 0 {
        for name in names.iter().flatten() {
            columns.declare(name);
        }
    }
    Ok(())
}

fn header_of(items: &[Node]) -> Result<Vec<String>> {
    let is_text = |node: &Node| matches!(node, Node::Cell(Cell::Text(_)));
    match names_in(items) {
        Some(names) if items.iter().all(is_text) => Ok(names),
        _ => refuse!("the first of the JSON's arrays is not a header, as it holds more than text";
            "put an array of the columns' names first, or export the table as records"),
    }
}

fn names_in(items: &[Node]) -> Option<Vec<String>> {
    let name = |node: &Node| match node {
        Node::Cell(cell) => Some(cell.spelling().into_owned()),
        _ => None,
    };
    items.iter().map(name).collect()
}

fn add_row(names: &[String], items: &[Node], columns: &mut Columns) -> Result<()> {
    let row = columns.add_row();
    if items.len() != names.len() {
        refuse!("row {} has {} for {}",
            grouped(row + 1), counted(items.len(), "value"), counted(names.len(), "column");
            "write null where a value is missing");
    }
    for (name, node) in names.iter().zip(items) {
        columns.put(name, row, node)?;
    }
    Ok(())
}

fn read_columns(text: &str, columns: &mut Columns) -> Result<()> {
    let mut is_first = true;
    Place::TOP.for_each(text, &mut |name, node| {
        let items = node.items().ok_or_else(no_table)?;
        add_column(name, items.iter(), is_first, columns)?;
        is_first = false;
        Ok(())
    })
}

fn add_column<'n, 'a: 'n>(
    name: &str,
    values: impl ExactSizeIterator<Item = &'n Node<'a>>,
    is_first: bool,
    columns: &mut Columns,
) -> Result<()> {
    if !is_first && values.len() != columns.height() {
        refuse!("{} has {}, but the arrays before it have {}",
            quoted(name), counted(values.len(), "value"), grouped(columns.height());
            "a table's columns are equally long; write null where a value is missing");
    }
    columns.declare(name);
    for (row, node) in values.enumerate() {
        if is_first {
            columns.add_row();
        }
        columns.put(name, row, node)?;
    }
    Ok(())
}

fn read_indexed_columns(text: &str, columns: &mut Columns) -> Result<()> {
    let mut first: Option<Vec<Member>> = None;
    Place::TOP.for_each(text, &mut |name, node| {
        let Node::Object(members) = node else {
            return Err(no_table());
        };
        if let Some(first) = &first
            && !keys(first).eq(keys(&members))
        {
            return Err(no_table());
        }
        let values = members.iter().map(|(_, node)| node);
        add_column(name, values, first.is_none(), columns)?;
        first.get_or_insert(members);
        Ok(())
    })?;
    let index: Vec<Node> = keys(&first.unwrap_or_default()).map(label).collect();
    add_index(&index, columns)
}

fn keys<'m>(members: &'m [Member]) -> impl Iterator<Item = &'m str> {
    members.iter().map(|(key, _)| key.as_ref())
}

fn read_indexed_records(text: &str, columns: &mut Columns) -> Result<()> {
    let mut index = Vec::new();
    Place::TOP.for_each(text, &mut |key, record| {
        index.push(label(key));
        add_record(&record, columns)
    })?;
    add_index(&index, columns)
}

/// A key is text in JSON, even if it was a number.
fn label(key: &str) -> Node<'static> {
    Node::Cell(match key.parse::<i64>() {
        Ok(whole) if whole.to_string() == key => Cell::Whole(whole),
        _ => Cell::Text(key.trim().to_owned().into()),
    })
}

/// Row labels are a column, unless they only count the rows from 0.
fn add_index(labels: &[Node], columns: &mut Columns) -> Result<()> {
    let is_count = |(label, row)| matches!(label, &Node::Cell(Cell::Whole(whole)) if whole == row);
    if labels.len() == columns.height() && labels.iter().zip(0..).all(is_count) {
        return Ok(());
    }
    add_column(INDEX, labels.iter(), false, columns)
}
