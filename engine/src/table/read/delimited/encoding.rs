//! Bytes to text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use memchr::memrchr2;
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

/// The encoding that [`decode`] would take for a text that starts so; `None` for sound UTF-8.
pub fn shown_by(start: &[u8], given: Option<&'static Encoding>) -> Option<&'static Encoding> {
    // The last character may be cut.
    let lines = &start[..memrchr2(b'\n', b'\r', start).unwrap_or(start.len())];
    if given.is_none() && str::from_utf8(lines).is_ok() {
        return None;
    }
    let marked = Encoding::for_bom(start).map(|(encoding, _)| encoding);
    Some(marked.or(given).unwrap_or_else(|| guess(lines)))
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}
