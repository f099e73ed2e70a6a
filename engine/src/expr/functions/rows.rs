//! Picking values by their position.

use super::declaration::{Function, Inputs, Role, X, function};
use crate::error::Result;
use crate::expr::operators::numeric;
use crate::expr::signature::{Takes, required};
use crate::numeric::columns::Picks;
use crate::table::groups::Groups;
use crate::table::{Kind, Vector};
use crate::words::{counted, exact};

/// `x[i]` where `x` is a column.
pub static INDEX: Function = function(
    "[]",
    "",
    "",
    &[X, required("i", Takes::Value, "positions, or true/false")],
    Role::Summary(index_column),
)
.grouped_by(index_in_groups);

fn index_column(inputs: &Inputs) -> Result<Vector> {
    let frequencies = inputs.frequencies_of(0);
    index_counted(&inputs.values[0], frequencies, &inputs.values[1])
}

fn index_in_groups(inputs: &Inputs, groups: &Groups) -> Option<Vector> {
    let position = &inputs.values[1];
    let position = position.as_count(1).ok().filter(|_| position.is_scalar)?;
    let rows = groups.iter().map(|rows| rows.get(position - 1).copied());
    let rows: Vec<u32> = rows.collect::<Option<_>>()?;
    Some(inputs.values[0].pick(&Picks::List(&rows)))
}

/// By positions from 1, or by true/false.
pub fn index(list: &Vector, positions: &Vector) -> Result<Vector> {
    let picked = index_counted(list, None, positions)?;
    let is_model_output = !picked.is_scalar && (list.is_model_output || positions.is_model_output);
    Ok(picked.model_output(is_model_output))
}

/// Positions count the copies that `frequencies` stand for.
fn index_counted(list: &Vector, frequencies: Option<&[f64]>, positions: &Vector) -> Result<Vector> {
    if positions.kind == Kind::Bool {
        let kept = positions_of_true(&positions.stretched(list.len())?);
        return Ok(list.pick(&Picks::List(&kept)));
    }
    let cumulative = frequencies.map(cumulative_sums);
    let length = match &cumulative {
        Some(cumulative) => cumulative.last().map_or(0.0, |total| total.ceil()),
        None => list.len() as f64,
    };
    let mut found = Vec::with_capacity(positions.len());
    for &position in numeric(positions)? {
        if position.fract() != 0.0 || !(1.0..=length).contains(&position) {
            let values = counted(length as usize, "value");
            refuse!("there is no position {} among {values}", exact(position);
                "positions count from 1");
        }
        let earlier_copies = position - 1.0;
        let element = match &cumulative {
            Some(cumulative) => cumulative.partition_point(|count| *count <= earlier_copies),
            None => earlier_copies as usize,
        };
        // Beyond 2^53 copies, the last position cannot be told from the one before it.
        found.push(element.min(list.len() - 1) as u32);
    }
    Ok(list.pick(&Picks::List(&found)).scalar(positions.is_scalar))
}

/// The frequencies of the values that [`INDEX`] picks from these inputs.
pub fn indexed_frequencies(inputs: &Inputs) -> Result<Option<Vec<f64>>> {
    let positions = &inputs.values[1];
    if positions.kind != Kind::Bool {
        return Ok(inputs.frequencies_of(1).map(<[f64]>::to_vec));
    }
    let kept = positions_of_true(&positions.stretched(inputs.values[0].len())?);
    let frequencies = inputs.frequencies_of(0);
    Ok(frequencies.map(|frequencies| Picks::List(&kept).gather(frequencies)))
}

fn cumulative_sums(values: &[f64]) -> Vec<f64> {
    let mut sums = values.to_vec();
    for i in 1..sums.len() {
        sums[i] += sums[i - 1];
    }
    sums
}

fn positions_of_true(mask: &Vector) -> Vec<u32> {
    let positions = (0..).zip(mask.values());
    let kept = positions.filter(|(_, wanted)| **wanted == 1.0);
    kept.map(|(position, _)| position).collect()
}
