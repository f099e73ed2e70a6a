//! Hands over a file's records or columns one by one, so that it is never in memory as a tree.

use super::node::{Key, Node};
use crate::error::{Error, Result};
use crate::words::grouped;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use std::fmt;
use std::result::Result as Outcome;

/// Takes a value and its key, which is empty in a list.
pub type Sink<'s, 'a> = &'s mut dyn FnMut(&str, Node<'a>) -> Result<()>;

/// Where a table's values are.
pub enum Place {
    /// One after another, as in JSON Lines.
    Lines,
    /// In the list or object that is reached through these positions.
    Inside(Vec<usize>),
}

impl Place {
    pub const TOP: Self = Self::Inside(Vec::new());

    pub fn for_each<'a>(&self, text: &'a str, sink: Sink<'_, 'a>) -> Result<()> {
        match self {
            Self::Lines => for_each_line(text, sink),
            Self::Inside(path) => for_each_inside(text, path, sink),
        }
    }
}

fn for_each_line<'a>(text: &'a str, sink: Sink<'_, 'a>) -> Result<()> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    loop {
        let start = values.byte_offset();
        let outcome = match values.next() {
            None => return Ok(()),
            Some(Ok(node)) => sink("", node),
            Some(Err(cause)) => Err(malformed(&cause)),
        };
        outcome.map_err(|error| error.within(line_after(text, start)))?;
    }
}

/// The line of the first value after this byte. A record that is cut short fails only on the next.
fn line_after(text: &str, offset: usize) -> String {
    let start = text.len() - text[offset..].trim_start().len();
    format!("line {}", grouped(text[..start].matches('\n').count() + 1))
}

pub fn malformed(cause: &serde_json::Error) -> Error {
    if cause.is_eof() {
        return error!("the JSON ends in the middle of a value, so the file is cut short";
            "copy or export it again");
    }
    error!("the JSON is malformed: {cause}"; "mend it there, or export it again")
}

fn for_each_inside<'a>(text: &'a str, path: &[usize], sink: Sink<'_, 'a>) -> Result<()> {
    let mut refusal = None;
    let descent = Descent {
        path,
        sink,
        refusal: &mut refusal,
    };
    let outcome = descent.deserialize(&mut serde_json::Deserializer::from_str(text));
    outcome.map_err(|cause| refusal.unwrap_or_else(|| malformed(&cause)))
}

struct Descent<'s, 'a> {
    path: &'s [usize],
    sink: Sink<'s, 'a>,
    /// The sink's error, which serde's cannot carry.
    refusal: &'s mut Option<Error>,
}

impl<'a> Descent<'_, 'a> {
    fn hand_over<E: de::Error>(&mut self, key: &str, node: Node<'a>) -> Outcome<(), E> {
        if let Err(error) = (self.sink)(key, node) {
            *self.refusal = Some(error);
            return Err(E::custom("refused"));
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Descent<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Outcome<(), D::Error> {
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Descent<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Outcome<(), A::Error> {
        let Some((&position, path)) = self.path.split_first() else {
            while let Some(node) = list.next_element()? {
                self.hand_over("", node)?;
            }
            return Ok(());
        };
        for _ in 0..position {
            list.next_element::<IgnoredAny>()?;
        }
        list.next_element_seed(Descent { path, ..self })?;
        IgnoredAny.visit_seq(list).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Outcome<(), A::Error> {
        let Some((&position, path)) = self.path.split_first() else {
            while let Some((Key(key), node)) = object.next_entry()? {
                self.hand_over(&key, node)?;
            }
            return Ok(());
        };
        for _ in 0..position {
            object.next_entry::<IgnoredAny, IgnoredAny>()?;
        }
        object.next_key::<IgnoredAny>()?;
        object.next_value_seed(Descent { path, ..self })?;
        IgnoredAny.visit_map(object).map(drop)
    }
}
