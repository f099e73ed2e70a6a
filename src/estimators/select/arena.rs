//! Scores subsets of the terms, on all the rows and on held-out ones.
//!
//! The shortcut works on the moments of the full design. It holds for a subset whose terms are coded as they are in the
//! full design and whose columns are not nearly dependent. Any other subset is fitted from its rows.

use super::criterion::{Baseline, Criterion};
use super::sweep::Swept;
use super::{Method, Select, Step, Subset};
use crate::context::checkpoint;
use crate::error::Result;
use crate::estimators::ols::{Errors, Ols, Weights, weights_of};
use crate::formula::{Coding, Memory, Recipe, Unseen};
use crate::model::{Spec, Training};
use crate::numeric::columns::in_parallel;
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::solve::sum_of_squares;
use crate::numeric::stats::sum;
use crate::resample::{Folds, Loss, Score};
use crate::table::Rows;
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
pub struct Fit {
    pub rss: f64,
    pub rank: usize,
}

/// Rows to fit on, and perhaps rows to score on.
pub struct Split {
    spec: Spec,
    ols: Ols,
    pub recipe: Arc<Recipe>,
    train: Rows,
    test: Option<(Rows, Moments)>,
    pub swept: Option<Swept>,
}

impl Split {
    pub fn evaluate(&self, subset: &[usize]) -> Result<(Fit, Loss)> {
        checkpoint()?;
        let slots = self.recipe.slots_of(subset);
        if let Some((rss, fit)) = self
            .swept
            .as_ref()
            .filter(|_| self.recipe.codes_alike(subset))
            .and_then(|swept| swept.regress(&slots, self.test.is_some()))
        {
            let loss = self.test.as_ref().zip(fit).map(|((_, moments), fit)| Loss {
                total: moments.squared_error(&fit),
                count: moments.weight(),
            });
            return Ok((
                Fit {
                    rss,
                    rank: slots.len(),
                },
                loss.unwrap_or_default(),
            ));
        }
        let fit = self.ols.solve(
            &self.spec.with_formula(self.spec.formula.with_terms(subset)),
            &self.train,
        )?;
        let mut loss = Loss::default();
        if let Some((rows, moments)) = &self.test {
            let (design, target) = fit.training.held_out(rows, Unseen::Missing)?;
            let errors: Vec<f64> = fit
                .solution
                .linear
                .apply(&design)?
                .iter()
                .zip(target)
                .map(|(predicted, actual)| actual - predicted)
                .collect();
            loss = Loss {
                total: sum_of_squares(&errors, frequencies(&self.ols, &design.rows).as_deref()),
                count: moments.weight(),
            };
        }
        Ok((
            Fit {
                rss: fit.solution.rss,
                rank: fit.solution.rank(),
            },
            loss,
        ))
    }

    /// Makes subsets near this one cheap.
    pub fn settle_at(&mut self, subset: &[usize]) {
        let slots = self.recipe.slots_of(subset);
        self.swept.as_mut().map(|swept| swept.move_to(&slots));
    }
}

/// A held-out table need not have the column of frequencies.
fn frequencies(ols: &Ols, rows: &Rows) -> Option<Vec<f64>> {
    crate::model::Estimator::frequencies(ols, rows).unwrap_or_default()
}

pub struct Arena<'a> {
    pub settings: &'a Select,
    pub training: Training,
    pub moments: Moments,
    pub baseline: Baseline,
    pub whole: Split,
    /// Empty unless the criterion is the error on held-out rows.
    pub held_out: Vec<Split>,
    pub validation: String,
    pub unscored: usize,
}

fn weights(ols: &Ols, rows: &Rows) -> Result<(Option<Vec<f64>>, f64)> {
    let counts = frequencies(ols, rows);
    let Some(Weights::Given(variable)) = &ols.weights else {
        return Ok((counts, 0.0));
    };
    let (precisions, count) = (weights_of(variable, rows)?, |row: usize| {
        counts.as_ref().map_or(1.0, |counts| counts[row])
    });
    let logs = precisions
        .iter()
        .enumerate()
        .map(|(row, precision)| count(row) * precision.ln())
        .sum();
    Ok((
        Some(
            precisions
                .iter()
                .enumerate()
                .map(|(row, precision)| count(row) * precision)
                .collect(),
        ),
        logs,
    ))
}

