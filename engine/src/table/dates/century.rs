//! The hundred years that years of two digits stand for.

use chrono::{DateTime, Datelike, Utc};
use std::ops::RangeInclusive;
use std::time::SystemTime;

/// Years at most this far apart belong to one run, as those of elections do.
const LONGEST_STEP: i32 = 5;
/// Plans and due dates seldom reach further ahead. A run that does is taken to be long past.
const MOST_YEARS_AHEAD: i32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Century {
    pub last_year: i32,
}

/// The years of two digits that occur in a column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShortYears(u128);

impl Century {
    /// It has 2000 for `00`, which unlike 1900 was a leap year.
    pub const WITH_ALL_LEAP_YEARS: Self = Self { last_year: 2099 };

    /// The one that ends with this year.
    pub fn past() -> Self {
        Self {
            last_year: DateTime::<Utc>::from(SystemTime::now()).year(),
        }
    }

    /// The one that has these years in its middle.
    pub fn around(years: &RangeInclusive<i32>) -> Self {
        Self {
            last_year: years.start().midpoint(*years.end()) + 50,
        }
    }

    pub(super) fn year(self, digits: u8) -> i32 {
        self.last_year - (self.last_year - i32::from(digits)).rem_euclid(100)
    }
}

impl ShortYears {
    pub(super) fn add(&mut self, digits: u8) {
        self.0 |= 1 << digits;
    }

    fn has(self, year: i32) -> bool {
        self.0 & (1 << year.rem_euclid(100)) != 0
    }

    /// Whether it has a year that `earlier` lacks, and that their century puts long ago although it
    /// could as well lie a few years ahead.
    pub fn strays_from(self, earlier: Self) -> bool {
        let new = Self(self.0 & !earlier.0);
        let ahead = earlier.century().last_year + 1..=Century::past().last_year + MOST_YEARS_AHEAD;
        ahead.into_iter().any(|year| new.has(year))
    }

    pub fn century(self) -> Century {
        self.century_in(Century::past().last_year)
    }

    /// The first and the last of them; `None` if there are none.
    pub fn range(self) -> Option<RangeInclusive<i32>> {
        let last_year = self.century().last_year;
        let years = (last_year - 99..=last_year).filter(|&year| self.has(year));
        Some(years.clone().min()?..=years.max()?)
    }

    /// It ends with this year, unless that would tear apart a run of years such as 25, 26, 27.
    fn century_in(self, this_year: i32) -> Century {
        let mut recent = (this_year - LONGEST_STEP..=this_year).rev();
        let Some(latest) = recent.find(|&year| self.has(year)) else {
            return Century {
                last_year: this_year,
            };
        };
        let first = self.end_of_run(latest, -1);
        let last = self.end_of_run(latest, 1);
        let last_year = if last <= this_year + MOST_YEARS_AHEAD {
            last.max(this_year)
        } else if first / 100 == this_year / 100 {
            first - 1
        } else {
            this_year
        };
        Century { last_year }
    }

    fn end_of_run(self, start: i32, direction: i32) -> i32 {
        let mut end = start;
        for year in (1..100).map(|distance| start + direction * distance) {
            if self.has(year) && (year - end).abs() <= LONGEST_STEP {
                end = year;
            }
        }
        end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_2026(digits: &[u8]) -> Vec<i32> {
        let mut years = ShortYears::default();
        digits.iter().for_each(|&year| years.add(year));
        let century = years.century_in(2026);
        digits.iter().map(|&year| century.year(year)).collect()
    }

    #[test]
    fn only_a_short_run_from_the_past_reaches_the_future() {
        assert_eq!(in_2026(&[52, 88, 5, 26]), [1952, 1988, 2005, 2026]);
        assert_eq!(in_2026(&[30, 31]), [1930, 1931]);
        assert_eq!(in_2026(&[25, 26, 27]), [2025, 2026, 2027]);
        assert_eq!(in_2026(&[24, 29, 34, 39]), [1924, 1929, 1934, 1939]);
        let all: Vec<u8> = (0..100).collect();
        assert_eq!(in_2026(&all)[26..28], [2026, 1927]);
    }
}
