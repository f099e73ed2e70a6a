//! Making and merging categories.

use super::declaration::{Digested, Function, Inputs, Role, X, function};
use super::factor::FACTOR;
use super::observations::Observations;
use super::summaries::numbers_observed;
use super::text::{by_level, relabelled};
use crate::context::MAX_COLUMNS;
use crate::error::Result;
use crate::expr::digest::Gist;
use crate::expr::operators::numeric;
use crate::expr::signature::{Takes, named, optional, pairs, required};
use crate::numeric::stats;
use crate::table::{Kind, Type, Vector};
use crate::words::{listed, quoted, trimmed};
use foldhash::HashSet;

/// The significant digits of an interval's ends, unless more are needed to tell them apart.
const USUAL_DIGITS: usize = 4;

/// Enough significant digits to tell any two doubles apart.
const ALL_DIGITS: usize = 17;

pub const FUNCTIONS: &[Function] = &[
    FACTOR,
    function(
        "recode",
        "Gives some levels new values, and leaves the others.",
        "recode([\"a\", \"b\", \"c\"], a=\"north\", b=\"south\")",
        &[
            X,
            pairs(
                "old",
                Takes::Value,
                "a level and its new value; an odd level goes in `backticks`",
            ),
        ],
        Role::Each(recode),
    ),
    function(
        "lump",
        "Keeps the commonest levels and merges the rest.",
        "lump([\"a\", \"a\", \"b\", \"b\", \"c\", \"d\"], 2)",
        &[
            X,
            optional("n", Takes::Value, "how many levels to keep").or("5"),
            named("other", Takes::Value, "the name of the rest").or("\"Other\""),
        ],
        Role::Learnt {
            learn: commonest,
            apply: lump,
        },
    )
    .digested(Digested::StandIn(|_| Some(Gist::Tally))),
    function(
        "cut",
        "Sorts numbers into intervals closed on the right; the lowest break is included too.",
        "load credit\ncount cut(Age, [20, 40, 60, 100])",
        &[
            X,
            required(
                "breaks",
                Takes::Value,
                "the edges, or a number of equal intervals",
            ),
            named("labels", Takes::Value, "a name for each interval"),
        ],
        Role::Learnt {
            learn: edges,
            apply: cut,
        },
    )
    .digested(Digested::StandIn(|operands| {
        (operands[1].len() == 1).then_some(Gist::Ends)
    })),
];

fn recode(inputs: &Inputs) -> Result<Vector> {
    let source = &inputs.values[0];
    let replacements = &inputs.values[1..];
    if let Some(list) = replacements.iter().find(|value| value.len() != 1) {
        refuse!("a level's new value must be one value, not {}", list.description();
            "write recode(g, a=\"north\")");
    }
    let gives_text = replacements.iter().any(Vector::is_text)
        || (source.is_text() && replacements.iter().all(Vector::is_all_missing));
    let text = source.to_text();
    if gives_text {
        return Ok(recoded_as_text(&text, inputs));
    }
    Ok(text.look_up(&recoded_as_values(&text, inputs)?))
}

fn replacement<'a>(level: &str, inputs: &Inputs<'a>) -> Option<&'a Vector> {
    let position = inputs.pair_names.iter().position(|name| name == level)?;
    Some(&inputs.values[1 + position])
}

fn recoded_as_text(text: &Vector, inputs: &Inputs) -> Vector {
    let recoded = |level: &String| match replacement(level, inputs) {
        Some(value) => value.label(0),
        None => Some(level.clone()),
    };
    relabelled(text, text.levels().unwrap_or_default().iter().map(recoded))
}

/// Each level's new value. A level that is given none must be a number itself.
fn recoded_as_values(text: &Vector, inputs: &Inputs) -> Result<Vector> {
    let levels = text.levels().unwrap_or_default();
    let mut without_value = Vec::new();
    for code in text.distinct() {
        let level = &levels[code as usize];
        if replacement(level, inputs).is_none() && level.parse::<f64>().is_err() {
            without_value.push(quoted(level));
        }
    }
    if !without_value.is_empty() {
        refuse!("the new values are not text, and there is none for {}", listed(without_value);
            "give every level a value");
    }
    let recoded = |level: &String| match replacement(level, inputs) {
        Some(value) => value.clone(),
        None if let Ok(whole) = level.parse() => Vector::wholes([Some(whole)]),
        None => Vector::number(level.parse().unwrap_or(f64::NAN)),
    };
    Vector::concat(&levels.iter().map(recoded).collect::<Vec<_>>())
}

