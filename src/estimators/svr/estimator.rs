//! `svr` as an estimator.

use super::fit::SvrFit;
use super::machine::{Machine, Svr};
use crate::error::Result;
use crate::estimators::require_predictors;
use crate::formula::Coding;
use crate::model::{Coefficients, Estimator, Model, Spec, Training};
use crate::table::Rows;
use std::sync::Arc;

impl Estimator for Svr {
    fn name(&self) -> &'static str {
        "svr"
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        let training = Training::new(spec, rows, Coding::Indicators)?;
        require_predictors(&training)?;
        let (machine, tube) =
            Machine::fit(self, &training.design()?, &training.target(), None, None)?;
        let coefficients = machine.linear().map(Coefficients::without_errors);
        if coefficients.is_some() && !spec.formula.intercept {
            refuse!("svr always has an intercept"; "remove the 0 or - 1");
        }
        let pairs = training.response.values().iter().zip(&tube.residuals);
        training.remember_fitted(pairs.map(|(actual, residual)| actual - residual).collect());
        Ok(Arc::new(SvrFit {
            training,
            epsilon: machine.epsilon,
            machine,
            is_support: tube.is_support,
            slack: tube.slack,
            totals: tube.totals,
            coefficients,
        }))
    }
}
