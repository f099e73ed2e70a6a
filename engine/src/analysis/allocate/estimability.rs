//! The refusal where the data do not determine what a split would bring.

use crate::context::Context;
use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Fit, NotEstimable, Predictions};
use crate::table::Rows;
use crate::words::listed;
use std::collections::BTreeSet;

/// One undetermined split is enough to refuse: it might be the best, so the best of the others is
/// no answer. The predictions are those of `rows`.
pub fn require_estimable(
    fit: &Fit,
    rows: &Rows,
    predictions: &Predictions,
    context: &Context,
) -> Result<()> {
    let Some(&cause) = predictions.not_estimable.keys().next() else {
        return Ok(());
    };
    let labels = &fit.recipe().labels;
    let slots = slots_at_fault(fit, rows, cause, context)?;
    let columns = listed(slots.into_iter().map(|slot| &labels[slot]));
    let remedy = match cause {
        NotEstimable::Separated => "leave the terms that separate the outcomes out of the formula",
        _ => {
            "leave the redundant term out of the formula, or fit on rows where it varies by itself"
        }
    };
    refuse!("no split can be chosen, because {columns} would leave some with no prediction: {}",
        cause.reason();
        "{remedy}; if no channel is at fault, at= can hold the others at values seen together")
}

/// The slots of the undetermined directions with this cause that some of the rows depend on.
fn slots_at_fault(
    fit: &Fit,
    rows: &Rows,
    cause: NotEstimable,
    context: &Context,
) -> Result<BTreeSet<usize>> {
    let mut slots = BTreeSet::new();
    let Some(coefficients) = fit.coefficients() else {
        return Ok(slots);
    };
    let is_usable = fit.recipe().usable(rows, Unseen::Missing, context)?;
    let usable = rows.filter(|position| is_usable[position]);
    let design = fit.recipe().apply(&usable, context)?;
    let null_space = &coefficients.null_space;
    let mut is_broken = vec![false; null_space.directions.len()];
    null_space.visit_gaps(&design, |_, direction, _| is_broken[direction] = true)?;
    for (direction, is_broken) in null_space.directions.iter().zip(is_broken) {
        if is_broken && direction.cause == cause {
            slots.extend(direction.parts.iter().map(|&(slot, _)| slot));
        }
    }
    Ok(slots)
}
