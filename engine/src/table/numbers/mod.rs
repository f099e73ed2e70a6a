//! Numbers as people write them: `1,200.50`, `(300)`, `12,5 %`, `€ 1.234`.

mod labels;
mod marks;
mod survey;

pub use labels::{is_choice_list, is_code, is_code_or_power, is_comma_list, is_long_identifier};
pub use marks::{is_missing_mark, is_usual_missing_mark, without_footnote};
pub use survey::Survey;

use crate::error::Result;
use serde::{Deserialize, Serialize};

const CURRENCIES: [&str; 16] = [
    "US$", "R$", "$", "€", "£", "¥", "₹", "₩", "₽", "USD", "EUR", "GBP", "CHF", "kr", "zł", "Kč",
];
const MINUS_SIGNS: [&str; 3] = ["-", "−", "–"];
/// How far above its ASCII character Unicode puts a full-width form.
const FULL_WIDTH_OFFSET: u32 = 0xFEE0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub fn named(word: &str) -> Result<Self> {
        match word {
            "." | "point" | "dot" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => refuse!("{word} is no decimal mark"; "write decimal=\".\" or decimal=\",\""),
        }
    }
}

/// A cell's value under each decimal mark that it allows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    pub point: Option<f64>,
    pub comma: Option<f64>,
    /// A currency or `%`.
    pub sign: Option<&'static str>,
    /// Negative as accountants write it: `(300)`.
    pub bracketed: bool,
}

impl Reading {
    pub fn under(&self, mark: DecimalMark) -> Option<f64> {
        match mark {
            DecimalMark::Point => self.point,
            DecimalMark::Comma => self.comma,
        }
    }

    /// The only decimal mark that the cell allows.
    pub fn evidence(&self) -> Option<DecimalMark> {
        match (self.point, self.comma) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    pub fn is_ambiguous(&self) -> bool {
        self.evidence().is_none() && self.point != self.comma
    }
}

pub fn is_number(cell: &str) -> bool {
    read_number(cell).is_some()
}

pub fn read_number(cell: &str) -> Option<Reading> {
    read_plain(cell).or_else(|| read_adorned(cell))
}

/// `-12.5` or `1e-3`, as nearly all numbers are written.
fn read_plain(cell: &str) -> Option<Reading> {
    // The parser would take `nan` too.
    if !cell.ends_with(|last: char| last.is_ascii_digit()) {
        return None;
    }
    let value: f64 = cell.parse().ok()?;
    let comma = match cell.trim_start_matches(['-', '+']).split_once('.') {
        None => Some(value),
        Some((whole, fraction)) if is_well_grouped(whole, &[whole, fraction]) => {
            is_digits(fraction).then(|| (1000.0 * value).round())
        }
        Some(_) => None,
    };
    Some(Reading {
        point: Some(value),
        comma,
        ..Reading::default()
    })
}

fn read_adorned(cell: &str) -> Option<Reading> {
    // East Asian keyboards type full-width forms of digits and signs.
    if !cell.is_ascii() && cell.chars().any(|c| from_full_width(c).is_some()) {
        let narrow = cell.chars().map(|c| from_full_width(c).unwrap_or(c));
        return read_number(&narrow.collect::<String>());
    }
    let Affixed {
        digits,
        unit,
        polarity,
    } = Affixed::split(cell);
    let is_negative = matches!(polarity, Some(Polarity::Minus | Polarity::Brackets));
    let signed = |value: f64| if is_negative { -value } else { value };
    let point = magnitude(digits, DecimalMark::Point).map(signed);
    // Nobody writes $1,200 for a dollar and twenty cents.
    let comma = if point.is_some() && matches!(unit, Some("$" | "£")) && digits.contains(',') {
        None
    } else {
        magnitude(digits, DecimalMark::Comma).map(signed)
    };
    (point.is_some() || comma.is_some()).then_some(Reading {
        point,
        comma,
        sign: unit,
        bracketed: polarity == Some(Polarity::Brackets),
    })
}

fn from_full_width(character: char) -> Option<char> {
    char::from_u32((character as u32).wrapping_sub(FULL_WIDTH_OFFSET))
        .filter(char::is_ascii_graphic)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Polarity {
    Plus,
    Minus,
    Brackets,
}

/// A cell's digits, and what stands around them.
struct Affixed<'a> {
    digits: &'a str,
    unit: Option<&'static str>,
    polarity: Option<Polarity>,
}

impl<'a> Affixed<'a> {
    /// Takes off at most one unit and one polarity, in either order: `-$300` and `$-300`.
    fn split(cell: &'a str) -> Self {
        let mut digits = cell.trim();
        let mut unit = None;
        let mut polarity = None;
        while !(digits.starts_with(char::is_numeric) && digits.ends_with(char::is_numeric)) {
            if unit.is_none()
                && let Some((found, inner)) = strip_unit(digits)
            {
                unit = Some(found);
                digits = inner.trim();
            } else if polarity.is_none()
                && let Some((found, inner)) = strip_polarity(digits)
            {
                polarity = Some(found);
                digits = inner.trim();
            } else {
                break;
            }
        }
        Self {
            digits,
            unit,
            polarity,
        }
    }
}

fn strip_either_end<'a>(text: &'a str, affix: &str) -> Option<&'a str> {
    text.strip_prefix(affix)
        .or_else(|| text.strip_suffix(affix))
}

