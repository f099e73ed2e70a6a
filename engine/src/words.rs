//! Counts, lists and numbers as they stand in sentences.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};

/// A longer list would bury the sentence that it stands in.
const MOST_LISTED: usize = 12;
/// Half a line, in characters, which is enough to find a cell by.
const LONGEST_QUOTE: usize = 40;

/// From 0.0001 to hundreds of billions, a number is easier to read without an exponent.
const PLAIN_EXPONENTS: RangeInclusive<i32> = -4..=11;
/// Outside these sizes, a number in full would be padded with many zeros.
const PLAIN_EXACT_SIZES: Range<f64> = 1e-5..1e16;
/// As in tables, so that a sentence agrees with the table above it.
const SENTENCE_DIGITS: usize = 4;
/// Tenths of a percent, for most shares.
const PERCENT_DIGITS: usize = 3;
/// A little above where an `f64` underflows, and a p-value loses its digits.
const SMALLEST_P: f64 = 1e-300;

/// `1234567` as `1,234,567`.
pub fn grouped(count: usize) -> String {
    let digits = count.to_string();
    let mut text = String::new();
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// "1 row", "1,200 rows".
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", grouped(count))
}

/// "a, b and c"; a long list ends in "and 12 more".
pub fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    joined(items, "and", MOST_LISTED)
}

/// "a, b or c".
pub fn alternatives<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    joined(items, "or", MOST_LISTED)
}

/// As [`alternatives`], with every one of them.
pub fn all_alternatives<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    joined(items, "or", usize::MAX)
}

fn joined<T: Display>(
    items: impl IntoIterator<Item = T>,
    conjunction: &str,
    most: usize,
) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items
        .by_ref()
        .take(most)
        .map(|item| item.to_string())
        .collect();
    let more = items.count();
    if more > 0 {
        shown.push(format!("{} more", grouped(more)));
    }
    match shown.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// A cell's text in quotes, cut if it is long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((cut, _)) => format!("\"{}…\"", &text[..cut]),
        None => format!("\"{text}\""),
    }
}

/// The decimal exponent of `value` once it is rounded to `digits` significant digits.
pub fn exponent(value: f64, digits: usize) -> i32 {
    let text = format!("{value:.*e}", digits.saturating_sub(1));
    text.split_once('e')
        .and_then(|(_, power)| power.parse().ok())
        .unwrap_or(0)
}

/// `value` to `digits` significant digits, trailing zeros kept. Whole digits are never rounded
/// away.
pub fn significant(value: f64, digits: usize) -> String {
    if value.is_nan() {
        return "NA".into();
    }
    if value.is_infinite() {
        return if value > 0.0 { "Inf" } else { "-Inf" }.into();
    }
    if value == 0.0 {
        return "0".into();
    }
    let power = exponent(value, digits);
    if PLAIN_EXPONENTS.contains(&power) {
        let decimals = (digits as i32 - 1 - power).max(0) as usize;
        format!("{value:.decimals$}")
    } else {
        let decimals = digits.saturating_sub(1);
        format!("{value:.decimals$e}")
    }
}

/// As [`significant`], without trailing zeros.
pub fn trimmed(value: f64, digits: usize) -> String {
    let text = significant(value, digits);
    let mantissa_end = text.find('e').unwrap_or(text.len());
    let (mantissa, power) = text.split_at(mantissa_end);
    if !mantissa.contains('.') {
        return text;
    }
    let mantissa = mantissa.trim_end_matches('0').trim_end_matches('.');
    format!("{mantissa}{power}")
}

/// A number in a sentence.
pub fn num(value: f64) -> String {
    trimmed(value, SENTENCE_DIGITS)
}

/// The shortest text that reads back as the same number.
pub fn exact(value: f64) -> String {
    if value == 0.0 || PLAIN_EXACT_SIZES.contains(&value.abs()) {
        // Adding zero turns −0 into 0.
        format!("{}", value + 0.0)
    } else {
        format!("{value:e}")
    }
}

/// A share as a percentage.
pub fn percent(share: f64) -> String {
    format!("{}%", trimmed(100.0 * share, PERCENT_DIGITS))
}

/// A p-value to at least two significant digits, so that it never shows as 0.000.
pub fn p_value(p: f64) -> String {
    match p {
        _ if p.is_nan() => "NA".into(),
        ..SMALLEST_P => format!("<{SMALLEST_P:e}"),
        ..0.001 => format!("{p:.1e}"),
        ..0.01 => format!("{p:.4}"),
        _ => format!("{p:.3}"),
    }
}

/// "p = 0.012", or "p < 1e-300".
pub fn p_clause(p: f64) -> String {
    let text = p_value(p);
    match text.strip_prefix('<') {
        Some(bound) => format!("p < {bound}"),
        None => format!("p = {text}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_significant_digits() {
        assert_eq!(significant(0.019173, 4), "0.01917");
        assert_eq!(significant(9.99996, 4), "10.00");
        assert_eq!(significant(73610.9, 4), "73611");
        assert_eq!(significant(5.26676e-5, 4), "5.267e-5");
        assert_eq!(trimmed(1.5e20, 4), "1.5e20");
        assert_eq!(trimmed(100.0, 4), "100");
    }

    #[test]
    fn tiny_p_values_are_never_zero() {
        assert_eq!(
            [1.2567e-50, 0.00187, 0.68, 0.0].map(p_value),
            ["1.3e-50", "0.0019", "0.680", "<1e-300"]
        );
    }

    #[test]
    fn lists_and_counts_read_as_prose() {
        assert_eq!(listed(["a", "b", "c"]), "a, b and c");
        assert!(listed(1..=20).ends_with("12 and 8 more"));
        assert_eq!(counted(1_234_567, "row"), "1,234,567 rows");
    }
}
