//! Dates as people write them, held as days since 1970.

use crate::words::exact;
use chrono::{
    DateTime, FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, Timelike, Weekday,
};

pub const MILLISECONDS_PER_DAY: f64 = 86_400_000.0;
/// In bytes, with weekday, time and zone. It spares long text the attempt.
const LONGEST_DATE: usize = 48;
/// Years of two digits run from 1969 to 2068, as in POSIX.
const CENTURY_PIVOT: u16 = 69;
const ORDINAL_ENDINGS: [&str; 4] = ["st", "nd", "rd", "th"];
const CLOCK_FORMATS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl DateOrder {
    pub fn named(word: &str) -> Option<Self> {
        match word {
            "dmy" => Some(Self::DayFirst),
            "mdy" => Some(Self::MonthFirst),
            _ => None,
        }
    }
}

pub fn to_days(moment: NaiveDateTime) -> f64 {
    moment.and_utc().timestamp_millis() as f64 / MILLISECONDS_PER_DAY
}

pub fn to_moment(days: f64) -> Option<NaiveDateTime> {
    if !days.is_finite() {
        return None;
    }
    let milliseconds = (days * MILLISECONDS_PER_DAY).round() as i64;
    Some(DateTime::from_timestamp_millis(milliseconds)?.naive_utc())
}

pub fn format(days: f64) -> String {
    match to_moment(days) {
        Some(moment) if moment.num_seconds_from_midnight() == 0 && moment.nanosecond() == 0 => {
            moment.date().to_string()
        }
        Some(moment) => moment.to_string(),
        None => exact(days),
    }
}

/// As [`format`], with the time even at midnight.
pub fn format_with_time(days: f64) -> String {
    to_moment(days).map_or_else(|| exact(days), |moment| moment.to_string())
}

/// A cell's date under each order that it allows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    day_first: Option<f64>,
    month_first: Option<f64>,
}

impl Reading {
    pub fn under(&self, order: DateOrder) -> Option<f64> {
        match order {
            DateOrder::DayFirst => self.day_first,
            DateOrder::MonthFirst => self.month_first,
        }
    }

    /// Of a cell that is the same date under both orders.
    fn certain(days: Option<f64>) -> Self {
        Self {
            day_first: days,
            month_first: days,
        }
    }
}

pub fn read_date(cell: &str) -> Option<Reading> {
    if cell.len() > LONGEST_DATE {
        return None;
    }
    let (date, time_of_day) = split_off_time(cell)?;
    let days = |year, month, day| {
        let midnight = calendar_date(year, month, day)?.and_time(NaiveTime::MIN);
        Some((midnight.and_utc().timestamp_millis() as f64 + time_of_day) / MILLISECONDS_PER_DAY)
    };
    let certain = |year, month, day| Reading::certain(days(year, month, day));
    let reading = match date_parts(date)[..] {
        [month, year] if is_full_year(year) && is_month_name(month) => certain(year, month, "1"),
        [month, day, year] if is_month_name(month) => certain(year, month, day),
        [year, month, day] if is_full_year(year) => certain(year, month, day),
        [day, month, year] if is_month_name(month) => certain(year, month, day),
        // With points the day comes first everywhere; 1.2.10 is more likely a version.
        [day, month, year]
            if date.contains('.') && (is_full_year(year) || date.len() == "dd.mm.yy".len()) =>
        {
            certain(year, month, day)
        }
        [a, b, year] if date.contains('/') || (date.contains('-') && is_full_year(year)) => {
            Reading {
                day_first: days(year, b, a),
                month_first: days(year, a, b),
            }
        }
        _ => return None,
    };
    (reading.day_first.is_some() || reading.month_first.is_some()).then_some(reading)
}

/// The text of the date, and the time of day in milliseconds.
fn split_off_time(cell: &str) -> Option<(&str, f64)> {
    let Some(colon) = cell.find(':') else {
        return Some((cell, 0.0));
    };
    let divider = cell[..colon].rfind([' ', 'T'])?;
    Some((&cell[..divider], milliseconds(&cell[divider + 1..])?))
}

/// The words and numbers of a date, without a weekday in front.
fn date_parts(date: &str) -> Vec<&str> {
    let mut parts: Vec<&str> = date
        .split(['-', '/', '.', ' ', ','])
        .filter(|part| !part.is_empty())
        .collect();
    if parts.len() == 4 && parts[0].parse::<Weekday>().is_ok() {
        parts.remove(0);
    }
    parts
}

