//! Where the table is, in a file of one JSON value.

use super::columns::{Columns, no_table};
use super::node::{Member, Node};
use crate::error::Result;
use crate::words::{listed, quoted};

pub fn gather(value: &Node, columns: &mut Columns, notes: &mut Vec<String>) -> Result<()> {
    match value {
        Node::List(items) => match &items[..] {
            // As the World Bank sends it.
            [Node::Object(_), Node::List(records)] => {
                notes.push("passed over the object before the records".into());
                add_records(records, columns)
            }
            records => add_records(records, columns),
        },
        // JSON Lines of one line.
        Node::Object(members) if members.iter().all(|(_, node)| is_cell(node)) => {
            columns.add_record(value)
        }
        Node::Object(members) => gather_from_object(members, columns, notes),
        Node::Cell(_) => Err(no_table()),
    }
}

/// Either each key has a column, or one key has the records.
fn gather_from_object(
    members: &[Member],
    columns: &mut Columns,
    notes: &mut Vec<String>,
) -> Result<()> {
    let mut arrays = Vec::new();
    let mut tables = Vec::new();
    for (key, node) in members {
        match node {
            Node::List(items) if items.iter().all(is_cell) => arrays.push((key, items)),
            Node::List(items) if matches!(items[0], Node::Object(_)) => tables.push((key, items)),
            _ => {}
        }
    }
    if arrays.len() == members.len() {
        for (name, values) in arrays {
            columns.add_column(name, values)?;
        }
        return Ok(());
    }
    match tables[..] {
        [] => Err(no_table()),
        [(key, records)] => {
            notes.push(format!("the records under {}", quoted(key)));
            add_records(records, columns)
        }
        _ => refuse!("the JSON holds records under {}",
            listed(tables.iter().map(|(key, _)| quoted(key)));
            "export the table that you want to a file of its own"),
    }
}

fn add_records(records: &[Node], columns: &mut Columns) -> Result<()> {
    for record in records {
        columns.add_record(record)?;
    }
    Ok(())
}

fn is_cell(node: &Node) -> bool {
    matches!(node, Node::Cell(_))
}
