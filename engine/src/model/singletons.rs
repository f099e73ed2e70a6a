//! The rows that their absorbed effects fit exactly, and that so say nothing of the coefficients.

use crate::context::Context;
use crate::error::Result;
use crate::formula::{Dropped, Formula, Grouped};
use crate::table::Rows;

/// The other rows, and their groups. A fold keeps its singletons, whose effects it needs for
/// predicting. With `is_count`, groups whose response is always zero go too.
pub(super) fn informative_rows(
    formula: &Formula,
    rows: Rows,
    is_count: bool,
    dropped: &mut Dropped,
    context: &Context,
) -> Result<(Rows, Vec<Grouped>)> {
    let groupings = formula.parts.absorbed.iter();
    let groups = groupings
        .map(|it| it.learn(&rows))
        .collect::<Result<Vec<_>>>()?;
    if groups.is_empty() {
        return Ok((rows, groups));
    }
    let response = formula.response()?.node();
    let counts = is_count.then(|| response.per_row(&rows)).transpose()?;
    let mut is_kept = vec![true; rows.len()];
    loop {
        context.checkpoint()?;
        if let Some(counts) = &counts {
            dropped.all_zero += drop_all_zero(&groups, counts.values(), &mut is_kept);
        }
        let singletons = match rows.is_fold() {
            true => 0,
            false => drop_singletons(&groups, &rows, &mut is_kept),
        };
        dropped.singletons += singletons;
        if singletons == 0 || counts.is_none() {
            break;
        }
    }
    let mut rows = rows;
    if let Some(source) = rows.source().cloned() {
        let (source, _) =
            informative_rows(formula, source, is_count, &mut Dropped::default(), context)?;
        rows = rows.drawn_from(source);
    }
    if !is_kept.contains(&false) {
        return Ok((rows, groups));
    }
    let kept: Vec<u32> = (0..rows.len() as u32)
        .filter(|&at| is_kept[at as usize])
        .collect();
    if kept.is_empty() {
        let zeros = if dropped.all_zero > 0 {
            ", or in a group with no count above 0"
        } else {
            ""
        };
        refuse!("every row is alone in one of its absorbed groups{zeros}, so none is left to fit";
            "absorb larger groups: each needs two rows or more");
    }
    let groups = groups.iter().map(|group| group.subset(&kept)).collect();
    Ok((rows.at(kept.iter().map(|&at| at as usize)), groups))
}

/// Gives their number. They have no count, so dropping them empties no other group of its counts.
fn drop_all_zero(groups: &[Grouped], counts: &[f64], is_kept: &mut [bool]) -> usize {
    let mut dropped = 0;
    for group in groups {
        let mut has_count = vec![false; group.count()];
        for ((&code, &count), &is_kept) in group.codes.iter().zip(counts).zip(&*is_kept) {
            has_count[code as usize] |= is_kept && count != 0.0;
        }
        for (&code, is_kept) in group.codes.iter().zip(&mut *is_kept) {
            dropped += usize::from(*is_kept && !has_count[code as usize]);
            *is_kept &= has_count[code as usize];
        }
    }
    dropped
}

/// A level's rows: how many, and the exclusive or of their positions, which is the position of
/// the last one left.
#[derive(Clone, Copy, Default)]
struct Members {
    count: u32,
    positions: u32,
}

/// Gives their number. Dropping one may leave another alone, and a chain of any length takes one
/// pass.
fn drop_singletons(groups: &[Grouped], rows: &Rows, is_kept: &mut [bool]) -> usize {
    let mut members: Vec<Vec<Members>> = groups.iter().map(|it| members(it, is_kept)).collect();
    let lone = members.iter().flatten().filter(|level| level.count == 1);
    let mut pending: Vec<u32> = lone.map(|level| level.positions).collect();
    let mut dropped = 0;
    while let Some(position) = pending.pop() {
        let at = position as usize;
        if !is_kept[at] || rows.frequency(at) > 1.0 {
            continue;
        }
        is_kept[at] = false;
        dropped += 1;
        for (group, members) in groups.iter().zip(&mut members) {
            let level = &mut members[group.codes[at] as usize];
            level.count -= 1;
            level.positions ^= position;
            if level.count == 1 {
                pending.push(level.positions);
            }
        }
    }
    dropped
}

fn members(group: &Grouped, is_kept: &[bool]) -> Vec<Members> {
    let mut members = vec![Members::default(); group.count()];
    for ((position, &code), &is_kept) in (0..).zip(group.codes.iter()).zip(is_kept) {
        if is_kept {
            let level = &mut members[code as usize];
            level.count += 1;
            level.positions ^= position;
        }
    }
    members
}
