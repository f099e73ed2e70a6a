//! Functions of text. Each works once per distinct text, not once per row.

use super::declaration::{Function, Inputs, Role, X, function};
use super::reading;
use crate::context::require_memory;
use crate::error::Result;
use crate::expr::signature::{Takes, named, required};
use crate::table::Vector;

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
        reading::NUMBER,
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
        Role::Each(contains),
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
        Role::Each(replace),
    ),
];

/// `results` gives one value for each level, and each row takes its level's.
pub fn by_level(vector: &Vector, results: impl FnOnce(&[String]) -> Vector) -> Vector {
    let text = vector.to_text();
    text.look_up(&results(text.levels().unwrap_or_default()))
}

fn change(vector: &Vector, edit: impl Fn(&str) -> String) -> Vector {
    by_level(vector, |levels| {
        Vector::texts(levels.iter().map(|level| edit(level)))
    })
}

fn contains(inputs: &Inputs) -> Result<Vector> {
    let piece = inputs.values[1].label_of_scalar()?;
    Ok(by_level(&inputs.values[0], |levels| {
        Vector::bools(levels.iter().map(|level| Some(level.contains(&piece))))
    }))
}

fn replace(inputs: &Inputs) -> Result<Vector> {
    let text = inputs.values[0].to_text();
    let old = inputs.values[1].label_of_scalar()?;
    let new = inputs.values[2].label_of_scalar()?;
    let levels = text.levels().unwrap_or_default();
    let occurrences: usize = levels.iter().map(|level| level.matches(&old).count()).sum();
    require_memory(occurrences as f64 * new.len() as f64, "the replaced text")?;
    Ok(change(&text, |level| level.replace(&old, &new)))
}
