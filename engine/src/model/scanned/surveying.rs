//! Making a scanned sample: its recipe is learnt, and then one pass surveys it.

use super::sampler::Sampler;
use super::sieve::{Sieve, Sifted};
use crate::context::Context;
use crate::error::Result;
use crate::expr::scanned::{Learner, learning};
use crate::formula::{Formula, Recipe, Variable};
use crate::model::family::Family;
use crate::model::response::ResponseScale;
use crate::model::roles::Roles;
use crate::model::sample::{Preparation, Sample};
use crate::model::survey::{Excerpt, Survey};
use crate::numeric::extent::Extent;
use crate::numeric::moments::Moments;
use crate::numeric::sums::Sums;
use crate::scan::{ColumnSet, Statistic, Step};
use crate::table::Rows;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

impl Sample {
    /// As [`Sample::new`].
    pub(in crate::model) fn scanned(
        formula: &Arc<Formula>,
        roles: &Roles,
        preparation: Preparation,
        rows: &Rows,
        context: &Context,
    ) -> Result<Self> {
        let sieve = Sieve::new(formula, roles, rows, context)?;
        Self::surveyed(formula, roles, preparation, sieve, rows, context)
    }

    /// Of the rows of `source` that the sieve leaves.
    fn surveyed(
        formula: &Arc<Formula>,
        roles: &Roles,
        preparation: Preparation,
        sieve: Sieve,
        source: &Rows,
        context: &Context,
    ) -> Result<Self> {
        let columns = Variable::column_set(formula.all_variables().chain(roles.variables()));
        let learnt = learning(&source.then(sieve.clone()), columns, context, |learner| {
            let first_rows = learner.first_rows()?;
            if first_rows.is_empty() {
                // This says why there are none.
                sieve.usable_rows(source, context)?;
            }
            let sampler = learn_sampler(formula, roles, preparation, &sieve, learner)?;
            Ok(sampler.map(|sampler| (sampler, first_rows)))
        })?;
        let (mut sampler, first_rows) = learnt.value;
        let recipe = Arc::make_mut(&mut sampler.recipe);
        recipe.formula.notes.extend(learnt.note);
        recipe.formula.notes.extend(sieve.notes.iter().cloned());

        let surveying = Surveying { sieve, sampler };
        let (sifted, survey) = source.pass(&surveying, context)?;
        let usable = surveying.sieve.conclude(sifted, source)?;
        let survey = survey.expect("some rows are usable");
        let first = surveying.sampler.sample(&first_rows, context)?;
        let mut sample = first.subset(&[], usable.rows);
        sample.formula = formula.clone();
        sample.dropped = usable.dropped;
        sample.response_scale.has_two_levels &= survey.is_binary;
        sample.survey = Some(Arc::new(survey));
        Ok(sample)
    }

    /// As [`Sample::with_formula`].
    pub(in crate::model) fn scanned_with(
        &self,
        formula: Formula,
        context: &Context,
    ) -> Result<Self> {
        let sieve = Sieve::of_usable(self.sampler().weights, self.response_scale.trials.clone());
        let (formula, roles, rows) = (Arc::new(formula), &self.roles, &self.rows);
        let mut sample = Self::surveyed(&formula, roles, self.preparation, sieve, rows, context)?;
        sample.rows = self.rows.clone();
        sample.dropped = self.dropped.clone();
        Ok(sample)
    }

    /// The scanned rows that a step leaves, if it leaves any, with nothing learnt again. It takes a
    /// pass.
    pub fn narrowed(&self, step: impl Step, context: &Context) -> Result<Option<Self>> {
        let rows = self.rows.then(step);
        let surveying = Surveying {
            sieve: Sieve::default(),
            sampler: self.sampler(),
        };
        let (_, Some(survey)) = rows.pass(&surveying, context)? else {
            return Ok(None);
        };
        let mut sample = self.clone();
        sample.rows = rows.known_to_be(survey.rows);
        sample.survey = Some(Arc::new(survey));
        Ok(Some(sample))
    }

    /// As [`Sample::require_counts`], which names the row.
    pub(in crate::model) fn require_scanned_counts(&self, context: &Context) -> Result<()> {
        self.rows.pass(&RequiringCounts(self.sampler()), context)?;
        Ok(())
    }
}

fn learn_sampler(
    formula: &Formula,
    roles: &Roles,
    preparation: Preparation,
    sieve: &Sieve,
    learner: &mut Learner,
) -> Result<Option<Sampler>> {
    let Preparation {
        estimator,
        coding,
        takes_classes,
        ..
    } = preparation;
    let recipe = Recipe::learn_by(formula, coding, learner)?;
    let scale = ResponseScale::learn_by(formula, estimator, takes_classes, learner)?;
    let clusters = learner.all(roles.clusters(), Variable::learn_by)?;
    let (Some(recipe), Some(scale), Some(clusters)) = (recipe, scale, clusters) else {
        return Ok(None);
    };
    Ok(Some(Sampler {
        recipe: Arc::new(recipe),
        response_scale: scale.with_trials(sieve.trials.clone()),
        preparation,
        roles: Roles {
            cluster: clusters.first().cloned(),
            second_cluster: clusters.get(1).cloned(),
            ..roles.clone()
        },
        weights: sieve.weights.clone(),
    }))
}

#[derive(Serialize, Deserialize)]
pub(super) struct Surveying {
    sieve: Sieve,
    sampler: Sampler,
}

impl Statistic for Surveying {
    type State = (Sifted, Option<Survey>);

    const LABEL: &'static str = "fitting";

    fn columns(&self) -> ColumnSet {
        self.sieve.columns().with(&self.sampler.columns())
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Self::State> {
        let (usable, dropped) = self.sieve.sift(rows, context)?;
        let sifted = (rows.len(), dropped);
        if usable.is_empty() {
            return Ok((sifted, None));
        }
        self.sampler.recipe.require_no_identifiers(&usable)?;
        let batch = self.sampler.sample(&usable, context)?;
        Ok((sifted, Some(survey_of(&batch, context)?)))
    }
}

fn survey_of(batch: &Sample, context: &Context) -> Result<Survey> {
    let values = batch.response.values();
    let response = Sums::of(values, batch.weights());
    let (mut moments, mut excerpt) = (None, None);
    if batch.preparation.family == Family::GAUSSIAN {
        let (design, target) = (batch.design(context)?, batch.target());
        moments = Some(Moments::of(&batch.problem(&design, &target))?);
    } else {
        excerpt = Some(Excerpt::of(&batch.rows, &batch.sampler().columns()));
    }
    Ok(Survey {
        rows: batch.rows.len(),
        n: batch.n(),
        log_precisions: batch.log_precisions(),
        response,
        target: batch
            .offset
            .as_ref()
            .map_or(response, |_| batch.target_sums()),
        response_size: batch.total(f64::abs),
        response_extent: Extent::of(values),
        offset_extent: batch.offset.as_deref().map(Extent::of),
        is_binary: values.iter().all(|y| y * (1.0 - y) == 0.0),
        has_fractions: values.iter().any(|y| y.fract() > 0.0),
        moments,
        excerpt,
    })
}

#[derive(Serialize, Deserialize)]
pub(super) struct RequiringCounts(Sampler);

impl Statistic for RequiringCounts {
    type State = usize;

    fn columns(&self) -> ColumnSet {
        self.0.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<usize> {
        self.0.sample(rows, context)?.require_counts()?;
        Ok(rows.len())
    }
}
