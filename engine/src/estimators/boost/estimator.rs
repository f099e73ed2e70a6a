//! The settings of `boost`, and its fit.

use super::details::BoostDetails;
use super::grow::Growth;
use super::validate::Validator;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::estimators::ensemble::nodes::WORDS_PER_LEAF;
use crate::estimators::ensemble::trees::Trees;
use crate::estimators::require_predictors;
use crate::estimators::tree::Importances;
use crate::formula::Coding;
use crate::model::{Estimate, Estimator, Family, Profile, Sample};
use crate::resample::{Curve, Validation};
use std::sync::Arc;

pub struct Boost {
    /// `None` to cross-validate it.
    pub trees: Option<usize>,
    pub growth: Growth,
    pub validation: Validation,
    /// Whether the folds were asked for, so that all are used however many the rows.
    pub uses_every_fold: bool,
}

impl Boost {
    fn validate(&self, sample: &Sample, family: Family, context: &Context) -> Result<Curve> {
        let validator = Validator {
            growth: self.growth,
            family,
            validation: &self.validation,
            uses_every_fold: self.uses_every_fold,
        };
        validator.curve(sample, context)
    }
}

impl Estimator for Boost {
    fn profile(&self) -> Profile {
        Profile {
            takes_classes: true,
            ..Profile::without_errors("boost", Coding::Levels)
        }
    }

    fn validation(&self) -> Option<&Validation> {
        Some(&self.validation)
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        require_predictors(sample)?;
        let family = if sample.response_scale.has_two_levels {
            Family::LOGISTIC
        } else {
            Family::GAUSSIAN
        };
        let (count, curve) = match self.trees {
            Some(count) => (count, None),
            None => {
                let curve = self.validate(sample, family, context)?;
                (curve.chosen_value() as usize, Some(curve))
            }
        };
        let leaves = self.growth.leaves.min(sample.rows.len());
        require_memory(WORDS_PER_LEAF * leaves as f64 * count as f64, "these trees")?;

        let task = context.start("boosting", count);
        let mut booster = self.growth.start(sample, family, context)?;
        let add_tree = |_| task.step().and_then(|()| booster.add_tree(context));
        // From within the pool, a split's shards are handed out without waking a thread.
        let trees = rayon::scope(|_| (0..count).map(add_tree).collect::<Result<_>>())?;
        let trees = Arc::new(Trees {
            start: booster.constant(),
            divisor: 1.0,
            trees,
        });
        let etas = booster.linear_predictor().into_iter();
        let gains = booster.gains().iter().copied().enumerate();
        Ok(Estimate {
            function: trees.clone(),
            coefficients: None,
            parameters: None,
            family: Some(family),
            group_effects: Vec::new(),
            fitted: Some(etas.map(|eta| family.mean(eta)).collect()),
            details: Arc::new(BoostDetails {
                trees,
                rate: self.growth.rate,
                importances: Importances::new(gains, &sample.recipe),
                curve,
            }),
        })
    }
}
