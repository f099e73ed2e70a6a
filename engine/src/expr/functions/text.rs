//! Functions of text. Those here work once per distinct text, not once per row.

use super::declaration::{Function, Inputs, MORE, Role, X, function};
use super::{reading, writing};
use crate::context::require_memory;
use crate::error::Result;
use crate::expr::signature::{Takes, named, optional, required};
use crate::table::{Type, Vector};
use foldhash::HashMap;

pub const FUNCTIONS: &[Function] = &[
    function(
        "number",
        "Reads text or a category's labels as numbers, past any footnote mark; what is none becomes missing.",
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
        Role::Each(|inputs| Ok(plain_text(&inputs.values[0]))),
    ),
    function(
        "format",
        "Writes each number as text, to some significant digits; NA stays missing.",
        "format([pi, 1234.56, 0.5], 3)",
        &[
            X,
            optional(
                "digits",
                Takes::Value,
                "how many at most; those before the point are always written",
            )
            .or("7"),
        ],
        Role::Each(writing::format),
    ),
    function(
        "paste",
        "Joins the values in each row as text. A missing one is written NA, as in R.",
        "paste(\"wave\", [1, 2], sep=\"_\")",
        &[
            X,
            named("sep", Takes::Value, "what goes between them").or("\" \""),
            MORE,
        ],
        Role::Each(writing::paste),
    ),
    function(
        "substr",
        "The characters from one position to another; missing if any argument is.",
        "substr([\"2024-Q1\", \"2025-Q3\"], 6, 7)",
        &[
            X,
            required("from", Takes::Rows, "the first position, from 1"),
            required("to", Takes::Rows, "the last, which may lie past the end"),
        ],
        Role::Each(writing::substring),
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

/// `names` has a new name for each level of `text`. A category stays one, and levels that get the
/// same name merge at the place of the first.
pub fn relabelled(text: &Vector, names: impl Iterator<Item = Option<String>>) -> Vector {
    if text.column_type() != Type::Category {
        return text.look_up(&Vector::optional_texts(names));
    }
    let mut levels = Vec::new();
    let mut known: HashMap<String, usize> = HashMap::default();
    let mut codes = Vec::new();
    for name in names {
        let Some(name) = name else {
            codes.push(f64::NAN);
            continue;
        };
        let code = *known.entry(name.clone()).or_insert(levels.len());
        if code == levels.len() {
            levels.push(name);
        }
        codes.push(code as f64);
    }
    text.look_up(&Vector::categories(levels.into(), codes))
}

/// A category gives up its order.
fn plain_text(vector: &Vector) -> Vector {
    match vector.column_type() {
        Type::Category => by_level(vector, |levels| Vector::texts(levels)),
        _ => vector.to_text(),
    }
}

fn change(vector: &Vector, edit: impl Fn(&str) -> String) -> Vector {
    let text = vector.to_text();
    let levels = text.levels().unwrap_or_default().iter();
    relabelled(&text, levels.map(|level| Some(edit(level))))
}

fn contains(inputs: &Inputs) -> Result<Vector> {
    let piece = inputs.values[1].label_of_scalar()?;
    let source = inputs.values[0].without_spare_levels();
    Ok(by_level(&source, |levels| {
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
