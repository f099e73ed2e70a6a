//! Text cells: their order, and what is added on saving and taken off on loading.

use super::dates::month_number;
use crate::pulse::Pulse;
use chrono::Weekday;
use foldhash::HashMap;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

const INVISIBLE: [char; 3] = ['\0', '\u{200b}', '\u{feff}'];
const NO_BREAK_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];
const OTHER_WEEKDAY_SPELLINGS: [(&str, Weekday); 4] = [
    ("tues", Weekday::Tue),
    ("weds", Weekday::Wed),
    ("thur", Weekday::Thu),
    ("thurs", Weekday::Thu),
];

/// These are first names or ordinary words too, so they alone make no calendar of other text.
const AMBIGUOUS_NAMES: [&str; 6] = ["jan", "april", "may", "june", "august", "sun"];

/// Over twice as many as there are ways to write the months and weekdays.
const MAX_CALENDAR_TEXTS: usize = 10_000;

/// Alphabetical whatever the letter case, as R sorts in most locales.
pub fn compare_text(a: &str, b: &str) -> Ordering {
    let folded = if a.is_ascii() && b.is_ascii() {
        let a = a.bytes().map(|byte| byte.to_ascii_lowercase());
        let b = b.bytes().map(|byte| byte.to_ascii_lowercase());
        a.cmp(b)
    } else {
        let a = a.chars().flat_map(char::to_lowercase);
        let b = b.chars().flat_map(char::to_lowercase);
        a.cmp(b)
    };
    // Reversed, so that lower case comes first.
    folded.then_with(|| b.cmp(a))
}

/// The start of a text as a number. Where two differ, they are in the order of [`compare_text`].
fn sort_key(text: &str) -> u128 {
    let mut key = [0; size_of::<u128>()];
    let folded = text.chars().flat_map(char::to_lowercase);
    let bytes = folded.flat_map(|letter| {
        let mut buffer = [0; 4];
        let length = letter.encode_utf8(&mut buffer).len();
        buffer.into_iter().take(length)
    });
    for (place, byte) in key.iter_mut().zip(bytes) {
        *place = byte;
    }
    u128::from_be_bytes(key)
}

fn weekday_rank(name: &str) -> Option<u32> {
    let mut spellings = OTHER_WEEKDAY_SPELLINGS.iter();
    let day = match spellings.find(|(spelling, _)| spelling.eq_ignore_ascii_case(name)) {
        Some((_, day)) => *day,
        None => name.parse().ok()?,
    };
    Some(day.number_from_monday())
}

/// The place of a name in the calendar.
type CalendarRank = fn(&str) -> Option<u32>;

/// `None` unless the texts, which differ, are all months or all weekdays, or most of them are and
/// one can be nothing else.
fn calendar_of<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> Option<CalendarRank> {
    let calendars: [CalendarRank; 2] = [month_number, weekday_rank];
    let total = texts.clone().count();
    if total > MAX_CALENDAR_TEXTS {
        return None;
    }
    calendars.into_iter().find(|rank| {
        let mut names = texts.clone().filter(|text| rank(text).is_some());
        let count = names.clone().count();
        count == total || (2 * count > total && !names.all(is_ambiguous))
    })
}

fn is_ambiguous(name: &str) -> bool {
    let mut ambiguous = AMBIGUOUS_NAMES.iter();
    ambiguous.any(|other| other.eq_ignore_ascii_case(name))
}

pub fn is_calendar_name(text: &str) -> bool {
    month_number(text).is_some() || weekday_rank(text).is_some()
}

/// Gives texts their codes, in order of appearance.
#[derive(Default)]
pub struct Encoder {
    codes: HashMap<String, usize>,
    pulse: Pulse,
}

impl Encoder {
    pub fn encode(&mut self, text: &str) -> usize {
        self.pulse.step();
        // Looked up first, so that a text seen before is not copied.
        if let Some(&code) = self.codes.get(text) {
            return code;
        }
        let code = self.codes.len();
        self.codes.insert(text.to_owned(), code);
        code
    }

    pub fn code(&self, text: &str) -> Option<usize> {
        self.codes.get(text).copied()
    }

    /// The levels in order of appearance.
    pub fn into_levels(self) -> Arc<[String]> {
        let mut levels: Vec<(String, usize)> = self.codes.into_iter().collect();
        levels.sort_unstable_by_key(|(_, code)| *code);
        levels.into_iter().map(|(level, _)| level).collect()
    }

    /// The levels in the order of the calendar, with strays last, or else of the alphabet; `codes`
    /// are renumbered to match.
    pub fn into_sorted(self, codes: &mut [f64]) -> Arc<[String]> {
        let mut pulse = Pulse::default();
        // In the order in which they came they are often sorted runs, which a stable sort only merges.
        let mut levels = vec![Level::default(); self.codes.len()];
        for (text, code) in self.codes {
            pulse.step();
            let key = sort_key(&text);
            levels[code] = Level { key, text, code };
        }
        levels.sort_by(|a, b| {
            pulse.step();
            (a.key.cmp(&b.key)).then_with(|| compare_text(&a.text, &b.text))
        });
        if let Some(rank) = calendar_of(levels.iter().map(|level| level.text.as_str())) {
            levels.sort_by_key(|level| rank(&level.text).unwrap_or(u32::MAX));
        }
        let mut rank_of = vec![0.0; levels.len()];
        for (rank, level) in levels.iter().enumerate() {
            rank_of[level.code] = rank as f64;
        }
        for code in codes {
            if !code.is_nan() {
                *code = rank_of[*code as usize];
            }
        }
        levels.into_iter().map(|level| level.text).collect()
    }
}

#[derive(Clone, Default)]
struct Level {
    /// Spares most comparisons a visit to the texts, which are scattered over memory.
    key: u128,
    text: String,
    code: usize,
}

/// Whether a spreadsheet would run this text as a formula, or it looks like the guarded form of
/// such text. CSV files get an apostrophe in front of it, and `load` takes that off again.
pub fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'')
        .starts_with(['=', '+', '-', '@', '\t', '\r'])
}

pub fn guarded(text: String) -> String {
    if needs_guard(&text) {
        format!("'{text}")
    } else {
        text
    }
}

fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|text| needs_guard(text))
        .unwrap_or(cell)
}

/// A name or text cell as its reader sees it, from a kind of file that `save` guards.
pub fn as_seen(cell: &str) -> Cow<'_, str> {
    with_plain_spaces(unguarded(trimmed(cell)))
}

/// Without what cannot be seen, which would split one category in two.
pub fn tidied(cell: &str) -> Cow<'_, str> {
    with_plain_spaces(trimmed(cell))
}

fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || INVISIBLE.contains(&c))
}

fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        text.into()
    } else {
        text.replace(NO_BREAK_SPACES, " ").into()
    }
}

#[cfg(test)]
mod tests {
    use crate::table::Vector;

    #[test]
    fn levels_are_alphabetical_whatever_their_case_script_or_length() {
        let sorted = [
            "a",
            "A",
            "a\0b",
            "the same long start, a",
            "The same long start, B",
            "the same long start, c",
            "Zoo",
            "éa",
            "Éb",
            "東京",
        ];
        let vector = Vector::texts(sorted.iter().rev());
        assert_eq!(vector.levels().unwrap(), sorted);
    }
}
