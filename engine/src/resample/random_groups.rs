//! Which of a mixed model's groupings folds and the bootstrap keep whole.

use crate::error::Result;
use crate::expr::Node;
use crate::formula::{Formula, Grouped, Variable};
use crate::numeric::levels::is_nested;
use crate::table::Rows;
use std::cmp::Reverse;

/// Those that lie within no other, each once. Several are crossed: they go from the most levels to
/// the fewest and then by name, so that the order in which they were typed decides nothing.
pub fn outermost(all: &[Grouped]) -> Vec<&Grouped> {
    let name = |at: usize| &all[at].levels.grouping.label;
    let rank = |at: usize| (all[at].count(), name(at), at);
    let gives_way = |own: usize, other: usize| {
        rank(other) < rank(own) && is_nested(&all[own].codes, &all[other].codes)
    };
    let is_outermost = |&own: &usize| !(0..all.len()).any(|other| gives_way(own, other));
    let mut places: Vec<usize> = (0..all.len()).filter(is_outermost).collect();
    places.sort_by_key(|&at| (Reverse(all[at].count()), name(at)));
    places.into_iter().map(|at| &all[at]).collect()
}

/// The first of the outermost groupings in these formulas' random terms, as a cluster.
pub fn kept_whole(formulas: &[&Formula], rows: &Rows) -> Result<Option<Variable>> {
    let terms = formulas.iter().flat_map(|formula| &formula.parts.random);
    let at_hand = terms.filter(|term| term.grouping.applies_to(&rows.table));
    let all = at_hand.map(|term| term.grouping.learn(rows));
    let all = all.collect::<Result<Vec<_>>>()?;
    let Some(grouping) = outermost(&all).first().map(|it| &it.levels.grouping) else {
        return Ok(None);
    };
    let keys = grouping.keys.iter().map(|key| key.node().clone());
    let joined = |unit, key| Node::unit_of(unit, key, &grouping.keys[0].span);
    Ok(keys.reduce(joined).map(|unit| Variable {
        label: grouping.label.clone(),
        typed: grouping.typed(),
        inputs: vec![unit],
        ..grouping.keys[0].clone()
    }))
}
