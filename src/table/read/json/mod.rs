//! JSON and JSON Lines.

mod columns;
mod fill;
mod lenient;
mod node;
mod shape;
mod stream;

use super::delimited::decode;
use super::input::Input;
use super::options::Options;
use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;
use columns::Columns;
use encoding_rs::UTF_8;
use lenient::{end_of_string, made_strict};
use serde::de::IgnoredAny;
use shape::Shape;

/// Whether an input that starts so is JSON, be it malformed further on.
pub fn recognises(start: &[u8]) -> bool {
    // A byte-order mark overrules the encoding.
    let (text, ..) = UTF_8.decode(start);
    let text = text.trim_start();
    text.starts_with(['[', '{'])
        && (opens_record(text) || opens_header(text) || is_json_so_far(&made_strict(text)))
}

/// `[["`
fn opens_header(text: &str) -> bool {
    let marks = text.chars().filter(|c| !c.is_whitespace());
    marks.take(3).eq("[[\"".chars())
}

/// `{"key":`, perhaps in an array.
fn opens_record(text: &str) -> bool {
    let inside = text.strip_prefix('[').unwrap_or(text).trim_start();
    let Some(key) = inside.strip_prefix('{').map(str::trim_start) else {
        return false;
    };
    let after_key = || key[end_of_string(key.as_bytes(), 1)..].trim_start();
    key.starts_with('"') && after_key().starts_with(':')
}

fn is_json_so_far(text: &str) -> bool {
    // The sample may end in the middle of a word.
    let whole_words = text.trim_end_matches(|c: char| c.is_alphanumeric() || "+-.".contains(c));
    let mut values = serde_json::Deserializer::from_str(whole_words).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => {
            let rest = text[values.byte_offset()..].trim_start_matches([' ', '\r']);
            let next = rest.trim_start();
            next.is_empty() || (rest.starts_with('\n') && next.starts_with(['[', '{']))
        }
        Some(Err(cause)) => cause.is_eof(),
        None => false,
    }
}

pub fn read(
    input: &Input,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let bytes = input.bytes()?;
    let decoded = decode(&bytes, options.encoding, notes);
    let text = &made_strict(&decoded);
    let mut columns = Columns::new(context);
    let shape = Shape::of(text, notes)?;
    if matches!(shape, Shape::Rows(_)) {
        notes.push("the first array is the header".into());
    }
    fill::fill(text, shape, &mut columns)?;
    columns.into_table(options, notes)
}

#[cfg(test)]
mod tests {
    use super::recognises;

    #[test]
    fn json_is_told_from_text_with_brackets() {
        for json in [
            "[{\"a\": 1}, {\"a",
            "\u{feff} {\"a\" : oops",
            "[[\"a\"], [NaN], [-Inf",
            "[\"a\"]\r\n[1]",
            "[]",
        ] {
            assert!(recognises(json.as_bytes()), "{json}");
        }
        for text in [
            "[id],[name]\n1,a\n",
            "{a},b\n",
            "[1],[2]\n",
            "[1] [2]\n",
            "[1]\n2\n3",
            "[mg/l]\n1\n",
            "{\"a\"},b\n",
            "1\n",
        ] {
            assert!(!recognises(text.as_bytes()), "{text}");
        }
    }
}
