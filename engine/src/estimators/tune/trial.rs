//! How each candidate does, and which of them is chosen.

use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Loss, Scored, Units, held_out};
use crate::numeric::stats::range;
use crate::resample::{Choice, Folds, Rule, Score};
use crate::table::Vector;

/// The most that the training error takes off a candidate's complexity. It is far less than one
/// parameter, so it only settles ties.
const TIE_BREAK_WEIGHT: f64 = 1e-6;

/// How one candidate did, in the response's units.
pub struct Trial {
    pub training_mse: f64,
    /// On held-out rows, by the family's own loss. The choice goes by it.
    pub loss: Score,
    /// On held-out rows.
    pub mse: f64,
    pub coefficient_range: f64,
    parameters: Option<f64>,
    /// How many held-out observations its scores leave out; `None` if it predicts none.
    unscored: Option<f64>,
}

/// Scores candidates in turn, each on the held-out rows that it and all before it predict.
pub struct Trials<'a> {
    folds: &'a Folds,
    pub loss: Loss,
    /// For each of the folds' rows.
    response: Vector,
    is_predicted: Vec<bool>,
    /// How many held-out observations some candidate so far could not predict.
    pub unscored: f64,
}

impl<'a> Trials<'a> {
    /// The first candidate sets the response and the loss.
    pub fn new(first: &Fit, folds: &'a Folds) -> Result<Self> {
        Ok(Self {
            folds,
            loss: first.loss(),
            response: response_of(first, folds)?,
            is_predicted: vec![true; folds.rows.len()],
            unscored: 0.0,
        })
    }

    pub fn run(&mut self, fit: &Fit, context: &Context) -> Result<Trial> {
        if response_of(fit, self.folds)?.values() != self.response.values() {
            refuse!("the response changes with the settings, so the errors cannot be compared";
                "keep the response fixed");
        }
        if self.loss != fit.loss() && fit.quantile_name().is_some() {
            refuse!("each quantile has a loss of its own, so tau cannot be tuned";
                "keep tau fixed; quantreg y ~ x, tau=[0.1, 0.5, 0.9] fits several");
        }
        let mut scored = held_out(fit, self.folds, Units::Response, context)?;
        // A candidate that predicts nothing cannot be chosen, and takes no rows from the others.
        let predicts_some = scored.predicted.iter().any(|value| !value.is_nan());
        if predicts_some {
            self.keep_shared(&mut scored);
        }
        Ok(Trial {
            training_mse: training_mse(fit, context)?,
            loss: scored.score(self.folds, self.loss),
            mse: scored.score(self.folds, Loss::SquaredError).mean,
            coefficient_range: coefficient_range(fit),
            parameters: fit.statistics.parameters,
            unscored: predicts_some.then_some(self.unscored),
        })
    }

    /// Whether it was scored on rows that a later candidate could not predict.
    pub fn is_outdated(&self, trial: &Trial) -> bool {
        trial.unscored.is_some_and(|count| count < self.unscored)
    }

    fn keep_shared(&mut self, scored: &mut Scored) {
        for (value, is_predicted) in scored.predicted.iter_mut().zip(&mut self.is_predicted) {
            *is_predicted &= !value.is_nan();
            if !*is_predicted {
                *value = f64::NAN;
            }
        }
        self.unscored = scored.unscored(self.folds);
    }
}

fn response_of(fit: &Fit, folds: &Folds) -> Result<Vector> {
    let scale = &fit.predictor.response;
    scale.observed(&folds.rows, Units::Response)
}

fn training_mse(fit: &Fit, context: &Context) -> Result<f64> {
    let sample = fit.sample()?;
    let actual = sample
        .response_scale
        .observed(&sample.rows, Units::Response)?;
    let fitted = fit.fitted(context)?.iter().copied();
    let scored = Scored {
        actual: actual.values().to_vec(),
        predicted: sample.response_scale.in_units(fitted, Units::Response),
        frequencies: sample.frequencies().map(<[f64]>::to_vec),
    };
    Ok(scored.metrics(Loss::SquaredError).mse)
}

fn coefficient_range(fit: &Fit) -> f64 {
    let Some(coefficients) = fit.coefficients() else {
        return f64::NAN;
    };
    let (low, high) = range(&coefficients.estimates()[fit.recipe().coefficient_slots()]);
    high - low
}

pub fn choose_among(trials: &[Trial], rule: Rule) -> Result<Choice> {
    // Counts of parameters compare only if every candidate has one.
    let counts: Option<Vec<f64>> = trials.iter().map(|trial| trial.parameters).collect();
    let counts = counts.unwrap_or_else(|| vec![0.0; trials.len()]);
    let worst_mse = trials
        .iter()
        .map(|trial| trial.training_mse)
        .fold(f64::MIN_POSITIVE, f64::max);
    // Among equal counts, the one that fits its training rows less closely is the simpler.
    let complexity =
        |index: usize| counts[index] - TIE_BREAK_WEIGHT * trials[index].training_mse / worst_mse;
    let losses: Vec<Score> = trials.iter().map(|trial| trial.loss).collect();
    Choice::among(&losses, complexity, rule)
}
