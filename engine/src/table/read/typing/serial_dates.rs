//! Dates that reached a file as a spreadsheet's serial numbers.

use crate::syntax::name_as_typed;
use crate::table::dates::{SECONDS_PER_DAY, SERIAL_OF_1970};
use crate::table::read::remarks::Remark;
use crate::table::types::Kind;
use crate::table::vector::Vector;
use crate::words::exact;
use std::ops::Range;

/// From 1927 to 2064. Smaller numbers are too often counts of days or seconds.
const LIKELY_SERIALS: Range<f64> = 10_000.0..60_000.0;
/// These also begin or end longer words, as in `birthdate` and `Lieferdatum`.
const DATE_STEMS: [&str; 5] = ["date", "datum", "dato", "fecha", "timestamp"];
const DATE_WORDS: [&str; 15] = [
    "day", "time", "week", "month", "period", "dob", "born", "dt", "data", "dia", "día", "jour",
    "tag", "zeit", "дата",
];

/// They stay numbers, since they could be just that.
pub fn serial_dates(name: &str, column: &Vector) -> Option<Remark> {
    if column.kind != Kind::Number || !is_named_like_a_date(name) {
        return None;
    }
    let mut values = column.iter_present();
    let first = exact(values.clone().next()?);
    if !values.clone().all(|value| LIKELY_SERIALS.contains(&value)) {
        return None;
    }
    let typed = name_as_typed(name);
    let has_times = values.any(|value| value.fract() != 0.0);
    let days = days_of_serials(&typed, has_times);
    Some(Remark::Sentence(format!(
        "{typed} is numbers that look like a spreadsheet's dates, such as {first}; if they are, \
         write derive {typed} = date({days})"
    )))
}

/// A serial number has too few digits for less than a second.
fn days_of_serials(name: &str, has_times: bool) -> String {
    let days = format!("{name} - {SERIAL_OF_1970}");
    if has_times {
        format!("round(({days}) * {SECONDS_PER_DAY}) / {SECONDS_PER_DAY}")
    } else {
        days
    }
}

fn is_named_like_a_date(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    words.any(is_date_word)
}

fn is_date_word(word: &str) -> bool {
    let has_stem = |stem: &&str| word.starts_with(stem) || word.ends_with(stem);
    DATE_WORDS.contains(&word) || DATE_STEMS.iter().any(has_stem)
}
