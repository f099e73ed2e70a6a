//! Making a category with its levels in a given order.

use super::declaration::{Function, Inputs, Nature, Role, X, function};
use super::text::relabelled;
use crate::error::Result;
use crate::expr::signature::{Param, Takes, named};
use crate::table::{Type, Vector};
use crate::words::{counted, listed, quoted};
use foldhash::{HashMap, HashSet};

pub const LEVELS: Param = named(
    "levels",
    Takes::Value,
    "the values in order, the baseline first; any other is an error, and NA stays missing",
);

pub const LABELS: Param = named("labels", Takes::Value, "a new name for each of levels=");

pub const FACTOR: Function = function(
    "factor",
    "Makes a category, whose levels keep their order. As a term it is the same as C.",
    "factor([\"mid\", \"low\", \"high\"], levels=[\"low\", \"mid\", \"high\"]) > \"low\"",
    &[X, LEVELS, LABELS],
    Role::Each(factor),
)
.of_nature(Nature::Stepwise);

fn factor(inputs: &Inputs) -> Result<Vector> {
    let source = &inputs.values[0];
    let levels = names_in(&inputs.values[1], LEVELS.name)?;
    let labels = names_in(&inputs.values[2], LABELS.name)?;
    let category = match source.column_type() {
        Type::Category => source.clone(),
        _ => source.to_categories().scalar(source.is_scalar),
    };
    if levels.is_empty() && labels.is_empty() {
        return Ok(category);
    }
    if levels.is_empty() {
        refuse!("labels= needs levels=, to say which value each label is for";
            "write factor(x, levels=[1, 2], labels=[\"a\", \"b\"])");
    }
    let ordered = reordered(&category, &levels)?;
    if labels.is_empty() {
        return Ok(ordered);
    }
    if labels.len() != levels.len() {
        refuse!("factor has {} for {}", counted(labels.len(), "label"),
            counted(levels.len(), "level"); "give one label for each level");
    }
    Ok(relabelled(&ordered, labels.into_iter().map(Some)))
}

fn names_in(list: &Vector, option: &str) -> Result<Vec<String>> {
    let names: Option<Vec<String>> = (0..list.len()).map(|index| list.label(index)).collect();
    names.ok_or_else(|| {
        error!("{option}= holds a missing value";
            "leave it out, or give missing values a name first with fill()")
    })
}

fn reordered(category: &Vector, levels: &[String]) -> Result<Vector> {
    let mut seen = HashSet::default();
    if let Some(repeat) = levels.iter().find(|level| !seen.insert(*level)) {
        refuse!("levels= has {} twice", quoted(repeat); "list each level once");
    }
    let codes: HashMap<&String, u32> = levels.iter().zip(0..).collect();
    let old_levels = category.levels().unwrap_or_default();
    let occurring = category.distinct().into_iter();
    let outside: Vec<String> = occurring
        .map(|code| &old_levels[code as usize])
        .filter(|level| !codes.contains_key(level))
        .map(|level| quoted(level))
        .collect();
    if !outside.is_empty() {
        let verb = if outside.len() == 1 { "is" } else { "are" };
        let known = listed(levels.iter().map(|level| quoted(level)));
        refuse!("{} {verb} not among the levels {known}", listed(outside);
            "list every value in levels=, or first recode() or filter out the others");
    }
    let new_code = |level| codes.get(level).map_or(f64::NAN, |&code| code.into());
    let new_codes = old_levels.iter().map(new_code).collect();
    Ok(category.look_up(&Vector::categories(levels.into(), new_codes)))
}
