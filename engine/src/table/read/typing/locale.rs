//! How a file writes its numbers and dates, for the columns that leave it open.

use super::numeric::Numbers;
use super::origin::Origin;
use crate::table::dates::{self, DateOrder, Verdict};
use crate::table::numbers::DecimalMark;
use crate::table::read::options::{Options, Separator};

/// What one column needs, and so shows of its file.
#[derive(Clone, Copy)]
pub enum Evidence<'a> {
    Point,
    Comma(&'a Numbers),
    Order(DateOrder),
}

pub struct Locale<'a> {
    pub options: &'a Options,
    pub origin: Origin,
    /// What the columns agree on.
    decimal_mark: Option<DecimalMark>,
    /// Likewise.
    date_order: Option<DateOrder>,
    /// Whether a column like `1.234` needs evidence before it is read with a decimal point.
    is_point_in_doubt: bool,
    /// Whether `1,3` is more likely a list of answers than a decimal.
    has_lists: bool,
    /// Commas part the cells, and the only sign of a decimal comma could be a list. That is too
    /// little to make `1.234` a thousand.
    is_comma_unproven: bool,
}

impl<'a> Locale<'a> {
    pub fn shown_by(columns: &[Evidence], origin: Origin, options: &'a Options) -> Self {
        let mut with_points = 0;
        let mut with_commas = Vec::new();
        let mut orders = Vec::new();
        for evidence in columns {
            match *evidence {
                Evidence::Point => with_points += 1,
                Evidence::Comma(numbers) => with_commas.push(numbers),
                Evidence::Order(order) => orders.push(order),
            }
        }
        // Semicolons are the custom where commas are decimal marks.
        let has_semicolons = origin == Origin::Delimited(Separator::Byte(b';'));
        let has_lists = with_points > 0 && !(has_semicolons && with_commas.len() > with_points);
        let has_commas = with_commas
            .iter()
            .any(|numbers| !numbers.are_lists(has_lists));
        let is_comma_unproven = origin == Origin::Delimited(Separator::Byte(b','))
            && has_commas
            && with_commas.iter().all(|numbers| numbers.could_be_lists());
        Self {
            options,
            origin,
            decimal_mark: match (with_points > 0, has_commas) {
                (true, false) => Some(DecimalMark::Point),
                (false, true) => Some(DecimalMark::Comma),
                _ => None,
            },
            date_order: unanimous(orders.into_iter()),
            is_point_in_doubt: has_commas || has_semicolons,
            has_lists,
            is_comma_unproven,
        }
    }

    /// The one that was given, or that the columns agree on.
    pub fn decimal_mark(&self) -> Option<DecimalMark> {
        self.options.decimal.or(self.decimal_mark)
    }

    /// `None` if the decimal mark is open, or at odds with the option.
    pub fn decimal_mark_of(&self, numbers: &Numbers) -> Option<DecimalMark> {
        let survey = &numbers.survey;
        if let Some(given) = self.options.decimal {
            let is_allowed = survey.evidence().is_none_or(|needed| needed == given);
            return is_allowed.then_some(given);
        }
        if numbers.are_lists(self.has_lists) {
            return None;
        }
        if self.is_comma_unproven && survey.ambiguous_point {
            return survey.evidence();
        }
        let is_open = survey.ambiguous_comma || (survey.ambiguous_point && self.is_point_in_doubt);
        let usual = (!is_open).then_some(DecimalMark::Point);
        survey.evidence().or(self.decimal_mark).or(usual)
    }

    /// `None` if the order is open, or at odds with the option.
    pub fn date_order_of(&self, survey: &dates::Survey) -> Option<DateOrder> {
        match self.options.dates {
            Some(given) if survey.allows(given) => Some(given),
            Some(_) if survey.verdict() != Verdict::Plain => None,
            _ => survey.order(self.date_order),
        }
    }
}

fn unanimous<T: PartialEq>(mut votes: impl Iterator<Item = T>) -> Option<T> {
    let first = votes.next()?;
    votes.all(|vote| vote == first).then_some(first)
}
