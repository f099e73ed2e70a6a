//! The rows that cannot be scored, by cause.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::NotEstimable;
use crate::scan::Merge;
use crate::words::counted;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Each row is counted once, under the first cause that applies to it.
#[derive(Default, Serialize, Deserialize)]
pub struct LeftOut {
    /// With a frequency that is missing or zero.
    pub uncounted: usize,
    pub without_response: usize,
    /// With a missing input or an unseen level.
    pub unusable: usize,
    pub not_estimable: BTreeMap<NotEstimable, usize>,
}

impl Merge for LeftOut {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.uncounted += later.uncounted;
        self.without_response += later.without_response;
        self.unusable += later.unusable;
        for (cause, count) in later.not_estimable {
            *self.not_estimable.entry(cause).or_default() += count;
        }
        Ok(())
    }
}

impl LeftOut {
    /// "2 rows without a response", and likewise for each cause.
    fn causes(&self) -> Vec<String> {
        let plain = [
            (self.uncounted, "where the frequency is missing or zero"),
            (self.without_response, "without a response"),
            (self.unusable, "where an input is missing or a level unseen"),
        ];
        let mut causes = Vec::new();
        for (count, cause) in plain {
            if count > 0 {
                causes.push(format!("{} {cause}", counted(count, "row")));
            }
        }
        for (cause, &count) in &self.not_estimable {
            let rows = counted(count, "row");
            let reason = cause.reason();
            causes.push(format!("{rows} with no prediction, because {reason}"));
        }
        causes
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let causes = self.causes().into_iter();
        causes.map(|cause| format!("Left out {cause}.")).collect()
    }

    /// The refusal where they are all of a table's rows.
    pub(super) fn refusal(&self, table: &str) -> Error {
        let mut message = format!("no row of {table} has both a response and a prediction");
        let causes = self.causes();
        if !causes.is_empty() {
            message += &format!(": it has {}", causes.join("; and "));
        }
        let hint = if self.not_estimable.contains_key(&NotEstimable::Separated) {
            "leave out the terms that separate the outcomes, which summary names"
        } else if self.not_estimable.is_empty() {
            "give a table with the model's columns filled in"
        } else {
            "leave the aliased terms out of the formula"
        };
        error!("{message}"; "{hint}")
    }
}
