//! Bytes to text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use std::borrow::Cow;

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
