//! Analysis of variance and of deviance: a model's terms, or nested models.

use super::{mismatch, not_applicable};
use crate::error::Result;
use crate::estimators::glm::GlmFit;
use crate::estimators::ols::{Errors, OlsFit, Wald};
use crate::formula::{Formula, Term};
use crate::model::{Family, Model, Value};
use crate::numeric::Matrix;
use crate::numeric::distributions::{chi_square_tail, f_tail};
use crate::numeric::linear::Linear;
use crate::numeric::moments::Problem;
use crate::numeric::random::Random;
use crate::numeric::solve::{Solution, least_squares};
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};
use nalgebra::DVector;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sums {
    /// Type 1: each term after those before it.
    Sequential,
    /// Type 2: each term after all that do not contain it.
    Marginal,
}

/// The terms that a term is adjusted for.
fn adjusted_for(formula: &Formula, term: usize, sums: Sums) -> Vec<usize> {
    let contains = |outer: &Term| {
        formula.terms[term]
            .iter()
            .all(|variable| outer.contains(variable))
    };
    (0..formula.terms.len())
        .filter(|&other| {
            if sums == Sums::Sequential {
                other < term
            } else {
                !contains(&formula.terms[other])
            }
        })
        .collect()
}

/// The table's value and report; `labels` lead the rows of the report, and of the value too if `label_name` is given.
fn tabulate<const N: usize>(
    report: Report,
    label_name: Option<&str>,
    labels: &[String],
    names: [&str; N],
    rows: &[[f64; N]],
) -> Result<(Value, Report)> {
    let columns = names
        .iter()
        .enumerate()
        .map(|(at, name)| (*name, Vector::numbers(rows.iter().map(|row| row[at]))));
    let table = Table::new(
        label_name
            .map(|name| (name, Vector::texts(labels)))
            .into_iter()
            .chain(columns),
    )?;
    let cell = |(name, value): (&&str, &f64)| match *name {
        "p" => Cell::P(*value),
        "f" => Cell::Fixed(*value, 2),
        "df" | "df_resid" => Cell::Datum(*value),
        _ => Cell::Number(*value),
    };
    let lines = labels.iter().zip(rows).map(|(label, row)| {
        [Cell::text(label)]
            .into_iter()
            .chain(names.iter().zip(row).map(cell).map(Cell::or_blank))
            .collect()
    });
    Ok((
        table.into(),
        report.grid(Grid::new(
            [label_name.unwrap_or("model")].into_iter().chain(names),
            lines,
        )),
    ))
}

pub fn of_terms(model: &dyn Model, sums: Sums) -> Result<Value> {
    let formula = model.formula();
    let mut labels = formula.term_labels();
    let heading = |of: &str| match sums {
        Sums::Marginal => Report::titled(format!("Analysis of {of}, type 2: {}", formula.text))
            .text("Each term is tested after all others that do not contain it."),
        Sums::Sequential => Report::titled(format!("Analysis of {of}, type 1: {}", formula.text))
            .text("Each term is tested after those above it, so their order matters."),
    };
    let Some(fit) = model.find::<OlsFit>() else {
        let (value, report) = tabulate(
            heading("deviance"),
            Some("term"),
            &labels,
            ["df", "deviance", "p"],
            &deviance_rows(model, sums)?,
        )?;
        return Ok(value.shown_as(report));
    };
    let mut rows = Vec::new();
    for term in 0..formula.terms.len() {
        let Wald { f, df, p, ss } = fit.test_directions(&directions(fit, term, sums)?)?;
        rows.push([df, ss, ss / df, f, p]);
    }
    labels.push("Residuals".into());
    rows.push([
        fit.df_resid(),
        fit.solution.rss,
        fit.rse().powi(2),
        f64::NAN,
        f64::NAN,
    ]);
    let (value, report) = tabulate(
        heading("variance"),
        Some("term"),
        &labels,
        ["df", "ss", "ms", "f", "p"],
        &rows,
    )?;
    Ok(value.shown_as(report.notes(fit.errors_note())))
}

