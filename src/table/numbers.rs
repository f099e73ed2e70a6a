//! Numbers as people write them: `1,200.50`, `(300)`, `12,5 %`, `€ 1.234`.

/// In a column of numbers these mean "missing", in any letter case.
const MISSING_MARKS: [&str; 12] = [
    "", "na", "n/a", "nan", "null", "#n/a", "?", ".", "*", "-", "–", "—",
];
const CURRENCIES: [&str; 16] = [
    "US$", "R$", "$", "€", "£", "¥", "₹", "₩", "₽", "USD", "EUR", "GBP", "CHF", "kr", "zł", "Kč",
];

pub fn is_missing_mark(cell: &str) -> bool {
    cell.len() <= 4
        && MISSING_MARKS
            .iter()
            .any(|mark| mark.eq_ignore_ascii_case(cell))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub fn named(word: &str) -> crate::error::Result<Self> {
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
    pub bracketed: bool,
}

impl Reading {
    pub fn under(&self, mark: DecimalMark) -> Option<f64> {
        if mark == DecimalMark::Point {
            self.point
        } else {
            self.comma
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
    // East Asian keyboards type full-width forms of digits and signs.
    let narrow = |wide: char| {
        char::from_u32((wide as u32).wrapping_sub(0xFEE0)).filter(char::is_ascii_graphic)
    };
    if !cell.is_ascii() && cell.chars().any(|character| narrow(character).is_some()) {
        return read_number(
            &cell
                .chars()
                .map(|character| narrow(character).unwrap_or(character))
                .collect::<String>(),
        );
    }
    let mut reading = Reading::default();
    let (mut rest, mut negative, mut signed) = (cell.trim(), false, false);
    while !(rest.starts_with(char::is_numeric) && rest.ends_with(char::is_numeric)) {
        let around = |sign: &str| rest.strip_prefix(sign).or_else(|| rest.strip_suffix(sign));
        let unit = CURRENCIES
            .into_iter()
            .chain(["%"])
            .find_map(|sign| Some((sign, around(sign)?)));
        let bracketed = rest
            .strip_prefix('(')
            .and_then(|inner| inner.strip_suffix(')'));
        let minus = bracketed.or_else(|| ["-", "−", "–"].into_iter().find_map(around));
        rest = match (unit, minus, rest.strip_prefix('+')) {
            (Some((sign, inner)), ..) if reading.sign.is_none() => {
                reading.sign = Some(sign);
                inner
            }
            (_, Some(inner), _) | (_, _, Some(inner)) if !signed => {
                (signed, negative, reading.bracketed) =
                    (true, minus.is_some(), bracketed.is_some());
                inner
            }
            _ => break,
        }
        .trim();
    }
    let value = |decimal: char, group: char| {
        magnitude(rest, decimal, group).map(|value| if negative { -value } else { value })
    };
    reading.point = value('.', ',');
    // Nobody writes $1,200 for a dollar and twenty cents.
    reading.comma = value(',', '.').filter(|_| {
        reading.point.is_none() || !matches!(reading.sign, Some("$" | "£")) || !rest.contains(',')
    });
    reading.point.or(reading.comma).map(|_| reading)
}

fn magnitude(text: &str, decimal: char, group: char) -> Option<f64> {
    if text
        .bytes()
        .all(|byte| byte.is_ascii_digit() || (byte == b'.' && decimal == '.'))
    {
        return text.parse().ok();
    }
    if text.eq_ignore_ascii_case("inf") || text.eq_ignore_ascii_case("infinity") {
        return Some(f64::INFINITY);
    }
    let (mantissa, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let (whole, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
    let groups: Vec<&str> = whole
        .split([group, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'])
        .collect();
    let well_grouped = match &groups[..] {
        [first, middle @ .., last] => {
            // Groups of two before the last are Indian lakhs and crores.
            let all_of =
                |length| middle.iter().all(|group| group.len() == length) && first.len() <= length;
            !first.is_empty()
                && !first.starts_with('0')
                && last.len() == 3
                && (all_of(3) || (all_of(2) && whole.contains(',')))
        }
        _ => true,
    };
    let all_digits = groups
        .iter()
        .chain([&fraction])
        .all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
    (well_grouped && all_digits).then(|| {
        format!("{}.{fraction}{exponent}", groups.concat())
            .parse()
            .ok()
    })?
}

/// What a whole column's cells allow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Survey {
    pub needs_point: bool,
    pub needs_comma: bool,
    /// Cells like `1,234`, and cells like `1.234`.
    pub ambiguous_comma: bool,
    pub ambiguous_point: bool,
    pub sign: Option<&'static str>,
    pub bracketed: bool,
}

impl Survey {
    /// `None` unless every cell is a number, in one unit and under one decimal mark.
    pub fn of<'a>(cells: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let mut survey = Self::default();
        let mut has_bare_number = false;
        for cell in cells {
            let reading = read_number(cell)?;
            if is_too_long_for_a_number(cell)
                || survey.sign.zip(reading.sign).is_some_and(|(a, b)| a != b)
            {
                return None;
            }
            survey.needs_point |= reading.comma.is_none();
            survey.needs_comma |= reading.point.is_none();
            survey.ambiguous_comma |= reading.is_ambiguous() && cell.contains(',');
            survey.ambiguous_point |= reading.is_ambiguous() && cell.contains('.');
            survey.sign = survey.sign.or(reading.sign);
            survey.bracketed |= reading.bracketed;
            has_bare_number |= reading.sign.is_none() && reading.point != Some(0.0);
        }
        // Beside 10%, a bare 0.2 could be a fifth or a five-hundredth.
        let mixes_shares = has_bare_number && survey.sign == Some("%");
        (!(mixes_shares || survey.needs_point && survey.needs_comma)).then_some(survey)
    }

    pub fn evidence(&self) -> Option<DecimalMark> {
        self.needs_point
            .then_some(DecimalMark::Point)
            .or(self.needs_comma.then_some(DecimalMark::Comma))
    }
}

/// A long identifier, whose last digits a floating-point number would lose.
fn is_too_long_for_a_number(cell: &str) -> bool {
    cell.len() > 15
        && cell.bytes().all(|byte| byte.is_ascii_digit())
        && cell
            .parse::<f64>()
            .is_ok_and(|value| format!("{value:.0}") != cell.trim_start_matches('0') && value > 0.0)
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

    #[test]
    fn a_column_of_mixed_units_or_long_identifiers_is_not_numbers() {
        for cells in [
            ["$1", "€1"],
            ["10%", "0.2"],
            ["1.5", "1,5"],
            ["1", "9007199254740993"],
        ] {
            assert!(Survey::of(cells).is_none(), "{cells:?}");
        }
    }
}
