//! Warns of columns that will not load back as it was saved.

use crate::table::dates::{Duration, is_span_of_years, read_date, read_duration};
use crate::table::frame::Table;
use crate::table::numbers::{is_code, is_missing_mark, is_number};
use crate::table::text::{as_seen, guarded};
use crate::table::types::Type;
use crate::table::vector::Vector;
use crate::words::listed;

/// CSV has no types and `load` reads a sheet's text as it does CSV's, so some columns do not come
/// back as they were.
pub fn changes_on_loading(table: &Table) -> Option<String> {
    changes_with(table, names_where(table, is_at_risk))
}

/// As [`changes_on_loading`], given the names of the columns whose text is at risk.
pub fn changes_with(table: &Table, at_risk: Option<String>) -> Option<String> {
    let mut changes = Vec::new();
    if let Some(names) = at_risk {
        changes.push(format!(
            "text in {names} may load back as numbers, dates or missing, or with other blanks"
        ));
    }
    if let Some(names) = names_where(table, |column| column.column_type() == Type::Category) {
        changes.push(format!("the order of the levels of {names} is lost"));
    }
    (!changes.is_empty()).then(|| format!("{}; .parquet keeps it as it is", changes.join("; ")))
}

/// The columns of which it holds, in prose; `None` if there are none.
pub fn names_where(table: &Table, holds: impl Fn(&Vector) -> bool) -> Option<String> {
    let columns = table.columns().filter(|(_, column)| holds(column));
    let names: Vec<&str> = columns.map(|(name, _)| name).collect();
    (!names.is_empty()).then(|| listed(names))
}

pub fn is_at_risk(column: &Vector) -> bool {
    let Some(levels) = column.levels() else {
        return false;
    };
    let codes = column.distinct();
    let texts = || codes.iter().map(|&code| levels[code as usize].as_str());
    let stays_text =
        texts().any(|text| is_code(text) && is_number(text)) || texts().all(is_span_of_years);
    let changes_kind = !stays_text && texts().all(looks_typed);
    changes_kind || texts().any(changes_as_text)
}

fn looks_typed(text: &str) -> bool {
    is_number(text)
        || is_missing_mark(text)
        || read_date(text).is_some()
        || matches!(read_duration(text), Some(Duration::Certain(_)))
        || text.to_lowercase().parse::<bool>().is_ok()
}

fn changes_as_text(text: &str) -> bool {
    matches!(text, "" | "NA") || text.trim() != text || as_seen(&guarded(text.to_owned())) != text
}
