//! The rows that all the candidates are fitted and scored on.

use crate::context::Context;
use crate::error::Result;
use crate::formula::{Dropped, Variable};
use crate::model::Spec;
use crate::table::Rows;

pub struct SharedRows {
    /// With their frequencies.
    pub rows: Rows,
    pub dropped: Dropped,
}

impl SharedRows {
    /// Those of `all_rows` that every candidate can use.
    pub fn new(candidates: &[Spec], all_rows: &Rows, context: &Context) -> Result<Self> {
        require_same_observations(candidates, all_rows)?;
        let mut rows = all_rows.clone();
        let mut dropped = Dropped::default();
        for Spec { formula, roles, .. } in candidates {
            let mut usable = roles.usable_rows(formula, &rows, context)?;
            if usable.dropped.count > 0 && rows.len() < all_rows.len() {
                // As in one formula, a cause counts all its rows, and not only those still left.
                let alone = roles.usable_rows(formula, all_rows, context)?;
                usable.dropped.causes = alone.dropped.causes;
            }
            add_dropped(&mut dropped, usable.dropped);
            rows = usable.rows;
        }
        Ok(Self { rows, dropped })
    }
}

/// `more` are of rows that `total` does not count yet.
pub fn add_dropped(total: &mut Dropped, more: Dropped) {
    total.count += more.count;
    total.weightless += more.weightless;
    for cause in more.causes {
        if !total.causes.iter().any(|(known, _)| *known == cause.0) {
            total.causes.push(cause);
        }
    }
}

/// Folds are made of observations and clusters, so candidates that share folds must agree on both.
fn require_same_observations(candidates: &[Spec], rows: &Rows) -> Result<()> {
    let first = &candidates[0].roles;
    for Spec { roles, .. } in &candidates[1..] {
        if !are_equal(first.freq.as_ref(), roles.freq.as_ref(), rows)? {
            refuse!("freq= changes with the settings, so the candidates are fitted to different \
                observations and their errors cannot be compared";
                "keep freq= fixed; weights= may vary");
        }
        if !are_equal(first.trials.as_ref(), roles.trials.as_ref(), rows)? {
            refuse!("trials= changes with the settings, so the candidates are fitted to different \
                responses and their errors cannot be compared"; "keep trials= fixed");
        }
        if !are_equal(first.cluster.as_ref(), roles.cluster.as_ref(), rows)? {
            refuse!("cluster= changes with the settings, so the candidates cannot share folds";
                "keep cluster= fixed");
        }
    }
    Ok(())
}

/// Whether both are absent, or have the same value in every row.
fn are_equal(a: Option<&Variable>, b: Option<&Variable>, rows: &Rows) -> Result<bool> {
    let (Some(a), Some(b)) = (a, b) else {
        return Ok(a.is_none() && b.is_none());
    };
    let a = a.node().per_row(rows)?;
    let b = b.node().per_row(rows)?;
    let mut pairs = a.values().iter().zip(b.values());
    Ok(pairs.all(|(a, b)| a == b || (a.is_nan() && b.is_nan())))
}
