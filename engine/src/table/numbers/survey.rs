//! What a whole column's numbers show of their decimal mark and their unit.

use super::{DecimalMark, Reading};

#[derive(Clone, Copy, Debug, Default)]
pub struct Survey {
    needs_point: bool,
    needs_comma: bool,
    /// It has cells like `1,234`.
    pub ambiguous_comma: bool,
    /// It has cells like `1.234`.
    pub ambiguous_point: bool,
    /// The first currency or `%`.
    pub sign: Option<&'static str>,
    has_other_sign: bool,
    /// Other than zero, which is the same in every unit.
    has_bare_number: bool,
    pub bracketed: bool,
}

impl Survey {
    pub fn add(&mut self, cell: &str, reading: &Reading) {
        self.needs_point |= reading.comma.is_none();
        self.needs_comma |= reading.point.is_none();
        if reading.is_ambiguous() {
            self.ambiguous_comma |= cell.contains(',');
            self.ambiguous_point |= cell.contains('.');
        }
        self.bracketed |= reading.bracketed;
        self.add_unit(reading.sign, reading.point.or(reading.comma) == Some(0.0));
    }

    /// All that a stored number shows.
    pub fn add_unit(&mut self, sign: Option<&'static str>, is_zero: bool) {
        self.sign = self.sign.or(sign);
        self.has_other_sign |= sign.is_some() && sign != self.sign;
        self.has_bare_number |= sign.is_none() && !is_zero;
    }

    /// Beside 10%, a bare 0.2 could be a fifth or a five-hundredth.
    pub fn mixes_units(&self) -> bool {
        self.has_other_sign || (self.has_bare_number && self.sign == Some("%"))
    }

    /// Whether the numbers have one unit and one decimal mark.
    pub fn is_consistent(&self) -> bool {
        let mixes_marks = self.needs_point && self.needs_comma;
        !mixes_marks && !self.mixes_units()
    }

    /// The only decimal mark that the column allows.
    pub fn evidence(&self) -> Option<DecimalMark> {
        if self.needs_point {
            Some(DecimalMark::Point)
        } else if self.needs_comma {
            Some(DecimalMark::Comma)
        } else {
            None
        }
    }
}
