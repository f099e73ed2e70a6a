//! Dates as people write them, held as days since 1970.

mod century;
mod clock;
mod spelling;
mod survey;

pub use century::{Century, ShortYears};
pub use clock::{Duration, format_duration, read_duration};
pub use spelling::{Reading, is_span_of_years, read_as_date, read_date};
pub use survey::{Survey, Verdict, read_dates};

use crate::words::exact;
use chrono::{DateTime, Month, NaiveDateTime, Timelike};
use serde::{Deserialize, Serialize};

pub const SECONDS_PER_DAY: f64 = 86_400.0;
pub const MILLISECONDS_PER_DAY: f64 = 86_400_000.0;
pub const MICROSECONDS_PER_DAY: i64 = 86_400_000_000;
pub const MICROSECONDS_PER_SECOND: i64 = 1_000_000;
/// A spreadsheet's number for 1 January 1970.
pub const SERIAL_OF_1970: f64 = 25_569.0;
/// A spreadsheet has no date from this year on.
pub const SERIAL_OF_10000: f64 = 2_958_466.0;
/// Up to 2¹⁶ days, floating-point numbers lie less than a microsecond apart.
const DAYS_WITH_MICROSECONDS: f64 = 65_536.0;
/// 260,000 years either side of 1970, which is about as far as chrono counts.
pub const MAX_DAYS: f64 = 95e6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    YearFirst,
}

impl DateOrder {
    pub const ALL: [Self; 3] = [Self::DayFirst, Self::MonthFirst, Self::YearFirst];

    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|order| order.word() == word)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::DayFirst => "dmy",
            Self::MonthFirst => "mdy",
            Self::YearFirst => "ymd",
        }
    }

    pub fn first_part(self) -> &'static str {
        match self {
            Self::DayFirst => "day",
            Self::MonthFirst => "month",
            Self::YearFirst => "year",
        }
    }
}

/// Beyond about 179 years either side of 1970, it is cut to the millisecond.
pub fn from_microseconds(microseconds: i64) -> f64 {
    let days = microseconds as f64 / MICROSECONDS_PER_DAY as f64;
    if days.abs() < DAYS_WITH_MICROSECONDS {
        return days;
    }
    microseconds.div_euclid(1000) as f64 / MILLISECONDS_PER_DAY
}

/// `None` for a missing date, or one past any calendar, where arithmetic can lead.
pub fn to_microseconds(days: f64) -> Option<i64> {
    if days.is_nan() || days.abs() > MAX_DAYS {
        return None;
    }
    // The fraction goes by itself, since a product with the whole days would lose its last digit.
    let time_of_day = if days.abs() < DAYS_WITH_MICROSECONDS {
        (days.fract() * MICROSECONDS_PER_DAY as f64).round() as i64
    } else {
        1000 * (days.fract() * MILLISECONDS_PER_DAY).round() as i64
    };
    Some(days as i64 * MICROSECONDS_PER_DAY + time_of_day)
}

pub fn to_days(moment: NaiveDateTime) -> f64 {
    from_microseconds(moment.and_utc().timestamp_micros())
}

pub fn to_moment(days: f64) -> Option<NaiveDateTime> {
    Some(DateTime::from_timestamp_micros(to_microseconds(days)?)?.naive_utc())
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

pub(super) fn month_number(name: &str) -> Option<u32> {
    let month = if name.eq_ignore_ascii_case("sept") {
        Month::September
    } else {
        name.parse().ok()?
    };
    Some(month.number_from_month())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(cell: &str) -> Option<String> {
        let days = read_date(cell)?.under(DateOrder::DayFirst, Century::past());
        days.map(format)
    }

    #[test]
    fn spellings_give_the_same_day() {
        for cell in [
            "2024-01-25",
            "2024/1/25",
            "25/01/2024",
            "25.01.2024",
            "25-Jan-24",
            "January 25th, 2024",
            "Thu, 25 Jan 2024",
            "2024-01-25T00:00:00+01:00",
            "2024-01-25 00:00:00-03",
            "2024-01-25 00:00:00 +0100 CET",
            "2024-01-25T00:00+01:00[Europe/Paris]",
            "20240125T000000Z",
            "25/1/24 12:00 AM",
        ] {
            assert_eq!(shown(cell).as_deref(), Some("2024-01-25"), "{cell}");
        }
        for cell in ["2021-03", "2021M03", "2021m3", "03/2021", "March 2021"] {
            assert_eq!(shown(cell).as_deref(), Some("2021-03-01"), "{cell}");
        }
        for cell in [
            "1.2.10",
            "31/02/2024",
            "May",
            "1 2 2024",
            "12:30",
            "3-4-55",
            "1234-05",
            "20240125",
        ] {
            assert_eq!(read_date(cell), None, "{cell}");
        }
    }

    #[test]
    fn microseconds_are_exact_near_1970_and_cut_far_from_it() {
        let limit = DAYS_WITH_MICROSECONDS as i64 * MICROSECONDS_PER_DAY;
        for step in 1..2000 {
            for microseconds in [limit - 7919 * step, 7919 * step - limit, -step] {
                let days = from_microseconds(microseconds);
                assert_eq!(to_microseconds(days), Some(microseconds));
            }
        }
        let last = shown("9999-12-31 23:59:59.999999");
        assert_eq!(last.as_deref(), Some("9999-12-31 23:59:59.999"));
    }
}
