//! A test of each term of one model.

use super::deviance::{
    add_deviance_test, deviance, errors_note, has_sandwich, rank, require_likelihood, variation,
};
use super::submodels::{Submodels, is_within_interaction};
use super::table::{AnovaRow, AnovaTable, Subject, Sums, Untested, containing};
use super::wald::add_wald_test;
use super::{directions, partial};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::holding_theta;
use crate::model::{Fit, LeastSquares, NotEstimable};
use crate::numeric::distributions::f_tail;
use crate::numeric::kernels::{add_scaled, sum_of_squares};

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
        Some(view) if view.solution().is_compact() && !has_sandwich(fit) && !fit.is_scanned() => {
            variance_rows_by_refitting(&view, sums)
        }
        Some(view) => variance_rows(&view, sums),
        None => deviance_rows(fit, sums, context),
    }
}

fn variance_rows(view: &LeastSquares, sums: Sums) -> Result<Vec<AnovaRow>> {
    let labels = view.fit.formula().term_labels();
    let mut rows = Vec::new();
    for (label, directions) in labels.into_iter().zip(directions::by_term(view, sums)?) {
        let wald = view.test_directions(&directions)?;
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
            let interactions = containing(view.fit.formula(), term);
            if !interactions.is_empty() {
                add_wald_test(row, view.fit, term, interactions, view.context)?;
            }
        }
    }
    rows.push(residual_row(view));
    Ok(rows)
}

/// Beside eliminated levels, a fit takes far less time than a basis of their span.
fn variance_rows_by_refitting(view: &LeastSquares, sums: Sums) -> Result<Vec<AnovaRow>> {
    let fit = view.fit;
    let mut submodels = Submodels::of(fit, sums, view.context);
    let mut rows = Vec::new();
    for (term, label) in fit.formula().term_labels().into_iter().enumerate() {
        let models = submodels.around(term)?;
        let mut row = added_by(&models, label)?;
        if row.df > 0.0 {
            row.deviance = squared_distance(view, &models)?;
        }
        let obstacle = (!view.sums.can_test()).then_some(NotEstimable::NoResiduals);
        row.mean_square = row.deviance / row.df;
        row.untested = Untested::of(row.df, obstacle);
        if row.untested.is_none() {
            row.f = row.mean_square / view.sums.variance();
            row.p = f_tail(row.f, row.df, view.sums.df_resid());
        }
        rows.push(row);
    }
    rows.push(residual_row(view));
    Ok(rows)
}

/// Between the fitted values of two nested models. It is the fall in the residual sum of squares,
/// without the digits that subtracting two large sums would lose.
fn squared_distance(view: &LeastSquares, [without, with]: &[Fit; 2]) -> Result<f64> {
    let mut gaps = without.residuals(view.context)?;
    add_scaled(&mut gaps, -1.0, &with.residuals(view.context)?);
    let gaps = view.sample.standardised(gaps);
    Ok(sum_of_squares(&gaps, view.sample.rows.frequencies()))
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
            let with = with.with_errors(fit.spec.errors, fit.spec.level, context)?;
            let last = with.formula().terms.len() - 1;
            add_wald_test(&mut row, &with, last, Vec::new(), context)?;
        } else if sums == Sums::Partial {
            add_wald_test(&mut row, fit, term, Vec::new(), context)?;
        } else {
            add_wald_test(
                &mut row,
                fit,
                term,
                containing(fit.formula(), term),
                context,
            )?;
        }
        rows.push(row);
        task.step()?;
    }
    Ok(rows)
}
