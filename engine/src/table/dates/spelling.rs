//! One cell read as a date, in each order that it allows.

use super::century::Century;
use super::clock::{TimeOfDay, read_compact_time, read_time_of_day};
use super::{DateOrder, from_microseconds, month_number};
use chrono::{NaiveDate, NaiveTime, Weekday};
use std::ops::RangeInclusive;

/// In bytes, with weekday, time and zone. It spares long text the attempt.
const LONGEST_DATE: usize = 64;
const ORDINAL_ENDINGS: [&str; 4] = ["st", "nd", "rd", "th"];
/// Outside these years, something like `1234-05` is more likely a code than a month.
const LIKELY_YEARS: RangeInclusive<u16> = 1600..=2200;
/// A weekday, a day, a month and a year.
const MOST_PARTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Year {
    Full(u16),
    TwoDigits(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Day {
    year: Year,
    month: u32,
    pub day: u32,
}

impl Day {
    /// `None` unless the calendar has it.
    fn read(year: &str, month: &str, day: &str) -> Option<Self> {
        let year = match year.len() {
            4 => Year::Full(year.parse().ok()?),
            2 => Year::TwoDigits(year.parse().ok()?),
            _ => return None,
        };
        let month = month.parse().ok().or_else(|| month_number(month))?;
        let mut endings = ORDINAL_ENDINGS.iter();
        let bare_day = endings.find_map(|ending| day.strip_suffix(ending));
        let day = bare_day.unwrap_or(day).parse().ok()?;
        let read = Self { year, month, day };
        read.date(Century::WITH_ALL_LEAP_YEARS).map(|_| read)
    }

    pub fn date(self, century: Century) -> Option<NaiveDate> {
        let year = match self.year {
            Year::Full(year) => year.into(),
            Year::TwoDigits(digits) => century.year(digits),
        };
        NaiveDate::from_ymd_opt(year, self.month, self.day)
    }

    pub fn two_digit_year(self) -> Option<u8> {
        match self.year {
            Year::Full(_) => None,
            Year::TwoDigits(digits) => Some(digits),
        }
    }
}

/// A cell's date under each order that it allows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    day_first: Option<Day>,
    month_first: Option<Day>,
    year_first: Option<Day>,
    /// As in `24.01.13` and `24-Jan-13`, where the year is first only if the user says so.
    pub(super) is_day_first_by_custom: bool,
    pub time: Option<TimeOfDay>,
}

impl Reading {
    pub(super) fn day(&self, order: DateOrder) -> Option<Day> {
        match order {
            DateOrder::DayFirst => self.day_first,
            DateOrder::MonthFirst => self.month_first,
            DateOrder::YearFirst => self.year_first,
        }
    }

    pub fn allows(&self, order: DateOrder) -> bool {
        self.day(order).is_some()
    }

    /// Since 1970, by the cell's own clock.
    pub fn microseconds(&self, order: DateOrder, century: Century) -> Option<i64> {
        let midnight = self.day(order)?.date(century)?.and_time(NaiveTime::MIN);
        let time = self.time.map_or(0, |time| time.microseconds);
        Some(midnight.and_utc().timestamp_micros() + time)
    }

    pub fn under(&self, order: DateOrder, century: Century) -> Option<f64> {
        self.microseconds(order, century).map(from_microseconds)
    }

    /// Of a cell that is the same date under every order.
    fn certain(year: &str, month: &str, day: &str) -> Self {
        let day = Day::read(year, month, day);
        Self {
            day_first: day,
            month_first: day,
            year_first: day,
            is_day_first_by_custom: false,
            time: None,
        }
    }

    fn customary(first: &str, month: &str, last: &str) -> Self {
        if is_full_year(last) {
            return Self::certain(last, month, first);
        }
        Self {
            year_first: Day::read(first, month, last),
            is_day_first_by_custom: true,
            ..Self::certain(last, month, first)
        }
    }

    fn open(first: &str, second: &str, last: &str) -> Self {
        Self {
            day_first: Day::read(last, second, first),
            month_first: Day::read(last, first, second),
            year_first: Day::read(first, second, last).filter(|_| !is_full_year(last)),
            is_day_first_by_custom: false,
            time: None,
        }
    }

    fn if_valid(self) -> Option<Self> {
        let mut orders = DateOrder::ALL.into_iter();
        orders.any(|order| self.allows(order)).then_some(self)
    }
}

/// A cell that a file means as a date. A month is its first day.
pub fn read_date(cell: &str) -> Option<Reading> {
    if cell.len() > LONGEST_DATE {
        return None;
    }
    if let Some((date, time)) = cell.split_at_checked("yyyymmdd".len())
        && let Some(time) = time.strip_prefix('T')
        && let Some(reading) = read_compact_date(date)
    {
        let time = Some(read_compact_time(time)?);
        return Some(Reading { time, ..reading });
    }
    let Some(colon) = cell.find(':') else {
        return read_day(cell).or_else(|| read_month(cell));
    };
    let divider = cell[..colon].rfind([' ', 'T'])?;
    let time = Some(read_time_of_day(&cell[divider + 1..])?);
    let date = &cell[..divider];
    let reading = read_day(date).or_else(|| read_compact_date(date))?;
    Some(Reading { time, ..reading })
}

/// A cell that the user calls a date, which may also be `20210115` or `2021Q1`.
pub fn read_as_date(cell: &str) -> Option<Reading> {
    read_date(cell)
        .or_else(|| read_compact_date(cell))
        .or_else(|| read_quarter(cell))
}

fn read_day(date: &str) -> Option<Reading> {
    let (parts, count) = date_parts(date)?;
    let parts = match &parts[..count] {
        [weekday, rest @ ..] if count == MOST_PARTS && weekday.parse::<Weekday>().is_ok() => rest,
        all => all,
    };
    // 1.2.10 is more likely a version, and 3-4-55 a code.
    let is_in_full = |year| is_full_year(year) || date.len() == "dd.mm.yy".len();
    let reading = match *parts {
        [year, month, day] if is_full_year(year) => Reading::certain(year, month, day),
        // Stata and SAS write 01jan2020.
        [joined] if joined.len() == "ddmmmyyyy".len() => {
            let (day, rest) = joined.split_at_checked("dd".len())?;
            let (month, year) = rest.split_at_checked("mmm".len())?;
            is_month_name(month).then(|| Reading::certain(year, month, day))?
        }
        [month, year] if is_full_year(year) && is_month_name(month) => {
            Reading::certain(year, month, "1")
        }
        [month, day, year] if is_month_name(month) => Reading::certain(year, month, day),
        [day, month, year] if is_month_name(month) => Reading::customary(day, month, year),
        [day, month, year] if date.contains('.') && is_in_full(year) => {
            Reading::customary(day, month, year)
        }
        [first, second, last] if date.contains('/') || (date.contains('-') && is_in_full(last)) => {
            Reading::open(first, second, last)
        }
        _ => return None,
    };
    reading.if_valid()
}

/// The words and numbers of a date, and how many there are.
fn date_parts(date: &str) -> Option<([&str; MOST_PARTS], usize)> {
    let mut parts = [""; MOST_PARTS];
    let mut count = 0;
    for part in date.split(['-', '/', '.', ' ', ',']) {
        if !part.is_empty() {
            *parts.get_mut(count)? = part;
            count += 1;
        }
    }
    Some((parts, count))
}

/// `2021-01`, `2021/01`, `01/2021`, `2021M01` or `2021m1`.
fn read_month(cell: &str) -> Option<Reading> {
    let (year, month) = match cell.split_once(['M', 'm']) {
        Some((year, month)) => (year.trim_end_matches(['-', ' ']), month),
        None => match cell.split_once(['-', '/'])? {
            (year, month) if month.len() == 2 => (year, month),
            (month, year) if month.len() == 2 => (year, month),
            _ => return None,
        },
    };
    if !is_likely_year(year) || !is_digits(month) || month.len() > 2 {
        return None;
    }
    Reading::certain(year, month, "1").if_valid()
}

/// `2021Q1`, `2021-Q1` or `Q1 2021`, as its first day.
fn read_quarter(cell: &str) -> Option<Reading> {
    let (year, quarter) = match cell.split_once(['Q', 'q'])? {
        ("", rest) => rest
            .split_at_checked(1)
            .map(|(quarter, year)| (year, quarter))?,
        parts => parts,
    };
    let year = year.trim_matches(['-', ' ', '/']);
    let month = match quarter {
        "1" => "1",
        "2" => "4",
        "3" => "7",
        "4" => "10",
        _ => return None,
    };
    is_likely_year(year).then(|| Reading::certain(year, month, "1"))
}

/// `20210115`.
fn read_compact_date(cell: &str) -> Option<Reading> {
    if cell.len() != "yyyymmdd".len() || !is_digits(cell) || !is_likely_year(&cell[..4]) {
        return None;
    }
    Reading::certain(&cell[..4], &cell[4..6], &cell[6..]).if_valid()
}

/// A school or fiscal year, such as `2011-12`, which only its column can tell from a month.
pub fn is_span_of_years(cell: &str) -> bool {
    let Some((first, next)) = cell.split_once(['-', '/']) else {
        return false;
    };
    let follows = |year: u16| next.len() == 2 && next.parse() == Ok((year + 1) % 100);
    is_full_year(first) && first.parse().is_ok_and(follows)
}

fn is_digits(part: &str) -> bool {
    part.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_full_year(part: &str) -> bool {
    part.len() == 4 && is_digits(part)
}

fn is_likely_year(part: &str) -> bool {
    is_full_year(part) && part.parse().is_ok_and(|year| LIKELY_YEARS.contains(&year))
}

fn is_month_name(part: &str) -> bool {
    part.starts_with(char::is_alphabetic) && month_number(part).is_some()
}
