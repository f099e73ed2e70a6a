//! Dates, times and lengths of time, all in days.

use super::cells::{self, Arrays};
use super::column::ColumnRemarks;
use crate::table::dates::{
    self, MAX_DAYS, MICROSECONDS_PER_DAY, MICROSECONDS_PER_SECOND, MILLISECONDS_PER_DAY,
    SECONDS_PER_DAY,
};
use crate::table::read::remarks::Remark;
use crate::table::types::Kind;
use crate::table::vector::Vector;
use crate::words::quoted;
use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use polars_arrow::datatypes::TimeUnit;

struct Zone(TimeZone);

impl Zone {
    fn named(name: &str) -> Option<Self> {
        // The parser would also take "UTC+5", which POSIX puts five hours behind.
        let zone = match name.starts_with(['+', '-']) {
            true => DateTimeParser::new().parse_time_zone(name),
            false => TimeZone::get(name),
        };
        zone.ok().map(Self)
    }

    /// What its clocks showed at an instant, both in microseconds since 1970.
    fn clock_at(&self, instant: i64) -> Option<i64> {
        // Zones have rules only for the years of four digits. Beyond them the nearest holds.
        let [first, last] = [Timestamp::MIN, Timestamp::MAX].map(Timestamp::as_second);
        let second = instant
            .div_euclid(MICROSECONDS_PER_SECOND)
            .clamp(first, last);
        let offset = self.0.to_offset(Timestamp::from_second(second).ok()?);
        instant.checked_add(i64::from(offset.seconds()) * MICROSECONDS_PER_SECOND)
    }
}

pub fn dates(arrays: &Arrays, ticks_per_day: i64, remarks: &mut ColumnRemarks) -> Vector {
    let to_days = |ticks: i64, _: &mut ColumnRemarks| Some(ticks as f64 / ticks_per_day as f64);
    Vector::new(Kind::Date, in_calendar(arrays, remarks, to_days))
}

/// A time with a zone is stored as an instant, and becomes the clock and the day of that zone.
pub fn timestamps(
    arrays: &Arrays,
    unit: TimeUnit,
    zone_name: Option<&str>,
    remarks: &mut ColumnRemarks,
) -> Vector {
    let zone = zone_name.and_then(Zone::named);
    if let Some(name) = zone_name {
        remarks.insert(Remark::phrase(match zone {
            Some(_) => format!("clock times of {name}"),
            None => format!(
                "clock times of UTC, as the zone {} is unknown,",
                quoted(name)
            ),
        }));
    }
    let to_days = |ticks: i64, remarks: &mut ColumnRemarks| {
        let instant = to_microseconds(ticks, unit, remarks)?;
        match &zone {
            Some(zone) => cut_to_days(zone.clock_at(instant)?, remarks),
            None => cut_to_days(instant, remarks),
        }
    };
    Vector::date_times(in_calendar(arrays, remarks, to_days))
}

fn to_microseconds(ticks: i64, unit: TimeUnit, remarks: &mut ColumnRemarks) -> Option<i64> {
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
fn cut_to_days(microseconds: i64, remarks: &mut ColumnRemarks) -> Option<f64> {
    let days = dates::from_microseconds(microseconds);
    if dates::to_microseconds(days)? != microseconds {
        remarks.insert(Remark::CutToMilliseconds);
    }
    Some(days)
}

/// DuckDB and PostgreSQL store "infinity" as the largest number, and such a date is missing.
fn in_calendar(
    arrays: &Arrays,
    remarks: &mut ColumnRemarks,
    to_days: impl Fn(i64, &mut ColumnRemarks) -> Option<f64>,
) -> Vec<f64> {
    let mut values = Vec::with_capacity(cells::length(arrays));
    for cell in cells::integers(arrays) {
        let days = cell.and_then(|ticks| to_days(ticks, remarks));
        let days = days.filter(|days| days.abs() <= MAX_DAYS);
        if cell.is_some() && days.is_none() {
            remarks.insert(Remark::phrase("dates past any calendar taken as missing"));
        }
        values.push(days.unwrap_or(f64::NAN));
    }
    values
}

fn ticks_per_day(unit: TimeUnit) -> f64 {
    match unit {
        TimeUnit::Second => SECONDS_PER_DAY,
        TimeUnit::Millisecond => MILLISECONDS_PER_DAY,
        TimeUnit::Microsecond => MICROSECONDS_PER_DAY as f64,
        TimeUnit::Nanosecond => MICROSECONDS_PER_DAY as f64 * 1000.0,
    }
}

pub fn durations(arrays: &Arrays, unit: TimeUnit, remarks: &mut ColumnRemarks) -> Vector {
    remarks.insert(Remark::TimesAsDays);
    let to_days = |ticks: i64| ticks as f64 / ticks_per_day(unit);
    Vector::numbers(cells::integers(arrays).map(|cell| cell.map_or(f64::NAN, to_days)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zone_is_a_place_or_an_offset() {
        let minutes_ahead = |name| Some(Zone::named(name)?.clock_at(0)? / 60_000_000);
        assert_eq!(minutes_ahead("Europe/Berlin"), Some(60));
        assert_eq!(minutes_ahead("-03:30"), Some(-210));
        assert_eq!(minutes_ahead("+0530"), Some(330));
        assert_eq!(minutes_ahead("+05"), Some(300));
        assert_eq!(minutes_ahead("UTC+5"), None);
        assert_eq!(minutes_ahead("Mars/Olympus"), None);
    }

    #[test]
    fn summer_time_goes_on_past_the_listed_years() {
        // Noon on 1 July 2200, by Python's zoneinfo.
        let noon = 7_273_800_000 * MICROSECONDS_PER_SECOND;
        let berlin = Zone::named("Europe/Berlin").unwrap();
        assert_eq!(
            berlin.clock_at(noon),
            Some(noon + 7200 * MICROSECONDS_PER_SECOND)
        );
    }
}
