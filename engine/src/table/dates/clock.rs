//! Times of day and lengths of time, as they are written.

use super::{MICROSECONDS_PER_DAY, MICROSECONDS_PER_SECOND, from_microseconds, to_microseconds};
use crate::words::exact;
use chrono::{NaiveTime, TimeDelta};

const MICROSECONDS_PER_MINUTE: i64 = 60 * MICROSECONDS_PER_SECOND;
const MICROSECONDS_PER_HOUR: i64 = 60 * MICROSECONDS_PER_MINUTE;
const DIGITS_OF_MICROSECONDS: usize = 6;
/// Eleven years' worth, well within what is exact to the microsecond.
const MOST_DIGITS_OF_HOURS: usize = 5;
/// The common names of zones, with their hours east of Greenwich.
const ZONES: [(&str, i64); 16] = [
    ("Z", 0),
    ("UTC", 0),
    ("GMT", 0),
    ("BST", 1),
    ("CET", 1),
    ("CEST", 2),
    ("EET", 2),
    ("EEST", 3),
    ("EST", -5),
    ("EDT", -4),
    ("CST", -6),
    ("CDT", -5),
    ("MST", -7),
    ("MDT", -6),
    ("PST", -8),
    ("PDT", -7),
];

/// The time that follows a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeOfDay {
    /// Since midnight, by its own clock.
    pub microseconds: i64,
    /// It had finer digits than microseconds.
    pub is_cut: bool,
    /// Of its zone from UTC, in microseconds.
    pub offset: Option<i64>,
}

/// A time without a date, in days.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Duration {
    /// `26:30:00` or `8:30 AM`.
    Certain(f64),
    /// `3:45`, which may also be a score or a ratio.
    TwoParts {
        hours_minutes: f64,
        minutes_seconds: f64,
    },
}

/// `h:mm` or `h:mm:ss`, either with a fraction.
struct Clock {
    hours: i64,
    minutes: i64,
    seconds: Option<i64>,
    /// In millionths of the last part.
    fraction: i64,
    is_cut: bool,
}

impl Clock {
    fn read(text: &str) -> Option<Self> {
        let (whole, decimals) = text.split_once('.').unwrap_or((text, "0"));
        let (hours, rest) = whole.split_once(':')?;
        let (minutes, seconds) = match rest.split_once(':') {
            // The sixtieth is a leap second.
            Some((minutes, seconds)) => (minutes, Some(small_number(seconds, 60)?)),
            None => (rest, None),
        };
        if hours.len() > MOST_DIGITS_OF_HOURS || !is_digits(hours) || !is_digits(decimals) {
            return None;
        }
        let (kept, cut) = decimals.split_at(decimals.len().min(DIGITS_OF_MICROSECONDS));
        let scale = 10_i64.pow((DIGITS_OF_MICROSECONDS - kept.len()) as u32);
        Some(Self {
            hours: hours.parse().ok()?,
            minutes: small_number(minutes, 59)?,
            seconds,
            fraction: scale * kept.parse::<i64>().ok()?,
            is_cut: cut.bytes().any(|digit| digit != b'0'),
        })
    }

    /// With `AM` or `PM`, or else of 24 hours.
    fn read_of_day(text: &str) -> Option<Self> {
        let (digits, half) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let mut clock = Self::read(digits.trim_end())?;
        let is_one_of = |words: [&str; 2]| words.iter().any(|it| it.eq_ignore_ascii_case(half));
        clock.hours = match clock.hours {
            0..24 if half.is_empty() => clock.hours,
            1..=12 if is_one_of(["am", "a.m."]) => clock.hours % 12,
            1..=12 if is_one_of(["pm", "p.m."]) => clock.hours % 12 + 12,
            _ => return None,
        };
        (clock.seconds.is_some() || clock.fraction == 0).then_some(clock)
    }

