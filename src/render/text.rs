//! Text made safe to show, and cut to a width.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// A space as wide as a digit, at which no line breaks.
pub const FIGURE_SPACE: &str = "\u{2007}";
/// Where Unicode's pictures of the ASCII control characters begin: ␀, ␁, …
const CONTROL_PICTURES: u32 = 0x2400;

/// Text with nothing in it that a terminal would act on, or that would reorder what is around it.
pub fn harmless(text: &str) -> String {
    text.chars().map(harmless_character).collect()
}

fn harmless_character(character: char) -> char {
    const UNKNOWN: char = char::REPLACEMENT_CHARACTER;
    match character {
        '\n' => '\n',
        '\t' => ' ',
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + character as u32).unwrap_or(UNKNOWN),
        // The other control characters, which have no pictures.
        '\x7f'..='\u{9f}' => UNKNOWN,
        // These change the direction of writing.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => UNKNOWN,
        // XML forbids these.
        '\u{fffe}' | '\u{ffff}' => UNKNOWN,
        _ => character,
    }
}

/// As [`harmless`], for where a line break would break the layout.
pub fn one_line(text: &str) -> String {
    harmless(text).replace('\n', " ")
}

/// Safe in HTML and SVG, as content and in attributes.
pub fn escape_xml(text: &str) -> String {
    harmless(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// At most `width` cells of the text, ending in … if it is cut.
pub fn truncated(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let mut kept = String::new();
    let mut used = 0;
    for character in text.chars() {
        used += character.width().unwrap_or(0);
        if used >= width {
            break;
        }
        kept.push(character);
    }
    if width > 0 {
        kept.push('…');
    }
    kept
}

/// As [`truncated`], but it is the end of the text that is kept.
pub fn truncated_at_start(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    reversed(&truncated(&reversed(text), width))
}

/// As [`truncated`], but both ends are kept, since labels that start alike differ at the end.
pub fn truncated_in_middle(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let start = truncated(text, width.div_ceil(2));
    let end = truncated_at_start(text, width + 1 - start.width());
    start + end.strip_prefix('…').unwrap_or(&end)
}

/// Formats text and the `code` in it separately. Backticks that do not pair up around something
/// leave it all plain.
pub fn with_code_spans(
    text: &str,
    plain: impl Fn(&str) -> String,
    code: impl Fn(&str) -> String,
) -> String {
    let parts: Vec<&str> = text.split('`').collect();
    let has_open_span = parts.len().is_multiple_of(2);
    let has_empty_span = parts.iter().skip(1).step_by(2).any(|span| span.is_empty());
    if has_open_span || has_empty_span {
        return plain(text);
    }
    let mut formatted = String::new();
    for (index, part) in parts.into_iter().enumerate() {
        let is_code = index % 2 == 1;
        formatted += &if is_code { code(part) } else { plain(part) };
    }
    formatted
}
