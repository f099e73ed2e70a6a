//! Columns of text, and those that `text=` asks for.

use super::doubt::{are_codes, doubt_about};
use super::missing::{NonMissing, is_missing_text};
use crate::error::{Error, Result};
use crate::syntax::name_as_typed;
use crate::table::dates::read_duration;
use crate::table::numbers::is_number;
use crate::table::read::cell::{Cell, Cells};
use crate::table::read::options::Options;
use crate::table::read::remarks::Remark;
use crate::table::text::as_seen;
use crate::table::vector::Vector;
use crate::words::listed;
use foldhash::{HashMap, HashSet};
use std::borrow::Cow;

/// Whether `text=` may name each column. Only the final names can tell `a` from `A`.
pub fn may_be_asked_as_text(names: &[String], options: &Options) -> Vec<bool> {
    let asked: HashSet<String> = options.text.iter().map(|it| it.to_lowercase()).collect();
    let is_asked = |name: &String| asked.contains(&name.to_lowercase());
    names.iter().map(is_asked).collect()
}

/// Whether `text=` names each column: exactly, or else as the only one in another letter case.
pub fn asked_as_text(names: &[String], options: &Options) -> Result<Vec<bool>> {
    let mut by_lower_case: HashMap<String, Vec<usize>> = HashMap::default();
    for (index, name) in names.iter().enumerate() {
        by_lower_case
            .entry(name.to_lowercase())
            .or_default()
            .push(index);
    }
    let mut is_asked = vec![false; names.len()];
    for asked in &options.text {
        let found = match by_lower_case.get(&asked.to_lowercase()).map(Vec::as_slice) {
            Some([only]) => Some(only),
            Some(alike) => alike.iter().find(|&&index| names[index] == *asked),
            None => None,
        };
        let &index = found.ok_or_else(|| no_such_column(asked, names))?;
        is_asked[index] = true;
    }
    Ok(is_asked)
}

fn no_such_column(asked: &str, names: &[String]) -> Error {
    let typed = name_as_typed(asked);
    let known: Vec<String> = names.iter().map(|name| name_as_typed(name)).collect();
    let otherwise = format!("its columns are {}", listed(&known));
    error!("the file has no column {typed} to read as text").suggest(&typed, &known, otherwise)
}

/// Text that a formula would doubt becomes a category, which it takes as a factor.
pub fn meant_as_text(text: Vector) -> Vector {
    match doubt_about("", &text) {
        Some(_) => text.to_categories(),
        None => text,
    }
}

pub fn text(cells: &Cells, options: &Options) -> Vector {
    let label = |cell| (!is_missing_text(&cell, options)).then(|| label_of(cell));
    Vector::optional_texts(cells.iter().map(label))
}

fn label_of(cell: Cell<'_>) -> Cow<'_, str> {
    match cell {
        Cell::Text(Cow::Borrowed(text)) => as_seen(text),
        other => as_seen(&other.spelling()).into_owned().into(),
    }
}

/// The column as text, with the reason if it looks like something else.
pub fn explained(name: &str, cells: &Cells, options: &Options) -> (Vector, Vec<Remark>) {
    let vector = text(cells, options);
    let present = NonMissing::new(cells, options);
    let levels = vector.levels().unwrap_or_default();
    let is_time = |cell: Cell| read_duration(&cell.spelling()).is_some();
    let remark = if let Some(doubt) = doubt_about(&name_as_typed(name), &vector) {
        let hint = doubt.hint.unwrap_or_default();
        Some(Remark::Sentence(format!("{}; {hint}", doubt.message)))
    } else if are_codes(levels.iter().map(String::as_str)) && is_mostly_numbers(present) {
        Some(Remark::Codes)
    } else if present.cells().all(is_time) {
        Some(Remark::TwoPartTimes)
    } else {
        None
    };
    (vector, remark.into_iter().collect())
}

fn is_mostly_numbers(present: NonMissing) -> bool {
    let numbers = present.cells().filter(|cell| is_number(&cell.spelling()));
    2 * numbers.count() > present.cells().count()
}
