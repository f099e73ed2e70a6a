//! The columns' names, from one line of a header or two.

use super::header::{Header, names_the_index};
use super::top::Top;
use crate::error::Result;
use crate::table::read::record::Record;
use crate::table::text::as_seen;
use foldhash::{HashMap, HashSet};

/// One for each column, empty where the file gives none. They may repeat.
pub fn of(top: &Top, header: &Header, notes: &mut Vec<String>) -> Result<Vec<String>> {
    let mut names = on_line(top, header.names)?;
    if !top.names_every_column(header.names)
        && let Some((upper, joined)) = best_pair(top, header)
    {
        let [first, second] = [upper, upper + 1].map(|index| top.records[index].line);
        notes.push(format!(
            "the names are joined from lines {first} and {second}"
        ));
        names = joined;
    }
    let last = header.lines.end - 1;
    if names_the_index(top, header.lines.start, last) {
        names[0] = spellings(&top.records[last]).remove(0);
    }
    Ok(names)
}

fn spellings(record: &Record) -> Vec<String> {
    let on_one_line = |text: &str| {
        as_seen(text)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let cells = record.cells.iter();
    cells.map(|cell| on_one_line(&cell.spelling())).collect()
}

fn on_line(top: &Top, index: usize) -> Result<Vec<String>> {
    let record = &top.records[index];
    let rows = &top.records[index + 1..];
    let mut names = spellings(record);
    if top.is_one_short(index) {
        // Otherwise each row merely ends in a separator.
        if 2 * rows.iter().filter(|row| row.extent() == top.width).count() > rows.len() {
            require_row_names(rows, names.len())?;
            names.insert(0, String::new());
        }
    } else if !top.fits(index) {
        let hint = "give the header one name for each column, or add header=false";
        return Err(record.wrong_width(top.width).hint(hint));
    }
    names.resize(top.width, String::new());
    Ok(names)
}

/// R writes a header one name short over its row names, and those are never repeated.
fn require_row_names(rows: &[Record], header_width: usize) -> Result<()> {
    let mut seen = HashSet::default();
    for row in rows {
        let is_new = seen.insert(row.cell(0).spelling());
        if !is_new {
            let hint = "the header is one name short: add the missing name";
            return Err(row.wrong_width(header_width).hint(hint));
        }
    }
    Ok(())
}

/// The line of names joined with the one under it or above it, and the upper one's index, if that
/// tells more columns apart.
fn best_pair(top: &Top, header: &Header) -> Option<(usize, Vec<String>)> {
    let own = header.names;
    let below = (own + 1 < header.lines.end).then_some(own);
    let is_usable = |&upper: &usize| {
        let pair = [upper, upper + 1];
        let is_plain = |index: usize| {
            top.fits(index) && !top.is_units(index) && top.records[index].filled().count() > 1
        };
        pair.into_iter().all(is_plain) && top.records[upper + 1].follows(&top.records[upper])
    };
    let uppers = [below, own.checked_sub(1)].into_iter().flatten();
    let mut pairs = uppers
        .filter(is_usable)
        .map(|upper| (upper, joined(top, upper, own)));
    pairs.find(|(_, names)| {
        let distinct: HashSet<&String> = names.iter().filter(|name| !name.is_empty()).collect();
        distinct.len() > top.distinct_names(own)
    })
}

/// A name on the line `own` stands alone if no other column has it.
fn joined(top: &Top, upper: usize, own: usize) -> Vec<String> {
    let mut groups = spellings(&top.records[upper]);
    let members = spellings(&top.records[upper + 1]);
    // A group's label stands over its first column.
    for column in 1..top.width {
        if groups[column].is_empty() && !members[column].is_empty() {
            groups[column] = groups[column - 1].clone();
        }
    }
    let own_names = if own == upper { &groups } else { &members };
    let mut counts: HashMap<&str, usize> = HashMap::default();
    for name in own_names {
        *counts.entry(name).or_default() += 1;
    }
    let mut names = Vec::new();
    for (column, name) in own_names.iter().enumerate().take(top.width) {
        names.push(if !name.is_empty() && counts[name.as_str()] == 1 {
            name.clone()
        } else {
            format!("{} {}", groups[column], members[column])
                .trim()
                .to_owned()
        });
    }
    names
}
