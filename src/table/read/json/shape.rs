//! How a JSON file holds its table.

use super::node::{Member, Node, Outline};
use super::stream::{Place, malformed};
use crate::error::{Error, Result};
use crate::table::read::cell::Cell;
use crate::words::{listed, quoted};
use serde::de::IgnoredAny;

pub enum Shape {
    /// `{"x": 1}`, for each row.
    Records(Place),
    /// `["x"]`, then `[1]` for each row.
    Rows(Place),
    /// `{"x": [1, 2]}`
    Columns,
    /// `{"x": {"0": 1, "1": 2}}`
    IndexedColumns,
    /// `{"0": {"x": 1}, "1": {"x": 2}}`
    IndexedRecords,
    /// `{"columns": ["x"], "index": [0, 1], "data": [[1], [2]]}`
    Split {
        columns: Place,
        index: Option<Place>,
        data: Place,
    },
}

impl Shape {
    pub fn of(text: &str, notes: &mut Vec<String>) -> Result<Self> {
        let mut values = serde_json::Deserializer::from_str(text).into_iter();
        let top = match values.next().ok_or_else(no_table)? {
            Ok(Outline(top)) => top,
            Err(_) if has_record_on_second_line(text) => return Ok(Self::Records(Place::Lines)),
            Err(cause) => return Err(malformed(&cause)),
        };
        let is_alone = text[values.byte_offset()..].trim().is_empty();
        match &top {
            Node::Object(members) if is_alone => of_object(members, text, notes),
            Node::Object(_) => Ok(Self::Records(Place::Lines)),
            Node::List { items, length } if is_alone => of_list(items, *length, notes),
            Node::List { .. } if holds_values(&top) => Ok(Self::Rows(Place::Lines)),
            _ => Err(no_table()),
        }
    }
}

pub fn no_table() -> Error {
    error!("the JSON holds no table";
        "rgs reads an array of records, alone or under one key; a record to a line; an object of \
         equally long arrays; an array of arrays under a header; and what pandas' to_json writes")
}

fn has_record_on_second_line(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let is_record =
        |line: &str| line.starts_with('{') && serde_json::from_str::<IgnoredAny>(line).is_ok();
    text.trim_start().starts_with('{') && lines.nth(1).is_some_and(is_record)
}

fn of_list(items: &[Node], length: usize, notes: &mut Vec<String>) -> Result<Shape> {
    match items {
        // As the World Bank's API answers.
        [Node::Object(_), second] if length == 2 && holds_records(second) => {
            notes.push("the records after the opening object".into());
            Ok(Shape::Records(Place::Inside(vec![1])))
        }
        [Node::Object(_), ..] => Ok(Shape::Records(Place::TOP)),
        [Node::List { .. }, ..] => Ok(Shape::Rows(Place::TOP)),
        _ => Err(no_table()),
    }
}

fn of_object(members: &[Member], text: &str, notes: &mut Vec<String>) -> Result<Shape> {
    if let Some(split) = as_split(members) {
        return Ok(split);
    }
    let lengths: Option<Vec<usize>> = members.iter().map(|(_, node)| length_of(node)).collect();
    if let Some(lengths) = &lengths
        && members.iter().any(|(_, node)| holds_values(node))
        && lengths.iter().all(|length| *length == lengths[0])
    {
        return Ok(Shape::Columns);
    }
    if let Some(wrapped) = wrapped_records(members)? {
        notes.push(format!("the records under {}", quoted(&wrapped.name)));
        return Ok(Shape::Records(Place::Inside(wrapped.path)));
    }
    if let Some(shape) = as_indexed(members, notes) {
        return Ok(shape);
    }
    if lengths.is_some() {
        // To be refused with the names of the arrays that differ.
        return Ok(Shape::Columns);
    }
    let has_values = members
        .iter()
        .any(|(_, node)| matches!(node, Node::Cell(_)));
    if has_values && !text.trim().contains('\n') {
        return Ok(Shape::Records(Place::Lines));
    }
    Err(no_table())
}

