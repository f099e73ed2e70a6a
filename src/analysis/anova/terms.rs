//! A test of each term of one model.

use super::deviance::{
    add_deviance_test, deviance, errors_note, has_sandwich, rank, require_likelihood, variation,
};
use super::directions;
use super::table::{AnovaRow, AnovaTable, Subject, Sums, Untested};
use crate::analysis::applicability::not_applicable;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, LeastSquares, NotEstimable};

pub fn test_terms(fit: &Fit, sums: Sums, context: &Context) -> Result<AnovaTable> {
    require_likelihood(fit)?;
    let view = fit.least_squares(context)?;
    let rows = match view {
        Some(view) => variance_rows(&view, sums)?,
        None => deviance_rows(fit, sums, context)?,
    };
    Ok(AnovaTable {
        subject: Subject::Terms {
            formula: fit.formula().text.clone(),
            sums,
        },
        variation: variation(fit),
        rows,
        errors_note: errors_note(fit),
        selection_caveat: fit.selection_caveat(),
    })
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
        let mut terms = sums.adjusted_for(fit.formula(), term);
        let without = fit.with_terms(&terms, context)?;
        // In last place, the term keeps only the columns that it adds to the others.
        terms.push(term);
        let with = fit.with_terms(&terms, context)?;
        let mut row = AnovaRow {
            df: rank(&with) - rank(&without),
            deviance: (deviance(&without)? - deviance(&with)?).max(0.0),
            ..AnovaRow::blank(label)
        };
        if has_sandwich(fit) {
            let with = with.with_errors(fit.spec.errors, fit.spec.level, context)?;
            add_wald_test(&mut row, &with, context)?;
        } else {
            add_deviance_test(&mut row, fit);
        }
        rows.push(row);
    }
    Ok(rows)
}

/// Tests the last term of `fit`.
fn add_wald_test(row: &mut AnovaRow, fit: &Fit, context: &Context) -> Result<()> {
    let last = fit.formula().terms.len() - 1;
    let wald = fit.test_terms(&[last], context)?;
    let wald = wald.ok_or_else(|| not_applicable(fit, "anova"))?;
    // Where another term's baseline was left out in place of one of its own columns, its
    // coefficients stand for more than it adds.
    let tie = (wald.df != row.df).then_some(NotEstimable::Aliased);
    row.untested = Untested::of(row.df, wald.obstacle.or(tie));
    if row.untested.is_none() {
        row.chi_square = wald.f * wald.df;
        row.p = wald.p;
    }
    Ok(())
}
