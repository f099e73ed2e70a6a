//! What Python writes and serde_json would refuse or round: a bare `NaN` or `Infinity`, and whole
//! numbers past 64 bits.

use memchr::memchr2;
use std::borrow::Cow;

/// Every whole number with fewer characters fits in 64 bits.
const SHORTEST_LONG: usize = 19;

/// The same text as strict JSON, line for line.
pub fn made_strict(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let mut strict = String::new();
    let mut copied = 0;
    let mut at = 0;
    while at < bytes.len() {
        if bytes[at] == b'"' {
            at = end_of_string(bytes, at + 1);
            continue;
        }
        let length = bytes[at..].iter().take_while(|&&b| is_in_word(b)).count();
        if length > 0
            && let Some(replacement) = replacement(&text[at..at + length])
        {
            strict.push_str(&text[copied..at]);
            strict.push_str(&replacement);
            copied = at + length;
        }
        at += length.max(1);
    }
    if copied == 0 {
        return text.into();
    }
    strict.push_str(&text[copied..]);
    strict.into()
}

/// The infinity for which [`made_strict`] wrote this string.
pub fn infinity_named(text: &str) -> Option<f64> {
    match text {
        "\0Infinity" => Some(f64::INFINITY),
        "\0-Infinity" => Some(f64::NEG_INFINITY),
        _ => None,
    }
}

fn replacement(word: &str) -> Option<String> {
    match word {
        "NaN" => Some("null".into()),
        "Infinity" | "-Infinity" => Some(format!(r#""\u0000{word}""#)),
        _ if is_past_64_bits(word) => Some(format!("\"{word}\"")),
        _ => None,
    }
}

fn is_past_64_bits(word: &str) -> bool {
    let digits = word.strip_prefix('-').unwrap_or(word);
    word.len() >= SHORTEST_LONG
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && word.parse::<i64>().is_err()
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.')
}

/// The place after the closing quote.
pub fn end_of_string(bytes: &[u8], mut at: usize) -> usize {
    while let Some(offset) = bytes.get(at..).and_then(|rest| memchr2(b'"', b'\\', rest)) {
        at += offset;
        if bytes[at] == b'"' {
            return at + 1;
        }
        at += 2;
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_bare_words_are_replaced() {
        assert_eq!(
            made_strict(r#"["é\" NaN", NaN, -12345678901234567890, 0.12345678901234567890]"#),
            r#"["é\" NaN", null, "-12345678901234567890", 0.12345678901234567890]"#
        );
    }
}
