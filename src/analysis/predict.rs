//! Predictions, one row out for each row in, with intervals where the model has them.

use crate::error::Result;
use crate::estimators::ols::OlsFit;
use crate::formula::{Design, Unseen};
use crate::model::{Model, Units, Value};
use crate::numeric::distributions::t_critical;
use crate::numeric::linear::squared_lengths;
use crate::numeric::stats::range;
use crate::report::Report;
use crate::syntax::name_as_typed;
use crate::table::{Rows, Table, Vector};
use crate::words::{counted, listed, num, percent};

pub struct Request {
    pub level: Option<f64>,
    /// The new rows' weights, for prediction intervals.
    pub weights: Option<Vec<f64>>,
    pub unseen: Unseen,
    pub units: Units,
}

pub fn predict(model: &dyn Model, table: &Table, request: &Request) -> Result<Value> {
    let (all, recipe) = (Rows::all(table), &model.training().recipe);
    let usable = recipe.usable(&all, request.unseen)?;
    let mut notes = Vec::new();
    let design = recipe.apply(&all.filter(|row| usable[row]))?;
    if design.rows.len() < all.len() {
        notes.push(format!(
            "No prediction for {}, where an input is missing or a level unseen.",
            counted(all.len() - design.rows.len(), "row")
        ));
    }
    let design = determined(model, design, &mut notes)?;
    let (centre, inverse, family) = (
        model.linear_predictor(&design)?,
        model.inverse(request.units),
        model.family(),
    );
    let finish = |values: &mut dyn Iterator<Item = f64>| {
        Vector::numbers(
            design
                .rows
                .padded(&model.in_units(values.map(|value| family.mean(value)), request.units)),
        )
    };
    let mut results = vec![("fit", finish(&mut centre.iter().copied()))];
    notes.extend(inverse.as_ref().map(|inverse| inverse.note()));
    if let Some((coefficients, uncertainty)) = model
        .coefficients()
        .and_then(|own| Some((own, own.uncertainty.as_ref()?)))
    {
        let variances = squared_lengths(&design, &coefficients.linear.shift, &uncertainty.root)?;
        let level = request.level.unwrap_or(uncertainty.level);
        let critical = t_critical(level, uncertainty.df);
        let bound = |sign: f64, variances: &[f64]| {
            finish(
                &mut centre
                    .iter()
                    .zip(variances)
                    .map(|(fit, variance)| fit + sign * critical * variance.sqrt()),
            )
        };
        let confidence = [
            ("conf_lower", bound(-1.0, &variances)),
            ("conf_upper", bound(1.0, &variances)),
        ];
        let mut about = format!(
            "conf is the {} interval for the average at these inputs",
            percent(level)
        );
        if let Some(fit) = model.find::<OlsFit>() {
            let given = request
                .weights
                .as_ref()
                .map(|weights| design.rows.picks().gather(weights));
            let weights = given.or_else(|| fit.precisions_for(&design.rows)).unwrap_or_else(|| {
                notes.push(
                    "The model is weighted, so a prediction interval needs each new row's weight: add weights=.".into(),
                );
                vec![f64::NAN; centre.len()]
            });
            let single: Vec<f64> = variances
                .iter()
                .zip(weights)
                .map(|(variance, weight)| variance + fit.rse().powi(2) / weight)
                .collect();
            results.push((
                "se",
                Vector::numbers(
                    design.rows.padded(
                        &variances
                            .iter()
                            .map(|variance| variance.sqrt())
                            .collect::<Vec<_>>(),
                    ),
                ),
            ));
            results.extend(confidence.into_iter().chain([
                ("pred_lower", bound(-1.0, &single)),
                ("pred_upper", bound(1.0, &single)),
            ]));
            about += ", and pred for one new case";
            about += if inverse.is_some() {
                "; se stays on the model's scale"
            } else {
                ""
            };
        } else {
            results.extend(confidence);
        }
        notes.insert(0, about + ".");
    }
    notes.extend(extrapolation(model, &design.rows)?);
    let used: Vec<&str> = model
        .formula()
        .predictor_columns()
        .into_iter()
        .filter_map(|column| table.resolve(column.column_name()?))
        .collect();
    let beside = |keep: &dyn Fn(&str) -> bool| {
        let rename = |name: &str| {
            if results.iter().any(|(own, _)| *own == name) {
                format!("{name}_input")
            } else {
                name.to_owned()
            }
        };
        let inputs = table
            .columns()
            .filter(|(name, _)| keep(name))
            .map(|(name, column)| (rename(name), column));
        Table::with_unique_names(
            inputs
                .chain(
                    results
                        .iter()
                        .map(|(name, column)| ((*name).to_owned(), column.clone())),
                )
                .collect(),
        )
    };
    let report = Report::default()
        .data_keeping(&beside(&|name| used.contains(&name))?, results.len())
        .notes(notes);
    Ok(Value::from(beside(&|_| true)?).shown_as(report))
}

/// Where columns were left out as dependent, the fit says nothing of rows that break the dependence.
fn determined<'a>(
    model: &dyn Model,
    design: Design<'a>,
    notes: &mut Vec<String>,
) -> Result<Design<'a>> {
    let Some(solution) = model.solution() else {
        return Ok(design);
    };
    let mut is_determined = vec![true; design.rows.len()];
    for slot in (1..solution.slots()).filter(|&slot| !solution.is_kept(slot)) {
        let typical = solution.lengths[slot] / solution.sums[0].sqrt();
        for (verdict, gap) in is_determined
            .iter_mut()
            .zip(solution.dependence(slot).apply(&design)?)
        {
            *verdict &= gap.abs() <= 1e-6 * typical;
        }
    }
    let rows = design.rows.filter(|position| is_determined[position]);
    if rows.len() < design.rows.len() {
        let count = counted(design.rows.len() - rows.len(), "row");
        notes.push(format!(
            "No prediction for {count}: it would depend on a coefficient that the data could not determine \
             (m.aliased)."
        ));
    }
    Ok(design.over(&rows))
}

fn extrapolation(model: &dyn Model, rows: &Rows) -> Result<Option<String>> {
    let mut outside = Vec::new();
    for column in model.formula().predictor_columns() {
        let (seen, new) = (
            column.evaluate(&model.training().rows)?,
            column.evaluate(rows)?,
        );
        let (low, high) = range(seen.values());
        let beyond = || {
            rows.ids()
                .zip(new.values())
                .filter(|(_, value)| **value < low || **value > high)
        };
        if let Some((first, _)) = beyond()
            .next()
            .filter(|_| !seen.is_categorical() && !new.is_categorical())
        {
            let place = if beyond().count() == 1 {
                format!("row {}", first + 1)
            } else {
                counted(beyond().count(), "row")
            };
            let spell = |value| {
                if seen.kind == crate::table::Kind::Date {
                    crate::table::dates::format(value)
                } else {
                    num(value)
                }
            };
            outside.push(format!(
                "{} in {place} (seen: {} to {})",
                name_as_typed(column.column_name().unwrap_or_default()),
                spell(low),
                spell(high)
            ));
        }
    }
    Ok((!outside.is_empty())
        .then(|| format!("Extrapolation beyond the fitted data: {}.", listed(outside))))
}
