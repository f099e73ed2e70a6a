//! Before release 118 a file does not say how its text is encoded. Later ones are UTF-8, but for
//! text that was carried over from an older file.

use crate::table::read::labels::Variable;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use dta::stata::dta::release::Release;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// The crate refuses a file for one byte that it cannot decode. This encoding has a character for
/// each, so the bytes can be had back.
pub const LOSSLESS: &Encoding = WINDOWS_1252;

/// Decodes anew what was read as [`LOSSLESS`].
pub fn settle(
    variables: &mut [Variable],
    release: Release,
    given: Option<&'static Encoding>,
    notes: &mut Vec<String>,
) {
    let texts = variables.iter_mut().flat_map(Variable::texts_mut);
    let mut texts: Vec<&mut String> = texts.filter(|text| !text.is_ascii()).collect();
    if given.is_none() && (release >= Release::V118 || texts.iter().all(|it| as_utf8(it).is_some()))
    {
        let mut others = Vec::new();
        for text in texts {
            match as_utf8(text) {
                Some(decoded) => *text = decoded,
                None => others.push(text),
            }
        }
        texts = others;
    }
    if texts.is_empty() {
        return;
    }
    let bytes: Vec<Vec<u8>> = texts.iter().map(|text| bytes_of(text)).collect();
    let encoding = given.unwrap_or_else(|| guess(&bytes));
    for (text, bytes) in texts.into_iter().zip(&bytes) {
        *text = encoding.decode_without_bom_handling(bytes).0.into_owned();
    }
    notes.push(format!("encoding {}", encoding.name()));
}

fn guess(texts: &[Vec<u8>]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&texts.join(&b'\n'), true);
    detector.guess(None, Utf8Detection::Allow)
}

fn bytes_of(text: &str) -> Vec<u8> {
    LOSSLESS.encode(text).0.into_owned()
}

/// A string's width is in bytes, and may cut its last character in two.
fn as_utf8(text: &str) -> Option<String> {
    let bytes = bytes_of(text);
    if let Err(fault) = std::str::from_utf8(&bytes)
        && (fault.error_len().is_some() || bytes[..fault.valid_up_to()].is_ascii())
    {
        return None;
    }
    Some(UTF_8.decode_without_bom_handling(&bytes).0.into_owned())
}
