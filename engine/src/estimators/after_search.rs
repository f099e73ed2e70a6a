//! A model that took its terms from the result of a search, as `tree select(y ~ .)` does. The search
//! is part of how it was made, so `cv` and `data=` repeat that too.

use crate::context::Context;
use crate::error::Result;
use crate::model::stored::{Kinds, Restorer, StoredSpec};
use crate::model::{Fit, Purpose, Search, SearchRecord, Spec, Value};
use crate::stored::{Remarks, Store, Tagged};
use crate::table::Rows;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// What a model takes over from the one that it is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inherits {
    /// As in `tree m`.
    Terms,
    /// As in `update m, se=hc3`.
    TermsAndEstimator,
    /// As in `update m, ~ . + x`. The edit would not fit another choice, so no search is repeated.
    EditedTerms,
}

struct AfterSearch {
    /// The search, and the receiver.
    specs: [Spec; 2],
    takes_estimator: bool,
}

/// `fit`, with what it must know of the search behind `source`, which has seen its rows.
pub fn inheriting(fit: Fit, source: &Fit, inherits: Inherits) -> Fit {
    let receiver = fit.procedure();
    let repeats_search = match inherits {
        // To name the kind that the search has fitted already is to ask for just that model.
        Inherits::Terms => source.provenance.is_selected && receiver.name() != source.spec.name(),
        Inherits::TermsAndEstimator => true,
        Inherits::EditedTerms => false,
    };
    let mut provenance = fit.provenance.clone();
    provenance.is_selected |= source.provenance.is_selected;
    if repeats_search && let Some(search) = &source.provenance.procedure {
        let after_search = AfterSearch {
            specs: [search.clone(), receiver.clone()],
            takes_estimator: inherits == Inherits::TermsAndEstimator,
        };
        provenance.procedure = Some(Spec {
            search: Some(Arc::new(after_search)),
            ..receiver.clone()
        });
    }
    fit.with_provenance(provenance)
}

/// As [`inheriting`], for a fit with the very estimates of `source`. What the search tried is then
/// still true of it.
pub fn keeping_record(fit: &Fit, source: &Fit) -> Fit {
    let mut heir = inheriting(fit.clone(), source, Inherits::TermsAndEstimator);
    if let Some(record) = &source.provenance.record {
        let mut record = SearchRecord::clone(record);
        for (_, value) in &mut record.fields {
            if let Value::Model(best) = value {
                *value = keeping_record(fit, best).into();
            }
        }
        heir.provenance.record = Some(Arc::new(record));
    }
    heir
}

/// A fold lists a row once for each group that its copies went to, side by side.
fn each_row_once(rows: &Rows) -> Rows {
    let is_first = |position: usize| position == 0 || rows.id(position) != rows.id(position - 1);
    rows.filter(is_first).with_frequencies(None)
}

fn freq_as_typed(spec: &Spec) -> Option<&str> {
    spec.roles.freq.as_ref().map(|freq| freq.typed.as_str())
}

impl Search for AfterSearch {
    fn name(&self) -> &'static str {
        self.specs[1].name()
    }

    fn run(&self, spec: &Spec, rows: &Rows, purpose: Purpose, context: &Context) -> Result<Fit> {
        let [search, receiver] = &self.specs;
        let searched_rows = if freq_as_typed(search) == freq_as_typed(receiver) {
            rows.clone()
        } else {
            rows.require_in_memory()?;
            each_row_once(rows)
        };
        let chosen = search.fit_for(Purpose::Prediction, &searched_rows, context)?;
        let mut receiver = Spec {
            formula: chosen.spec.formula.clone(),
            ..receiver.clone()
        };
        if self.takes_estimator {
            receiver.estimator = chosen.spec.estimator.clone();
        }
        let mut fit = receiver.fit_for(purpose, rows, context)?;
        fit.provenance.procedure = Some(spec.clone());
        fit.provenance.is_selected |= chosen.provenance.is_selected;
        Ok(fit)
    }

    fn specs(&self) -> &[Spec] {
        &self.specs
    }

    /// Each of its two fits refuses for itself.
    fn scans(&self) -> bool {
        true
    }
}

const KIND: &str = "after_search";

pub const RESTORERS: &[Restorer] = &[Restorer::Search(KIND, restore)];

#[derive(Serialize, Deserialize)]
struct StoredAfterSearch {
    search: StoredSpec,
    receiver: StoredSpec,
    takes_estimator: bool,
}

impl Store for AfterSearch {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged> {
        let [search, receiver] = &self.specs;
        let stored = StoredAfterSearch {
            search: StoredSpec::of(search, remarks)?,
            receiver: StoredSpec::of(receiver, remarks)?,
            takes_estimator: self.takes_estimator,
        };
        Tagged::new(KIND, stored)
    }
}

fn restore(stored: &Tagged, kinds: Kinds) -> Result<Arc<dyn Search>> {
    let stored: StoredAfterSearch = stored.fields()?;
    let search = stored.search.restore(kinds)?;
    let specs = [search, stored.receiver.restore(kinds)?];
    Ok(Arc::new(AfterSearch {
        specs,
        takes_estimator: stored.takes_estimator,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Table;

    #[test]
    fn a_row_whose_copies_were_divided_is_searched_once() {
        let divided = Rows::all(&Table::empty(3)).at([0, 0, 1, 2, 2]);
        let rows = each_row_once(&divided.with_frequencies(Some(vec![2.0; 5])));
        assert_eq!(rows.ids().collect::<Vec<_>>(), [0, 1, 2]);
        assert!(rows.frequencies().is_none());
    }
}