    fn microseconds(&self) -> i64 {
        let rest = match self.seconds {
            Some(seconds) => seconds * MICROSECONDS_PER_SECOND + self.fraction,
            None => 60 * self.fraction,
        };
        self.hours * MICROSECONDS_PER_HOUR + self.minutes * MICROSECONDS_PER_MINUTE + rest
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn small_number(text: &str, most: i64) -> Option<i64> {
    let number = text.parse().ok()?;
    (text.len() <= 2 && is_digits(text) && number <= most).then_some(number)
}

pub(super) fn read_time_of_day(text: &str) -> Option<TimeOfDay> {
    let (clock, offset) = split_off_zone(text)?;
    let clock = Clock::read_of_day(clock.trim())?;
    Some(TimeOfDay {
        microseconds: clock.microseconds(),
        is_cut: clock.is_cut,
        offset,
    })
}

/// `0830` or `083000`, and whatever may follow a time.
pub(super) fn read_compact_time(text: &str) -> Option<TimeOfDay> {
    let with_colons = match text.bytes().take_while(u8::is_ascii_digit).count() {
        4 => format!("{}:{}", &text[..2], &text[2..]),
        6 => format!("{}:{}:{}", &text[..2], &text[2..4], &text[4..]),
        _ => text.to_owned(),
    };
    read_time_of_day(&with_colons)
}

/// The clock, and the zone's offset if there is one.
fn split_off_zone(text: &str) -> Option<(&str, Option<i64>)> {
    // Java adds the zone's place in brackets.
    let text = text.split_once('[').map_or(text, |(before, _)| before);
    let (clock, named_offset) = split_off_zone_name(text);
    let Some(sign) = clock.find(['+', '-']) else {
        return Some((clock, named_offset));
    };
    let offset = read_offset(clock[sign..].trim_end())?;
    Some((split_off_zone_name(&clock[..sign]).0, Some(offset)))
}

fn split_off_zone_name(text: &str) -> (&str, Option<i64>) {
    let clock = text.trim_end_matches(|letter: char| letter.is_ascii_uppercase());
    let name = &text[clock.len()..];
    match ZONES.iter().find(|(known, _)| *known == name) {
        Some((_, hours)) => (clock, Some(hours * MICROSECONDS_PER_HOUR)),
        None => (text, None),
    }
}

/// `+01`, `+0100` or `-03:30`.
fn read_offset(text: &str) -> Option<i64> {
    let (sign, digits) = text.split_at(1);
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() <= 2 => (digits, "0"),
        None => digits.split_at_checked(2)?,
    };
    let minutes = 60 * small_number(hours, 23)? + small_number(minutes, 59)?;
    let size = minutes * MICROSECONDS_PER_MINUTE;
    Some(if sign == "-" { -size } else { size })
}

pub fn read_duration(cell: &str) -> Option<Duration> {
    if let Some((days, time)) = cell.split_once(" day") {
        return read_days_and_time(days, time).map(Duration::Certain);
    }
    let (sign, unsigned) = cell.strip_prefix('-').map_or((1, cell), |rest| (-1, rest));
    // 1:2:1 is a ratio.
    let mut later_parts = unsigned.split(':').skip(1);
    if !later_parts.all(|part| part.get(..2).is_some_and(is_digits)) {
        return None;
    }
    let Some(clock) = Clock::read(unsigned) else {
        let microseconds = Clock::read_of_day(cell)?.microseconds();
        return Some(Duration::Certain(from_microseconds(microseconds)));
    };
    let microseconds = sign * clock.microseconds();
    Some(match clock.seconds {
        Some(_) => Duration::Certain(from_microseconds(microseconds)),
        None => Duration::TwoParts {
            hours_minutes: from_microseconds(microseconds),
            minutes_seconds: from_microseconds(microseconds / 60),
        },
    })
}

/// The parts of `1 days 02:30:00` or `1 day, 2:30:00`, as pandas and databases write them.
fn read_days_and_time(days: &str, time: &str) -> Option<f64> {
    let days = i64::from(days.parse::<i16>().ok()?);
    let clock = Clock::read(time.trim_start_matches(['s', ',', ' ', '+']))?;
    let microseconds = days * MICROSECONDS_PER_DAY + clock.microseconds();
    Some(from_microseconds(microseconds))
}

/// `26:30:00`.
pub fn format_duration(days: f64) -> String {
    let Some(microseconds) = to_microseconds(days.abs()) else {
        return exact(days);
    };
    let sign = if days < 0.0 { "-" } else { "" };
    let hours = microseconds / MICROSECONDS_PER_HOUR;
    let clock = NaiveTime::MIN + TimeDelta::microseconds(microseconds % MICROSECONDS_PER_DAY);
    format!("{sign}{hours}{}", &clock.to_string()["hh".len()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_without_a_date_are_days() {
        for (cell, days) in [
            ("06:00:00", 0.25),
            ("-36:00:00", -1.5),
            ("6:00 PM", 0.75),
            ("-1 days +18:00:00", -0.25),
        ] {
            assert_eq!(read_duration(cell), Some(Duration::Certain(days)), "{cell}");
        }
        let both = Duration::TwoParts {
            hours_minutes: 15.0,
            minutes_seconds: 0.25,
        };
        assert_eq!(read_duration("360:00"), Some(both));
        for cell in ["1:2:1", "3:1", "1:75", "13:00 PM", ":", "1:00:00:00", "12"] {
            assert_eq!(read_duration(cell), None, "{cell}");
        }
        assert_eq!(format_duration(-1.5), "-36:00:00");
    }
}
