//! Models ranked by cross-validation on the same rows and folds.

use super::shared_folds::SharedFolds;
use crate::analysis::column::{Column, Format};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::Glm;
use crate::estimators::ols::Ols;
use crate::formula::{Formula, Inverse};
use crate::model::{
    Estimator, Family, Fit, Loss, Metrics, Purpose, Scored, Spec, Units, Value, held_out,
};
use crate::numeric::stats::order;
use crate::report::{Cell, Grid, Report};
use crate::resample::{FoldPlan, Folds, Score};
use crate::table::{Table, Vector};
use crate::words::{counted, listed, num};
use std::sync::Arc;

pub struct Ranking {
    /// Best first. The mean alone is among them, as a yardstick.
    pub models: Vec<RankedModel>,
    /// What they are ranked by.
    pub loss: Loss,
    pub folds: Folds,
    /// Some model was fitted on rows that another could not use.
    pub drops_rows: bool,
    /// Held-out observations that some model could not predict, and so none is scored on.
    pub unscored: f64,
    /// Which models could not, if any.
    pub blame: Option<String>,
    /// The first transform of a response that was undone.
    pub inverse: Option<Inverse>,
}

#[derive(Clone)]
pub struct RankedModel {
    pub name: String,
    pub loss: Score,
    pub metrics: Metrics,
}

impl Ranking {
    pub fn of(
        mut names: Vec<String>,
        models: &[&Fit],
        plan: &FoldPlan,
        context: &Context,
    ) -> Result<Self> {
        let SharedFolds { folds, rows } = SharedFolds::of(models, plan)?;
        let loss = common_loss(models);
        let yardstick = mean_alone(models[0]).fit_for(Purpose::Prediction, &rows[0], context)?;
        names.push("the mean alone".into());

        let mut results = Vec::new();
        for (fit, rows) in models
            .iter()
            .copied()
            .zip(&rows)
            .chain([(&yardstick, &rows[0])])
        {
            results.push(held_out(fit, &folds.over(rows), Units::Response, context)?);
        }
        let blame = blame(&names, models, &results, &folds);
        share_missing_predictions(&mut results, folds.rows.len());
        if let Some(blame) = &blame
            && results[0].metrics(loss).n == 0.0
        {
            refuse!("no row is predicted by every model, so none can be ranked: {blame}";
                "leave out that model, or the terms at fault, which its summary or cv names");
        }
        let mut scored = Vec::new();
        for (name, result) in names.into_iter().zip(&results) {
            scored.push(RankedModel {
                name,
                loss: result.score(&folds, loss),
                metrics: result.metrics(loss),
            });
        }
        let losses: Vec<f64> = scored.iter().map(|model| model.loss.mean).collect();
        let best_first = order(&losses).into_iter();
        Ok(Self {
            models: best_first.map(|index| scored[index].clone()).collect(),
            loss,
            drops_rows: models
                .iter()
                .any(|fit| fit.statistics.rows > folds.row_count()),
            unscored: results[0].unscored(&folds),
            blame,
            inverse: models
                .iter()
                .find_map(|fit| fit.predictor.response.inverse(Units::Response)),
            folds,
        })
    }

    pub fn into_value(self) -> Result<Value> {
        let columns = self.columns();
        let names = self.models.iter().map(|model| &model.name);
        let mut vectors = vec![("model", Vector::texts(names))];
        vectors.extend(columns.iter().map(Column::named_vector));
        let table = Table::new(vectors)?;
        let mut lines = Vec::new();
        for (index, model) in self.models.iter().enumerate() {
            let mut line = vec![Cell::text(&model.name)];
            line.extend(columns.iter().map(|column| column.cell(index)));
            lines.push(line);
        }
        let report = Report::titled("Models ranked by cross-validation")
            .text(self.folds.about())
            .grid(Grid::new(table.names(), lines))
            .notes(self.notes());
        Ok(Value::from(table).shown_as(report))
    }

