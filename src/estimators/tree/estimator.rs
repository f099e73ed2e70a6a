//! The settings of `tree`, and the choice of its cost per leaf.

use super::fit::TreeFit;
use super::grow::{Limits, grow};
use super::nodes::Tree;
use super::prune::Pruning;
use super::split::Target;
use super::terms::levels_of;
use crate::error::Result;
use crate::estimators::require_predictors;
use crate::formula::{Coding, Unseen};
use crate::model::{Estimator, Model, Spec, Training};
use crate::numeric::columns::Columns;
use crate::report::figure::Scale;
use crate::resample::{Choice, Curve, Score, Validation};
use crate::table::Rows;
use std::sync::Arc;

pub struct Cart {
    pub limits: Limits,
    /// The cost per leaf; `None` to cross-validate it.
    pub cost: Option<f64>,
    pub validation: Validation,
}

impl Cart {
    fn full_tree(&self, training: &Training) -> Result<Tree> {
        let columns = training.design()?.whole()?;
        let is_factor: Vec<bool> = (0..columns.ncols())
            .map(|column| levels_of(&training.recipe, column).is_some())
            .collect();
        let target = Target {
            values: &training.target(),
            frequencies: None,
            weights: None,
        };
        grow(&columns, &is_factor, target, &self.limits)
    }

    fn validate(&self, training: &Training, costs: Vec<f64>) -> Result<Curve> {
        let folds = self.validation.plan.split(&training.rows)?;
        let by_fold = folds.each(|fold| {
            let train = Training::new(&training.spec, &folds.train(fold), Coding::Levels)?;
            let (design, target) = train.held_out(&folds.test(fold), Unseen::Missing)?;
            let tree = self.full_tree(&train)?;
            Ok(Pruning::of(&tree).losses(&costs, &design.whole()?, &target, None))
        })?;
        let scores = Score::per_candidate(&by_fold);
        let choice = Choice::among(&scores, |step| step as f64, self.validation.rule)?;
        Ok(Curve {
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
    fn name(&self) -> &'static str {
        "tree"
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        let training = Training::new(spec, rows, Coding::Levels)?;
        require_predictors(&training)?;
        let full = self.full_tree(&training)?;
        let pruning = Pruning::of(&full);
        let curve = if self.cost.is_none() && full.leaves() > 1 {
            Some(self.validate(&training, pruning.candidates())?)
        } else {
            None
        };
        let chosen = curve.as_ref().map(Curve::chosen_value);
        let cost = self.cost.or(chosen).unwrap_or(0.0);
        let candidates = curve.iter().flat_map(|curve| &curve.values);
        let sizes = candidates.map(|&cost| pruning.leaves(cost)).collect();
        Ok(Arc::new(TreeFit {
            tree: pruning.subtree(cost),
            training,
            cost,
            curve,
            sizes,
        }))
    }
}
