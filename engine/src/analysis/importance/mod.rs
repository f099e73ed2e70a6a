//! Permutation importance (Breiman 2001), on held-out rows.

mod shuffling;

use super::column::{Column, Format, labelled_lines, labelled_table};
use super::predictors::predictor_columns;
use super::score::scale_notes;
use crate::context::Context;
use crate::error::Result;
use crate::expr::Node;
use crate::model::{Fit, Purpose, Units, Value};
use crate::numeric::columns::in_parallel;
use crate::numeric::kernels::dot;
use crate::numeric::random::Random;
use crate::numeric::stats::{order, weighted_mean};
use crate::report::{Grid, Report};
use crate::resample::{FoldPlan, Folds, Score};
use crate::table::{Table, Vector};
use crate::words::{listed, percent};
use shuffling::{Rise, Shuffler};

/// The size of correlation from which collinearity is commonly suspected, as in `corr`.
const STRONG_CORRELATION: f64 = 0.8;
/// If shuffling leaves more than this share of the rows with no prediction, the rest are mostly
/// those that it did not change.
const MOST_UNSCORED: f64 = 0.25;

pub struct Importance {
    /// The most important first.
    predictors: Vec<PredictorImportance>,
    correlated: Vec<[String; 2]>,
    folds: Folds,
    units: Units,
}

struct PredictorImportance {
    name: String,
    /// Of the mean held-out loss.
    rise: Score,
}

impl Importance {
    pub fn of(
        fit: &Fit,
        plan: &FoldPlan,
        units: Units,
        seed: u64,
        context: &Context,
    ) -> Result<Self> {
        let rows = &fit.sample()?.rows;
        let procedure = fit.procedure();
        let columns = predictor_columns(procedure).into_iter();
        let names: Vec<String> = columns
            .filter_map(Node::column_name)
            .filter(|name| !procedure.formula.parts.absorbs(name))
            .map(Into::into)
            .collect();
        if names.is_empty() {
            refuse!("{} has no predictors to shuffle", procedure.formula.text;
                "put some columns on the right of ~");
        }
        let folds = plan.split(rows, &procedure.structure())?;
        let shuffler = Shuffler::new(procedure, &names, rows, units, context)?;
        let mut random = Random::new(seed);
        let seeds: Vec<u64> = (0..folds.group_count()).map(|_| random.seed()).collect();
        let by_fold = folds.each(context, |fold| {
            let refit = procedure.fit_for(Purpose::Prediction, &folds.train(fold), context)?;
            let mut random = Random::new(seeds[fold]);
            shuffler.rises(&refit, &folds.test(fold), &mut random)
        })?;
        let is_unpredicted = |rise: &Rise| rise.loss.count + rise.unscored == 0.0;
        if by_fold.iter().flatten().all(is_unpredicted) {
            refuse!("no held-out row could be predicted, so there is no loss to compare";
                "cv on this model says why");
        }
        let numeric = shuffler.numeric_predictors()?;
        Ok(Self {
            predictors: ranked(&names, &by_fold, &folds),
            correlated: correlated_pairs(&numeric, rows.frequencies(), context)?,
            folds,
            units,
        })
    }

    pub fn into_value(self, fit: &Fit) -> Result<Value> {
        let column = |name, figure: fn(&Score) -> f64| {
            let figures = self.predictors.iter().map(|it| figure(&it.rise));
            Column::new(name, Format::Number, figures.collect())
        };
        let columns = [column("estimate", |it| it.mean), column("se", |it| it.se)];
        let names: Vec<String> = self.predictors.iter().map(|it| it.name.clone()).collect();
        let table = labelled_table("term", &names, &columns)?;
        let lines = labelled_lines(&names, &columns);

        let procedure = fit.procedure();
        let title = format!(
            "Importance in {}: {}",
            procedure.name(),
            procedure.formula.text
        );
        let loss = fit.loss().label();
        let report = Report::titled(title)
            .text(self.folds.about())
            .text(format!(
                "{loss} on held-out rows rises by this much when a predictor is shuffled."
            ))
            .grid(Grid::new(table.names(), lines))
            .notes(self.notes(fit));
        Ok(Value::from(table).shown_as(report))
    }

