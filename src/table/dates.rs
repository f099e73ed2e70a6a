//! Dates as people write them, held as days since 1970.

use chrono::{DateTime, Month, NaiveDate, NaiveDateTime, NaiveTime, Timelike};

const MILLISECONDS_PER_DAY: f64 = 86_400_000.0;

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
    let moment = DateTime::from_timestamp_millis((days * MILLISECONDS_PER_DAY).round() as i64);
    moment
        .filter(|_| days.is_finite())
        .map(|moment| moment.naive_utc())
}

pub fn format(days: f64) -> String {
    match to_moment(days) {
        Some(moment) if moment.num_seconds_from_midnight() == 0 && moment.nanosecond() == 0 => {
            moment.date().to_string()
        }
        Some(moment) => moment.to_string(),
        None => crate::words::exact(days),
    }
}

/// A cell's date under each order that it allows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    day_first: Option<f64>,
    month_first: Option<f64>,
}

impl Reading {
    pub fn under(&self, order: DateOrder) -> Option<f64> {
        if order == DateOrder::DayFirst {
            self.day_first
        } else {
            self.month_first
        }
    }
}

pub fn read_date(cell: &str) -> Option<Reading> {
    if cell.len() > 48 {
        return None;
    }
    let (date, time) = match cell.find(':') {
        Some(colon) => cell.split_at(cell[..colon].rfind([' ', 'T'])?),
        None => (cell, ""),
    };
    let time = if time.is_empty() {
        0.0
    } else {
        milliseconds(&time[1..])?
    };
    let mut parts: Vec<&str> = date
        .split(['-', '/', '.', ' ', ','])
        .filter(|part| !part.is_empty())
        .collect();
    if parts.len() == 4 && parts[0].parse::<chrono::Weekday>().is_ok() {
        parts.remove(0);
    }
    let make = |year: &str, month: &str, day: &str| {
        let year = match (year.len(), year.parse::<u16>().ok()?) {
            (4, year) => year,
            (2, year) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        let month = month.parse().ok().or_else(|| month_number(month))?;
        let day = ["st", "nd", "rd", "th"]
            .iter()
            .find_map(|ending| day.strip_suffix(ending))
            .unwrap_or(day);
        let date = NaiveDate::from_ymd_opt(year.into(), month, day.parse().ok()?)?;
        Some(
            (date.and_time(NaiveTime::MIN).and_utc().timestamp_millis() as f64 + time)
                / MILLISECONDS_PER_DAY,
        )
    };
    let certain = |days: Option<f64>| (days, days);
    let is_year = |part: &str| part.len() == 4 && part.bytes().all(|byte| byte.is_ascii_digit());
    let (day_first, month_first) = match parts[..] {
        [month, year] if is_year(year) && month_number(month).is_some() => {
            certain(make(year, month, "1"))
        }
        [month, day, year] if month_number(month).is_some() => certain(make(year, month, day)),
        [year, month, day] if is_year(year) => certain(make(year, month, day)),
        [day, month, year] if month_number(month).is_some() => certain(make(year, month, day)),
        // With points the day comes first everywhere; 1.2.10 is more likely a version.
        [day, month, year] if date.contains('.') && (is_year(year) || date.len() == 8) => {
            certain(make(year, month, day))
        }
        [a, b, year] if date.contains('/') || (date.contains('-') && is_year(year)) => {
            (make(year, b, a), make(year, a, b))
        }
        _ => return None,
    };
    day_first.or(month_first).map(|_| Reading {
        day_first,
        month_first,
    })
}

/// Each text as days; missing where it is no date in this order.
pub fn read_dates(texts: &[String], order: DateOrder) -> Vec<f64> {
    texts
        .iter()
        .map(|text| {
            read_date(text)
                .and_then(|reading| reading.under(order))
                .unwrap_or(f64::NAN)
        })
        .collect()
}

fn month_number(name: &str) -> Option<u32> {
    let name = if name.eq_ignore_ascii_case("sept") {
        "sep"
    } else {
        name
    };
    name.parse::<Month>()
        .ok()
        .map(|month| month.number_from_month())
}

/// The time of day, moved to UTC where it carries an offset.
fn milliseconds(text: &str) -> Option<f64> {
    let text = text.trim_end_matches("UTC").trim_end_matches('Z').trim();
    let (clock, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let offset = if offset.is_empty() {
        0
    } else {
        offset
            .parse::<chrono::FixedOffset>()
            .ok()?
            .local_minus_utc()
    };
    let formats = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
    let time = formats
        .iter()
        .find_map(|format| NaiveTime::parse_from_str(clock.trim(), format).ok())?;
    Some(((time - NaiveTime::MIN).num_milliseconds() - 1000 * i64::from(offset)) as f64)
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
        let (mut day_first, mut month_first, mut differ) = (true, true, false);
        for cell in cells {
            let reading = read_date(cell)?;
            day_first &= reading.day_first.is_some();
            month_first &= reading.month_first.is_some();
            differ |= reading.day_first != reading.month_first;
        }
        match (day_first, month_first) {
            (true, true) => Some(if differ { Self::Ambiguous } else { Self::Plain }),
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
        ];
        for cell in spellings.into_iter().chain([
            "Thu, 25 Jan 2024",
            "2024-01-25T01:00:00+01:00",
            "25/1/24 12:00 AM",
        ]) {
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
