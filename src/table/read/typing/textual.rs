//! Columns of text, and those that `text=` asks for.

use super::doubt::{are_codes, doubt_about};
use super::missing::{Present, is_missing_text};
use super::remarks::{Remark, Typed};
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::dates::{read_duration, read_quarter};
use crate::table::numbers::is_number;
use crate::table::read::cell::{Cell, Cells};
use crate::table::read::options::Options;
use crate::table::text::as_seen;
use crate::table::vector::Vector;
use crate::words::listed;
use std::borrow::Cow;

/// Whether `text=` may name this column. Only all the names can tell `a` from `A`.
pub fn is_asked_as_text(name: &str, options: &Options) -> bool {
    options.text.iter().any(|asked| is_alike(asked, name))
}

/// The columns that `text=` names.
pub fn asked_names<'a>(names: &'a [String], options: &Options) -> Result<Vec<&'a str>> {
    let asked = options.text.iter();
    asked.map(|asked| resolve(asked, names)).collect()
}

fn is_alike(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

/// The column of this name, or else the only one that differs from it in letter case alone.
fn resolve<'a>(asked: &str, names: &'a [String]) -> Result<&'a str> {
    if let Some(name) = names.iter().find(|name| *name == asked) {
        return Ok(name);
    }
    let alike: Vec<&String> = names.iter().filter(|name| is_alike(asked, name)).collect();
    if let [only] = alike[..] {
        return Ok(only);
    }
    let typed = name_as_typed(asked);
    let known: Vec<String> = names.iter().map(|name| name_as_typed(name)).collect();
    let otherwise = format!("its columns are {}", listed(&known));
    Err(error!("the file has no column {typed} to read as text").suggest(&typed, &known, otherwise))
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
pub fn explained(name: &str, cells: &Cells, options: &Options) -> Typed {
    let vector = text(cells, options);
    let present = Present::new(cells, options);
    let levels = vector.levels().unwrap_or_default();
    let is_time = |cell: Cell| read_duration(&cell.spelling()).is_some();
    let remark = if let Some(doubt) = doubt_about(&name_as_typed(name), &vector) {
        let hint = doubt.hint.unwrap_or_default();
        Some(Remark::Sentence(format!("{}; {hint}", doubt.message)))
    } else if are_codes(levels.iter().map(String::as_str)) && is_mostly_numbers(present) {
        Some(Remark::Codes)
    } else if present.are_all(|text| read_quarter(text).is_some()) {
        Some(Remark::Quarters)
    } else if present.cells().all(is_time) {
        Some(Remark::TwoPartTimes)
    } else {
        None
    };
    (vector, remark.into_iter().collect())
}

fn is_mostly_numbers(present: Present) -> bool {
    let numbers = present.cells().filter(|cell| is_number(&cell.spelling()));
    2 * numbers.count() > present.cells().count()
}
