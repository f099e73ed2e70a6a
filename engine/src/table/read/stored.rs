//! `na=` and `text=` for files whose columns bring their own types.

use super::options::Options;
use super::typing::{asked_as_text, meant_as_text};
use crate::error::Result;
use crate::table::frame::Table;
use crate::table::types::{Kind, Type};
use crate::table::vector::Vector;
use crate::table::{dates, wholes};
use crate::words::counted;

pub fn apply_options(table: Table, options: &Options, notes: &mut Vec<String>) -> Result<Table> {
    let table = with_declared_missing(table, options, notes)?;
    if options.text.is_empty() {
        return Ok(table);
    }
    let names: Vec<String> = table.names().map(String::from).collect();
    let mut columns = Vec::new();
    for ((name, mut column), is_asked) in table.columns().zip(asked_as_text(&names, options)?) {
        if is_asked {
            column = meant_as_text(as_text(&column));
        }
        columns.push((name, column));
    }
    table.with_columns(columns)
}

/// A category gives up its order.
fn as_text(column: &Vector) -> Vector {
    match column.levels() {
        Some(levels) => column.look_up(&Vector::texts(levels)),
        None => column.to_text(),
    }
}

pub fn with_declared_missing(
    table: Table,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Table> {
    let marks = options.missing.as_deref().unwrap_or_default();
    if marks.is_empty() {
        return Ok(table);
    }
    let mut columns = Vec::new();
    let mut count = 0;
    for (name, column) in table.columns() {
        let cleared = match column.column_type() {
            Type::Text | Type::Category => without_levels(&column, options),
            Type::Whole => without_wholes(&column, marks),
            Type::Number => without_numbers(&column, marks),
            Type::Truth | Type::Date | Type::DateTime => without_spellings(&column, marks),
        };
        count += cleared.missing_count() - column.missing_count();
        columns.push((name, cleared));
    }
    notes.push(format!("na= made {} missing", counted(count, "value")));
    table.with_columns(columns)
}

fn without_levels(column: &Vector, options: &Options) -> Vector {
    let mut kept = Vec::new();
    let mut codes = Vec::new();
    for level in column.levels().unwrap_or_default() {
        if options.declares_missing(level) {
            codes.push(f64::NAN);
        } else {
            codes.push(kept.len() as f64);
            kept.push(level.clone());
        }
    }
    column.look_up(&match column.column_type() {
        Type::Category => Vector::categories(kept.into(), codes),
        _ => Vector::new(Kind::Text(kept.into()), codes),
    })
}

fn without_wholes(column: &Vector, marks: &[String]) -> Vector {
    let marked: Vec<i64> = marks.iter().filter_map(|mark| whole_mark(mark)).collect();
    let cells = (0..column.len()).map(|row| column.whole(row));
    Vector::wholes(cells.map(|cell| cell.filter(|whole| !marked.contains(whole))))
}

/// `-99.0` is -99 too, but digits alone never pass through a floating-point number.
fn whole_mark(mark: &str) -> Option<i64> {
    let through_number = || wholes::to_whole(mark.parse().ok()?);
    mark.parse().ok().or_else(through_number)
}

fn without_numbers(column: &Vector, marks: &[String]) -> Vector {
    let mut marked = Vec::new();
    for number in marks.iter().filter_map(|mark| mark.parse::<f64>().ok()) {
        marked.push(number);
        // A file of single precision holds -99.9 as -99.90000152….
        if number.fract() != 0.0 {
            marked.push(f64::from(number as f32));
        }
    }
    without(column, |value| marked.contains(&value))
}

fn without_spellings(column: &Vector, marks: &[String]) -> Vector {
    // No date is spelt as a number, and spelling every one is slow.
    if marks.iter().all(|mark| mark.parse::<f64>().is_ok()) {
        return column.clone();
    }
    let is_mark = |spelling: String| marks.iter().any(|it| it.eq_ignore_ascii_case(&spelling));
    let has_times = column.column_type() == Type::DateTime;
    without(column, |value| {
        column.spell(value).is_some_and(is_mark)
            || (has_times && is_mark(dates::format_with_time(value)))
    })
}

fn without(column: &Vector, is_marked: impl Fn(f64) -> bool) -> Vector {
    let values = column.map_present(|value| if is_marked(value) { f64::NAN } else { value });
    column.with_moved(values.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_marks(column: Vector, marks: &[&str]) -> Vector {
        let options = Options {
            missing: Some(marks.iter().map(|&mark| mark.into()).collect()),
            ..Options::default()
        };
        let table = Table::new([("x", column)]).unwrap();
        let table = apply_options(table, &options, &mut Vec::new()).unwrap();
        table.column_at(0)
    }

    #[test]
    fn a_long_mark_spares_its_neighbours() {
        let ids = Vector::wholes([Some(i64::MAX), Some(i64::MAX - 1), Some(-9)]);
        let ids = with_marks(ids, &["9223372036854775807", "-9.0"]);
        let wholes = [0, 1, 2].map(|row| ids.whole(row));
        assert_eq!(wholes, [None, Some(i64::MAX - 1), None]);
    }

    #[test]
    fn a_mark_meets_its_value_in_single_precision() {
        let numbers = Vector::numbers([f64::from(-99.9_f32), -99.9, -99.8]);
        assert_eq!(with_marks(numbers, &["-99.9"]).present(), [-99.8]);
    }

    #[test]
    fn a_marked_level_goes_and_the_others_keep_their_order() {
        let levels = ["low", "refused", "high"].map(String::from);
        let answers = Vector::categories(levels.into(), vec![2.0, 1.0, 0.0]);
        let answers = with_marks(answers, &["refused"]);
        assert_eq!(answers.levels().unwrap(), ["low", "high"]);
        assert_eq!(answers.present(), [1.0, 0.0]);
        assert_eq!(answers.column_type(), Type::Category);
    }

    #[test]
    fn dates_are_marked_by_their_spelling() {
        let times = Vector::date_times(vec![0.0, 0.5, 1.0]);
        let times = with_marks(times, &["1970-01-01", "1970-01-02 00:00:00"]);
        assert_eq!(times.present(), [0.5]);
    }
}
