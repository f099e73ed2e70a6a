//! Dates and times, which a spreadsheet holds as a count of days.

use super::number_format::NumberFormat;
use crate::table::dates::{MILLISECONDS_PER_DAY, SERIAL_OF_1970, SERIAL_OF_10000};
use crate::table::read::cell::Cell;

/// Old Macintosh workbooks count from 1904.
const SERIAL_OF_1904: f64 = 1462.0;
/// Excel takes 1900 for a leap year, so the days before this one are off by one.
const SERIAL_OF_FALSE_LEAP_DAY: f64 = 60.0;
/// Nothing that is counted in hours lasts fifty years: this is a date of which only the time shows.
const SERIAL_OF_1950: f64 = 18_264.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Epoch {
    Year1900,
    Year1904,
}

impl Epoch {
    pub fn new(is_1904: bool) -> Self {
        if is_1904 {
            Self::Year1904
        } else {
            Self::Year1900
        }
    }

    /// For a number that is known to be a date or a time.
    pub fn cell(self, serial: f64, format: &NumberFormat) -> Cell<'static> {
        let has_no_day = self == Self::Year1900 && (0.0..1.0).contains(&serial);
        let is_duration = match format {
            NumberFormat::Time => serial < SERIAL_OF_1950,
            NumberFormat::Date => false,
            _ => has_no_day,
        };
        if serial.abs() >= SERIAL_OF_10000 {
            NumberFormat::Plain.apply(serial)
        } else if is_duration {
            Cell::Duration(rounded(serial))
        } else {
            let shows_time = matches!(format, NumberFormat::DateTime | NumberFormat::Time);
            date(self.days_since_1970(serial), shows_time)
        }
    }

    fn days_since_1970(self, serial: f64) -> f64 {
        let shift = match self {
            Self::Year1904 => SERIAL_OF_1904,
            Self::Year1900 if (1.0..SERIAL_OF_FALSE_LEAP_DAY).contains(&serial) => 1.0,
            Self::Year1900 => 0.0,
        };
        serial + (shift - SERIAL_OF_1970)
    }
}

/// A time of day is kept even where the format hides it.
pub fn date(days: f64, shows_time: bool) -> Cell<'static> {
    let days = rounded(days);
    if shows_time || days.fract() != 0.0 {
        Cell::DateTime(days)
    } else {
        Cell::Date(days)
    }
}

/// Spreadsheets show nothing finer than a millisecond, and the 15 digits that they save leave
/// several microseconds of noise.
fn rounded(days: f64) -> f64 {
    (days * MILLISECONDS_PER_DAY).round() / MILLISECONDS_PER_DAY
}

#[cfg(test)]
mod tests {
    use super::Epoch::{Year1900, Year1904};
    use super::NumberFormat::{Date, DateTime, Time};
    use super::*;

    #[test]
    fn serial_numbers_are_dates_and_times() {
        assert_eq!(Year1900.cell(25_570.0, &Date), Cell::Date(1.0));
        assert_eq!(Year1904.cell(24_108.0, &Date), Cell::Date(1.0));
        assert_eq!(Year1900.cell(1.0, &Date).spelling(), "1900-01-01");
        assert_eq!(Year1900.cell(25_569.999_999_999_9, &Date), Cell::Date(1.0));
        assert_eq!(Year1900.cell(25_570.0, &DateTime), Cell::DateTime(1.0));
        assert_eq!(Year1904.cell(1.25, &Time), Cell::Duration(1.25));
        assert_eq!(Year1900.cell(25_570.5, &Time), Cell::DateTime(1.5));
        assert_eq!(Year1900.cell(20_240_105.0, &Date), Cell::Whole(20_240_105));
    }
}
