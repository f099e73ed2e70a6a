//! The settings of `knn`, and the choice of k.

use super::details::KnnDetails;
use super::neighbourhood::{NearestMean, Neighbourhood, default_counts};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::features::at_least;
use crate::estimators::requirements::{require_no_offset_on_classes, require_predictors};
use crate::formula::Coding;
use crate::model::{Estimate, Estimator, Profile, Sample, TestSet};
use crate::report::figure::Scale;
use crate::resample::{Choice, Curve, Measure, Validation};
use crate::words::counted;
use std::sync::Arc;

pub struct Knn {
    /// The values of k, ascending. One is used as it is; several, or none, are cross-validated.
    pub counts: Vec<usize>,
    pub by_distance: bool,
    pub validation: Validation,
}

impl Knn {
    fn neighbourhood(&self, sample: &Sample, context: &Context) -> Result<Neighbourhood> {
        Neighbourhood::new(
            &sample.design(context)?,
            &sample.target(),
            sample.frequencies(),
            sample.weights(),
            self.by_distance,
        )
    }

    fn require_enough_observations(&self, sample: &Sample) -> Result<()> {
        if let Some(&k) = self.counts.last()
            && sample.n() < at_least(k)
            && !sample.rows.is_fold()
        {
            let unit = match sample.frequencies() {
                Some(_) => "observation",
                None => "row",
            };
            refuse!("{} are more than the {}",
                counted(k, "neighbour"), counted(sample.n() as usize, unit);
                "choose a smaller k");
        }
        Ok(())
    }

    fn validate(&self, sample: &Sample, context: &Context) -> Result<Curve> {
        let folds = sample.folds(&self.validation.plan)?;
        let counts = if self.counts.is_empty() {
            default_counts(sample.n())
        } else {
            self.counts.clone()
        };
        let by_fold = folds.each(context, |fold| {
            let training = sample.relearn(&folds.train(fold), context)?;
            let TestSet { design, target } = training.test_set(&folds.test(fold), context)?;
            let neighbourhood = self.neighbourhood(&training, context)?;
            neighbourhood.losses(&counts, &design, &target, design.rows.frequencies())
        })?;
        let scores = folds.scores(&by_fold);
        // More neighbours make a simpler model.
        let complexity = |candidate: usize| -(candidate as f64);
        let choice = Choice::among(&scores, complexity, self.validation.rule)?;
        Ok(Curve {
            measure: Measure::MSE,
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
    fn profile(&self) -> Profile {
        Profile {
            takes_classes: true,
            ..Profile::without_errors("knn", Coding::Indicators)
        }
    }

    fn validation(&self) -> Option<&Validation> {
        Some(&self.validation)
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        require_predictors(sample)?;
        require_no_offset_on_classes(sample)?;
        self.require_enough_observations(sample)?;
        let (k, curve) = if let [k] = self.counts[..] {
            (k, None)
        } else {
            let curve = self.validate(sample, context)?;
            (curve.chosen_value() as usize, Some(curve))
        };
        let neighbourhood = self.neighbourhood(sample, context)?;
        Ok(Estimate {
            family: None,
            group_effects: Vec::new(),
            function: Arc::new(NearestMean { neighbourhood, k }),
            coefficients: None,
            parameters: Some(sample.n() / k as f64),
            fitted: None,
            details: Arc::new(KnnDetails {
                k,
                by_distance: self.by_distance,
                curve,
            }),
        })
    }
}
