//! Labels that are spelt like numbers.

use super::is_digits;
use crate::table::wholes::is_rounded_as_number;

/// Every whole number of this many digits is a floating-point number.
const EXACT_DIGITS: usize = f64::DIGITS as usize;
/// Few questions offer more answers.
const MOST_CHOICES: u8 = 30;

/// Whether it starts with a zero and three digits in all, as `007` does. A month `01` is a number.
pub fn is_code(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'0', b'0'..=b'9', b'0'..=b'9', ..])
}

/// `1E5`, which may be a well or a gene as much as a power of ten.
pub fn is_code_or_power(cell: &str) -> bool {
    let is_whole = |part: &str| !part.is_empty() && is_digits(part);
    let parts = cell.split_once(['e', 'E']);
    parts.is_some_and(|(before, after)| is_whole(before) && is_whole(after))
}

/// `3` or `1,3`, as the answers to a question of several choices are written.
pub fn is_comma_list(cell: &str) -> bool {
    let mut answers = cell.split(',').map(str::trim_start);
    answers.all(|answer| !answer.is_empty() && is_digits(answer))
}

/// Such a list as a form writes it: small numbers in rising order.
pub fn is_choice_list(cell: &str) -> bool {
    let choice = |answer: &str| answer.parse::<u8>().ok().filter(|&it| it <= MOST_CHOICES);
    let choices: Option<Vec<u8>> = cell.split(',').map(choice).collect();
    choices.is_some_and(|choices| choices.is_sorted_by(|a, b| a < b))
}

/// Digits that are beyond 64 bits, or whose last a floating-point number would lose.
pub fn is_long_identifier(cell: &str) -> bool {
    cell.len() > EXACT_DIGITS
        && is_digits(cell.strip_prefix(['-', '+']).unwrap_or(cell))
        && cell.parse().ok().is_none_or(is_rounded_as_number)
}