impl<'a> Arena<'a> {
    pub fn new(settings: &'a Select, spec: &Spec, rows: &Rows) -> Result<Self> {
        let training = Training::new(spec, rows, Coding::Contrasts)?;
        let (ols, intercept) = (
            Ols {
                errors: Errors::Classic,
                ..settings.ols.clone()
            },
            spec.formula.intercept,
        );
        let plain = Spec {
            formula: spec.formula.clone(),
            estimator: Arc::new(ols.clone()),
        };
        let split = |recipe: &Arc<Recipe>, train: Rows, moments: &Moments, test| Split {
            spec: plain.clone(),
            ols: ols.clone(),
            recipe: recipe.clone(),
            train,
            test,
            swept: settings
                .takes_shortcuts
                .then(|| Swept::new(moments, intercept)),
        };
        // Learns the full design from some rows, and keeps the others that it can predict.
        let learn = |train: &Rows, test: &Rows| {
            let own = Training::new(&plain, train, Coding::Contrasts)?;
            let moments = Moments::of(&Problem {
                columns: &own.design()?,
                response: &own.target(),
                weights: weights(&ols, train)?.0.as_deref(),
                intercept,
            })?;
            let (design, target) = own.held_out(test, Unseen::Missing)?;
            let scored = Moments::shifted(
                &Problem {
                    columns: &design,
                    response: &target,
                    weights: frequencies(&ols, &design.rows).as_deref(),
                    intercept,
                },
                &moments.shift,
            )?;
            Ok(split(
                &Arc::new(own.recipe.clone()),
                train.clone(),
                &moments,
                Some((design.rows.clone(), scored)),
            ))
        };
        let (design, target, recipe) = (
            training.design()?,
            training.target(),
            Arc::new(training.recipe.clone()),
        );
        let (row_weights, log_weights) = weights(&ols, &training.rows)?;
        let problem = Problem {
            columns: &design,
            response: &target,
            weights: row_weights.as_deref(),
            intercept,
        };
        let is_validated = settings.criterion == Criterion::CrossValidation
            && !matches!(settings.method, Method::Correlation(_));
        let folds: Option<Folds> = (is_validated && settings.holdout.is_none())
            .then(|| settings.validation.plan.split(&training.rows))
            .transpose()?;
        let may_share = settings.takes_shortcuts
            && spec.formula.memory() <= Memory::BasisOnly
            && ols.weights.is_none();
        let by_group = folds
            .as_ref()
            .filter(|_| may_share)
            .map(|folds| folds.moments(&design, &problem))
            .transpose()?
            .flatten();
        let moments = by_group
            .as_ref()
            .map_or_else(|| Moments::of(&problem), |parts| Ok(Moments::merged(parts)))?;
        let (held_out, offered, validation): (Vec<Split>, usize, String) =
            match (&folds, settings.holdout.as_ref().filter(|_| is_validated)) {
                (Some(folds), _) => {
                    let per_fold = 2 * moments.cross.len() + training.rows.len() / 2;
                    crate::context::require_memory(
                        folds.group_count() as f64 * per_fold as f64,
                        "selection on so many folds",
                    )?;
                    let splits = folds.each(|fold| match &by_group {
                        Some(parts) => Ok(split(
                            &recipe,
                            folds.train(fold),
                            &folds.training_moments(parts, fold),
                            Some((folds.test(fold), parts[fold].clone())),
                        )),
                        None => learn(&folds.train(fold), &folds.test(fold)),
                    })?;
                    (
                        splits,
                        folds
                            .held_out()
                            .map(|fold| folds.positions(fold).count())
                            .sum(),
                        folds.description.clone(),
                    )
                }
                (_, Some(table)) => (
                    vec![learn(&training.rows, &Rows::all(table))?],
                    table.height(),
                    format!("the held-out rows of {}", table.name),
                ),
                _ => Default::default(),
            };
        let unscored = offered
            - held_out
                .iter()
                .filter_map(|split| split.test.as_ref())
                .map(|(rows, _)| rows.len())
                .sum::<usize>();
        let whole = split(&recipe, training.rows.clone(), &moments, None);
        let n = frequencies(&ols, &training.rows)
            .as_deref()
            .map_or(training.rows.len() as f64, sum);
        let everything: Subset = (0..spec.formula.terms.len()).collect();
        let full = ((recipe.layout.slots as f64) < 2.0 * n)
            .then(|| whole.evaluate(&everything))
            .transpose()?;
        let full_variance = full
            .map(|(fit, _)| fit.rss / (n - fit.rank as f64))
            .filter(|variance| variance.is_normal())
            .unwrap_or(f64::NAN);
        if settings.criterion == Criterion::Cp && full_variance.is_nan() {
            refuse!("Cp needs the error of the model with every term, which fits exactly here"; "use by=cv or by=bic");
        }
        let baseline = Baseline {
            n,
            tss: whole.evaluate(&[])?.0.rss,
            intercept,
            log_weights,
            full_variance,
        };
        drop((design, target));
        Ok(Self {
            settings,
            training,
            moments,
            baseline,
            whole,
            held_out,
            validation,
            unscored,
        })
    }

    pub fn term_count(&self) -> usize {
        self.training.recipe.term_slots.len()
    }

    pub fn settle_at(&mut self, subset: &[usize]) {
        self.held_out
            .iter_mut()
            .chain([&mut self.whole])
            .for_each(|split| split.settle_at(subset));
    }

    /// Scores each move: an action, the term, and the subset that it leads to.
    pub fn try_moves(
        &self,
        moves: Vec<(&'static str, Option<usize>, Subset)>,
    ) -> Result<Vec<Step>> {
        let splits: Vec<&Split> = [&self.whole].into_iter().chain(&self.held_out).collect();
        let evaluate = |(_, _, subset): &(_, _, Subset)| {
            splits
                .iter()
                .map(|split| split.evaluate(subset))
                .collect::<Result<Vec<_>>>()
        };
        let step = |((action, term, subset), results): (_, Vec<(Fit, Loss)>)| {
            let fit = results[0].0;
            let score = match self.held_out.is_empty() {
                true => Score::exact(self.baseline.value(self.settings.criterion, fit)),
                false => Score::pooled(results[1..].iter().map(|(_, loss)| *loss)),
            };
            Step {
                action,
                term,
                subset,
                fit,
                score,
            }
        };
        let results = in_parallel(&moves, evaluate)?;
        Ok(moves.into_iter().zip(results).map(step).collect())
    }

    pub fn start_at(&mut self, subset: Subset) -> Result<Step> {
        self.settle_at(&subset);
        Ok(self.try_moves(vec![("start", None, subset)])?.remove(0))
    }
}
