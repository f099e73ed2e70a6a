//! Making and merging categories.

use super::{Function, Inputs, Role, X, function};
use crate::context::MAX_COLUMNS;
use crate::error::Result;
use crate::expr::operators::numeric;
use crate::expr::signature::{Takes, named, optional, pairs, required};
use crate::numeric::stats;
use crate::table::{Kind, Vector};
use crate::words::{listed, quoted, trimmed};
use foldhash::HashSet;

pub const FUNCTIONS: &[Function] = &[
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
    ),
    function(
        "cut",
        "Sorts numbers into intervals, each closed on the right.",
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
    ),
];

fn recode(inputs: &Inputs) -> Result<Vector> {
    let (text, replacements) = (inputs.values[0].to_text(), &inputs.values[1..]);
    if let Some(list) = replacements.iter().find(|value| value.len() != 1) {
        refuse!("a level's new value must be one value, not {}", list.description(); "write recode(g, a=\"north\")");
    }
    let levels = text.levels().unwrap_or_default();
    let replacement = |level: &String| {
        inputs
            .pair_names
            .iter()
            .position(|name| name == level)
            .map(|at| &replacements[at])
    };
    if replacements.iter().any(Vector::is_text)
        || replacements.iter().all(Vector::is_all_missing) && inputs.values[0].is_text()
    {
        let spelt = levels
            .iter()
            .map(|level| replacement(level).map_or(Some(level.clone()), |value| value.label(0)));
        return Ok(text.look_up(&Vector::optional_texts(spelt)));
    }
    let left = text
        .tally()
        .into_iter()
        .map(|(code, _)| &levels[code as usize])
        .filter(|level| replacement(level).is_none());
    let left: Vec<String> = left
        .filter(|level| level.parse::<f64>().is_err())
        .map(|level| quoted(level))
        .collect();
    if !left.is_empty() {
        refuse!("the new values are not text, and there is none for {}", listed(left); "give every level a value");
    }
    let value = |level: &String| {
        replacement(level)
            .cloned()
            .unwrap_or_else(|| Vector::number(level.parse().unwrap_or(f64::NAN)))
    };
    Ok(text.look_up(&Vector::concat(
        &levels.iter().map(value).collect::<Vec<_>>(),
    )?))
}

fn commonest(inputs: &Inputs) -> Result<Vector> {
    let text = inputs.values[0].to_text();
    let mut tally = text.tally();
    tally.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    Ok(Vector::optional_texts(
        tally
            .iter()
            .take(inputs.values[1].as_count(1)?)
            .map(|(code, _)| text.spell(*code)),
    ))
}

fn lump(inputs: &Inputs, kept: &Vector) -> Result<Vector> {
    let other = inputs.values[2].label_of_scalar()?;
    let kept: HashSet<&String> = kept.levels().unwrap_or_default().iter().collect();
    Ok(super::text::by_level(&inputs.values[0], |levels| {
        Vector::texts(
            levels
                .iter()
                .map(|level| if kept.contains(level) { level } else { &other }),
        )
    }))
}

fn edges(inputs: &Inputs) -> Result<Vector> {
    let breaks = &inputs.values[1];
    let mut edges = stats::sorted(numeric(breaks)?);
    if breaks.len() == 1 {
        let (low, high) = stats::range(numeric(&inputs.values[0])?);
        match breaks.as_count(2)? {
            count @ ..=MAX_COLUMNS => edges = stats::linspace(low, high, count + 1),
            _ => refuse!("that is more than {MAX_COLUMNS} intervals"; "ask for fewer"),
        }
    }
    if edges.len() < 2 || !edges.is_sorted_by(|a, b| a < b) {
        refuse!("cut needs two or more different edges, and values that vary";
            "write cut(x, 3) or cut(x, [0, 10, 20])");
    }
    Ok(Vector::numbers(edges))
}

fn cut(inputs: &Inputs, edges: &Vector) -> Result<Vector> {
    let (source, given, edges) = (&inputs.values[0], &inputs.values[2], edges.values());
    let is_distinct =
        |labels: &[String]| labels.iter().collect::<HashSet<_>>().len() == labels.len();
    let spelt = |digits: usize| {
        edges
            .iter()
            .map(|&edge| {
                if source.kind == Kind::Date {
                    source.spell(edge).unwrap_or_default()
                } else {
                    trimmed(edge, digits)
                }
            })
            .collect::<Vec<_>>()
    };
    let labels: Vec<String> = if given.is_empty() {
        let ends = (4..17)
            .map(spelt)
            .find(|ends| is_distinct(ends))
            .unwrap_or_else(|| spelt(17));
        ends.windows(2)
            .enumerate()
            .map(|(at, pair)| {
                format!(
                    "{}{}, {}]",
                    if at == 0 { '[' } else { '(' },
                    pair[0],
                    pair[1]
                )
            })
            .collect()
    } else {
        (0..given.len())
            .filter_map(|index| given.label(index))
            .collect()
    };
    if labels.len() + 1 != edges.len() || !is_distinct(&labels) {
        refuse!("cut needs {} different labels", edges.len() - 1; "give one for each interval");
    }
    // Intervals made from the data's own range are open-ended, so that new rows beyond it still fall in one.
    let is_inside = |value: f64| {
        !value.is_nan()
            && (inputs.values[1].len() == 1 || (edges[0]..=edges[labels.len()]).contains(&value))
    };
    let code = |&value: &f64| {
        if is_inside(value) {
            edges[1..labels.len()].partition_point(|edge| *edge < value) as f64
        } else {
            f64::NAN
        }
    };
    let codes = numeric(source)?.iter().map(code).collect();
    Ok(Vector::new(Kind::Text(labels.into()), codes).scalar(source.is_scalar))
}
