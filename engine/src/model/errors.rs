//! All that is kept of how some rows were predicted.

use super::error_sums::ErrorSums;
use super::family::Loss;
use super::held_out::Scored;
use super::outcomes::Outcomes;
use crate::context::Context;
use crate::error::Result;
use crate::scan::Merge;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Errors {
    pub sums: ErrorSums,
    /// Where the predictions are probabilities, and every response is an outcome.
    pub outcomes: Option<Outcomes>,
}

impl Errors {
    pub fn of(scored: &Scored, loss: Loss, has_outcomes: bool) -> Self {
        Self {
            sums: scored.sums(loss),
            outcomes: has_outcomes.then(|| Outcomes::new(scored)),
        }
    }
}

impl Merge for Errors {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        match (&mut self.outcomes, later.outcomes) {
            (Some(own), Some(later)) => own.merge(later, context)?,
            _ => self.outcomes = None,
        }
        self.sums.merge(later.sums, context)
    }
}
