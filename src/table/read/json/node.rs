//! JSON values, one at a time. Unlike serde_json's own, they keep a repeated key and borrow their
//! text.

use super::lenient::infinity_named;
use crate::table::read::cell::Cell;
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use std::borrow::Cow;
use std::fmt;

pub type Member<'a> = (Cow<'a, str>, Node<'a>);

#[derive(Debug)]
pub enum Node<'a> {
    /// `null` is the empty cell.
    Cell(Cell<'a>),
    List {
        items: Vec<Node<'a>>,
        /// In an outline, more than are kept.
        length: usize,
    },
    Object(Vec<Member<'a>>),
}

impl<'a> Node<'a> {
    pub fn items(&self) -> Option<&[Node<'a>]> {
        match self {
            Self::List { items, .. } => Some(items),
            _ => None,
        }
    }

    pub fn members(&self) -> Option<&[Member<'a>]> {
        match self {
            Self::Object(members) => Some(members),
            _ => None,
        }
    }
}

/// A value with only the start of its long lists and objects.
pub struct Outline<'a>(pub Node<'a>);

impl<'de> Deserialize<'de> for Node<'de> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Extent::WHOLE.deserialize(source)
    }
}

impl<'de> Deserialize<'de> for Outline<'de> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Extent::OUTLINE.deserialize(source).map(Outline)
    }
}

/// serde borrows a `Cow` only as a field.
#[derive(Deserialize)]
pub struct Key<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// How much of each list and object is kept.
#[derive(Clone, Copy)]
struct Extent {
    items: usize,
    keys: usize,
}

impl Extent {
    const WHOLE: Self = Self {
        items: usize::MAX,
        keys: usize::MAX,
    };
    /// Enough to show a file's shape.
    const OUTLINE: Self = Self {
        items: 2,
        keys: 1000,
    };
}

impl<'de> DeserializeSeed<'de> for Extent {
    type Value = Node<'de>;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Node<'de>, D::Error> {
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Extent {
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
        Ok(Node::Cell(match infinity_named(text) {
            Some(infinity) => Cell::Number(infinity),
            None => Cell::Text(text.trim().to_owned().into()),
        }))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node<'de>, A::Error> {
        let mut items = Vec::new();
        while items.len() < self.items {
            let Some(item) = list.next_element_seed(self)? else {
                let length = items.len();
                return Ok(Node::List { items, length });
            };
            items.push(item);
        }
        let mut length = items.len();
        while list.next_element::<IgnoredAny>()?.is_some() {
            length += 1;
        }
        Ok(Node::List { items, length })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Node<'de>, A::Error> {
        let mut members = Vec::new();
        while let Some(Key(key)) = object.next_key()? {
            if members.len() < self.keys {
                members.push((key, object.next_value_seed(self)?));
            } else {
                object.next_value::<IgnoredAny>()?;
            }
        }
        Ok(Node::Object(members))
    }
}