/// What a term adds to the span of those it is adjusted for, in the solution's orthonormal basis.
fn directions(fit: &OlsFit, term: usize, sums: Sums) -> Result<Matrix> {
    let (solution, recipe) = (&fit.solution, &fit.training.recipe);
    let (own, others) = (
        recipe.term_slots[term].clone(),
        adjusted_for(&recipe.formula, term, sums),
    );
    if sums == Sums::Sequential {
        let ranks: Vec<usize> = own
            .filter_map(|slot| solution.kept.binary_search(&slot).ok())
            .collect();
        return Ok(Matrix::from_fn(
            solution.rank(),
            ranks.len(),
            |row, column| f64::from(row == ranks[column]),
        ));
    }
    if others.len() + 1 == recipe.term_slots.len()
        && solution.rank() == recipe.coefficient_slots().len()
    {
        return Ok(solution.whitener.rows_range(own).transpose());
    }
    let mut basis: Vec<DVector<f64>> = Vec::new();
    let mut extend = |slots: &mut dyn Iterator<Item = usize>| {
        for slot in slots {
            crate::context::checkpoint()?;
            let mut left = solution.coordinates.column(slot).into_owned();
            // Gram and Schmidt's process is accurate when done twice.
            basis
                .iter()
                .chain(&basis)
                .for_each(|earlier| left.axpy(-earlier.dot(&left.clone()), earlier, 1.0));
            basis.extend((left.norm() > solution.negligible(slot)).then(|| left.normalize()));
        }
        Ok::<_, crate::error::Error>(basis.len())
    };
    let before = extend(&mut recipe.slots_of(&others).into_iter())?;
    extend(&mut own.into_iter())?;
    Ok(Matrix::from_fn(
        solution.rank(),
        basis.len() - before,
        |row, column| basis[before + column][row],
    ))
}

fn deviance(model: &dyn Model) -> Result<f64> {
    Ok(model
        .training()
        .response
        .values()
        .iter()
        .zip(model.fitted()?)
        .map(|(&actual, &fit)| model.family().deviance(actual, fit))
        .sum())
}

fn deviance_test(model: &dyn Model, fall: f64, df: f64) -> f64 {
    chi_square_tail(
        fall / model.find().map_or(1.0, GlmFit::assumed_dispersion),
        df,
    )
}

fn rank(model: &dyn Model) -> f64 {
    model.parameters().unwrap_or(0.0)
}

fn deviance_rows(model: &dyn Model, sums: Sums) -> Result<Vec<[f64; 3]>> {
    if model.family() == Family::Gaussian {
        return Err(not_applicable(model, "anova"));
    }
    let (spec, rows) = (&model.training().spec, &model.training().rows);
    let refit = |terms: &[usize]| {
        let fit = spec
            .with_formula(spec.formula.with_terms(terms))
            .fit(rows)?;
        Ok::<_, crate::error::Error>((rank(&*fit), deviance(&*fit)?))
    };
    let row = |term: usize| {
        let mut terms = adjusted_for(&spec.formula, term, sums);
        let without = refit(&terms)?;
        terms.insert(terms.partition_point(|&other| other < term), term);
        let with = refit(&terms)?;
        let (df, fall) = (with.0 - without.0, (without.1 - with.1).max(0.0));
        Ok([df, fall, deviance_test(model, fall, df)])
    };
    (0..spec.formula.terms.len()).map(row).collect()
}

