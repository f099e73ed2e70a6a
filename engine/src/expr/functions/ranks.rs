//! Ranks, which a formula learns as the place of each value among those that it was fitted on.

use super::declaration::Inputs;
use crate::error::Result;
use crate::table::groups::Groups;
use crate::table::{Kind, Vector};

/// The positions that share a value, and how many observations they stand for.
struct Tie<'a> {
    members: &'a [Placed],
    observations: f64,
}

#[derive(Clone, Copy)]
struct Placed {
    value: f64,
    position: u32,
}

/// Leaves in `sorted` the values at these positions that are not missing.
fn sort_into(sorted: &mut Vec<Placed>, values: &[f64], positions: impl Iterator<Item = u32>) {
    sorted.clear();
    for position in positions {
        let value = values[position as usize];
        if !value.is_nan() {
            sorted.push(Placed { value, position });
        }
    }
    sorted.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
}

fn ties<'a>(sorted: &'a [Placed], frequencies: Option<&[f64]>) -> impl Iterator<Item = Tie<'a>> {
    let copies = move |at: &Placed| frequencies.map_or(1.0, |counts| counts[at.position as usize]);
    let runs = sorted.chunk_by(|a, b| a.value == b.value);
    runs.map(move |members| Tie {
        members,
        observations: members.iter().map(copies).sum(),
    })
}

/// The mean of the ranks that `tied` observations take above `below` others.
fn mean_rank(below: f64, tied: f64) -> f64 {
    below + (tied + 1.0) / 2.0
}

fn write_ranks(sorted: &[Placed], frequencies: Option<&[f64]>, ranks: &mut [f64]) {
    let mut below = 0.0;
    for tie in ties(sorted, frequencies) {
        for member in tie.members {
            ranks[member.position as usize] = mean_rank(below, tie.observations);
        }
        below += tie.observations;
    }
}

pub(super) fn among_themselves(inputs: &Inputs) -> Result<Vector> {
    let source = &inputs.values[0];
    let mut sorted = Vec::new();
    sort_into(&mut sorted, source.values(), 0..source.len() as u32);
    let mut ranks = vec![f64::NAN; source.len()];
    write_ranks(&sorted, inputs.frequencies_of(0), &mut ranks);
    Ok(Vector::new(Kind::Number, ranks).scalar(source.is_scalar))
}

pub(super) fn in_groups(inputs: &Inputs, groups: &Groups) -> Option<Vector> {
    let values = inputs.values[0].values();
    let mut sorted = Vec::new();
    let mut ranks = vec![f64::NAN; values.len()];
    for rows in groups.iter() {
        sort_into(&mut sorted, values, rows.iter().copied());
        write_ranks(&sorted, None, &mut ranks);
    }
    Some(Vector::new(Kind::Number, ranks))
}

/// The codes of text mean nothing in another table.
fn as_quantities(source: &Vector) -> Result<Vector> {
    if source.is_text() {
        refuse!("the ranks of text cannot be carried over to other rows";
            "write derive r = rank(…) first, and fit with r");
    }
    Ok(source.with_kind(Kind::Number))
}

/// The distinct values in order, and then for each the number of observations up to it.
pub(super) fn learn(inputs: &Inputs) -> Result<Vector> {
    let source = as_quantities(&inputs.values[0])?;
    let mut sorted = Vec::new();
    sort_into(&mut sorted, source.values(), 0..source.len() as u32);
    let mut distinct = Vec::new();
    let mut cumulative = Vec::new();
    let mut total = 0.0;
    for tie in ties(&sorted, inputs.frequencies_of(0)) {
        if tie.observations > 0.0 {
            total += tie.observations;
            distinct.push(tie.members[0].value);
            cumulative.push(total);
        }
    }
    Ok(Vector::numbers(distinct.into_iter().chain(cumulative)))
}

/// A value that was not seen falls half way between its neighbours' places.
pub(super) fn among_learnt(inputs: &Inputs, learnt: &Vector) -> Result<Vector> {
    let source = as_quantities(&inputs.values[0])?;
    let (distinct, cumulative) = learnt.values().split_at(learnt.len() / 2);
    let in_first = |count: usize| count.checked_sub(1).map_or(0.0, |last| cumulative[last]);
    let mut ranks = source.values().to_vec();
    for value in ranks.iter_mut().filter(|value| !value.is_nan()) {
        let smaller = distinct.partition_point(|seen| seen < value);
        let is_seen = distinct.get(smaller) == Some(value);
        let below = in_first(smaller);
        *value = mean_rank(below, in_first(smaller + usize::from(is_seen)) - below);
    }
    Ok(Vector::new(Kind::Number, ranks).scalar(source.is_scalar))
}
