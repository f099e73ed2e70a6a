//! The settings of `knn`, and the choice of k.

use super::fit::KnnFit;
use super::neighbourhood::{Neighbourhood, default_counts};
use crate::error::Result;
use crate::estimators::require_predictors;
use crate::formula::{Coding, Unseen};
use crate::model::{Estimator, Model, Spec, Training};
use crate::report::figure::Scale;
use crate::resample::{Choice, Curve, Score, Validation};
use crate::table::Rows;
use crate::words::counted;
use std::sync::Arc;

pub struct Knn {
    /// The values of k, ascending. One is used as it is; several, or none, are cross-validated.
    pub counts: Vec<usize>,
    pub by_distance: bool,
    pub validation: Validation,
}

impl Knn {
    fn neighbourhood(&self, training: &Training) -> Result<Neighbourhood> {
        let design = training.design()?;
        Neighbourhood::new(&design, &training.target(), None, None, self.by_distance)
    }

    fn validate(&self, training: &Training) -> Result<Curve> {
        let folds = self.validation.plan.split(&training.rows)?;
        let counts = if self.counts.is_empty() {
            default_counts(training.rows.len() as f64)
        } else {
            self.counts.clone()
        };
        let by_fold = folds.each(|fold| {
            let train = Training::new(&training.spec, &folds.train(fold), Coding::Indicators)?;
            let (design, target) = train.held_out(&folds.test(fold), Unseen::Missing)?;
            let neighbourhood = self.neighbourhood(&train)?;
            neighbourhood.losses(&counts, &design, &target, None)
        })?;
        let scores = Score::per_candidate(&by_fold);
        // More neighbours make a simpler model.
        let complexity = |candidate: usize| -(candidate as f64);
        let choice = Choice::among(&scores, complexity, self.validation.rule)?;
        Ok(Curve {
            setting: "k".into(),
            scale: Scale::Whole,
            values: counts.iter().map(|&k| k as f64).collect(),
            scores,
            choice,
            folds: folds.description,
        })
    }
}

impl Estimator for Knn {
    fn name(&self) -> &'static str {
        "knn"
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        let training = Training::new(spec, rows, Coding::Indicators)?;
        require_predictors(&training)?;
        if let Some(&k) = self.counts.last()
            && k > training.rows.len()
            && !rows.is_fold()
        {
            refuse!("{} are more than the {}",
                counted(k, "neighbour"), counted(training.rows.len(), "row");
                "choose a smaller k");
        }
        let (k, curve) = if let [k] = self.counts[..] {
            (k, None)
        } else {
            let curve = self.validate(&training)?;
            (curve.chosen_value() as usize, Some(curve))
        };
        Ok(Arc::new(KnnFit {
            neighbourhood: self.neighbourhood(&training)?,
            training,
            k,
            curve,
        }))
    }
}
