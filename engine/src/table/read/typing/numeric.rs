//! Columns of numbers, be they stored or spelt.

use super::missing::{NonMissing, blank_declared};
use super::origin::Origin;
use crate::table::numbers::{
    DecimalMark, Survey, is_choice_list, is_code, is_code_or_power, is_comma_list,
    is_long_identifier, read_number,
};
use crate::table::read::cell::Cell;
use crate::table::read::options::Options;
use crate::table::read::remarks::Remark;
use crate::table::types::Kind;
use crate::table::vector::Vector;
use crate::table::wholes::{is_rounded_as_number, is_short_whole};

/// What a column of numbers holds.
#[derive(Default)]
pub struct Numbers {
    pub survey: Survey,
    has_text: bool,
    has_stored: bool,
    has_stored_fraction: bool,
    /// Some cell is more than the digits of a whole number.
    has_other_than_wholes: bool,
    /// Some text is more than digits between commas.
    has_other_than_lists: bool,
    /// Some text is more than small numbers in rising order.
    has_other_than_choices: bool,
    has_long_identifier: bool,
    has_point: bool,
    has_comma: bool,
    has_exponent: bool,
}

impl Numbers {
    /// `None` unless every cell is a number, in one unit and under one decimal mark, and none
    /// would lose a digit.
    pub fn survey(present: NonMissing) -> Option<Self> {
        let mut numbers = Self::default();
        for cell in present.cells() {
            numbers.add(&cell)?;
        }
        let loses_digits = numbers.has_long_identifier && numbers.has_other_than_wholes;
        (numbers.survey.is_consistent() && !loses_digits).then_some(numbers)
    }

    fn add(&mut self, cell: &Cell) -> Option<()> {
        self.has_other_than_wholes = self.has_other_than_wholes || whole_of(cell).is_none();
        match *cell {
            Cell::Text(ref text) => self.add_text(text)?,
            Cell::Number(value) => self.add_stored(value, None),
            Cell::Percentage(value) => self.add_stored(value, Some("%")),
            Cell::Whole(whole) => {
                self.has_long_identifier |= is_rounded_as_number(whole);
                self.add_stored(whole as f64, None);
            }
            _ => return None,
        }
        Some(())
    }

    fn add_text(&mut self, text: &str) -> Option<()> {
        if is_code(text) {
            return None;
        }
        self.survey.add(text, &read_number(text)?);
        self.has_text = true;
        self.has_other_than_lists = self.has_other_than_lists || !is_comma_list(text);
        self.has_other_than_choices = self.has_other_than_choices || !is_choice_list(text);
        self.has_long_identifier |= is_long_identifier(text);
        for byte in text.bytes() {
            self.has_point |= byte == b'.';
            self.has_comma |= byte == b',';
            self.has_exponent |= byte.eq_ignore_ascii_case(&b'e');
        }
        Some(())
    }

    fn add_stored(&mut self, value: f64, unit: Option<&'static str>) {
        self.survey.add_unit(unit, value == 0.0);
        self.has_stored = true;
        self.has_stored_fraction |= value.fract() != 0.0;
    }

    /// Whether any cell has a point or a comma.
    pub fn has_marks(&self) -> bool {
        self.has_point || self.has_comma
    }

    fn needs_point(&self) -> bool {
        self.survey.evidence() == Some(DecimalMark::Point)
    }

    fn needs_comma(&self) -> bool {
        self.survey.evidence() == Some(DecimalMark::Comma)
    }

    pub fn may_have_decimal_comma(&self) -> bool {
        self.needs_comma() || (self.survey.ambiguous_comma && !self.needs_point())
    }

    pub fn could_be_lists(&self) -> bool {
        self.needs_comma() && !self.has_other_than_lists
    }

    /// Whether its commas may well part answers. A spreadsheet stores a lone answer as a number
    /// and several as text, so that is a sign too.
    pub fn are_lists(&self, file_has_lists: bool) -> bool {
        let has_lone_answers = self.has_stored && !self.has_stored_fraction;
        let is_from_a_form = has_lone_answers && !self.has_other_than_choices;
        self.could_be_lists() && (file_has_lists || is_from_a_form)
    }

    /// `None` if the column stays text.
    pub fn typed(
        &self,
        present: NonMissing,
        mark: DecimalMark,
        origin: Origin,
        options: &Options,
    ) -> Option<(Vector, Vec<Remark>)> {
        let mut remarks = self.spellings(mark);
        if present.are_all(is_code_or_power) {
            if origin == Origin::Typed {
                return None;
            }
            remarks.push(Remark::CodesOrPowers);
        }
        if self.has_text && origin == Origin::Typed {
            remarks.push(Remark::phrase("numbers stored as text"));
        }
        if (self.has_text || self.has_stored) && !self.has_other_than_wholes {
            let wholes = present.rows().map(|row| whole_of(&row?));
            return Some((Vector::wholes(wholes), remarks));
        }
        let mut values = present.values(|cell| value_of(cell, mark))?;
        blank_declared(&mut values, options);
        let (has_decimals, _) = self.decimal_and_thousands_marks(mark);
        let looks_whole = !has_decimals && !self.has_exponent;
        Some((numbers_as_written(values, looks_whole), remarks))
    }

    /// Whether the text has either.
    fn decimal_and_thousands_marks(&self, mark: DecimalMark) -> (bool, bool) {
        match mark {
            DecimalMark::Point => (self.has_point, self.has_comma),
            DecimalMark::Comma => (self.has_comma, self.has_point),
        }
    }

    fn spellings(&self, mark: DecimalMark) -> Vec<Remark> {
        let (has_decimals, has_thousands) = self.decimal_and_thousands_marks(mark);
        let mut spellings = Vec::new();
        if mark == DecimalMark::Comma && has_decimals {
            spellings.push(Remark::phrase("decimal commas"));
        }
        if has_thousands {
            spellings.push(Remark::phrase("thousands marks"));
        }
        match self.survey.sign {
            Some("%") => spellings.push(Remark::phrase("percentages (10% is 10)")),
            Some(sign) => spellings.push(Remark::Phrase(format!("currency signs ({sign})"))),
            None => {}
        }
        if self.survey.bracketed {
            spellings.push(Remark::phrase("negatives in brackets"));
        }
        spellings
    }
}

/// With a plus, a long identifier is a telephone number, and text keeps the sign.
fn whole_of(cell: &Cell) -> Option<i64> {
    match *cell {
        Cell::Text(ref text) if !text.starts_with('+') => text.parse().ok(),
        Cell::Number(value) if is_short_whole(value) => Some(value as i64),
        Cell::Whole(whole) => Some(whole),
        _ => None,
    }
}

fn value_of(cell: &Cell, mark: DecimalMark) -> Option<f64> {
    match *cell {
        Cell::Text(ref text) => read_number(text)?.under(mark),
        Cell::Number(value) | Cell::Percentage(value) => Some(value),
        Cell::Whole(whole) => Some(whole as f64),
        _ => None,
    }
}

pub fn numbers_as_written(values: Vec<f64>, looks_whole: bool) -> Vector {
    if looks_whole && values.iter().any(|value| !value.is_nan()) {
        Vector::wholes_or_numbers(values)
    } else {
        Vector::new(Kind::Number, values)
    }
}