    fn notes(&self, fit: &Fit) -> Vec<String> {
        let mut notes = Vec::from_iter(fit.spec.roles.note_on(&fit.statistics.dropped));
        let unknown = self.predictors.iter().filter(|it| it.rise.mean.is_nan());
        let unknown: Vec<&String> = unknown.map(|predictor| &predictor.name).collect();
        if !unknown.is_empty() {
            notes.push(format!(
                "No figure for {}: shuffling leaves over {} of the rows with no prediction, as it \
                 does when one column determines another.",
                listed(unknown),
                percent(MOST_UNSCORED)
            ));
        }
        if !self.correlated.is_empty() {
            let pairs = self.correlated.iter().map(|[a, b]| format!("{a} with {b}"));
            notes.push(format!(
                "Strongly correlated: {}. Shuffling one of a pair makes rows unlike any in the \
                 data, and the other could stand in for it, so their figures may be too high or \
                 too low.",
                listed(pairs)
            ));
        }
        if fit.provenance.procedure.is_some() {
            notes.push("The whole search was repeated in each fold.".into());
        } else if fit.provenance.is_selected {
            notes.push(
                "The terms were chosen on these rows, and the search was not repeated in each \
                 fold, so these figures are too high."
                    .into(),
            );
        }
        notes.extend(scale_notes(fit, self.units));
        notes
    }
}

/// Those with no figure come last.
fn ranked(names: &[String], by_fold: &[Vec<Rise>], folds: &Folds) -> Vec<PredictorImportance> {
    let scores: Vec<Score> = (0..names.len())
        .map(|index| pooled(by_fold.iter().map(|rises| rises[index]).collect(), folds))
        .collect();
    let key = |score: &Score| {
        if score.mean.is_nan() {
            f64::INFINITY
        } else {
            -score.mean
        }
    };
    let keys: Vec<f64> = scores.iter().map(key).collect();
    let predictor = |index: usize| PredictorImportance {
        name: names[index].clone(),
        rise: scores[index],
    };
    order(&keys).into_iter().map(predictor).collect()
}

fn pooled(rises: Vec<Rise>, folds: &Folds) -> Score {
    let scored: f64 = rises.iter().map(|rise| rise.loss.count).sum();
    let unscored: f64 = rises.iter().map(|rise| rise.unscored).sum();
    if unscored > MOST_UNSCORED * (scored + unscored) {
        return Score::UNKNOWN;
    }
    folds.score(rises.iter().map(|rise| rise.loss))
}

fn correlated_pairs(
    table: &Table,
    frequencies: Option<&[f64]>,
    context: &Context,
) -> Result<Vec<[String; 2]>> {
    let names: Vec<&str> = table.names().collect();
    let unit = |(_, column): (&str, Vector)| centred_to_unit_length(column.values(), frequencies);
    let columns: Vec<Vec<f64>> = table.columns().map(unit).collect();
    let indices: Vec<usize> = (0..columns.len()).collect();
    let pairs = in_parallel(&indices, |&a| {
        context.checkpoint()?;
        let is_strong = |&b: &usize| dot(&columns[a], &columns[b]).abs() >= STRONG_CORRELATION;
        let partners = (a + 1..columns.len()).filter(is_strong);
        let named = partners.map(|b| [names[a].to_owned(), names[b].to_owned()]);
        Ok(named.collect::<Vec<_>>())
    })?;
    Ok(pairs.concat())
}

/// The product of two such lists is their correlation.
fn centred_to_unit_length(values: &[f64], frequencies: Option<&[f64]>) -> Vec<f64> {
    let mean = weighted_mean(values, frequencies);
    let mut centred: Vec<f64> = values.iter().map(|value| value - mean).collect();
    for (value, frequency) in centred.iter_mut().zip(frequencies.unwrap_or_default()) {
        *value *= frequency.sqrt();
    }
    let length = dot(&centred, &centred).sqrt();
    centred.iter().map(|value| value / length).collect()
}
