//! What the user asks of a selection.

use super::criterion::Criterion;
use super::hierarchy::Hierarchy;
use crate::resample::Validation;
use crate::table::Table;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Forward,
    Backward,
    Both,
    Best,
    /// With the correlation beyond which a pair is too alike.
    Correlation(f64),
}

#[derive(Clone)]
pub struct Select {
    pub method: Method,
    pub criterion: Criterion,
    pub hierarchy: Hierarchy,
    pub validation: Validation,
    /// Scores on this table, in place of folds.
    pub holdout: Option<Table>,
    /// The number of terms to choose, in place of the number that the criterion prefers.
    pub size: Option<usize>,
    /// Off only to test them against fitting every candidate from its rows.
    pub takes_shortcuts: bool,
}

impl Select {
    /// Whether subsets are scored on held-out rows.
    pub(super) fn is_validated(&self) -> bool {
        self.criterion == Criterion::CrossValidation
            && !matches!(self.method, Method::Correlation(_))
    }
}
