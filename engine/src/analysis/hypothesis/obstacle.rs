//! Why some hypotheses have no test, in words.

use crate::model::{Direction, NotEstimable, NullSpace};
use crate::numeric::Matrix;
use crate::words::listed;
use std::collections::BTreeSet;

/// `weights` has a row for each hypothesis, and `labels` are by slot.
pub fn note(
    obstacle: NotEstimable,
    null_space: &NullSpace,
    weights: &Matrix,
    labels: &[String],
) -> String {
    let reason = match obstacle {
        NotEstimable::Aliased => ties(null_space, weights, labels),
        NotEstimable::NoResiduals => {
            return "There is no test: too few residuals are left to estimate the error variance."
                .into();
        }
        _ => obstacle.reason().into(),
    };
    format!("There is no test of this: {reason}.")
}

/// Names the coefficients of each dependence that the hypotheses do not keep.
fn ties(null_space: &NullSpace, weights: &Matrix, labels: &[String]) -> String {
    let mut tied = BTreeSet::new();
    let mut empty = BTreeSet::new();
    for direction in null_space.with_cause(NotEstimable::Aliased) {
        if !is_broken(direction, weights) {
            continue;
        }
        if direction.sources().next().is_none() {
            empty.insert(direction.slot);
        } else {
            tied.extend(direction.parts.iter().map(|&(slot, _)| slot));
        }
    }
    let named = |slots: &BTreeSet<usize>| listed(slots.iter().map(|&slot| &labels[slot]));
    let mut clauses = Vec::new();
    if !tied.is_empty() {
        clauses.push(format!(
            "the coefficients of {} are tied, because their columns depend on each other, so the \
             data determine only some combinations of them",
            named(&tied)
        ));
    }
    if !empty.is_empty() {
        let verb = if empty.len() == 1 { "is" } else { "are" };
        clauses.push(format!("{} {verb} zero in every row", named(&empty)));
    }
    clauses.join("; and ")
}

fn is_broken(direction: &Direction, weights: &Matrix) -> bool {
    let mut rows = weights.row_iter();
    rows.any(|row| direction.is_broken_by(|slot| row[slot]))
}
