//! Questions about a population. One pass over the design finishes the gradients of many.

use super::absorbed::{AbsorbedEffects, Dependence};
use super::average::{Average, quantities};
use super::averager::Averager;
use super::change::Partial;
use super::population::{Population, Setting};
use super::scale::Scale;
use super::sums::weighted_rows;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Fit, InputSummary, Quantity};
use crate::numeric::columns::in_parallel;
use crate::table::Rows;

/// The questions that share a pass hold a number for each row meanwhile: 32 MB between them.
const BATCH_NUMBERS: usize = 4_000_000;
/// Beyond this many, sharing a pass saves nothing more.
const LARGEST_BATCH: usize = 64;
/// The delta method holds a gradient, its row of the Jacobian, and two transforms of that.
const COPIES_OF_A_GRADIENT: f64 = 4.0;

pub(super) enum Question<'a> {
    /// The prediction, with some predictors set alike in every row.
    Prediction(Vec<Setting>),
    Slope(&'a InputSummary),
    /// In place of a slope, the change from this far below each row's value to as far above it.
    Secant(&'a InputSummary, f64),
}

impl Averager<'_> {
    /// For each question, each group's average.
    pub fn answer(&self, questions: &[Question]) -> Result<Vec<Vec<Average>>> {
        let gradients = questions.len() as f64 * self.population.groups.len() as f64;
        let numbers = COPIES_OF_A_GRADIENT * gradients * self.slots() as f64;
        require_memory(numbers, "the standard errors of so many averages")?;
        let task = self.context.start("averaging", questions.len());
        let batch_size = (BATCH_NUMBERS / self.eta.len().max(1)).clamp(2, LARGEST_BATCH);
        let mut answers = Vec::new();
        for batch in questions.chunks(batch_size) {
            let mut partials = in_parallel(batch, |question| {
                task.step()?;
                self.partial(question)
            })?;
            if self.has_absorbed_effects {
                self.allow_for_absorbed(batch, &mut partials)?;
            }
            self.complete(&mut partials)?;
            answers.extend(partials.into_iter().map(|partial| partial.averages));
        }
        Ok(answers)
    }

    fn partial(&self, question: &Question) -> Result<Partial> {
        match question {
            Question::Prediction(settings) => self.prediction(settings),
            Question::Slope(input) => self.slope(input),
            Question::Secant(input, reach) => self.secant(input, *reach),
        }
    }

    fn allow_for_absorbed(&self, questions: &[Question], partials: &mut [Partial]) -> Result<()> {
        let effects = AbsorbedEffects::of(self.fit, self.context)?;
        if self.population.is_made_up {
            for average in partials.iter_mut().flat_map(|it| &mut it.averages) {
                effects.allow_for_constant(average);
            }
            return Ok(());
        }
        let mut dependences = Vec::new();
        for (question, partial) in questions.iter().zip(partials) {
            let is_level = self.scale.is_linear() && matches!(question, Question::Prediction(_));
            let of_level = is_level.then_some(&self.population.weights);
            let Some(derivatives) = of_level.or(partial.row_weights.as_ref()) else {
                continue;
            };
            for (group, average) in partial.averages.iter_mut().enumerate() {
                dependences.push(Dependence {
                    average,
                    group,
                    derivatives,
                });
            }
        }
        effects.allow_for(dependences, &self.population, &self.eta, self.scale)
    }

    fn complete(&self, partials: &mut [Partial]) -> Result<()> {
        let mut unfinished = Vec::new();
        let mut row_weights = Vec::new();
        for partial in partials {
            if let Some(weights) = partial.row_weights.take() {
                row_weights.push(weights);
                unfinished.push(partial);
            }
        }
        if unfinished.is_empty() {
            return Ok(());
        }
        let row_weights: Vec<&[f64]> = row_weights.iter().map(Vec::as_slice).collect();
        for (group, range) in self.population.groups.iter().enumerate() {
            let sums = weighted_rows(&self.design, range, &row_weights)?;
            for (partial, sums) in unfinished.iter_mut().zip(sums) {
                partial.add_unchanged(group, sums);
            }
        }
        Ok(())
    }
}

/// The sum of each row's prediction times its weight, so that weights of −1 and 1 give a
/// difference. It is missing if a term has no value in some row.
pub fn weighted_sum(
    fit: &Fit,
    rows: &Rows,
    weights: &[f64],
    scale: Scale,
    context: &Context,
) -> Result<Quantity> {
    let is_usable = fit.recipe().usable(rows, Unseen::Missing, context)?;
    if is_usable.contains(&false) {
        return Ok(Quantity::without_error(f64::NAN));
    }
    let population = Population::weighted(rows, weights.to_vec());
    let mut averager = Averager::new(fit, &scale, population, context)?;
    if weights.iter().sum::<f64>() == 0.0 {
        averager = averager.for_differences();
    }
    let answers = averager.answer(&[Question::Prediction(Vec::new())])?;
    Ok(quantities(fit, &answers[0])[0])
}
