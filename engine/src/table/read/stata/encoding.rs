//! Before release 118 a file does not say how its text is encoded.

use crate::table::read::delimited::decode;
use crate::table::read::labels::Variable;
use dta::stata::dta::release::Release;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// The crate refuses a file for one byte that it cannot decode. This encoding has a character for
/// each, so the bytes can be had back.
pub const LOSSLESS: &Encoding = WINDOWS_1252;
/// It ends a string in the file, so none holds it.
const SEPARATOR: &str = "\0";

/// Decodes, as one text, all that was read as [`LOSSLESS`].
pub fn decode_texts(
    variables: &mut [Variable],
    release: Release,
    given: Option<&'static Encoding>,
    notes: &mut Vec<String>,
) {
    let texts = variables.iter_mut().flat_map(Variable::texts_mut);
    let texts: Vec<&mut String> = texts.filter(|text| !text.is_ascii()).collect();
    if texts.is_empty() {
        return;
    }
    let joined = Vec::from_iter(texts.iter().map(|text| text.as_str())).join(SEPARATOR);
    let (bytes, ..) = LOSSLESS.encode(&joined);
    // A string's width may cut its last character in two, which is no sign of another encoding.
    let is_broken_utf8 = release >= Release::V118 && str::from_utf8(&bytes).is_err();
    let decoded = decode(&bytes, given.or(is_broken_utf8.then_some(UTF_8)), notes);
    for (text, piece) in texts.into_iter().zip(decoded.split(SEPARATOR)) {
        *text = piece.to_owned();
    }
}
