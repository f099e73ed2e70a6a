//! Selection as an estimator: search, choose a step, and fit its terms.

use super::full_model::FullModel;
use super::hierarchy::Marginality;
use super::scorer::Scorer;
use super::selection::Selection;
use super::settings::{Method, Select};
use super::{best_subsets, correlation, stepwise, summary, tables};
use crate::error::Result;
use crate::estimators::chosen::Chosen;
use crate::formula::{Dropped, Formula};
use crate::model::{Estimator, Model, Spec};
use crate::table::Rows;
use std::sync::Arc;

impl Estimator for Select {
    fn name(&self) -> &'static str {
        "select"
    }

    fn usable_rows(&self, formula: &Formula, rows: &Rows) -> Result<(Rows, Dropped)> {
        self.ols.usable_rows(formula, rows)
    }

    fn frequencies(&self, rows: &Rows) -> Result<Option<Vec<f64>>> {
        self.ols.frequencies(rows)
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        if spec.formula.terms.is_empty() {
            refuse!("there are no terms to select from";
                "write select y ~ . for all the other columns");
        }
        let full_model = FullModel::new(&self.ols, spec, rows)?;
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
        let model = full_model.fit_selected(&self.ols, selection.chosen_subset())?;
        Ok(Chosen::after_selection(
            model,
            spec,
            summary::report(&selection),
            tables::fields(&selection)?,
            summary::trail(&selection),
        ))
    }
}
