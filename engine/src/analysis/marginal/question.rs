//! Questions about a population. One pass over the design finishes the gradients of many.

use super::absorbed::{AbsorbedEffects, Dependence};
use super::average::{Average, quantities};
use super::averager::Averager;
use super::cells::Cells;
use super::change::Partial;
use super::population::{Population, Setting};
use super::scale::Scale;
use super::sums::weighted_rows;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Fit, InputSummary, Quantity};
use crate::numeric::columns::{blocks, in_parallel};
use crate::table::Rows;

/// The questions that share a pass hold a number for each row meanwhile: 32 MB between them.
const BATCH_NUMBERS: usize = 4_000_000;
/// Beyond this many, sharing a pass saves nothing more.
const LARGEST_BATCH: usize = 64;

pub(super) enum Question<'a> {
    /// The prediction, with some predictors set alike in every row.
    Prediction(Vec<Setting>),
    Slope(&'a InputSummary),
    /// In place of a slope, the change from this far below each row's value to as far above it.
    Secant(&'a InputSummary, f64),
}

impl Question<'_> {
    fn settings(&self) -> Option<&[Setting]> {
        match self {
            Self::Prediction(settings) => Some(settings),
            Self::Slope(_) | Self::Secant(..) => None,
        }
    }

    /// The predictors that it sets.
    fn names(&self) -> Option<Vec<&str>> {
        Some(self.settings()?.iter().map(|it| &it.0[..]).collect())
    }
}

impl Averager<'_> {
    /// For each question, each group's average.
    pub fn answer(&self, questions: &[Question]) -> Result<Vec<Vec<Average>>> {
        let task = self.context.start("averaging", questions.len());
        let batch_size = (BATCH_NUMBERS / self.eta.len().max(1)).clamp(2, LARGEST_BATCH);
        let mut answers = Vec::new();
        let is_alike =
            |a: &Question, b: &Question| !self.scale.is_linear() || a.names() == b.names();
        for run in questions.chunk_by(is_alike) {
            let settings: Option<Vec<&[Setting]>> = run.iter().map(Question::settings).collect();
            let cells = settings
                .map(|it| Cells::new(self, &it))
                .transpose()?
                .flatten();
            for places in blocks(0..run.len(), batch_size) {
                let mut partials = in_parallel(&Vec::from_iter(places.clone()), |&place| {
                    task.step()?;
                    match &cells {
                        Some(cells) => Ok(cells.prediction(place)),
                        None => self.partial(&run[place]),
                    }
                })?;
                if self.has_absorbed_effects {
                    self.allow_for_absorbed(&run[places.clone()], &mut partials)?;
                }
                self.complete(&mut partials)?;
                if places.start == 0 {
                    require_room_for(run.len(), &partials)?;
                }
                answers.extend(partials.into_iter().map(|partial| partial.averages));
            }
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
                partial.add_unchanged(group, &sums);
            }
        }
        Ok(())
    }
}

/// For so many answers of the size of these.
fn require_room_for(count: usize, first: &[Partial]) -> Result<()> {
    let averages = first.iter().flat_map(|partial| &partial.averages);
    let each = averages.map(Average::size).sum::<usize>() as f64 / first.len() as f64;
    require_memory(
        count as f64 * each,
        "the standard errors of so many averages",
    )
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
    Ok(quantities(fit, &answers[0], context)?[0])
}