fn calendar_date(year: &str, month: &str, day: &str) -> Option<NaiveDate> {
    let year = match (year.len(), year.parse::<u16>().ok()?) {
        (4, year) => year,
        (2, year) if year < CENTURY_PIVOT => 2000 + year,
        (2, year) => 1900 + year,
        _ => return None,
    };
    let month = month.parse().ok().or_else(|| month_number(month))?;
    let day = ORDINAL_ENDINGS
        .iter()
        .find_map(|ending| day.strip_suffix(ending))
        .unwrap_or(day);
    NaiveDate::from_ymd_opt(year.into(), month, day.parse().ok()?)
}

fn is_full_year(part: &str) -> bool {
    part.len() == 4 && part.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_month_name(part: &str) -> bool {
    month_number(part).is_some()
}

/// Each text as days; missing where it is no date in this order.
pub fn read_dates(texts: &[String], order: DateOrder) -> Vec<f64> {
    let days = |text: &String| read_date(text)?.under(order);
    texts
        .iter()
        .map(|text| days(text).unwrap_or(f64::NAN))
        .collect()
}

pub(super) fn month_number(name: &str) -> Option<u32> {
    let month = if name.eq_ignore_ascii_case("sept") {
        Month::September
    } else {
        name.parse().ok()?
    };
    Some(month.number_from_month())
}

/// The time of day, moved to UTC where it carries an offset.
fn milliseconds(text: &str) -> Option<f64> {
    let text = text.trim_end_matches("UTC").trim_end_matches('Z').trim();
    let (clock, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let offset_seconds = if offset.is_empty() {
        0
    } else {
        offset.parse::<FixedOffset>().ok()?.local_minus_utc()
    };
    let time = CLOCK_FORMATS
        .iter()
        .find_map(|format| NaiveTime::parse_from_str(clock.trim(), format).ok())?;
    let local = (time - NaiveTime::MIN).num_milliseconds();
    Some((local - 1000 * i64::from(offset_seconds)) as f64)
}

/// What a whole column's cells allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Survey {
    /// Both orders give the same dates.
    Plain,
    Needs(DateOrder),
    Ambiguous,
}

impl Survey {
    /// `None` unless every cell is a date under one order.
    pub fn of<'a>(cells: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let mut allows_day_first = true;
        let mut allows_month_first = true;
        let mut orders_differ = false;
        for cell in cells {
            let reading = read_date(cell)?;
            allows_day_first &= reading.day_first.is_some();
            allows_month_first &= reading.month_first.is_some();
            orders_differ |= reading.day_first != reading.month_first;
        }
        match (allows_day_first, allows_month_first) {
            (true, true) if orders_differ => Some(Self::Ambiguous),
            (true, true) => Some(Self::Plain),
            (true, false) => Some(Self::Needs(DateOrder::DayFirst)),
            (false, true) => Some(Self::Needs(DateOrder::MonthFirst)),
            (false, false) => None,
        }
    }

    /// The order to read the cells in, given what is known from elsewhere.
    pub fn order(self, otherwise: Option<DateOrder>) -> Option<DateOrder> {
        match self {
            Self::Plain => Some(DateOrder::DayFirst),
            Self::Needs(order) => Some(order),
            Self::Ambiguous => otherwise,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_give_the_same_day() {
        let spellings = [
            "2024-01-25",
            "2024/1/25",
            "25/01/2024",
            "25.01.2024",
            "25-Jan-24",
            "January 25th, 2024",
            "Thu, 25 Jan 2024",
            "2024-01-25T01:00:00+01:00",
            "25/1/24 12:00 AM",
        ];
        for cell in spellings {
            assert_eq!(
                read_date(cell).and_then(|reading| reading.day_first),
                Some(19747.0),
                "{cell}"
            );
        }
        assert_eq!(
            [format(19747.0), format(19747.75)],
            ["2024-01-25", "2024-01-25 18:00:00"]
        );
        for cell in ["1.2.10", "31/02/2024", "May", "1 2 2024", "12:30", "3-4-55"] {
            assert_eq!(read_date(cell), None, "{cell}");
        }
    }

    #[test]
    fn the_whole_column_settles_the_order() {
        assert_eq!(Survey::of(["03/04/2024"]), Some(Survey::Ambiguous));
        assert_eq!(
            Survey::of(["03/04/2024", "03/14/2024"]),
            Some(Survey::Needs(DateOrder::MonthFirst))
        );
        assert_eq!(Survey::of(["14/03/2024", "03/14/2024"]), None);
    }
}
