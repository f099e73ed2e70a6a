//! What surrounds a stored model: the mark that tells the file, its format and its checksum.

use crate::context::require_memory;
use crate::error::Result;
use crate::stored::{json_fault, require};
use serde::Serialize;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use std::fmt::Write;

const FORMAT: u64 = 1;
const MARK: &str = "\"rgs model file\"";
/// The key sorts first, so that a file with sorted keys still begins with the mark.
const OPENING: &str = "{\n\"about\": \"rgs model file\"";
const CHECKSUM_KEY: &str = "sha256";
/// Enough to get past a byte-order mark and the blanks before the first brace.
const SNIFFED_BYTES: usize = 256;
/// Parsed and then restored, JSON of short numbers takes up to about this many 8-byte words for
/// each byte of its text.
const WORDS_PER_BYTE: f64 = 2.0;

/// A byte-order mark is dropped, and decides the encoding.
fn decoded(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// By content. It is true of a file that was cut off or reformatted too.
pub fn is_model_file(bytes: &[u8]) -> bool {
    let start = decoded(&bytes[..bytes.len().min(SNIFFED_BYTES)]);
    if !start.trim_start().starts_with('{') {
        return false;
    }
    OPENING.starts_with(&start.replace('\r', "")) || decoded(bytes).contains(MARK)
}

/// The SHA-256 of a file's parsed content, without the checksum itself, in hexadecimal.
pub fn checksum(file: &Map<String, Value>) -> String {
    let mut hasher = Sha256::new();
    let content = file.iter().filter(|(key, _)| *key != CHECKSUM_KEY);
    add_object(&mut hasher, content.collect());
    let mut digits = String::new();
    for byte in hasher.finalize() {
        let _ = write!(digits, "{byte:02x}");
    }
    digits
}

fn add_header(hasher: &mut Sha256, tag: u8, word: u64) {
    hasher.update([tag]);
    hasher.update(word.to_be_bytes());
}

fn add_text(hasher: &mut Sha256, text: &str) {
    add_header(hasher, b's', text.len() as u64);
    hasher.update(text);
}

fn add_object(hasher: &mut Sha256, mut members: Vec<(&String, &Value)>) {
    members.sort_unstable_by_key(|&(key, _)| key);
    add_header(hasher, b'o', members.len() as u64);
    for (key, value) in members {
        add_text(hasher, key);
        add_value(hasher, value);
    }
}

fn add_value(hasher: &mut Sha256, value: &Value) {
    match value {
        Value::Null => add_header(hasher, b'z', 0),
        Value::Bool(flag) => add_header(hasher, b'b', u64::from(*flag)),
        Value::Number(number) => add_header(hasher, b'n', number.as_f64().map_or(0, f64::to_bits)),
        Value::String(text) => add_text(hasher, text),
        Value::Array(elements) => {
            add_header(hasher, b'a', elements.len() as u64);
            for element in elements {
                add_value(hasher, element);
            }
        }
        Value::Object(members) => add_object(hasher, members.iter().collect()),
    }
}

/// The whole file, with a line for each of the content's fields.
pub(super) fn seal(content: impl Serialize) -> Result<Vec<u8>> {
    let mut file = Map::new();
    file.insert("about".into(), MARK.trim_matches('"').into());
    file.insert("format".into(), FORMAT.into());
    if let Value::Object(fields) = serde_json::to_value(content).map_err(json_fault)? {
        file.extend(fields);
    }
    let checksum = checksum(&file);
    file.insert(CHECKSUM_KEY.into(), checksum.into());

    let mut text = String::new();
    for (key, value) in &file {
        let before = if text.is_empty() { '{' } else { ',' };
        let _ = write!(text, "{before}\n\"{key}\": {value}");
    }
    text.push_str("\n}\n");
    Ok(text.into_bytes())
}

/// The parsed file, if its format is known and its checksum holds.
pub(super) fn open(bytes: &[u8]) -> Result<Value> {
    require_memory(WORDS_PER_BYTE * bytes.len() as f64, "this model file")?;
    let text = decoded(bytes);
    let file: Map<String, Value> = match serde_json::from_str(&text) {
        Ok(file) => file,
        Err(error) => {
            require_not_newer(opening_format(&text))?;
            require(!error.is_eof(), "it is cut off")?;
            return Err(json_fault(error));
        }
    };
    let format = file.get("format").and_then(Value::as_f64);
    require_not_newer(format)?;
    require(format == Some(FORMAT as f64), "it names no known format")?;
    let stated = file.get(CHECKSUM_KEY).and_then(Value::as_str);
    let is_intact = stated == Some(&checksum(&file)[..]);
    require(is_intact, "its content does not match its checksum")?;
    Ok(file.into())
}

/// Of a file that cannot be parsed, as one of a later format might not be.
fn opening_format(text: &str) -> Option<f64> {
    let (_, rest) = text.split_once("\"format\":")?;
    rest.split_once(',')?.0.trim().parse().ok()
}

fn require_not_newer(format: Option<f64>) -> Result<()> {
    match format {
        Some(format) if format > FORMAT as f64 => {
            refuse!("this model file has format {format}, and this rgs reads up to {FORMAT}";
                "it is from a newer release: upgrade rgs")
        }
        _ => Ok(()),
    }
}