fn length_of(node: &Node) -> Option<usize> {
    match node {
        Node::List { length, .. } => Some(*length),
        _ => None,
    }
}

fn holds_records(node: &Node) -> bool {
    matches!(node.items(), Some([Node::Object(_), ..]))
}

fn holds_values(node: &Node) -> bool {
    matches!(node.items(), Some([Node::Cell(_), ..]))
}

fn as_split(members: &[Member]) -> Option<Shape> {
    let position = |name: &str| {
        let mut members = members.iter();
        members.position(|(key, node)| key == name && node.items().is_some())
    };
    let columns = position("columns")?;
    let data = position("data")?;
    let holds_rows = matches!(members[data].1.items()?, [] | [Node::List { .. }, ..]);
    (holds_rows && holds_values(&members[columns].1)).then(|| Shape::Split {
        columns: Place::Inside(vec![columns]),
        index: position("index").map(|index| Place::Inside(vec![index])),
        data: Place::Inside(vec![data]),
    })
}

struct Wrapped<'n, 'a> {
    /// The keys that lead to it, with points between them.
    name: String,
    path: Vec<usize>,
    node: &'n Node<'a>,
}

/// The array of records that is least deep. Deeper ones describe it, as a schema's fields do.
fn wrapped_records<'n, 'a>(members: &'n [Member<'a>]) -> Result<Option<Wrapped<'n, 'a>>> {
    let mut level = children(members, "", &[]);
    while !level.is_empty() {
        if level.iter().any(|it| holds_records(it.node)) {
            level.retain(|it| holds_records(it.node));
            if level.len() > 1 {
                let names = listed(level.iter().map(|it| quoted(&it.name)));
                refuse!("the JSON holds several tables, under {names}";
                    "save the one that you need as a file of its own");
            }
            return Ok(level.pop());
        }
        let mut below = Vec::new();
        for parent in &level {
            // Under row numbers, an array of records is one cell.
            if let Some(members) = parent.node.members().filter(|it| !is_numbered(it)) {
                let prefix = format!("{}.", parent.name);
                below.extend(children(members, &prefix, &parent.path));
            }
        }
        level = below;
    }
    Ok(None)
}

fn children<'n, 'a>(
    members: &'n [Member<'a>],
    prefix: &str,
    path: &[usize],
) -> Vec<Wrapped<'n, 'a>> {
    let mut children = Vec::new();
    for (position, (key, node)) in members.iter().enumerate() {
        if !matches!(node, Node::Cell(_)) {
            children.push(Wrapped {
                name: format!("{prefix}{key}"),
                path: [path, &[position]].concat(),
                node,
            });
        }
    }
    children
}

/// An object of objects, which may be the table or its transpose.
fn as_indexed(members: &[Member], notes: &mut Vec<String>) -> Option<Shape> {
    let inner = members.iter().map(|(_, node)| node.members());
    let inner: Vec<&[Member]> = inner.collect::<Option<_>>()?;
    let first = *inner.first()?;
    if is_numbered(first) {
        return Some(Shape::IndexedColumns);
    }
    if members[0].0 == "0" || inner.iter().any(|it| mixes_text_and_numbers(it)) {
        notes.push("each outer key is a row".into());
        return Some(Shape::IndexedRecords);
    }
    notes.push("each outer key is a column, as pandas writes them".into());
    Some(Shape::IndexedColumns)
}

fn is_numbered(members: &[Member]) -> bool {
    members.iter().all(|(key, _)| key.parse::<i64>().is_ok())
}

/// As a record does, and a column seldom.
fn mixes_text_and_numbers(members: &[Member]) -> bool {
    let nodes = || members.iter().map(|(_, node)| node);
    nodes().any(|node| matches!(node, Node::Cell(Cell::Text(text)) if !text.is_empty()))
        && nodes().any(|node| matches!(node, Node::Cell(Cell::Number(_) | Cell::Whole(_))))
}
