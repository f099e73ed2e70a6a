//! A test of each term of one model.

use super::deviance::{
    add_deviance_test, deviance, errors_note, has_sandwich, rank, require_likelihood, variation,
};
use super::table::{AnovaRow, AnovaTable, Subject, Sums, Untested, containing};
use super::wald::add_wald_test;
use super::{directions, partial};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::holding_theta;
use crate::model::{Fit, LeastSquares};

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
        let recoded = partial::summing_to_zero(fit, context)?;
        let mut rows = rows_of(&recoded, sums, context)?;
        partial::withhold_undetermined(&mut rows, &recoded);
        notes.extend(partial::origin_note(fit));
        rows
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
    rows.push(AnovaRow {
        df: view.sums.df_resid(),
        deviance: view.sums.rss(),
        mean_square: view.sums.variance(),
        ..AnovaRow::blank("Residuals")
    });
    Ok(rows)
}

fn deviance_rows(fit: &Fit, sums: Sums, context: &Context) -> Result<Vec<AnovaRow>> {
    let mut rows = Vec::new();
    for (term, label) in fit.formula().term_labels().into_iter().enumerate() {
        let (without, with) = models_around(fit, term, sums, context)?;
        let mut row = AnovaRow {
            df: rank(&with) - rank(&without),
            deviance: (deviance(&without)? - deviance(&with)?).max(0.0),
            ..AnovaRow::blank(label)
        };
        if !has_sandwich(fit) {
            add_deviance_test(&mut row, fit);
        } else if !is_within_interaction(fit, term, sums) {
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
    }
    Ok(rows)
}

/// Type 1 pays no heed to interactions.
fn is_within_interaction(fit: &Fit, term: usize, sums: Sums) -> bool {
    sums != Sums::Sequential && !containing(fit.formula(), term).is_empty()
}

/// The model that a term is added to, and the one that results.
fn models_around(fit: &Fit, term: usize, sums: Sums, context: &Context) -> Result<(Fit, Fit)> {
    if sums == Sums::Partial && is_within_interaction(fit, term, sums) {
        return Ok((partial::without_term(fit, term, context)?, fit.clone()));
    }
    let mut terms = sums.adjusted_for(fit.formula(), term);
    let without = fit.with_terms(&terms, context)?;
    // In last place, the term keeps only the columns that it adds to the others.
    terms.push(term);
    Ok((without, fit.with_terms(&terms, context)?))
}
