//! Models ranked by cross-validation on the same rows and folds.

use crate::analysis::column::{Column, Format};
use crate::error::Result;
use crate::estimators::ols::{Ols, OlsFit};
use crate::formula::{Formula, Inverse};
use crate::model::{Family, HeldOut, Metrics, Model, Spec, Units, Value};
use crate::numeric::stats::order;
use crate::report::{Cell, Grid, Report};
use crate::resample::{FoldPlan, Folds, Score};
use crate::table::{Rows, Table, Vector};
use crate::words::{counted, listed};
use std::sync::Arc;

pub struct Ranking {
    /// Best first. The mean alone is among them, as a yardstick.
    pub models: Vec<RankedModel>,
    /// Whose loss they are ranked by.
    pub family: Family,
    pub folds: Folds,
    /// Some model was fitted on rows that another could not use.
    pub drops_rows: bool,
    /// Held-out rows that some model could not predict, and so none is scored on.
    pub unscored: usize,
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
        mut models: Vec<Arc<dyn Model>>,
        plan: &FoldPlan,
    ) -> Result<Self> {
        let mut rows = common_rows(&models)?;
        let folds = plan.split(&rows[0])?;
        let family = common_family(&models);
        models.push(mean_alone(&*models[0]).fit(&rows[0])?);
        rows.push(rows[0].clone());
        names.push("the mean alone".into());

        let mut results = Vec::new();
        for (model, rows) in models.iter().zip(&rows) {
            results.push(HeldOut::of(&**model, &folds.over(rows), Units::Response)?);
        }
        share_missing_predictions(&mut results, folds.rows.len());
        let mut scored = Vec::new();
        for (name, result) in names.into_iter().zip(&results) {
            scored.push(RankedModel {
                name,
                loss: result.score(&folds, family),
                metrics: result.metrics(),
            });
        }
        let losses: Vec<f64> = scored.iter().map(|model| model.loss.mean).collect();
        let best_first = order(&losses).into_iter();
        Ok(Self {
            models: best_first.map(|index| scored[index].clone()).collect(),
            family,
            drops_rows: models
                .iter()
                .any(|model| model.training().rows.len() > folds.rows.len()),
            unscored: results[0].unscored(&folds),
            inverse: models
                .iter()
                .find_map(|model| model.inverse(Units::Response)),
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
        let (loss_name, _) = self.family.loss_names();
        [
            column(loss_name, Format::Number, |model| model.loss.mean),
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
        if self.unscored > 0 {
            notes.push(format!(
                "Left out for all: {} with a level that a fold never saw.",
                counted(self.unscored, "row")
            ));
        }
        if let Some(inverse) = &self.inverse {
            notes.push(inverse.note());
        }
        notes
    }
}

/// The rows that every model used, in each model's own table.
fn common_rows(models: &[Arc<dyn Model>]) -> Result<Vec<Rows>> {
    let height = models[0].training().rows.table.height();
    let mut uses = vec![0; height];
    for model in models {
        let rows = &model.training().rows;
        if rows.table.height() != height {
            refuse!("the models were fitted on different rows, so they cannot share folds";
                "fit them all on one table");
        }
        for row in rows.ids() {
            uses[row] += 1;
        }
    }
    let common: Vec<Rows> = models
        .iter()
        .map(|model| &model.training().rows)
        .map(|rows| rows.filter(|position| uses[rows.id(position)] == models.len()))
        .collect();
    let first = models[0].observed(&common[0], Units::Response)?;
    for (model, rows) in models.iter().zip(&common).skip(1) {
        if model.observed(rows, Units::Response)?.values() != first.values() {
            refuse!("the models have different responses or rows ({} and {}), so their errors \
                     cannot be ranked",
                models[0].training().response_label(), model.training().response_label();
                "use one table and one response; log() and sqrt() of it are undone for you");
        }
    }
    Ok(common)
}

/// Models of different families have only squared error in common.
fn common_family(models: &[Arc<dyn Model>]) -> Family {
    let family = models[0].family();
    if models.iter().all(|model| model.family() == family) {
        family
    } else {
        Family::Gaussian
    }
}

/// A constant for the response of `model`, in the response's own units.
fn mean_alone(model: &dyn Model) -> Spec {
    let spec = &model.training().spec;
    let mut formula = Formula {
        intercept: true,
        offsets: Vec::new(),
        ..spec.formula.with_terms(&[])
    };
    if let Some(inverse) = model.inverse(Units::Response)
        && let Some(response) = &mut formula.response
    {
        response.inputs = vec![inverse.original];
    }
    if model.family() != Family::Gaussian {
        return spec.with_formula(formula);
    }
    let fit = model.find::<OlsFit>();
    let ols = Ols {
        frequencies: fit.and_then(|fit| fit.settings.frequencies.clone()),
        ..Ols::default()
    };
    Spec::new(formula, ols)
}

/// A row that one model cannot predict is left out for all, so that all face the same rows.
fn share_missing_predictions(results: &mut [HeldOut], row_count: usize) {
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
