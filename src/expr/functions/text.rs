//! Functions of text. Each works once per distinct text, not once per row.

use super::{Function, Inputs, Role, X, function};
use crate::context::require_memory;
use crate::error::Result;
use crate::expr::signature::{Takes, named, required};
use crate::table::numbers::{DecimalMark, read_number};
use crate::table::{Kind, Vector};
use crate::words::quoted;

pub const FUNCTIONS: &[Function] = &[
    function(
        "number",
        "Reads text as numbers; what is no number becomes missing.",
        "number([\"12\", \"$1,200.50\", \"broken\"])",
        &[
            X,
            named(
                "decimal",
                Takes::Value,
                "\".\" or \",\", where the text leaves it open",
            ),
        ],
        Role::Each(number),
    ),
    function(
        "text",
        "Writes values as text.",
        "text([1, 2.5])",
        &[X],
        Role::Each(|inputs| Ok(inputs.values[0].to_text())),
    ),
    function(
        "lower",
        "Text in lower case.",
        "lower(\"Yes\")",
        &[X],
        Role::Each(|inputs| Ok(change(&inputs.values[0], str::to_lowercase))),
    ),
    function(
        "upper",
        "Text in upper case.",
        "upper(\"Yes\")",
        &[X],
        Role::Each(|inputs| Ok(change(&inputs.values[0], str::to_uppercase))),
    ),
    function(
        "contains",
        "Whether the text holds a piece, letter for letter.",
        "load auto\nfilter contains(name, \"ford\")",
        &[X, required("piece", Takes::Value, "the text to look for")],
        Role::Each(|inputs| {
            let piece = inputs.values[1].label_of_scalar()?;
            Ok(by_level(&inputs.values[0], |levels| {
                Vector::bools(levels.iter().map(|level| Some(level.contains(&piece))))
            }))
        }),
    ),
    function(
        "replace",
        "Replaces every occurrence of a piece of text.",
        "number(replace([\"12 kg\", \"7 kg\"], \" kg\", \"\"))",
        &[
            X,
            required("old", Takes::Value, "the text to look for"),
            required("new", Takes::Value, "what to put in its place"),
        ],
        Role::Each(|inputs| {
            let (text, old, new) = (
                inputs.values[0].to_text(),
                inputs.values[1].label_of_scalar()?,
                inputs.values[2].label_of_scalar()?,
            );
            let occurrences: usize = text
                .levels()
                .unwrap_or_default()
                .iter()
                .map(|level| level.matches(&old).count())
                .sum();
            require_memory(occurrences as f64 * new.len() as f64, "the replaced text")?;
            Ok(change(&text, |level| level.replace(&old, &new)))
        }),
    ),
];

pub fn by_level(vector: &Vector, results: impl FnOnce(&[String]) -> Vector) -> Vector {
    let text = vector.to_text();
    text.look_up(&results(text.levels().unwrap_or_default()))
}

fn change(vector: &Vector, edit: impl Fn(&str) -> String) -> Vector {
    by_level(vector, |levels| {
        Vector::texts(levels.iter().map(|level| edit(level)))
    })
}

fn number(inputs: &Inputs) -> Result<Vector> {
    let (source, given) = (&inputs.values[0], &inputs.values[1]);
    let Some(levels) = source.levels() else {
        return Ok(source.with_kind(Kind::Number));
    };
    let readings: Vec<_> = levels.iter().map(|level| read_number(level)).collect();
    let shows = |mark| {
        readings
            .iter()
            .flatten()
            .any(|reading| reading.evidence() == Some(mark))
    };
    let given = if given.is_empty() {
        None
    } else {
        Some(DecimalMark::named(&given.label_of_scalar()?)?)
    };
    let mark = given.or(
        match (shows(DecimalMark::Point), shows(DecimalMark::Comma)) {
            (true, false) => Some(DecimalMark::Point),
            (false, true) => Some(DecimalMark::Comma),
            _ => None,
        },
    );
    let mut values = Vec::new();
    for (level, reading) in levels.iter().zip(&readings) {
        values.push(match (reading, mark) {
            (None, _) => None,
            (Some(reading), Some(mark)) => reading.under(mark),
            (Some(reading), None) if reading.is_ambiguous() && level.contains(',') => {
                refuse!("{} could have a thousands mark or a decimal mark", quoted(level);
                    "add decimal=\".\" or decimal=\",\"")
            }
            (Some(reading), None) => reading.point.or(reading.comma),
        });
    }
    Ok(source.look_up(&Vector::numbers(
        values.into_iter().map(|value| value.unwrap_or(f64::NAN)),
    )))
}
