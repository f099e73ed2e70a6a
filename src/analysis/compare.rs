//! Models side by side, and ranked on the same folds.

use super::mismatch;
use crate::error::Result;
use crate::estimators::ols::{Ols, OlsFit};
use crate::formula::Formula;
use crate::model::{Family, HeldOut, Model, Spec, Units, Value};
use crate::numeric::stats::order;
use crate::report::{Cell, Grid, Report};
use crate::resample::FoldPlan;
use crate::table::{Table, Vector};
use crate::words::{counted, listed};
use std::sync::Arc;

/// A model, with the name of its variable if it has one.
pub type NamedModel = (Option<String>, Arc<dyn Model>);

fn number_field(model: &dyn Model, name: &str) -> Result<f64> {
    Ok(match model.fields().get(name)? {
        Some(Value::Vector(value)) => value.as_number().unwrap_or(f64::NAN),
        _ => f64::NAN,
    })
}

fn stars(p: f64) -> &'static str {
    match p {
        ..0.001 => "***",
        ..0.01 => "**",
        ..0.05 => "*",
        _ => "",
    }
}

pub fn side_by_side(entries: &[NamedModel]) -> Result<Value> {
    let names: Vec<String> = entries
        .iter()
        .zip(1..)
        .map(|((name, _), number)| name.clone().unwrap_or(format!("({number})")))
        .collect();
    let models: Vec<&dyn Model> = entries.iter().map(|(_, model)| &**model).collect();
    let views: Vec<Vec<(&str, Vec<f64>)>> = models
        .iter()
        .map(|model| model.coefficients().map_or(Vec::new(), |own| own.columns()))
        .collect();
    let mut places: Vec<foldhash::HashMap<&String, usize>> = Vec::new();
    let mut labels: Vec<&String> = Vec::new();
    for (model, view) in models.iter().zip(&views) {
        let recipe = &model.training().recipe;
        let slots = recipe.coefficient_slots().filter(|_| !view.is_empty());
        labels.extend(
            slots
                .clone()
                .map(|slot| &recipe.labels[slot])
                .filter(|label| !places.iter().any(|earlier| earlier.contains_key(label))),
        );
        places.push(slots.map(|slot| (&recipe.labels[slot], slot)).collect());
    }
    let figure = |model: usize, name: &str, label: &String| {
        Some(views[model].iter().find(|(own, _)| *own == name)?.1[*places[model].get(label)?])
    };
    let line = |label: &str, cell: &dyn Fn(usize) -> Option<Cell>| {
        [Cell::text(label)]
            .into_iter()
            .chain((0..models.len()).map(|model| cell(model).unwrap_or(Cell::Blank)))
            .collect::<Vec<_>>()
    };
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    let mut values: Vec<(&str, Vec<f64>)> = Vec::new();
    for label in labels {
        rows.push(line(label, &|model| {
            Some(
                Cell::Number(figure(model, "estimate", label)?)
                    .marked(figure(model, "p", label).map_or("", stars)),
            )
        }));
        let errors = line("", &|model| {
            Some(Cell::Wrapped(
                "(",
                Box::new(Cell::Number(
                    figure(model, "se", label).filter(|se| !se.is_nan())?,
                )),
                ")",
            ))
        });
        rows.extend(
            errors[1..]
                .iter()
                .any(|cell| *cell != Cell::Blank)
                .then_some(errors),
        );
        values.push((
            label,
            (0..models.len())
                .map(|model| figure(model, "estimate", label).unwrap_or(f64::NAN))
                .collect(),
        ));
    }
    let rule_above = Some(rows.len()).filter(|count| *count > 0);
    let reason = models[1..]
        .iter()
        .find_map(|other| mismatch(models[0], *other));
    let centring = |model: &&dyn Model| model.find::<OlsFit>().is_none_or(|fit| fit.is_centred);
    let mixes_centring = models.iter().any(centring) && !models.iter().all(centring);
    let figures = [
        ("n", "n"),
        ("r2", "R²"),
        ("adj_r2", "Adjusted R²"),
        ("rse", "Residual SE"),
        ("deviance", "Deviance"),
        ("aic", "AIC"),
        ("bic", "BIC"),
    ];
    for (name, label) in figures {
        let mut own = models
            .iter()
            .map(|model| number_field(*model, name))
            .collect::<Result<Vec<f64>>>()?;
        if own.iter().all(|value| value.is_nan()) {
            continue;
        }
        if name != "n" && (reason.is_some() || mixes_centring && name.ends_with("r2")) {
            own.fill(f64::NAN);
        }
        let cell = |value| match name {
            "n" => Cell::Datum(value),
            "aic" | "bic" => Cell::Fixed(value, 1),
            _ => Cell::Number(value),
        };
        rows.push(line(label, &|model| Some(cell(own[model]).or_blank())));
        values.push((name, own));
    }
    let mut notes: Vec<String> = names
        .iter()
        .zip(&models)
        .map(|(name, model)| {
            format!(
                "{name}: {}, {}",
                model.title().to_lowercase(),
                model.formula().text
            )
        })
        .collect();
    notes.extend(views.iter().any(|view| view.len() > 1).then(|| {
        "Standard errors in brackets. * p < 0.05, ** p < 0.01, *** p < 0.001.".to_owned()
    }));
    notes.extend(names.iter().zip(&models).filter_map(|(name, model)| {
        Some(format!(
            "{name}: {}",
            model.find::<OlsFit>()?.errors_note()?
        ))
    }));
    notes.extend(reason.map(|reason| {
        format!(
            "The measures of fit are blank because the models {reason}. With folds=, compare ranks them on common \
             rows."
        )
    }));
    notes.extend(mixes_centring.then(|| {
        "R² is blank because it is about zero in a model with no intercept, and about the mean in the others."
            .to_owned()
    }));
    notes.extend(views.iter().any(Vec::is_empty).then(|| {
        "Not every model has coefficients. With folds=10, compare ranks them all by error."
            .to_owned()
    }));
    let columns = names.iter().enumerate().map(|(model, name)| {
        (
            name.clone(),
            Vector::numbers(values.iter().map(|(_, own)| own[model])),
        )
    });
    let table = Table::with_unique_names(
        [(
            "term".to_owned(),
            Vector::texts(values.iter().map(|(label, _)| label)),
        )]
        .into_iter()
        .chain(columns)
        .collect(),
    )?;
    let grid = Grid {
        rule_above,
        ..Grid::new([String::new()].into_iter().chain(names), rows)
    };
    Ok(Value::from(table).shown_as(Report::default().grid(grid).notes(notes)))
}