/// Whether the larger model can reproduce the smaller. It is enough to try one random mixture of the smaller's columns.
fn is_nested(smaller: &dyn Model, solution: &Solution, larger: &dyn Model) -> Result<bool> {
    let mut random = Random::new(1);
    let mixture = &solution.whitener * DVector::from_fn(solution.rank(), |_, _| random.normal());
    let mixed = Linear {
        weights: mixture.as_slice().to_vec(),
        shift: solution.linear.shift.clone(),
    }
    .apply(&smaller.training().design()?)?;
    let offset = |model: &dyn Model, row: usize| {
        model
            .training()
            .offset
            .as_ref()
            .map_or(0.0, |offset| offset[row])
    };
    let gap: Vec<f64> = (0..mixed.len())
        .map(|row| offset(smaller, row) - offset(larger, row))
        .collect();
    let design = larger.training().design()?;
    for response in [mixed, gap]
        .iter()
        .filter(|values| values.iter().any(|value| *value != 0.0))
    {
        let fit = least_squares(&Problem {
            columns: &design,
            response,
            weights: None,
            intercept: larger.formula().intercept,
        })?;
        if fit.rss.sqrt() > 1e-6 * fit.lengths[fit.slots()] {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn of_models(mut models: Vec<Arc<dyn Model>>) -> Result<Value> {
    if let Some(other) = models
        .iter()
        .find(|model| model.find::<OlsFit>().is_none() && model.family() == Family::Gaussian)
    {
        return Err(not_applicable(&**other, "anova"));
    }
    models.sort_by(|a, b| rank(&**a).total_cmp(&rank(&**b)));
    for pair in models.windows(2) {
        let (smaller, larger) = (&*pair[0], &*pair[1]);
        if let Some(reason) = mismatch(smaller, larger) {
            refuse!("the models {reason}, so no test can compare them";
                "fit both on the same rows and response, after dropna if need be; or use compare …, folds=10");
        }
        if !smaller
            .solution()
            .map_or(Ok(false), |solution| is_nested(smaller, solution, larger))?
        {
            refuse!("the models are not nested: {} is no special case of {}", smaller.formula().text, larger.formula().text;
                "compare …, folds=10 ranks any models");
        }
    }
    let (largest, labels) = (
        &*models[models.len() - 1],
        models
            .iter()
            .map(|model| model.formula().text.clone())
            .collect::<Vec<_>>(),
    );
    let ols = largest.find::<OlsFit>();
    let n = ols.map_or(largest.training().rows.len() as f64, |fit| fit.n);
    let left = |model: &dyn Model| {
        model
            .find::<OlsFit>()
            .map_or_else(|| deviance(model), |fit| Ok(fit.solution.rss))
    };
    let mut steps: Vec<[f64; 4]> = Vec::new();
    for model in &models {
        let (df_resid, left) = (n - rank(&**model), left(&**model)?);
        let (df, fall) = steps.last().map_or((f64::NAN, f64::NAN), |before| {
            (before[0] - df_resid, (before[1] - left).max(0.0))
        });
        steps.push([df_resid, left, df, fall]);
    }
    let heading = |of: &str| {
        Report::titled(format!("Analysis of {of}: nested models"))
            .text("Each model is tested against the one above it.")
    };
    let (value, report) = match ols {
        Some(fit) => {
            if !matches!(fit.settings.errors, Errors::Classic) {
                refuse!("this F test assumes classic errors, and the largest model has robust ones";
                    "use anova m, or test m, a == 0, b == 0, which take its errors");
            }
            let row = |&[df_resid, rss, df, ss]: &[f64; 4]| {
                let f = if fit.can_test() && df > 0.0 {
                    ss / df / fit.rse().powi(2)
                } else {
                    f64::NAN
                };
                [df_resid, rss, df, ss, f, f_tail(f, df, fit.df_resid())]
            };
            tabulate(
                heading("variance"),
                None,
                &labels,
                ["df_resid", "rss", "df", "ss", "f", "p"],
                &steps.iter().map(row).collect::<Vec<_>>(),
            )?
        }
        None => {
            let rows: Vec<_> = steps
                .iter()
                .map(|&[df_resid, left, df, fall]| {
                    [df_resid, left, df, fall, deviance_test(largest, fall, df)]
                })
                .collect();
            tabulate(
                heading("deviance"),
                None,
                &labels,
                ["df_resid", "resid_deviance", "df", "deviance", "p"],
                &rows,
            )?
        }
    };
    Ok(value.shown_as(report))
}