    fn columns(&self) -> [Column; 5] {
        let column = |name, format, figure: fn(&RankedModel) -> f64| {
            Column::new(name, format, self.models.iter().map(figure).collect())
        };
        [
            column(self.loss.field(), Format::Number, |model| model.loss.mean),
            column("se", Format::Number, |model| model.loss.se),
            column("rmse", Format::Number, |model| model.metrics.mse.sqrt()),
            column("mae", Format::Number, |model| model.metrics.mae),
            column("r2", Format::Fixed(3), |model| 1.0 - model.metrics.fvu),
        ]
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let best = self.models[0].loss;
        let close: Vec<&String> = self.models[1..]
            .iter()
            .filter(|model| model.loss.mean <= best.mean + best.se)
            .map(|model| &model.name)
            .collect();
        if !close.is_empty() {
            let close = listed(close);
            notes.push(format!("Within one standard error of the best: {close}."));
        }
        if self.drops_rows {
            notes.push("Only the rows that every model can use are counted.".into());
        }
        if self.unscored > 0.0 {
            notes.push(format!(
                "Left out for all: {} with a level that a fold never saw, or a prediction that it \
                 does not determine.",
                in_words(self.unscored, &self.folds)
            ));
        }
        if let Some(blame) = &self.blame {
            notes.push(format!("Of those, {blame}."));
        }
        if let Some(inverse) = &self.inverse {
            notes.push(inverse.note());
        }
        notes
    }
}

/// A number of the folds' observations.
fn in_words(count: f64, folds: &Folds) -> String {
    match folds.rows.frequencies() {
        None => counted(count as usize, "row"),
        Some(_) if count.fract() == 0.0 => counted(count as usize, "observation"),
        Some(_) => format!("{} observations", num(count)),
    }
}

/// Models of different families have only squared error in common.
fn common_loss(models: &[&Fit]) -> Loss {
    let loss = models[0].family().loss();
    if models.iter().all(|fit| fit.family().loss() == loss) {
        loss
    } else {
        Loss::SquaredError
    }
}

/// A constant for the response of `fit`, in its own units, with its frequencies and no weights.
fn mean_alone(fit: &Fit) -> Spec {
    let mut formula = Formula {
        intercept: true,
        offsets: Vec::new(),
        ..fit.spec.formula.with_terms(&[])
    };
    if let Some(inverse) = fit.predictor.response.inverse(Units::Response)
        && let Some(response) = &mut formula.response
    {
        response.inputs = vec![inverse.original];
    }
    let estimator: Arc<dyn Estimator> = match fit.family() {
        Family::GAUSSIAN => Arc::new(Ols),
        family => Arc::new(Glm { family }),
    };
    let mut spec = Spec::new(Arc::new(formula), estimator);
    spec.roles.freq = fit.spec.roles.freq.clone();
    spec
}

/// Names the models that leave held-out rows without a prediction.
fn blame(names: &[String], models: &[&Fit], results: &[Scored], folds: &Folds) -> Option<String> {
    let mut clauses = Vec::new();
    for ((name, fit), result) in names.iter().zip(models).zip(results) {
        let unscored = result.unscored(folds);
        if unscored == 0.0 {
            continue;
        }
        let cause = if fit.predictor.is_separated() {
            " (its outcomes are separated)"
        } else {
            ""
        };
        clauses.push(format!(
            "{name} has no prediction for {}{cause}",
            in_words(unscored, folds)
        ));
    }
    (!clauses.is_empty()).then(|| listed(clauses))
}

/// A row that one model cannot predict is left out for all, so that all face the same rows.
fn share_missing_predictions(results: &mut [Scored], row_count: usize) {
    for position in 0..row_count {
        if results
            .iter()
            .any(|result| result.predicted[position].is_nan())
        {
            for result in results.iter_mut() {
                result.predicted[position] = f64::NAN;
            }
        }
    }
}
