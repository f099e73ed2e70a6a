//! Selection from start to end: search, choose a step, and fit its terms.

use super::full_model::FullModel;
use super::hierarchy::Marginality;
use super::scorer::Scorer;
use super::selected::{fit_selected, sample_to_select_on};
use super::selection::Selection;
use super::settings::{Method, Select};
use super::{best_subsets, correlation, likelihood, stepwise, summary, tables};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Purpose, Search, SearchRecord, Spec};
use crate::resample::Validation;
use crate::table::Rows;

impl Search for Select {
    fn name(&self) -> &'static str {
        "select"
    }

    fn validation(&self) -> Option<&Validation> {
        Some(&self.validation)
    }

    fn scans(&self) -> bool {
        true
    }

    fn run(&self, spec: &Spec, rows: &Rows, purpose: Purpose, context: &Context) -> Result<Fit> {
        if spec.formula.terms.is_empty() {
            refuse!("there are no terms to select from";
                "write select y ~ . for all the other columns");
        }
        let sample = sample_to_select_on(spec, rows, context)?;
        let mut holdout = self.holdout.iter();
        let full_model = FullModel {
            spec,
            sample: &sample,
            validation: &self.validation,
            may_pass: rows.is_scanned() || holdout.any(|table| Rows::all(table).is_scanned()),
            context,
        };
        if !full_model.is_least_squares() {
            likelihood::require_criterion(self.criterion, spec)?;
        }
        let mut scorer = Scorer::new(self, &full_model)?;
        let marginality = Marginality::new(&spec.formula, self.hierarchy);
        let path = match self.method {
            Method::Forward | Method::Backward | Method::Both => {
                stepwise::search(&mut scorer, &marginality)?
            }
            Method::Best => best_subsets::search(&scorer, &marginality)?,
            Method::Correlation(threshold) => {
                correlation::search(&mut scorer, &marginality, threshold)?
            }
        };
        let selection = Selection::new(&scorer, path)?;
        let record = SearchRecord {
            report: summary::report(&selection),
            fields: tables::fields(&selection)?,
            results: tables::steps(&selection)?,
            trail: summary::trail(&selection),
            is_main_figure: false,
        };
        let chosen = spec.formula.with_terms(selection.chosen_subset());
        fit_selected(spec, &sample, chosen, record, purpose, context)
    }
}
