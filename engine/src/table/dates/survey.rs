//! What a whole column's dates show of their order, and the column read in one.

use super::DateOrder::{self, DayFirst, MonthFirst, YearFirst};
use super::century::{Century, ShortYears};
use super::spelling::{Day, Reading, read_as_date};

/// Fewer dates could be in order by chance.
const FEWEST_STEPS_IN_ORDER: usize = 5;
/// The first part is the day if it takes this many values, up to 30 or 31.
const MANY_DAYS: u32 = 16;
/// The last part needs more, because a year in front is the rarer custom.
const NEARLY_ALL_DAYS: u32 = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The order makes no difference.
    Plain,
    Needs(DateOrder),
    Open,
}

/// The dates as one order reads them.
#[derive(Clone, Copy, Debug, Default)]
struct Trial {
    has_failed: bool,
    short_years: ShortYears,
    /// A bit for each day of the month that occurs.
    days: u32,
    previous: Option<Day>,
    rises: usize,
    falls: usize,
}

impl Trial {
    fn add(&mut self, day: Option<Day>) {
        let Some(day) = day else {
            self.has_failed = true;
            return;
        };
        let Some(digits) = day.two_digit_year() else {
            return;
        };
        self.short_years.add(digits);
        self.days |= 1 << day.day;
        if let Some(previous) = self.previous.replace(day) {
            let date = |day: Day| day.date(Century::WITH_ALL_LEAP_YEARS);
            self.rises += usize::from(date(day) > date(previous));
            self.falls += usize::from(date(day) < date(previous));
        }
    }

    fn is_in_order(&self) -> bool {
        self.rises.min(self.falls) == 0 && self.rises.max(self.falls) >= FEWEST_STEPS_IN_ORDER
    }

    fn fills_a_month(&self, fewest_days: u32) -> bool {
        self.days.count_ones() >= fewest_days && self.days >= 1 << 30
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Survey {
    trials: [Trial; DateOrder::ALL.len()],
    month_first_differs: bool,
    year_first_differs: bool,
    /// Some first part is 0 or above 31. A slip such as `31/04/24` is no such proof.
    starts_with_year: bool,
}

impl Survey {
    /// `None` unless every cell is a date under one order.
    pub fn of(readings: impl IntoIterator<Item = Option<Reading>>) -> Option<Self> {
        let mut survey = Self::default();
        for reading in readings {
            survey.add(&reading?);
        }
        let mut orders = DateOrder::ALL.into_iter();
        orders.any(|order| survey.allows(order)).then_some(survey)
    }

    fn add(&mut self, reading: &Reading) {
        for order in DateOrder::ALL {
            self.trials[order as usize].add(reading.day(order));
        }
        if reading.is_day_first_by_custom {
            return;
        }
        let differs = |order| reading.day(order) != reading.day(DayFirst);
        self.month_first_differs |= differs(MonthFirst);
        self.year_first_differs |= differs(YearFirst);
        let year = reading.day(YearFirst).and_then(Day::two_digit_year);
        self.starts_with_year |= matches!(year, Some(0 | 32..)) && differs(YearFirst);
    }

    fn trial(&self, order: DateOrder) -> &Trial {
        &self.trials[order as usize]
    }

    pub fn allows(&self, order: DateOrder) -> bool {
        !self.trial(order).has_failed
    }

    pub fn short_years(&self, order: DateOrder) -> ShortYears {
        self.trial(order).short_years
    }

    pub fn verdict(&self) -> Verdict {
        let may_be_year_first = self.allows(YearFirst) && self.year_first_differs;
        if may_be_year_first && self.shows_year_first() {
            return Verdict::Needs(YearFirst);
        }
        if may_be_year_first && !self.shows_year_last() {
            return Verdict::Open;
        }
        match (self.allows(DayFirst), self.allows(MonthFirst)) {
            (true, true) if !self.month_first_differs => Verdict::Plain,
            (true, false) => Verdict::Needs(DayFirst),
            (false, true) => Verdict::Needs(MonthFirst),
            _ => Verdict::Open,
        }
    }

    fn shows_year_first(&self) -> bool {
        let ends_with_day = self.trial(YearFirst).fills_a_month(NEARLY_ALL_DAYS)
            && !self.trial(DayFirst).fills_a_month(MANY_DAYS);
        self.starts_with_year || ends_with_day
    }

    /// Being in order tells nothing the other way round, since dates sorted as text look so.
    fn shows_year_last(&self) -> bool {
        let day_first = self.trial(DayFirst);
        let year_first = self.trial(YearFirst);
        (day_first.fills_a_month(MANY_DAYS) && !year_first.fills_a_month(MANY_DAYS))
            || (day_first.is_in_order() && !year_first.is_in_order())
    }

    /// The order to read the cells in, given what is known from elsewhere.
    pub fn order(&self, otherwise: Option<DateOrder>) -> Option<DateOrder> {
        match self.verdict() {
            Verdict::Plain => Some(DayFirst),
            Verdict::Needs(order) => Some(order),
            Verdict::Open => otherwise.filter(|&order| self.allows(order)),
        }
    }
}

/// Each text as days; missing where it is no date in this order.
pub fn read_dates(texts: &[String], order: DateOrder, century: Century) -> Vec<f64> {
    let days = |text: &String| read_as_date(text)?.under(order, century);
    texts
        .iter()
        .map(|text| days(text).unwrap_or(f64::NAN))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::dates::read_date;

    fn verdict(cells: &str) -> Option<Verdict> {
        Survey::of(cells.split(' ').map(read_date)).map(|survey| survey.verdict())
    }

    #[test]
    fn the_whole_column_settles_the_order() {
        let month_ends = "31/01/24 29/02/24 31/03/24 30/04/24 31/05/24 30/06/24";
        for (cells, expected) in [
            ("03/04/2024", Verdict::Open),
            ("03/04/2024 03/14/2024", Verdict::Needs(MonthFirst)),
            ("24/01/13 24/01/14", Verdict::Open),
            ("24/01/13 5/1/14", Verdict::Needs(DayFirst)),
            ("24/01/13 98/01/14", Verdict::Needs(YearFirst)),
            ("24/01/13 31/04/13", Verdict::Open),
            ("24.01.13", Verdict::Plain),
            (month_ends, Verdict::Needs(DayFirst)),
        ] {
            assert_eq!(verdict(cells), Some(expected), "{cells}");
        }
        assert_eq!(verdict("14/03/2024 03/14/2024"), None);
    }
}
