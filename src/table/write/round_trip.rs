//! Warns of text that will not load back as it was saved.

use crate::table::dates::read_date;
use crate::table::frame::Table;
use crate::table::numbers::{is_missing_mark, is_number};
use crate::table::text::{as_seen, guarded};
use crate::table::vector::Vector;
use crate::words::listed;

/// CSV has no types and `load` reads a sheet's text as it does CSV's, so some text does not come
/// back as it was.
pub fn changes_on_loading(table: &Table) -> Option<String> {
    let names: Vec<&str> = table
        .columns()
        .filter(|(_, column)| is_at_risk(column))
        .map(|(name, _)| name)
        .collect();
    if names.is_empty() {
        return None;
    }
    Some(format!(
        "text in {} may load back as numbers, dates or missing, or with other blanks; \
         .parquet keeps it as it is",
        listed(names)
    ))
}

fn is_at_risk(column: &Vector) -> bool {
    let Some(levels) = column.levels() else {
        return false;
    };
    let codes = column.distinct();
    let texts = || codes.iter().map(|&code| levels[code as usize].as_str());
    let changes_kind = !codes.is_empty() && texts().all(looks_typed);
    changes_kind || texts().any(changes_as_text)
}

fn looks_typed(text: &str) -> bool {
    is_number(text)
        || is_missing_mark(text)
        || read_date(text).is_some()
        || text.to_lowercase().parse::<bool>().is_ok()
}

fn changes_as_text(text: &str) -> bool {
    matches!(text, "" | "NA") || text.trim() != text || as_seen(&guarded(text.to_owned())) != text
}
