//! The settings of `tree`, and the choice of its cost per leaf.

use super::details::TreeDetails;
use super::grow::{Limits, grow};
use super::nodes::GrownTree;
use super::prune::Pruning;
use super::split::Target;
use super::terms::{kind_of, levels_of};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::requirements::{require_no_offset_on_classes, require_predictors};
use crate::formula::Coding;
use crate::model::{Estimate, Estimator, Profile, Sample, TestSet};
use crate::numeric::columns::Columns;
use crate::report::figure::Scale;
use crate::resample::{Choice, Curve, Measure, Validation};
use crate::table::Kind;
use std::sync::Arc;

/// So many held-out observations place the best size of tree about as well as all would.
const ENOUGH_HELD_OUT: f64 = 200_000.0;
/// The rule of one standard error needs a few.
const FEWEST_FOLDS: usize = 3;

pub struct Cart {
    pub limits: Limits,
    /// The cost per leaf; `None` to cross-validate it.
    pub cost: Option<f64>,
    pub validation: Validation,
    /// Otherwise a large sample is validated on its first few folds.
    pub uses_every_fold: bool,
}

impl Cart {
    fn full_tree(&self, sample: &Sample, context: &Context) -> Result<GrownTree> {
        let columns = sample.design(context)?.whole()?;
        let is_factor: Vec<bool> = (0..columns.ncols())
            .map(|column| levels_of(&sample.recipe, column).is_some())
            .collect();
        let target = Target {
            values: &sample.target(),
            frequencies: sample.frequencies(),
            weights: sample.weights(),
        };
        grow(&columns, &is_factor, target, &self.limits, context)
    }

    fn validate(&self, sample: &Sample, costs: Vec<f64>, context: &Context) -> Result<Curve> {
        let mut folds = sample.folds(&self.validation.plan)?;
        if !self.uses_every_fold {
            folds = folds.first_few(ENOUGH_HELD_OUT, FEWEST_FOLDS);
        }
        let by_fold = folds.each(context, |fold| {
            let training = sample.relearn(&folds.train(fold), context)?;
            let TestSet { design, target } = training.test_set(&folds.test(fold), context)?;
            let full = self.full_tree(&training, context)?;
            let frequencies = design.rows.frequencies();
            Ok(Pruning::of(&full).losses(&costs, &design.whole()?, &target, frequencies))
        })?;
        let scores = folds.scores(&by_fold);
        let choice = Choice::among(&scores, |step| step as f64, self.validation.rule)?;
        Ok(Curve {
            measure: Measure::MSE,
            setting: "prune".into(),
            scale: Scale::Log,
            values: costs,
            scores,
            choice,
            folds: folds.description,
        })
    }
}

impl Estimator for Cart {
    fn profile(&self) -> Profile {
        Profile {
            takes_classes: true,
            ..Profile::without_errors("tree", Coding::Levels)
        }
    }

    fn validation(&self) -> Option<&Validation> {
        Some(&self.validation)
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        require_predictors(sample)?;
        require_no_offset_on_classes(sample)?;
        let full = self.full_tree(sample, context)?;
        let pruning = Pruning::of(&full);
        let curve = if self.cost.is_none() && full.tree.leaves() > 1 {
            Some(self.validate(sample, pruning.candidates(), context)?)
        } else {
            None
        };
        let chosen = curve.as_ref().map(Curve::chosen_value);
        let cost = self.cost.or(chosen).unwrap_or(0.0);
        let candidates = curve.iter().flat_map(|curve| &curve.values);
        let sizes = candidates.map(|&cost| pruning.leaves(cost)).collect();

        let GrownTree { tree, gains, .. } = pruning.subtree(cost);
        let tree = Arc::new(tree);
        Ok(Estimate {
            family: None,
            group_effects: Vec::new(),
            function: tree.clone(),
            coefficients: None,
            parameters: Some(tree.leaves() as f64),
            fitted: None,
            details: Arc::new(TreeDetails {
                tree,
                gains,
                is_date: date_columns(sample),
                cost,
                curve,
                sizes,
            }),
        })
    }
}

fn date_columns(sample: &Sample) -> Vec<bool> {
    let recipe = &sample.recipe;
    let is_date = |column| kind_of(recipe, column, &sample.rows.table) == Some(Kind::Date);
    (0..recipe.layout.slots - 1).map(is_date).collect()
}
