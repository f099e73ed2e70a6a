//! What a cell says about the line that it is on.

use crate::table::dates::read_date;
use crate::table::read::cell::Cell;
use std::ops::Range;

/// Whole numbers that may be years.
const YEARS: Range<i64> = 1800..2200;
const WORDS_FOR_PERIODS: &[&str] = &["year", "period", "time", "jahr", "année", "año", "ano"];
const WORDS_FOR_NO_VALUE: &[&str] = &[
    "missing", "absent", "unknown", "none", "pending", "nd", "n.d.", "bdl",
];
const UNITS: &[&str] = &[
    "-", "%", "‰", "$", "€", "£", "°", "°c", "°f", "degc", "k", "m", "cm", "mm", "km", "m2", "m²",
    "m3", "m³", "ha", "g", "kg", "mg", "µg", "lb", "l", "ml", "dl", "mol", "mmol", "ppm", "s",
    "ms", "sec", "min", "h", "hr", "mn", "dy", "mo", "yr", "deg", "days", "years", "pa", "hpa",
    "kpa", "w", "kw", "kwh", "usd", "eur", "percent", "unit", "units",
];
/// No name has so many words, as a rule.
const WORDS_OF_A_SENTENCE: usize = 4;
const TOTAL_WORDS: &[&str] = &[
    "total",
    "totals",
    "sum",
    "all",
    "totale",
    "totaal",
    "summe",
    "gesamt",
    "insgesamt",
    "somme",
    "suma",
];
const TOTAL_QUALIFIERS: &[&str] = &["grand", "general"];
const STATISTICS: &[&str] = &[
    "mean",
    "average",
    "avg",
    "median",
    "sd",
    "std",
    "stdev",
    "se",
    "variance",
    "min",
    "max",
    "minimum",
    "maximum",
    "count",
    "n",
    "slope",
    "intercept",
    "correlation",
    "mittelwert",
    "moyenne",
    "media",
    "promedio",
];
const REMARK_OPENINGS: &[&str] = &[
    "source:",
    "sources:",
    "note:",
    "notes:",
    "quelle:",
    "fuente:",
    "fonte:",
    "source :",
    "last update",
    "data extracted",
    "©",
];

/// Text that is no value, and no mark for a missing one.
pub fn is_label(cell: &Cell) -> bool {
    cell.as_text().is_some() && !cell.is_missing() && !cell.is_value()
}

pub fn year(cell: &Cell) -> Option<i64> {
    let number = cell.spelling().parse().ok();
    number.filter(|number| YEARS.contains(number))
}

pub fn is_date(cell: &Cell) -> bool {
    matches!(cell, Cell::Date(_) | Cell::DateTime(_))
        || cell.as_text().and_then(read_date).is_some()
}

pub fn is_word_for_period(cell: &Cell) -> bool {
    cell.as_text()
        .is_some_and(|text| is_one_of(text, WORDS_FOR_PERIODS))
}

/// `(m)`, `[kg]`, `%` or `km/h`.
pub fn is_unit(cell: &Cell) -> bool {
    let text = cell.as_text().unwrap_or_default();
    let is_bracketed = text.starts_with(['(', '[']) && text.ends_with([')', ']']);
    (is_bracketed && !cell.is_value()) || text.split('/').all(|part| is_one_of(part, UNITS))
}

/// A survey's question or a description, or the identifier that Qualtrics writes under it.
pub fn is_sentence(cell: &Cell) -> bool {
    let text = cell.as_text().unwrap_or_default();
    is_question(cell) || text.split_whitespace().count() >= WORDS_OF_A_SENTENCE
}

pub fn is_question(cell: &Cell) -> bool {
    let text = cell.as_text().unwrap_or_default();
    (text.len() > 1 && text.ends_with('?')) || text.starts_with("{\"ImportId\"")
}

/// What stands for a value in a row: `<0.5`, `12*` or `ND`.
pub fn stands_for_value(cell: &Cell) -> bool {
    let text = cell.as_text().unwrap_or_default();
    text.starts_with(|c: char| c.is_ascii_digit() || "<>≤≥~".contains(c))
        || is_one_of(text, WORDS_FOR_NO_VALUE)
}

/// The start of a note on where the data are from.
pub fn is_remark(cell: &Cell) -> bool {
    let text = cell.as_text().unwrap_or_default();
    let opens = |opening: &&str| {
        let start = text.get(..opening.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(opening))
    };
    REMARK_OPENINGS.iter().any(opens)
}

/// `Total` and `All regions`, but also `All Saints`.
pub fn mentions_total(label: &str) -> bool {
    words(label).any(|word| is_one_of(word, TOTAL_WORDS))
}

/// `Total` or `Grand total:`, and nothing else.
pub fn is_total(label: &str) -> bool {
    let is_known = |word| is_one_of(word, TOTAL_WORDS) || is_one_of(word, TOTAL_QUALIFIERS);
    mentions_total(label) && words(label).all(is_known)
}

/// `Mean` or `Std. dev.`.
pub fn is_statistic(label: &str) -> bool {
    let words: Vec<&str> = words(label).collect();
    match words[..] {
        [word] => is_one_of(word, STATISTICS),
        [_, second] => is_one_of(second, &["dev", "deviation", "error"]),
        _ => false,
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|c: char| !c.is_alphanumeric());
    parts.filter(|part| !part.is_empty())
}

fn is_one_of(text: &str, known: &[&str]) -> bool {
    known.iter().any(|word| word.eq_ignore_ascii_case(text))
}
