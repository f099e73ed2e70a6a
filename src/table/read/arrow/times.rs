//! Dates, times and lengths of time, all in days.

use super::convert::numbers;
use super::remarks::{Remark, Remarks};
use super::{Arrays, cells};
use crate::table::dates::{self, MAX_DAYS, MICROSECONDS_PER_DAY, MILLISECONDS_PER_DAY};
use crate::table::types::Kind;
use crate::table::vector::Vector;
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime, Offset, TimeZone};
use chrono_tz::Tz;
use polars_arrow::datatypes::TimeUnit;
use polars_arrow::types::months_days_ns;

const MICROSECONDS_PER_SECOND: i64 = 1_000_000;
const MONTHS_BEFORE_1970: i64 = 12 * 1970;

enum Zone {
    Named(Tz),
    Fixed(FixedOffset),
}

impl Zone {
    fn named(name: &str) -> Option<Self> {
        let fixed = || name.parse().ok().map(Self::Fixed);
        name.parse().ok().map(Self::Named).or_else(fixed)
    }

    /// What its clocks showed at an instant, both in microseconds since 1970.
    fn clock_at(&self, instant: i64) -> Option<i64> {
        let offset = match self {
            Self::Fixed(offset) => *offset,
            Self::Named(zone) => {
                let instant = DateTime::from_timestamp_micros(instant)?.naive_utc();
                zone.offset_from_utc_datetime(&instant).fix()
            }
        };
        instant.checked_add(i64::from(offset.local_minus_utc()) * MICROSECONDS_PER_SECOND)
    }
}

pub fn dates(arrays: &Arrays, ticks_per_day: i64, remarks: &mut Remarks) -> Vector {
    let to_days = |ticks: i64, _: &mut Remarks| Some(ticks as f64 / ticks_per_day as f64);
    Vector::new(Kind::Date, in_calendar(arrays, remarks, to_days))
}

pub fn periods(arrays: &Arrays, months: i64, remarks: &mut Remarks) -> Vector {
    remarks.insert(Remark::Periods);
    let to_days = |count: i64, _: &mut Remarks| first_day(count.checked_mul(months)?);
    Vector::new(Kind::Date, in_calendar(arrays, remarks, to_days))
}

fn first_day(months_since_1970: i64) -> Option<f64> {
    let months = i32::try_from(months_since_1970.checked_add(MONTHS_BEFORE_1970)?).ok()?;
    let month = months.rem_euclid(12).cast_unsigned() + 1;
    let day = NaiveDate::from_ymd_opt(months.div_euclid(12), month, 1)?;
    Some(dates::to_days(day.and_time(NaiveTime::MIN)))
}

/// A time with a zone is stored as an instant, and becomes the clock and the day of that zone.
pub fn moments(
    arrays: &Arrays,
    unit: TimeUnit,
    zone_name: Option<&str>,
    remarks: &mut Remarks,
) -> Vector {
    let zone = zone_name.and_then(Zone::named);
    if let Some(name) = zone_name {
        remarks.insert(match zone {
            Some(_) if name == "+00:00" => Remark::Zone("UTC".into()),
            Some(_) => Remark::Zone(name.into()),
            None => Remark::UnknownZone(name.into()),
        });
    }
    let to_days = |ticks: i64, remarks: &mut Remarks| {
        let instant = to_microseconds(ticks, unit, remarks)?;
        match &zone {
            Some(zone) => cut_to_days(zone.clock_at(instant)?, remarks),
            None => cut_to_days(instant, remarks),
        }
    };
    Vector::date_times(in_calendar(arrays, remarks, to_days))
}

fn to_microseconds(ticks: i64, unit: TimeUnit, remarks: &mut Remarks) -> Option<i64> {
    match unit {
        TimeUnit::Second => ticks.checked_mul(MICROSECONDS_PER_SECOND),
        TimeUnit::Millisecond => ticks.checked_mul(1000),
        TimeUnit::Microsecond => Some(ticks),
        TimeUnit::Nanosecond => {
            if ticks % 1000 != 0 {
                remarks.insert(Remark::CutToMicroseconds);
            }
            Some(ticks.div_euclid(1000))
        }
    }
}

/// Far from 1970 the days have no room for microseconds.
fn cut_to_days(microseconds: i64, remarks: &mut Remarks) -> Option<f64> {
    let days = dates::from_microseconds(microseconds);
    if dates::to_microseconds(days)? != microseconds {
        remarks.insert(Remark::CutToMilliseconds);
    }
    Some(days)
}

/// DuckDB and PostgreSQL store "infinity" as the largest number, and such a date is missing.
fn in_calendar(
    arrays: &Arrays,
    remarks: &mut Remarks,
    to_days: impl Fn(i64, &mut Remarks) -> Option<f64>,
) -> Vec<f64> {
    let mut values = Vec::with_capacity(arrays.iter().map(|array| array.len()).sum());
    for cell in cells::integers(arrays) {
        let days = cell.and_then(|ticks| to_days(ticks, remarks));
        let days = days.filter(|days| days.abs() <= MAX_DAYS);
        if cell.is_some() && days.is_none() {
            remarks.insert(Remark::PastCalendar);
        }
        values.push(days.unwrap_or(f64::NAN));
    }
    values
}

fn ticks_per_day(unit: TimeUnit) -> f64 {
    match unit {
        TimeUnit::Second => MILLISECONDS_PER_DAY / 1000.0,
        TimeUnit::Millisecond => MILLISECONDS_PER_DAY,
        TimeUnit::Microsecond => MICROSECONDS_PER_DAY as f64,
        TimeUnit::Nanosecond => MICROSECONDS_PER_DAY as f64 * 1000.0,
    }
}

pub fn durations(arrays: &Arrays, unit: TimeUnit, remarks: &mut Remarks) -> Vector {
    remarks.insert(Remark::TimesAsDays);
    let to_days = |ticks: i64| ticks as f64 / ticks_per_day(unit);
    numbers(
        arrays,
        cells::integers(arrays).map(|cell| cell.map(to_days)),
    )
}

/// `None` if any counts months, which are no fixed number of days.
pub fn intervals(arrays: &Arrays, remarks: &mut Remarks) -> Option<Vector> {
    let of_parquet = cells::bytes(arrays).map(|cell| parquet_interval(cell?));
    let mut values = Vec::new();
    for cell in of_parquet.chain(cells::natives(arrays)) {
        values.push(match cell {
            Some(months_days_ns(0, days, nanoseconds)) => {
                f64::from(days) + nanoseconds as f64 / ticks_per_day(TimeUnit::Nanosecond)
            }
            Some(_) => return None,
            None => f64::NAN,
        });
    }
    remarks.insert(Remark::TimesAsDays);
    Some(Vector::numbers(values))
}

fn parquet_interval(bytes: &[u8]) -> Option<months_days_ns> {
    let &[months, days, milliseconds] = bytes.as_chunks().0 else {
        return None;
    };
    Some(months_days_ns(
        i32::from_le_bytes(months),
        i32::from_le_bytes(days),
        i64::from(u32::from_le_bytes(milliseconds)) * 1_000_000,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zone_is_a_place_or_an_offset() {
        let minutes_ahead = |name| Some(Zone::named(name)?.clock_at(0)? / 60_000_000);
        assert_eq!(minutes_ahead("Europe/Berlin"), Some(60));
        assert_eq!(minutes_ahead("-03:30"), Some(-210));
        assert_eq!(minutes_ahead("Mars/Olympus"), None);
    }

    #[test]
    fn a_period_before_1970_starts_on_its_first_day() {
        assert_eq!(first_day(-1), Some(-31.0));
    }
}
