//! All that an estimator may see of the data: the usable rows, with their response, weights and
//! frequencies, and the recipe that was learnt from them.

use super::distribution::Distribution;
use super::family::Family;
use super::response::{ResponseScale, Units};
use super::roles::{Roles, Weights};
use super::singletons::informative_rows;
use super::survey::Survey;
use super::weighting::Weighting;
use crate::context::Context;
use crate::error::Result;
use crate::formula::{
    Coding, Design, Dropped, Formula, Grouped, Grouping, Recipe, Unseen, Variable,
};
use crate::numeric::columns::Picks;
use crate::numeric::kernels::add_scaled;
use crate::numeric::moments::Problem;
use crate::numeric::stats::sum_by;
use crate::numeric::sums::Sums;
use crate::resample::{FoldPlan, Folds, Structure};
use crate::scan::{Name, leaked};
use crate::table::{Rows, Vector};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

/// How an estimator wants its sample.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Preparation {
    /// The estimator's name, for refusals.
    #[serde(deserialize_with = "leaked")]
    pub estimator: Name,
    pub coding: Coding,
    pub family: Family,
    pub takes_classes: bool,
}

#[derive(Clone)]
pub struct Sample {
    /// As it was typed: it has learnt nothing.
    pub formula: Arc<Formula>,
    pub roles: Roles,
    pub preparation: Preparation,
    pub recipe: Arc<Recipe>,
    /// With their frequencies.
    pub rows: Rows,
    pub dropped: Dropped,
    /// The rows' groups, for each of the formula's absorbed effects.
    pub absorbed: Vec<Grouped>,
    /// Likewise for each of its random terms.
    pub random: Vec<Grouped>,
    pub response_scale: ResponseScale,
    /// On the model's scale. With trials, it is the share of them that succeeded.
    pub response: Vector,
    pub offset: Option<Vec<f64>>,
    pub weighting: Option<Weighting>,
    /// One over each observation's variance, up to a constant: its weight times its trials.
    pub precisions: Option<Vec<f64>>,
    /// Precision times frequency, kept only where there are both.
    products: Option<Vec<f64>>,
    /// Of scanned rows, for which all that goes by row is empty.
    pub survey: Option<Arc<Survey>>,
}

/// Those of some other rows that have both a response and a design row.
pub struct TestSet<'a> {
    /// Its rows have their frequencies.
    pub design: Design<'a>,
    /// The response less any offset.
    pub target: Vec<f64>,
}

impl<'a> TestSet<'a> {
    pub(super) fn of(
        rows: &Rows,
        recipe: &'a Recipe,
        scale: &ResponseScale,
        context: &'a Context,
    ) -> Result<Self> {
        rows.require_in_memory()?;
        let is_usable = recipe.usable(rows, Unseen::Missing, context)?;
        let response = scale.observed(rows, Units::Model)?;
        let is_scored = |at: usize| is_usable[at] && response.values()[at].is_finite();
        let design = recipe.apply(&rows.filter(is_scored), context)?;
        let scored = (0..rows.len()).filter(|&position| is_scored(position));
        let mut target: Vec<f64> = scored.map(|position| response.values()[position]).collect();
        if let Some(offset) = design.offset()? {
            add_scaled(&mut target, -1.0, &offset);
        }
        Ok(Self { design, target })
    }
}

impl Sample {
    pub fn new(
        formula: &Arc<Formula>,
        roles: &Roles,
        preparation: Preparation,
        rows: &Rows,
        context: &Context,
    ) -> Result<Self> {
        formula.response()?;
        if rows.is_scanned() {
            return Self::scanned(formula, roles, preparation, rows, context);
        }
        let mut usable = roles.usable_rows(formula, rows, context)?;
        let is_count = preparation.family.distribution == Distribution::Poisson;
        let (rows, absorbed) =
            informative_rows(formula, usable.rows, is_count, &mut usable.dropped, context)?;
        let mut sample =
            Self::unweighted(formula, roles, usable.trials, preparation, rows, context)?;
        sample.set_groups(&absorbed)?;
        sample.dropped = usable.dropped;
        let weighting = match &roles.weights {
            Some(Weights::Estimated(variance)) => {
                let design = sample.design(context)?;
                let target = sample.target();
                let problem = sample.problem(&design, &target);
                Some(Weighting::estimate(variance, &problem, &sample.rows)?)
            }
            _ => usable.weights.map(Weighting::Given),
        };
        sample.set_weighting(weighting, context)?;
        Ok(sample)
    }

