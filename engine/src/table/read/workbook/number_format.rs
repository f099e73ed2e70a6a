//! What a cell's format says that its number means.

use crate::table::read::cell::Cell;

/// Up to this size every whole number is exact as a float.
const LARGEST_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
/// How LibreOffice exports a number that it shows as a truth value.
const TRUTH_CODE: &str = r#""TRUE";"TRUE";"FALSE""#;

#[derive(Clone, Debug, PartialEq)]
pub enum NumberFormat {
    Plain,
    Percentage,
    Truth,
    /// Zeros that stand for digits, and hyphens, as in `00000-0000`.
    Digits(String),
    Date,
    DateTime,
    Time,
}

impl NumberFormat {
    /// Of the formats that a file names by number alone.
    pub fn built_in(id: u32) -> Self {
        match id {
            9 | 10 => Self::Percentage,
            18..=21 | 32 | 33 | 45..=47 => Self::Time,
            22 => Self::DateTime,
            14..=17 | 27..=36 | 50..=58 => Self::Date,
            _ => Self::Plain,
        }
    }

    /// Of a code such as `0.0%` or `h:mm`.
    pub fn of_code(code: &str) -> Self {
        if code == TRUTH_CODE {
            return Self::Truth;
        }
        let symbols = symbols_of(code);
        let has_time = symbols.contains(['h', 's']);
        let has_date = symbols.contains(['d', 'y']) || symbols.contains("mmm");
        let is_digits = symbols.starts_with("00") && symbols.chars().all(|c| "0-".contains(c));
        match (has_date, has_time) {
            (true, true) => Self::DateTime,
            (true, false) => Self::Date,
            (false, true) => Self::Time,
            _ if symbols.contains('%') => Self::Percentage,
            _ if is_digits => Self::Digits(symbols),
            _ => Self::Plain,
        }
    }

    /// For a number that is no date or time.
    pub fn apply(&self, value: f64) -> Cell<'static> {
        match (self, number(value)) {
            (Self::Percentage, _) => percentage(value),
            (Self::Truth, _) => Cell::Truth(value != 0.0),
            (Self::Digits(pattern), Cell::Whole(whole @ 0..)) => {
                code_or_number(value, &fill(pattern, whole))
            }
            (_, plain) => plain,
        }
    }
}

/// The section for positive numbers, in lower case, without colours, locales and literal text other
/// than hyphens.
fn symbols_of(code: &str) -> String {
    let mut symbols = String::new();
    let mut rest = code.chars().map(|c| c.to_ascii_lowercase());
    while let Some(symbol) = rest.next() {
        match symbol {
            ';' => break,
            '"' => symbols.extend(
                rest.by_ref()
                    .take_while(|&c| c != '"')
                    .filter(|&c| c == '-'),
            ),
            '\\' => symbols.extend(rest.next().filter(|&c| c == '-')),
            '_' | '*' => {
                rest.next();
            }
            '[' => {
                let inside: String = rest.by_ref().take_while(|&c| c != ']').collect();
                if inside.chars().all(|c| "hms".contains(c)) {
                    symbols.push_str(&inside);
                }
            }
            _ => symbols.push(symbol),
        }
    }
    symbols
}

/// Puts the digits in place of the zeros, from the right.
fn fill(pattern: &str, whole: i64) -> String {
    let mut digits = whole.to_string();
    let mut reversed = Vec::new();
    for symbol in pattern.chars().rev() {
        let digit = if symbol == '0' { digits.pop() } else { None };
        reversed.push(digit.unwrap_or(symbol));
    }
    digits.extend(reversed.iter().rev());
    digits
}

fn number(value: f64) -> Cell<'static> {
    if value.fract() == 0.0 && value.abs() <= LARGEST_EXACT {
        Cell::Whole(value as i64)
    } else {
        Cell::Number(value)
    }
}

/// A whole number that is shown with leading zeros or hyphens is a code, as in the sheet's CSV.
pub fn code_or_number(value: f64, shown: &str) -> Cell<'static> {
    let is_digits = shown.chars().all(|c| c.is_ascii_digit() || c == '-');
    let is_padded = shown.len() > 1 && shown.starts_with('0');
    let is_hyphenated = shown.trim_matches('-').contains('-');
    match number(value) {
        Cell::Whole(0..) if is_digits && (is_padded || is_hyphenated) => {
            Cell::Text(shown.to_owned().into())
        }
        plain => plain,
    }
}

/// Moves the decimal point, since 0.07 × 100 is not 7.
pub fn percentage(share: f64) -> Cell<'static> {
    Cell::Percentage(format!("{share}e2").parse().unwrap_or(share))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(code: &str, value: f64) -> Cell<'static> {
        NumberFormat::of_code(code).apply(value)
    }

    #[test]
    fn only_a_bare_percent_sign_scales() {
        assert_eq!(shown("0%", 0.07), Cell::Percentage(7.0));
        assert_eq!(shown("[Red]0.0\\ %;-0.0%", -0.29), Cell::Percentage(-29.0));
        for code in ["0\"%\"", "0\\%", "0_%", "[$%-409]0"] {
            assert_eq!(shown(code, 7.0), Cell::Whole(7), "{code}");
        }
    }

    #[test]
    fn codes_are_what_the_sheet_shows() {
        assert_eq!(shown("00000", 501.0), Cell::Text("00501".into()));
        assert_eq!(shown("00000", 10_001.0), Cell::Whole(10_001));
        assert_eq!(shown("00\\-00", 12_345.0), Cell::Text("123-45".into()));
        assert_eq!(shown("000", 1.5), Cell::Number(1.5));
        assert_eq!(shown("00.0", 1.0), Cell::Whole(1));
    }

    #[test]
    fn times_are_told_from_dates() {
        let of = NumberFormat::of_code;
        assert_eq!(of("[$-F400]h:mm:ss\\ AM/PM"), NumberFormat::Time);
        assert_eq!(of("[hh]:mm"), NumberFormat::Time);
        assert_eq!(of("[$-x-sysdate]dddd"), NumberFormat::Date);
        assert_eq!(of("YYYY-MM-DD HH:MM"), NumberFormat::DateTime);
    }
}
