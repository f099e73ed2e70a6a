//! JSON values. Unlike serde_json's own, they keep a repeated key and borrow their text.

use crate::table::read::cell::Cell;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use std::borrow::Cow;
use std::fmt;

pub type Member<'a> = (Cow<'a, str>, Node<'a>);

pub enum Node<'a> {
    /// `null` is the empty cell.
    Cell(Cell<'a>),
    List(Vec<Node<'a>>),
    Object(Vec<Member<'a>>),
}

impl<'de> Deserialize<'de> for Node<'de> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(NodeVisitor)
    }
}

/// serde borrows a `Cow` only as a field.
#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Node<'de>, E> {
        Ok(Node::Cell(Cell::EMPTY))
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Node<'de>, E> {
        Ok(Node::Cell(Cell::Truth(truth)))
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Node<'de>, E> {
        Ok(Node::Cell(Cell::Whole(whole)))
    }

    fn visit_u64<E>(self, whole: u64) -> Result<Node<'de>, E> {
        Ok(Node::Cell(match i64::try_from(whole) {
            Ok(whole) => Cell::Whole(whole),
            Err(_) => Cell::Text(whole.to_string().into()),
        }))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node<'de>, E> {
        Ok(Node::Cell(Cell::Number(number)))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Node<'de>, E> {
        Ok(Node::Cell(Cell::Text(text.trim().into())))
    }

    /// Only a string with an escape in it comes here.
    fn visit_str<E>(self, text: &str) -> Result<Node<'de>, E> {
        Ok(Node::Cell(Cell::Text(text.trim().to_owned().into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node<'de>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Node<'de>, A::Error> {
        let mut members = Vec::new();
        while let Some((Key(key), node)) = object.next_entry()? {
            members.push((key, node));
        }
        members.shrink_to_fit();
        Ok(Node::Object(members))
    }
}
