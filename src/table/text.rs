//! Text cells: their order, and what is added on saving and taken off on loading.

use std::borrow::Cow;
use std::cmp::Ordering;

const INVISIBLE: [char; 3] = ['\0', '\u{200b}', '\u{feff}'];
const NO_BREAK_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];

/// Alphabetical whatever the letter case, as R sorts in most locales.
pub fn compare_text(a: &str, b: &str) -> Ordering {
    let folded = if a.is_ascii() && b.is_ascii() {
        let a = a.bytes().map(|byte| byte.to_ascii_lowercase());
        let b = b.bytes().map(|byte| byte.to_ascii_lowercase());
        a.cmp(b)
    } else {
        let a = a.chars().flat_map(char::to_lowercase);
        let b = b.chars().flat_map(char::to_lowercase);
        a.cmp(b)
    };
    // Reversed, so that lower case comes first.
    folded.then_with(|| b.cmp(a))
}

/// Whether a spreadsheet would run this text as a formula, or it looks like the guarded form of
/// such text. CSV files get an apostrophe in front of it, and `load` takes that off again.
pub fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'')
        .starts_with(['=', '+', '-', '@', '\t', '\r'])
}

pub fn guarded(text: String) -> String {
    if needs_guard(&text) {
        format!("'{text}")
    } else {
        text
    }
}

fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|text| needs_guard(text))
        .unwrap_or(cell)
}

/// A name or text cell as its reader sees it. What cannot be seen would otherwise split one
/// category in two.
pub fn as_seen(cell: &str) -> Cow<'_, str> {
    let trimmed = cell.trim_matches(|c: char| c.is_whitespace() || INVISIBLE.contains(&c));
    let text = unguarded(trimmed);
    if text.is_ascii() {
        text.into()
    } else {
        text.replace(NO_BREAK_SPACES, " ").into()
    }
}
