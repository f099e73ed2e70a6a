//! Bytes to text.

use crate::error::Result;
use crate::table::read::input::Input;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use std::borrow::Cow;

/// Small enough to stay in the processor's cache between being read and being checked.
const PIECE_BYTES: usize = 1 << 18;

pub fn decode<'a>(
    bytes: &'a [u8],
    given: Option<&'static Encoding>,
    notes: &mut Vec<String>,
) -> Cow<'a, str> {
    if given.is_none()
        && let Ok(text) = str::from_utf8(bytes)
    {
        return text.trim_start_matches('\u{feff}').into();
    }
    let (text, encoding, is_damaged) = given.unwrap_or_else(|| guess(bytes)).decode(bytes);
    let mut note = format!("encoding {}", encoding.name());
    if is_damaged {
        note.push_str(", with some bytes that it cannot read");
    }
    notes.push(note);
    text
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}

/// The input as UTF-8; `None` if it is that already, and so need not be in memory all at once.
pub fn decoded(
    input: &Input,
    given: Option<&'static Encoding>,
    notes: &mut Vec<String>,
) -> Result<Option<Input>> {
    if given.is_none() && is_utf8(input)? {
        return Ok(None);
    }
    let text = decode(&input.bytes()?, given, notes).into_owned();
    Ok(Some(Input::Memory(text.into_bytes().into())))
}

fn is_utf8(input: &Input) -> Result<bool> {
    let mut piece = Vec::new();
    for start in (0..input.len()).step_by(PIECE_BYTES) {
        input.copy(start..start + PIECE_BYTES, &mut piece)?;
        match str::from_utf8(&piece) {
            Ok(_) => piece.clear(),
            // The next piece has the rest of the character.
            Err(cut) if cut.error_len().is_none() => piece = piece.split_off(cut.valid_up_to()),
            Err(_) => return Ok(false),
        }
    }
    Ok(piece.is_empty())
}
