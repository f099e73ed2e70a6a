//! A model's errors, on a table or by cross-validation.

use crate::error::Result;
use crate::estimators::ols::OlsFit;
use crate::formula::Unseen;
use crate::model::{Family, HeldOut, Metrics, Model, Units, Value};
use crate::report::{Cell, Report};
use crate::resample::FoldPlan;
use crate::table::{Rows, Table, Vector};
use crate::words::counted;

/// A field's name, its label and its value.
type Figure = (&'static str, &'static str, f64);

fn family_figures(family: Family, metrics: &Metrics) -> Vec<Figure> {
    let (name, label) = family.loss_names();
    match family {
        Family::Gaussian => Vec::new(),
        Family::Poisson => vec![(name, label, metrics.loss)],
        Family::Binomial => vec![
            (name, label, metrics.loss),
            ("accuracy", "Accuracy", metrics.accuracy),
        ],
    }
}

fn facts(figures: &[Figure]) -> impl Iterator<Item = (&'static str, Cell)> {
    figures
        .iter()
        .filter(|(name, ..)| *name != "n")
        .map(|(_, label, value)| (*label, Cell::Number(*value)))
}

fn fields(figures: &[Figure]) -> impl Iterator<Item = (&'static str, Value)> {
    figures
        .iter()
        .map(|(name, _, value)| (*name, Value::from(*value)))
}

fn scale_notes(model: &dyn Model, units: Units) -> impl Iterator<Item = String> {
    let is_weighted = model
        .find::<OlsFit>()
        .is_some_and(|fit| fit.precisions.is_some());
    let weights = is_weighted
        .then(|| "Every row's error counts alike here, whatever its weight in the fit.".to_owned());
    model
        .inverse(units)
        .map(|inverse| inverse.note())
        .into_iter()
        .chain(weights)
}

/// On `table`, or else on the training rows.
pub fn score(
    model: &dyn Model,
    table: Option<&Table>,
    unseen: Unseen,
    units: Units,
) -> Result<Value> {
    let training = model.training();
    let rows = table.map_or_else(|| training.rows.clone(), Rows::all);
    let actual = model.observed(&rows, units)?.values().to_vec();
    if let Some(position) = actual
        .iter()
        .position(|value| crate::expr::is_undefined(*value))
    {
        refuse!("the response has no finite value in row {}", rows.id(position) + 1; "filter that row out");
    }
    let predicted = match table {
        Some(_) => model.predict(&rows, unseen, units)?,
        None => model.in_units(model.fitted()?.iter().copied(), units),
    };
    let unscored = actual
        .iter()
        .zip(&predicted)
        .filter(|(actual, fit)| actual.is_nan() || fit.is_nan())
        .count();
    if unscored == rows.len() {
        refuse!("no row of {} has both a response and a prediction", rows.table.name;
            "give a table with the model's columns filled in");
    }
    // New rows need not have the column of frequencies.
    let frequencies = training
        .spec
        .estimator
        .frequencies(&rows)
        .unwrap_or_default();
    let metrics = HeldOut {
        actual,
        predicted,
        frequencies,
        family: model.family(),
    }
    .metrics();
    let Metrics {
        n, mae, mse, fvu, ..
    } = metrics;
    let mut figures = vec![
        ("n", "n", n),
        ("mae", "MAE", mae),
        ("mse", "MSE", mse),
        ("rmse", "RMSE", mse.sqrt()),
    ];
    let df = model
        .find::<OlsFit>()
        .filter(|_| table.is_none())
        .map(|fit| {
            Some(fit.df_resid())
                .filter(|df| *df > 0.0)
                .unwrap_or(f64::NAN)
        });
    figures.extend(df.map(|df| ("rse", "Residual SE", (mse * n / df).sqrt())));
    figures.extend(
        [("r2", "R²", 1.0 - fvu)]
            .into_iter()
            .chain(df.map(|df| ("adj_r2", "Adjusted R²", 1.0 - fvu * (n - 1.0) / df))),
    );
    figures.push(("fvu", "Unexplained", fvu));
    figures.extend(family_figures(model.family(), &metrics));
    let scored = counted(
        rows.len() - unscored,
        if table.is_some() {
            "row"
        } else {
            "training row"
        },
    );
    let gaps = (unscored > 0).then(|| {
        format!(
            "Left out {} without a response or a prediction.",
            counted(unscored, "row")
        )
    });
    let report =
        Report::titled(format!("Errors on {scored} of {}", rows.table.name)).facts(facts(&figures));
    Ok(Value::record(fields(&figures))
        .shown_as(report.notes(gaps.into_iter().chain(scale_notes(model, units)))))
}

pub fn cross_validate(model: &dyn Model, plan: &FoldPlan, units: Units) -> Result<Value> {
    let folds = plan.split(&model.training().rows)?;
    let held_out = HeldOut::of(model, &folds, units)?;
    let (metrics, unscored) = (held_out.metrics(), held_out.unscored(&folds));
    if metrics.n == 0.0 {
        refuse!("no held-out row could be predicted: each has a level that its fold never saw";
            "use other folds, or leave that factor out");
    }
    let mut figures = vec![
        ("mse", "MSE", metrics.mse),
        (
            "se",
            "  its SE",
            held_out.score(&folds, Family::Gaussian).se,
        ),
        ("rmse", "RMSE", metrics.mse.sqrt()),
        ("mae", "MAE", metrics.mae),
        ("r2", "R²", 1.0 - metrics.fvu),
    ];
    figures.extend(
        family_figures(model.family(), &metrics)
            .into_iter()
            .chain([("n", "n", metrics.n)]),
    );
    let losses = |family: Family| {
        (
            family.loss_names().0,
            Vector::numbers(
                held_out
                    .losses(&folds, family)
                    .iter()
                    .map(|loss| loss.mean()),
            ),
        )
    };
    let names = Vector::texts(&folds.names[folds.held_out()]);
    let numbered: Option<Vec<f64>> = folds.names[folds.held_out()]
        .iter()
        .map(|name| name.parse().ok())
        .collect();
    let counts = Vector::numbers(
        held_out
            .losses(&folds, Family::Gaussian)
            .iter()
            .map(|loss| loss.count),
    );
    let columns = [
        ("fold", numbered.map_or(names, Vector::numbers)),
        ("n", counts),
        losses(Family::Gaussian),
    ];
    let table = Table::new(
        columns
            .into_iter()
            .chain((model.family() != Family::Gaussian).then(|| losses(model.family()))),
    )?;
    let spec = model.spec();
    let report = Report::titled(format!(
        "Cross-validation of {}: {}",
        spec.estimator.name(),
        spec.formula.text
    ))
    .text(folds.about())
    .facts(facts(&figures));
    let notes = [
        model.training().dropped.note(),
        model
            .chosen()
            .map(|_| "The whole search was repeated in each fold.".to_owned()),
        (unscored > 0).then(|| {
            format!(
                "Left out of the score: {} with a level that its fold never saw.",
                counted(unscored, "held-out row")
            )
        }),
    ];
    let record = fields(&figures).chain([
        ("unscored", Value::from(unscored as f64)),
        ("folds", table.into()),
    ]);
    Ok(Value::record(record)
        .shown_as(report.notes(notes.into_iter().flatten().chain(scale_notes(model, units)))))
}
