//! A test of each term of one model.

use super::deviance::{
    add_deviance_test, deviance, errors_note, has_sandwich, rank, require_likelihood, variation,
};
use super::submodels::{Submodels, is_within_interaction};
use super::table::{AnovaRow, AnovaTable, Subject, Sums, Untested};
use super::wald::{
    add_test_of_last_term, add_test_within_interactions, add_wald_test, tested_apart_note,
};
use super::{beside_levels, directions, partial};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::holding_theta;
use crate::model::{Fit, LeastSquares, Wald};

pub fn test_terms(fit: &Fit, sums: Sums, context: &Context) -> Result<AnovaTable> {
    require_likelihood(fit)?;
    let fit = &holding_theta(fit);
    let mut notes = Vec::new();
    if fit.family().distribution.theta().is_some() {
        let note =
            "Every test keeps this model's theta; `anova` of two models estimates each one's.";
        notes.push(note.into());
    }
    let rows = if sums == Sums::Partial {
        notes.extend(partial::origin_note(fit));
        partial::rows_by(fit, |recoded| rows_of(recoded, sums, context), context)?
    } else {
        rows_of(fit, sums, context)?
    };
    if !fit.formula().parts.absorbed.is_empty() {
        notes.push("Every term is tested after the absorbed effects.".into());
    }
    notes.extend(tested_apart_note(&rows));
    notes.extend(errors_note(fit));
    notes.extend(fit.selection_caveat());
    Ok(AnovaTable {
        subject: Subject::Terms {
            formula: fit.formula().text.clone(),
            sums,
        },
        variation: variation(fit),
        rows,
        notes,
    })
}

fn rows_of(fit: &Fit, sums: Sums, context: &Context) -> Result<Vec<AnovaRow>> {
    match fit.any_least_squares(context)? {
        Some(view) => variance_rows(&view, sums),
        None => deviance_rows(fit, sums, context),
    }
}

fn variance_rows(view: &LeastSquares, sums: Sums) -> Result<Vec<AnovaRow>> {
    let labels = view.fit.formula().term_labels();
    let mut rows = Vec::new();
    for (label, wald) in labels.into_iter().zip(tests_of_terms(view, sums)?) {
        rows.push(AnovaRow {
            df: wald.df,
            deviance: wald.ss,
            mean_square: wald.ss / wald.df,
            f: wald.f,
            p: wald.p,
            untested: Untested::of(wald.df, wald.obstacle),
            ..AnovaRow::blank(label)
        });
    }
    if sums == Sums::Marginal && has_sandwich(view.fit) {
        for (term, row) in rows.iter_mut().enumerate() {
            if is_within_interaction(view.fit, term, sums) {
                add_test_within_interactions(row, view.fit, term, view.context)?;
            }
        }
    }
    rows.push(residual_row(view));
    Ok(rows)
}

fn tests_of_terms(view: &LeastSquares, sums: Sums) -> Result<Vec<Wald>> {
    if let Some(tests) = beside_levels::test_terms(view, sums)? {
        return Ok(tests);
    }
    let covariance = view.coordinate_covariance()?;
    let test = |directions| covariance.test_directions(directions);
    directions::by_term(view, sums)?.iter().map(test).collect()
}

fn residual_row(view: &LeastSquares) -> AnovaRow {
    AnovaRow {
        df: view.sums.df_resid(),
        deviance: view.sums.rss(),
        mean_square: view.sums.variance(),
        ..AnovaRow::blank("Residuals")
    }
}

/// What the second model has beyond the first, with no test.
fn added_by([without, with]: &[Fit; 2], label: String) -> Result<AnovaRow> {
    let df = rank(with) - rank(without);
    let fall = deviance(without)? - deviance(with)?;
    Ok(AnovaRow {
        df,
        deviance: if df > 0.0 { fall.max(0.0) } else { 0.0 },
        ..AnovaRow::blank(label)
    })
}

fn deviance_rows(fit: &Fit, sums: Sums, context: &Context) -> Result<Vec<AnovaRow>> {
    let mut submodels = Submodels::of(fit, sums, context);
    let mut rows = Vec::new();
    let task = context.start("testing terms", fit.formula().terms.len());
    for (term, label) in fit.formula().term_labels().into_iter().enumerate() {
        let models = submodels.around(term)?;
        let mut row = added_by(&models, label)?;
        if !has_sandwich(fit) {
            add_deviance_test(&mut row, fit);
        } else if !is_within_interaction(fit, term, sums) {
            let [_, with] = models;
            add_test_of_last_term(&mut row, with, fit, context)?;
        } else if sums == Sums::Partial {
            add_wald_test(&mut row, fit, term, context)?;
        } else {
            add_test_within_interactions(&mut row, fit, term, context)?;
        }
        rows.push(row);
        task.step()?;
    }
    Ok(rows)
}