    pub(super) fn set_weighting(
        &mut self,
        weighting: Option<Weighting>,
        context: &Context,
    ) -> Result<()> {
        let mut precisions = self.response_scale.trials_of(&self.rows)?;
        if let Some(weighting) = &weighting {
            let mut weights = weighting.precisions(&self.rows, context)?;
            for (weight, trials) in weights.iter_mut().zip(precisions.iter().flatten()) {
                *weight *= trials;
            }
            precisions = Some(weights);
        }
        self.weighting = weighting;
        self.set_precisions(precisions);
        Ok(())
    }

    fn unweighted(
        formula: &Arc<Formula>,
        roles: &Roles,
        trials: Option<Variable>,
        preparation: Preparation,
        rows: Rows,
        context: &Context,
    ) -> Result<Self> {
        let teaching = rows.teaching();
        let recipe = Recipe::learn(formula, teaching, preparation.coding, context)?;
        let scale = ResponseScale::learn(
            &recipe.formula,
            &rows,
            preparation.estimator,
            preparation.takes_classes,
        )?;
        let (recipe, scale) = (Arc::new(recipe), scale.with_trials(trials));
        Self::under(formula, roles, preparation, recipe, scale, rows, context)
    }

    /// Without weights, under what has been learnt already.
    pub(super) fn under(
        formula: &Arc<Formula>,
        roles: &Roles,
        preparation: Preparation,
        recipe: Arc<Recipe>,
        scale: ResponseScale,
        rows: Rows,
        context: &Context,
    ) -> Result<Self> {
        let response = scale.observed(&rows, Units::Model)?;
        let offset = recipe.apply(&rows, context)?.offset()?;
        Ok(Self {
            formula: formula.clone(),
            roles: roles.clone(),
            preparation,
            recipe,
            rows,
            dropped: Dropped::default(),
            absorbed: Vec::new(),
            random: Vec::new(),
            response_scale: scale,
            response,
            offset,
            weighting: None,
            precisions: None,
            products: None,
            survey: None,
        })
    }

    /// `known` are of the same rows, and are not worked out again.
    fn set_groups(&mut self, known: &[Grouped]) -> Result<()> {
        let group = |grouping: &Grouping| {
            let is_it = |it: &&Grouped| it.levels.grouping.typed() == grouping.typed();
            let found = known.iter().find(is_it).cloned();
            found.map_or_else(|| grouping.learn(&self.rows), Ok)
        };
        let parts = &self.formula.parts;
        let random = parts.random.iter().map(|term| group(&term.grouping));
        self.random = random.collect::<Result<_>>()?;
        self.absorbed = parts.absorbed.iter().map(group).collect::<Result<_>>()?;
        Ok(())
    }

    fn set_precisions(&mut self, precisions: Option<Vec<f64>>) {
        self.products = match (&precisions, self.rows.frequencies()) {
            (Some(precisions), Some(frequencies)) => {
                let pairs = precisions.iter().zip(frequencies);
                Some(pairs.map(|(precision, count)| precision * count).collect())
            }
            _ => None,
        };
        self.precisions = precisions;
    }

    /// Learns everything again from other rows, such as those that a fold trains on.
    pub fn relearn(&self, rows: &Rows, context: &Context) -> Result<Self> {
        Self::new(&self.formula, &self.roles, self.preparation, rows, context)
    }

    /// The same rows and weights under another formula, which must be complete on them.
    pub fn with_formula(&self, formula: Formula, context: &Context) -> Result<Self> {
        if self.rows.is_scanned() {
            return self.scanned_with(formula, context);
        }
        let formula = Arc::new(formula);
        let rows = self.rows.clone();
        let trials = self.response_scale.trials.clone();
        let mut sample = Self::unweighted(
            &formula,
            &self.roles,
            trials,
            self.preparation,
            rows,
            context,
        )?;
        sample.set_groups(&[&self.absorbed[..], &self.random].concat())?;
        sample.dropped = self.dropped.clone();
        sample.weighting = self.weighting.clone();
        sample.set_precisions(self.precisions.clone());
        Ok(sample)
    }

