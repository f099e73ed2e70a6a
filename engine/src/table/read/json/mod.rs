//! JSON and JSON Lines.

mod columns;
mod node;
mod shape;

use super::delimited::decode;
use super::input::Input;
use super::options::Options;
use crate::context::{Context, require_memory};
use crate::error::{Error, Result};
use crate::table::frame::Table;
use crate::words::grouped;
use columns::Columns;
use encoding_rs::UTF_8;
use node::Node;
use serde::de::IgnoredAny;
use serde_json::Deserializer;

/// The room of a value in the tree, as a cell and in the table, in 8-byte numbers.
const NUMBERS_PER_VALUE: f64 = 16.0;

/// Whether an input that starts so is JSON, be it malformed further on.
pub fn recognises(start: &[u8]) -> bool {
    // A byte-order mark overrules the encoding.
    let (text, ..) = UTF_8.decode(start);
    let text = text.trim_start();
    text.starts_with(['[', '{']) && (opens_record(text) || is_json_so_far(text))
}

/// `{"key":`, perhaps in an array.
fn opens_record(text: &str) -> bool {
    let mut pieces = text.trim_start_matches('[').split('"').map(str::trim);
    pieces.next() == Some("{") && pieces.nth(1).is_some_and(|rest| rest.starts_with(':'))
}

fn is_json_so_far(text: &str) -> bool {
    // The sample may end in the middle of a word.
    let whole_words = text.trim_end_matches(|c: char| c.is_alphanumeric() || "+-.".contains(c));
    let mut values = Deserializer::from_str(whole_words).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => {
            let rest = text[values.byte_offset()..].trim_start_matches([' ', '\r']);
            let next = rest.trim_start();
            next.is_empty() || (rest.starts_with('\n') && next.starts_with(['[', '{']))
        }
        Some(Err(cause)) => cause.is_eof() || is_at_python_word(&cause, text),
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
    let text = decode(&bytes, options.encoding, notes);
    let values = memchr::memchr3_iter(b',', b'{', b'[', text.as_bytes()).count();
    require_memory(values as f64 * NUMBERS_PER_VALUE, "this table")?;
    let mut columns = Columns::new(context);
    gather(&text, &mut columns, notes)?;
    if columns.has_vast_numbers {
        require_exact_wholes(&text)?;
    }
    columns.into_table(options, notes)
}

/// A file of one value may have several shapes. Of more values, each is a record.
fn gather(text: &str, columns: &mut Columns, notes: &mut Vec<String>) -> Result<()> {
    let text = text.trim_end();
    let mut values = Deserializer::from_str(text).into_iter::<Node>();
    let mut start = 0;
    while let Some(value) = values.next() {
        let on_its_line = |error: Error| error.within(line_after(text, start));
        let value = match value {
            Ok(value) => value,
            Err(cause) if start == 0 => return Err(malformed(&cause, text)),
            Err(cause) => return Err(on_its_line(malformed(&cause, text))),
        };
        if start == 0 && values.byte_offset() == text.len() {
            return shape::gather(&value, columns, notes);
        }
        columns.add_record(&value).map_err(on_its_line)?;
        start = values.byte_offset();
    }
    Ok(())
}

/// The line of the first value after this byte. A record that is cut short fails only on the next.
fn line_after(text: &str, offset: usize) -> String {
    let start = text.len() - text[offset..].trim_start().len();
    format!("line {}", grouped(text[..start].matches('\n').count() + 1))
}

fn malformed(cause: &serde_json::Error, text: &str) -> Error {
    if cause.is_eof() {
        error!("the JSON ends in the middle of a value, so the file is cut short";
            "copy or export it again")
    } else if is_at_python_word(cause, text) {
        error!("NaN and Infinity, which Python's json module writes, are not JSON (line {}, \
                column {})", cause.line(), cause.column();
            "write null in their place, as pandas does with to_json(orient=\"records\")")
    } else {
        error!("the JSON is malformed: {cause}"; "mend it there, or export it again")
    }
}

fn is_at_python_word(cause: &serde_json::Error, text: &str) -> bool {
    let line = text.lines().nth(cause.line().saturating_sub(1));
    let rest = line.and_then(|line| line.get(cause.column().saturating_sub(1)..));
    rest.is_some_and(|rest| rest.starts_with("NaN") || rest.starts_with("Infinity"))
}

/// serde_json rounds a whole number past 64 bits, and does not say how it was written.
fn require_exact_wholes(text: &str) -> Result<()> {
    let is_rounded = |word: &&str| {
        word.bytes().all(|it| it.is_ascii_digit() || it == b'-')
            && word.parse::<i64>().is_err()
            && word.parse::<u64>().is_err()
            && word.parse::<f64>().is_ok_and(|it| it.to_string() != *word)
    };
    let mut words = text.split(|c: char| c.is_whitespace() || "[],:}".contains(c));
    if let Some(whole) = words.find(is_rounded) {
        refuse!("as a number, {whole} would lose digits";
            "export such identifiers as text, or the table as CSV");
    }
    Ok(())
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