fn commonest(inputs: &Inputs) -> Result<Vector> {
    let text = inputs.values[0].to_text();
    let levels = text.levels().unwrap_or_default();
    let codes = Observations::new(text.values(), inputs.frequencies_of(0), |code| {
        !code.is_nan()
    });
    let counts = codes.level_counts(levels.len());
    let mut ranked: Vec<usize> = (0..levels.len()).filter(|&at| counts[at] > 0.0).collect();
    ranked.sort_by(|&a, &b| counts[b].total_cmp(&counts[a]));
    ranked.truncate(inputs.values[1].as_count(1)?);
    Ok(Vector::texts(ranked.iter().map(|&at| &levels[at])))
}

fn lump(inputs: &Inputs, kept: &Vector) -> Result<Vector> {
    let other = inputs.values[2].label_of_scalar()?;
    let kept: HashSet<&String> = kept.levels().unwrap_or_default().iter().collect();
    let source = &inputs.values[0];
    if source.column_type() == Type::Category {
        return Ok(lumped_in_order(source, &kept, other));
    }
    Ok(by_level(source, |levels| {
        let lumped = |level| if kept.contains(level) { level } else { &other };
        Vector::texts(levels.iter().map(lumped))
    }))
}

/// The kept levels stay in their order, and the rest come last.
fn lumped_in_order(category: &Vector, kept: &HashSet<&String>, other: String) -> Vector {
    let is_kept = |level: &String| kept.contains(level) && *level != other;
    let old_levels = category.levels().unwrap_or_default();
    let last = old_levels.iter().filter(|level| is_kept(level)).count();
    let mut levels = Vec::new();
    let mut codes = Vec::new();
    for level in old_levels {
        if is_kept(level) {
            codes.push(levels.len() as f64);
            levels.push(level.clone());
        } else {
            codes.push(last as f64);
        }
    }
    if last < old_levels.len() {
        levels.push(other);
    }
    category.look_up(&Vector::categories(levels.into(), codes))
}

fn edges(inputs: &Inputs) -> Result<Vector> {
    let breaks = &inputs.values[1];
    let mut edges = stats::sorted(numeric(breaks)?);
    if breaks.len() == 1 {
        let (low, high) = numbers_observed(inputs, |value| !value.is_nan())?.range();
        let intervals = breaks.as_count(2)?;
        if intervals > MAX_COLUMNS {
            refuse!("that is more than {MAX_COLUMNS} intervals"; "ask for fewer");
        }
        edges = stats::linspace(low, high, intervals + 1);
    }
    if edges.len() < 2 || !edges.is_sorted_by(|a, b| a < b) {
        refuse!("cut needs two or more different edges, and values that vary";
            "write cut(x, 3) or cut(x, [0, 10, 20])");
    }
    Ok(Vector::numbers(edges))
}

fn cut(inputs: &Inputs, edges: &Vector) -> Result<Vector> {
    let source = &inputs.values[0];
    let given = &inputs.values[2];
    let edges = edges.values();
    // They may have come from a model file.
    if edges.len() < 2 {
        refuse!("cut has learnt fewer than two edges"; "fit the model again");
    }
    let intervals = edges.len() - 1;
    let labels: Vec<String> = if given.is_empty() {
        interval_labels(source, edges)
    } else {
        (0..given.len()).filter_map(|at| given.label(at)).collect()
    };
    if labels.len() != intervals || !all_differ(&labels) {
        refuse!("cut needs {intervals} different labels"; "give one for each interval");
    }
    // Intervals made from the data's own range are open-ended, so that new rows beyond it still
    // fall in one.
    let covered = if inputs.values[1].len() == 1 {
        f64::NEG_INFINITY..=f64::INFINITY
    } else {
        edges[0]..=edges[intervals]
    };
    let mut codes = numeric(source)?.to_vec();
    for value in &mut codes {
        *value = if covered.contains(value) {
            edges[1..intervals].partition_point(|edge| edge < value) as f64
        } else {
            f64::NAN
        };
    }
    Ok(Vector::categories(labels.into(), codes).scalar(source.is_scalar))
}

/// `[0, 10]`, `(10, 20]` and so on.
fn interval_labels(source: &Vector, edges: &[f64]) -> Vec<String> {
    let ends = (USUAL_DIGITS..ALL_DIGITS)
        .map(|digits| spell_edges(source, edges, digits))
        .find(|ends| all_differ(ends))
        .unwrap_or_else(|| spell_edges(source, edges, ALL_DIGITS));
    let mut labels = Vec::new();
    for pair in ends.windows(2) {
        let bracket = if labels.is_empty() { '[' } else { '(' };
        labels.push(format!("{bracket}{}, {}]", pair[0], pair[1]));
    }
    labels
}

fn spell_edges(source: &Vector, edges: &[f64], digits: usize) -> Vec<String> {
    let spell = |&edge: &f64| match source.kind {
        Kind::Date => source.spell(edge).unwrap_or_default(),
        _ => trimmed(edge, digits),
    };
    edges.iter().map(spell).collect()
}

fn all_differ(labels: &[String]) -> bool {
    labels.iter().collect::<HashSet<_>>().len() == labels.len()
}
