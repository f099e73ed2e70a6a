//! The rows that cannot be scored, by cause.

use crate::error::Error;
use crate::model::NotEstimable;
use crate::words::counted;
use std::collections::BTreeMap;

/// Each row is counted once, under the first cause that applies to it.
#[derive(Default)]
pub struct LeftOut {
    /// With a frequency that is missing or zero.
    pub uncounted: usize,
    pub without_response: usize,
    /// With a missing input or an unseen level.
    pub unusable: usize,
    pub not_estimable: BTreeMap<NotEstimable, usize>,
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