fn strip_unit(text: &str) -> Option<(&'static str, &str)> {
    let mut units = CURRENCIES.into_iter().chain(["%"]);
    units.find_map(|unit| Some((unit, strip_either_end(text, unit)?)))
}

fn strip_polarity(text: &str) -> Option<(Polarity, &str)> {
    if let Some(opened) = text.strip_prefix('(')
        && let Some(inner) = opened.strip_suffix(')')
    {
        return Some((Polarity::Brackets, inner));
    }
    for minus in MINUS_SIGNS {
        if let Some(inner) = strip_either_end(text, minus) {
            return Some((Polarity::Minus, inner));
        }
    }
    Some((Polarity::Plus, text.strip_prefix('+')?))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn magnitude(text: &str, mark: DecimalMark) -> Option<f64> {
    let is_plain = |byte: u8| byte.is_ascii_digit() || (byte == b'.' && mark == DecimalMark::Point);
    if text.bytes().all(is_plain) {
        return text.parse().ok();
    }
    if text.eq_ignore_ascii_case("inf") || text.eq_ignore_ascii_case("infinity") {
        return Some(f64::INFINITY);
    }
    if !text.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '.' | ',')) {
        return None;
    }
    let (decimal, thousands) = match mark {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    let (mantissa, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let (whole, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
    let groups: Vec<&str> = whole
        .split([thousands, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'])
        .collect();
    let is_valid = is_well_grouped(whole, &groups)
        && groups.iter().all(|group| is_digits(group))
        && is_digits(fraction);
    if !is_valid {
        return None;
    }
    let plain = format!("{}.{fraction}{exponent}", groups.concat());
    plain.parse().ok()
}

fn is_well_grouped(whole: &str, groups: &[&str]) -> bool {
    let [first, middle @ .., last] = groups else {
        return true;
    };
    let is_grouped_by =
        |length| first.len() <= length && middle.iter().all(|group| group.len() == length);
    // Groups of two before the last are Indian lakhs and crores.
    !first.is_empty()
        && !first.starts_with('0')
        && last.len() == 3
        && (is_grouped_by(3) || (is_grouped_by(2) && whole.contains(',')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_give_their_values() {
        let both = |cell: &str| read_number(cell).map(|reading| (reading.point, reading.comma));
        assert_eq!(both("$1,200.50"), Some((Some(1200.5), None)));
        assert_eq!(both("1.234,5 €"), Some((None, Some(1234.5))));
        assert_eq!(both("1,234"), Some((Some(1234.0), Some(1.234))));
        assert_eq!(both("-1.005"), Some((Some(-1.005), Some(-1005.0))));
        assert_eq!(both("0,234"), Some((None, Some(0.234))));
        assert_eq!(both("12,34,567"), Some((Some(1234567.0), None)));
        assert_eq!(both("-1,5E-3"), Some((None, Some(-0.0015))));
        for cell in [
            "(300)", "−300", "300-", "-$300", "$-300", "($300)", "- 300 %",
        ] {
            assert_eq!(both(cell), Some((Some(-300.0), Some(-300.0))), "{cell}");
        }
        assert_eq!(both("1 234 567"), Some((Some(1234567.0), Some(1234567.0))));
        for cell in [
            "3 2", "1,2,3", "--1", "1-2", "12 kg", "", "$", "e5", "1e", "10.0.0.1", "nan",
        ] {
            assert_eq!(both(cell), None, "{cell}");
        }
    }
}
