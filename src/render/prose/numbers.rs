//! Numbers as a reader expects them in a sentence.

use crate::words::{exponent, trimmed};
use std::ops::RangeInclusive;

/// Outside these powers of ten, a reader would have to count zeros.
const PLAIN_POWERS: RangeInclusive<i32> = -5..=14;
/// A number this short may be a year, which takes no thousands mark.
const MOST_UNGROUPED_DIGITS: usize = 4;
/// A number with no more decimals than money has is taken to be exact, and keeps them.
const CENTS: usize = 2;
/// Digits beyond these are rounding error.
const SOUND_DIGITS: usize = 14;

/// A number in figures, with a hyphen for its sign and commas between its thousands.
pub struct Figures {
    mantissa: String,
    power_of_ten: Option<i32>,
}

impl Figures {
    /// To `digits` significant digits, though whole digits and cents are never rounded away.
    pub fn significant(value: f64, digits: usize, is_money: bool) -> Self {
        let power = exponent(value, digits);
        if !PLAIN_POWERS.contains(&power) {
            let text = format!("{value:.*e}", digits.saturating_sub(1));
            let mantissa = text.split('e').next().unwrap_or_default();
            return Self {
                mantissa: without_trailing_zeros(mantissa).to_owned(),
                power_of_ten: Some(power),
            };
        }
        let in_cents = format!("{value:.CENTS$}").parse().unwrap_or(f64::NAN);
        let is_exact = trimmed(in_cents, SOUND_DIGITS) == trimmed(value, SOUND_DIGITS);
        let decimals = match (digits as i32 - 1 - power).max(0) as usize {
            _ if is_exact => CENTS,
            _ if is_money && value.abs() >= 1.0 && power < digits as i32 - 1 => CENTS,
            decimals => decimals,
        };
        let text = format!("{value:.decimals$}");
        let (_, fraction) = without_trailing_zeros(&text)
            .split_once('.')
            .unwrap_or_default();
        match fraction.len() {
            1 if is_money => Self::fixed(value, CENTS),
            decimals => Self::fixed(value, decimals),
        }
    }

    pub fn fixed(value: f64, decimals: usize) -> Self {
        Self::of_digits(&format!("{value:.decimals$}"))
    }

    /// From plain decimal text, such as a whole number that is too long for an `f64`.
    pub fn of_digits(text: &str) -> Self {
        let unsigned = text.trim_start_matches('-');
        let is_zero = unsigned.bytes().all(|byte| b"0.".contains(&byte));
        let mut mantissa = if is_zero { unsigned } else { text }.to_owned();
        let start = mantissa.len() - unsigned.len();
        let point = mantissa.find('.').unwrap_or(mantissa.len());
        if point - start > MOST_UNGROUPED_DIGITS {
            for at in (start + 1..point).rev().skip(2).step_by(3) {
                mantissa.insert(at, ',');
            }
        }
        Self {
            mantissa,
            power_of_ten: None,
        }
    }

    pub fn to_text(&self) -> String {
        let mantissa = self.mantissa.replace('-', "−");
        let Some(power) = self.power_of_ten else {
            return mantissa;
        };
        let raise = |character: char| match character.to_digit(10) {
            Some(digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize),
            None => Some('⁻'),
        };
        let power: String = power.to_string().chars().filter_map(raise).collect();
        // No line breaks at these spaces.
        format!("{mantissa}\u{a0}×\u{a0}10{power}")
    }

    pub fn to_tex(&self) -> String {
        let mantissa = self.mantissa.replace(',', "{,}");
        match self.power_of_ten {
            Some(power) => format!("{mantissa} \\times 10^{{{power}}}"),
            None => mantissa,
        }
    }
}

fn without_trailing_zeros(number: &str) -> &str {
    if number.contains('.') {
        number.trim_end_matches('0').trim_end_matches('.')
    } else {
        number
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_for_reading() {
        for (value, text) in [
            (0.862_244_9, "0.8622"),
            (0.1 + 0.2, "0.3"),
            (-0.0, "0"),
            (1999.0, "1999"),
            (1234.56, "1234.56"),
            (-1_234_567.891, "−1,234,568"),
            (100_000.0, "100,000"),
            (9.99996, "10"),
            (0.000_012_344, "0.00001234"),
            (1.2567e-50, "1.257 × 10⁻⁵⁰"),
            (2e20, "2 × 10²⁰"),
        ] {
            let figures = Figures::significant(value, 4, false);
            assert_eq!(figures.to_text().replace('\u{a0}', " "), text);
        }
    }

    #[test]
    fn money_has_whole_cents() {
        let money = |value| Figures::significant(value, 4, true).to_text();
        assert_eq!(
            [12.5, 5.0, 7.8412, 520.341, 73_610.912, 0.04573].map(money),
            ["12.50", "5", "7.84", "520.34", "73,611", "0.04573"]
        );
    }
}
