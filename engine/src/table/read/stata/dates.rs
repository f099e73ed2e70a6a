//! Stata's dates and times, which are numbers with a display format.

use crate::table::dates::{MILLISECONDS_PER_DAY, to_days};
use crate::table::read::labels::Meaning;
use chrono::{NaiveDate, NaiveTime};
use dta::stata::temporal::TemporalKind;
use dta::stata::temporal::conversion::{STATA_EPOCH_UNIX_DAYS, STATA_EPOCH_UNIX_MILLIS};
use std::ops::RangeInclusive;

const FIRST_YEAR: f64 = 1960.0;
/// Stata's calendar, from the year 100 to 9999, in days since 1970.
const CALENDAR: RangeInclusive<f64> = -683_003.0..=2_932_897.0;
/// A value that is shown as a clock and lies within a year of Stata's zero never had a date.
const LONGEST_DURATION: f64 = 366.0 * MILLISECONDS_PER_DAY;

/// The days since 1960 that began after a leap second.
const AFTER_LEAP_SECONDS: [u16; 27] = [
    4565, 4749, 5114, 5479, 5844, 6210, 6575, 6940, 7305, 7852, 8217, 8582, 9313, 10227, 10958,
    11323, 11870, 12235, 12600, 13149, 13696, 14245, 16802, 17898, 19175, 20270, 20820,
];

/// Converts the values to days, if the format is one of time and all of them are in the calendar.
/// Years stay numbers, as they do in any other file.
pub fn convert(format: &str, values: &mut Vec<f64>) -> Meaning {
    // The crate does not know the sign that aligns a column to the left.
    let format = format.replacen("%-", "%", 1);
    let (meaning, in_days): (Meaning, fn(f64) -> f64) = match TemporalKind::from_format(&format) {
        Some(TemporalKind::DateTime | TemporalKind::DateTimeLeap) if is_clock(&format, values) => {
            (Meaning::Duration, |time| time / MILLISECONDS_PER_DAY)
        }
        Some(TemporalKind::DateTime) => (Meaning::DateTime, moment),
        Some(TemporalKind::DateTimeLeap) => (Meaning::DateTime, moment_with_leap_seconds),
        Some(TemporalKind::Date) => (Meaning::Date, day),
        Some(TemporalKind::Week) => (Meaning::Period, week),
        Some(TemporalKind::Month) => (Meaning::Period, month),
        Some(TemporalKind::Quarter) => (Meaning::Period, |it| month(3.0 * it.floor())),
        Some(TemporalKind::HalfYear) => (Meaning::Period, |it| month(6.0 * it.floor())),
        _ => return Meaning::Number,
    };
    let mut converted = values.clone();
    for value in converted.iter_mut().filter(|value| !value.is_nan()) {
        *value = in_days(*value);
        if !CALENDAR.contains(value) {
            return Meaning::Number;
        }
    }
    *values = converted;
    meaning
}

/// As `%tcHH:MM`. Every code for a part of a date has one of these letters.
fn is_clock(format: &str, values: &[f64]) -> bool {
    let details = &format["%tc".len()..];
    let is_short = |value: &f64| value.is_nan() || value.abs() < LONGEST_DURATION;
    !details.is_empty()
        && !details.contains(['C', 'c', 'Y', 'y', 'D', 'd', 'N', 'n', 'J', 'j'])
        && values.iter().all(is_short)
}

fn day(days: f64) -> f64 {
    days.floor() + f64::from(STATA_EPOCH_UNIX_DAYS)
}

fn moment(milliseconds: f64) -> f64 {
    (milliseconds.round() + STATA_EPOCH_UNIX_MILLIS as f64) / MILLISECONDS_PER_DAY
}

fn moment_with_leap_seconds(mut milliseconds: f64) -> f64 {
    for day in AFTER_LEAP_SECONDS {
        if milliseconds >= f64::from(day) * MILLISECONDS_PER_DAY {
            milliseconds -= 1000.0;
        }
    }
    moment(milliseconds)
}

/// Each year has 52 weeks, counted from the first of January.
fn week(weeks: f64) -> f64 {
    month(12.0 * weeks.div_euclid(52.0)) + 7.0 * weeks.rem_euclid(52.0).floor()
}

fn month(months: f64) -> f64 {
    let year = FIRST_YEAR + months.div_euclid(12.0);
    let first = NaiveDate::from_ymd_opt(year as i32, months.rem_euclid(12.0) as u32 + 1, 1);
    first.map_or(f64::NAN, |date| to_days(date.and_time(NaiveTime::MIN)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::dates;

    #[test]
    fn each_format_counts_from_1960() {
        for (format, value, expected) in [
            ("%-tdCCYY-NN-DD", -1.0, "1959-12-31"),
            ("%d", 21915.0, "2020-01-01"),
            ("%tw", -1.0, "1959-12-24"),
            ("%tm", 721.0, "2020-02-01"),
            ("%tq", -1.0, "1959-10-01"),
            ("%th", 121.0, "2020-07-01"),
            ("%tc", 1_893_456_001_000.0, "2020-01-01 00:00:01"),
            ("%tC", 1_893_456_028_000.0, "2020-01-01 00:00:01"),
        ] {
            let mut values = vec![value];
            convert(format, &mut values);
            assert_eq!(dates::format(values[0]), expected, "{format}");
        }
    }

    #[test]
    fn a_clock_is_a_share_of_a_day() {
        let mut values = vec![21_600_000.0];
        let meaning = convert("%tcHH:MM", &mut values);
        assert!(matches!(meaning, Meaning::Duration));
        assert_eq!(values, [0.25]);
    }

    #[test]
    fn years_and_what_is_no_date_stay_numbers() {
        for (format, value) in [("%ty", 2020.0), ("%td", 1e12), ("%tm", 1e12)] {
            let mut values = vec![1.0, value];
            assert!(matches!(convert(format, &mut values), Meaning::Number));
            assert_eq!(values, [1.0, value]);
        }
    }
}
