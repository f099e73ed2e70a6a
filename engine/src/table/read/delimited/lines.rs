//! Lines of text, which end in a line feed, a carriage return or both.

use memchr::memchr2_iter;

/// The position after each line break.
pub fn ends(text: &[u8]) -> impl Iterator<Item = usize> {
    let breaks = memchr2_iter(b'\n', b'\r', text);
    let lasts = breaks.filter(|&at| !text[at..].starts_with(b"\r\n"));
    lasts.map(|at| at + 1)
}

/// Where the line of this number starts, from 1; past the last line, where the text ends.
pub fn start(text: &str, line: usize) -> usize {
    let mut starts = std::iter::once(0).chain(ends(text.as_bytes()));
    starts.nth(line - 1).unwrap_or(text.len())
}