    /// These positions, with nothing learnt again. `rows` are the rows at them.
    pub fn subset(&self, positions: &[u32], rows: Rows) -> Self {
        let picks = Picks::List(positions);
        let gather = |values: &Vec<f64>| picks.gather(values);
        let mut subset = Self {
            formula: self.formula.clone(),
            roles: self.roles.clone(),
            preparation: self.preparation,
            recipe: self.recipe.clone(),
            rows,
            dropped: self.dropped.clone(),
            absorbed: self
                .absorbed
                .iter()
                .map(|it| it.subset(positions))
                .collect(),
            random: self.random.iter().map(|it| it.subset(positions)).collect(),
            response_scale: self.response_scale.clone(),
            response: self.response.pick(&picks),
            offset: self.offset.as_ref().map(gather),
            weighting: self.weighting.clone(),
            precisions: None,
            products: None,
            survey: None,
        };
        subset.set_precisions(self.precisions.as_ref().map(gather));
        subset
    }

    /// The number of observations, which frequencies make differ from the number of rows.
    pub fn n(&self) -> f64 {
        let survey = self.survey.as_ref();
        survey.map_or_else(|| self.rows.observations(), |survey| survey.n)
    }

    pub fn row_count(&self) -> usize {
        let survey = self.survey.as_ref();
        survey.map_or(self.rows.len(), |survey| survey.rows)
    }

    pub fn frequencies(&self) -> Option<&[f64]> {
        self.rows.frequencies()
    }

    pub fn precision(&self, position: usize) -> f64 {
        let precisions = self.precisions.as_ref();
        precisions.map_or(1.0, |precisions| precisions[position])
    }

    /// What each row's loss counts for in a fit: its precision times its frequency.
    pub fn weights(&self) -> Option<&[f64]> {
        let single = self.precisions.as_deref().or(self.frequencies());
        self.products.as_deref().or(single)
    }

    /// The sum of a function of the response, under [`Self::weights`].
    pub fn total(&self, term: impl Fn(f64) -> f64) -> f64 {
        let response = self.response.values();
        match self.weights() {
            Some(weights) => sum_by(response.len(), &|row| weights[row] * term(response[row])),
            None => sum_by(response.len(), &|row| term(response[row])),
        }
    }

    pub fn design<'a>(&'a self, context: &'a Context) -> Result<Design<'a>> {
        self.recipe.apply(&self.rows, context)
    }

    /// The response less any offset.
    pub fn target(&self) -> Cow<'_, [f64]> {
        let mut target = Cow::from(self.response.values());
        if let Some(offset) = &self.offset {
            add_scaled(target.to_mut(), -1.0, offset);
        }
        target
    }

    /// Of [`Self::target`], under [`Self::weights`].
    pub fn target_sums(&self) -> Sums {
        match &self.survey {
            Some(survey) => survey.target,
            None => Sums::of(&self.target(), self.weights()),
        }
    }

    /// The regression of `response` on this sample's `design`, under its weights.
    pub fn problem<'a>(&'a self, design: &'a Design, response: &'a [f64]) -> Problem<'a> {
        Problem {
            columns: design,
            response,
            weights: self.weights(),
            intercept: self.formula.intercept,
        }
    }

    /// Rows with a missing value or a level that this sample lacks are passed over.
    pub fn test_set<'a>(&'a self, rows: &Rows, context: &'a Context) -> Result<TestSet<'a>> {
        TestSet::of(rows, &self.recipe, &self.response_scale, context)
    }

    /// Folds for choosing a setting of the estimator's own.
    pub fn folds(&self, plan: &FoldPlan) -> Result<Folds> {
        plan.split(&self.rows, &self.structure())
    }

    /// As [`Self::folds`], for code that can also pass over scanned rows.
    pub fn any_folds(&self, plan: &FoldPlan, context: &Context) -> Result<Folds> {
        plan.split_any(&self.rows, &self.structure(), context)
    }

    fn structure(&self) -> Structure<'_> {
        let mut structure = Structure::default();
        structure.formulas.push(&self.formula);
        self.roles.add_variables_to(&mut structure);
        self.roles.add_grouping_to(&mut structure);
        structure
    }
}