/// The rows that every model used, in each model's own table.
fn common_rows(models: &[Arc<dyn Model>]) -> Result<Vec<crate::table::Rows>> {
    let height = models[0].training().rows.table.height();
    if models
        .iter()
        .any(|model| model.training().rows.table.height() != height)
    {
        refuse!("the models were fitted on different rows, so they cannot share folds"; "fit them all on one table");
    }
    let mut uses = vec![0; height];
    models
        .iter()
        .flat_map(|model| model.training().rows.ids())
        .for_each(|row| uses[row] += 1);
    let shared = |model: &Arc<dyn Model>| {
        model
            .training()
            .rows
            .filter(|position| uses[model.training().rows.id(position)] == models.len())
    };
    let rows: Vec<_> = models.iter().map(shared).collect();
    let first = models[0].observed(&rows[0], Units::Response)?;
    for (model, rows) in models.iter().zip(&rows).skip(1) {
        if model.observed(rows, Units::Response)?.values() != first.values() {
            refuse!("the models have different responses or rows ({} and {}), so their errors cannot be ranked", models[0].training().response_label(), model.training().response_label();
                "use one table and one response; log() and sqrt() of it are undone for you");
        }
    }
    Ok(rows)
}

pub fn ranked(entries: &[NamedModel], plan: &FoldPlan) -> Result<Value> {
    let mut models: Vec<Arc<dyn Model>> = entries.iter().map(|(_, model)| model.clone()).collect();
    let describe = |model: &Arc<dyn Model>| {
        format!(
            "{}({})",
            model.spec().estimator.name(),
            model.spec().formula.text
        )
    };
    let mut names: Vec<String> = entries
        .iter()
        .map(|(name, model)| name.clone().unwrap_or_else(|| describe(model)))
        .collect();
    let mut rows = common_rows(&models)?;
    let folds = plan.split(&rows[0])?;
    let first = &models[0];
    let family = Some(first.family())
        .filter(|family| models.iter().all(|model| model.family() == *family))
        .unwrap_or(Family::Gaussian);
    let mut constant = Formula {
        intercept: true,
        offsets: Vec::new(),
        ..first.training().spec.formula.with_terms(&[])
    };
    if let (Some(inverse), Some(response)) =
        (first.inverse(Units::Response), &mut constant.response)
    {
        response.inputs = vec![inverse.original];
    }
    let baseline = match first.family() {
        Family::Gaussian => Spec::new(
            constant,
            Ols {
                frequencies: first
                    .find::<OlsFit>()
                    .and_then(|fit| fit.settings.frequencies.clone()),
                ..Ols::default()
            },
        ),
        _ => first.training().spec.with_formula(constant),
    };
    models.push(baseline.fit(&rows[0])?);
    rows.push(rows[0].clone());
    names.push("the mean alone".into());
    let mut results = models
        .iter()
        .zip(&rows)
        .map(|(model, rows)| HeldOut::of(&**model, &folds.over(rows), Units::Response))
        .collect::<Result<Vec<_>>>()?;
    for position in (0..folds.rows.len())
        .filter(|&position| {
            results
                .iter()
                .any(|result| result.predicted[position].is_nan())
        })
        .collect::<Vec<_>>()
    {
        results
            .iter_mut()
            .for_each(|result| result.predicted[position] = f64::NAN);
    }
    let (loss, mut headers) = (family.loss_names().0, vec!["se", "rmse", "mae", "r2"]);
    headers.insert(0, loss);
    let figures = |result: &HeldOut| {
        let (score, metrics) = (result.score(&folds, family), result.metrics());
        [
            score.mean,
            score.se,
            metrics.mse.sqrt(),
            metrics.mae,
            1.0 - metrics.fvu,
        ]
    };
    let figures: Vec<[f64; 5]> = results.iter().map(figures).collect();
    let ranking = order(&figures.iter().map(|own| own[0]).collect::<Vec<_>>());
    let columns = headers.iter().enumerate().map(|(at, name)| {
        (
            *name,
            Vector::numbers(ranking.iter().map(|&model| figures[model][at])),
        )
    });
    let table = Table::new(
        [(
            "model",
            Vector::texts(ranking.iter().map(|&model| &names[model])),
        )]
        .into_iter()
        .chain(columns),
    )?;
    let line = |&model: &usize| {
        [Cell::text(&names[model])]
            .into_iter()
            .chain(figures[model][..4].iter().copied().map(Cell::Number))
            .chain([Cell::Fixed(figures[model][4], 3)])
            .collect()
    };
    let best = figures[ranking[0]];
    let close: Vec<&String> = ranking[1..]
        .iter()
        .filter(|&&model| figures[model][0] <= best[0] + best[1])
        .map(|&model| &names[model])
        .collect();
    let notes = [
        (!close.is_empty())
            .then(|| format!("Within one standard error of the best: {}.", listed(close))),
        models
            .iter()
            .any(|model| model.training().rows.len() > folds.rows.len())
            .then(|| "Only the rows that every model can use are counted.".to_owned()),
        Some(results[0].unscored(&folds))
            .filter(|count| *count > 0)
            .map(|count| {
                format!(
                    "Left out for all: {} with a level that a fold never saw.",
                    counted(count, "row")
                )
            }),
        models
            .iter()
            .find_map(|model| model.inverse(Units::Response))
            .map(|inverse| inverse.note()),
    ];
    let report = Report::titled("Models ranked by cross-validation")
        .text(folds.about())
        .grid(Grid::new(
            ["model"].into_iter().chain(headers),
            ranking.iter().map(line),
        ));
    Ok(Value::from(table).shown_as(report.notes(notes.into_iter().flatten())))
}
