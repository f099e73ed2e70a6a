//! Models in order of their errors on rows that they have not seen.

use super::share::Share;
use crate::analysis::column::{Column, Format, labelled_lines, labelled_table};
use crate::error::Result;
use crate::estimators::glm::Glm;
use crate::estimators::ols::Ols;
use crate::estimators::quantreg::Quantreg;
use crate::formula::Formula;
use crate::model::{Estimator, Family, Fit, Loss, Metrics, Scored, Spec, Units, Value};
use crate::numeric::stats::order;
use crate::report::{Cell, Grid, Report};
use crate::resample::Score;
use crate::words::listed;
use std::iter::once;
use std::sync::Arc;

pub struct Ranking {
    /// The title, and on which rows they were scored.
    pub heading: Report,
    /// Best first. The mean alone is among them, as a yardstick.
    pub models: Vec<RankedModel>,
    /// What they are ranked by.
    pub loss: Loss,
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub struct RankedModel {
    pub name: String,
    pub loss: Score,
    pub metrics: Metrics,
    /// For a response of two levels.
    pub discrimination: Option<Discrimination>,
}

/// How well a model tells two levels apart.
#[derive(Clone, Copy)]
pub struct Discrimination {
    pub auc: f64,
    pub accuracy: f64,
}

pub fn best_first(models: &[RankedModel]) -> Vec<RankedModel> {
    let losses: Vec<f64> = models.iter().map(|model| model.loss.mean).collect();
    let indices = order(&losses).into_iter();
    indices.map(|index| models[index].clone()).collect()
}

impl Ranking {
    pub fn into_value(self) -> Result<Value> {
        let mut columns = self.columns();
        let names: Vec<String> = self.models.iter().map(|it| it.name.clone()).collect();
        let table = labelled_table("model", &names, &columns)?;
        if self.models[0].discrimination.is_some() {
            // They say little of a probability, and the screen has no room for all.
            columns.retain(|column| !["rmse", "mae"].contains(&column.name));
        }
        let headers = once("model").chain(columns.iter().map(|column| column.name));
        let lines = labelled_lines(&names, &columns).into_iter();
        let lines = lines.map(|line| line.into_iter().map(Cell::or_blank).collect());
        let report = self
            .heading
            .clone()
            .grid(Grid::new(headers, lines))
            .notes(self.close_call())
            .notes(self.notes);
        Ok(Value::from(table).shown_as(report))
    }

    fn columns(&self) -> Vec<Column> {
        let column = |name, format, figure: fn(&RankedModel) -> f64| {
            Column::new(name, format, self.models.iter().map(figure).collect())
        };
        let mut columns = vec![
            column(self.loss.field(), Format::Number, |model| model.loss.mean),
            column("se", Format::Number, |model| model.loss.se),
            column("rmse", Format::Number, |model| model.metrics.mse.sqrt()),
            column("mae", Format::Number, |model| model.metrics.mae),
            column("r2", Format::Fixed(3), |model| 1.0 - model.metrics.fvu),
        ];
        let of_levels = self.models.iter().filter_map(|model| model.discrimination);
        let (aucs, accuracies): (Vec<f64>, _) = of_levels.map(|it| (it.auc, it.accuracy)).unzip();
        if !aucs.is_empty() {
            columns.push(Column::new("auc", Format::Fixed(3), aucs));
            columns.push(Column::new("accuracy", Format::Fixed(3), accuracies));
        }
        columns
    }

    fn close_call(&self) -> Option<String> {
        let best = self.models[0].loss;
        let close: Vec<&String> = self.models[1..]
            .iter()
            .filter(|model| model.loss.mean <= best.mean + best.se)
            .map(|model| &model.name)
            .collect();
        let names = listed(&close);
        (!close.is_empty()).then(|| format!("Within one standard error of the best: {names}."))
    }
}

/// On the first transform of a response that was undone, and on models whose aim is not the
/// least squared error.
pub fn scale_notes(models: &[&Fit]) -> Vec<String> {
    let undone =
        |fit: &&Fit| Some(fit.inverse_note(&fit.predictor.response.inverse(Units::Response)?));
    let mut notes = Vec::from_iter(models.iter().find_map(undone));
    if let Some(quantile) = models.iter().find_map(|fit| fit.quantile_name())
        && common_loss(models) == Loss::SquaredError
    {
        notes.push(format!(
            "Squared error favours a model of the mean over one of the {quantile}. Models that \
             share a tau are ranked by the check loss."
        ));
    }
    if models
        .iter()
        .any(|fit| fit.formula().parts.instruments.is_some())
    {
        let note = "Instruments serve to estimate an effect, and not to predict, so a larger error \
                    is no evidence against them.";
        notes.push(note.into());
    }
    notes
}

pub fn yardstick_name(loss: Loss) -> String {
    let centre = loss.quantile_name().unwrap_or_else(|| "mean".into());
    format!("the {centre} alone")
}

/// On what models of two levels are ranked by, if that is not the loss that some were fitted by.
pub fn brier_note(models: &[&Fit]) -> Option<String> {
    let fit = models.iter().find(|fit| fit.loss() == Loss::LogLoss)?;
    (common_loss(models) == Loss::SquaredError).then(|| {
        format!(
            "All are ranked by the Brier score, the mse of the probability of {}. Log loss would \
             be infinite for a model that predicts 0 or 1 and misses.",
            fit.event()
        )
    })
}

/// Models of different families have only squared error in common.
pub fn common_loss(models: &[&Fit]) -> Loss {
    let loss = models[0].loss();
    if models.iter().all(|fit| fit.loss() == loss) {
        loss
    } else {
        Loss::SquaredError
    }
}

/// A constant for the response of `fit`, in its own units, with its frequencies and no weights.
/// Under the check loss it is the quantile.
pub fn mean_alone(fit: &Fit, loss: Loss) -> Spec {
    let mut formula = Formula {
        intercept: true,
        offsets: Vec::new(),
        ..fit.spec.formula.with_terms(&[]).without_parts()
    };
    if let Some(inverse) = fit.predictor.response.inverse(Units::Response)
        && let Some(response) = &mut formula.response
    {
        response.inputs = vec![inverse.original];
    }
    let estimator: Arc<dyn Estimator> = match (loss, fit.family()) {
        (Loss::Check { tau }, _) => Arc::new(Quantreg { tau }),
        _ if fit.predictor.response.classes.is_some() => Arc::new(Share),
        (_, Family::GAUSSIAN) => Arc::new(Ols),
        (_, family) => Arc::new(Glm {
            family: family.as_asked(),
        }),
    };
    let mut spec = Spec::new(Arc::new(formula), estimator);
    spec.roles.freq = fit.spec.roles.freq.clone();
    spec.roles.trials = fit.spec.roles.trials.clone();
    spec
}

/// A row that one model cannot predict is left out for all, so that all face the same rows.
pub fn share_missing_predictions(results: &mut [Scored], row_count: usize) {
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
