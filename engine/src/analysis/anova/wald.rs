//! A term's test under robust or clustered errors. Each row must have its `df` already.

use super::table::{AnovaRow, Sums, Untested, containing};
use crate::analysis::applicability::not_applicable;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, NotEstimable, Wald};
use crate::numeric::distributions::f_tail;
use crate::words::listed;

/// Tests that the term's coefficients are all zero.
pub fn add_wald_test(row: &mut AnovaRow, fit: &Fit, term: usize, context: &Context) -> Result<()> {
    add_rise(row, None, test_of(fit, &[term], context)?);
    Ok(())
}

/// In a model of some of a fit's terms, under that fit's kind of errors.
pub fn add_test_of_last_term(
    row: &mut AnovaRow,
    submodel: Fit,
    fit: &Fit,
    context: &Context,
) -> Result<()> {
    let submodel = submodel.with_errors(fit.spec.errors, fit.spec.level, context)?;
    add_wald_test(row, &submodel, submodel.formula().terms.len() - 1, context)
}

/// Tests a term given that the interactions which contain it are zero: by how much it raises their Wald
/// statistic (Fox and Weisberg 2019). Where that statistic may be all noise, they are left out instead.
pub fn add_test_within_interactions(
    row: &mut AnovaRow,
    fit: &Fit,
    term: usize,
    context: &Context,
) -> Result<()> {
    let mut terms = containing(fit.formula(), term);
    let of_interactions = test_of(fit, &terms, context)?;
    if of_interactions.may_be_noise {
        let mut terms = Sums::Marginal.adjusted_for(fit.formula(), term);
        terms.push(term);
        row.is_tested_apart = true;
        return add_test_of_last_term(row, fit.with_terms(&terms, context)?, fit, context);
    }
    terms.push(term);
    let before = Some(of_interactions).filter(|test| test.df > 0.0);
    add_rise(row, before, test_of(fit, &terms, context)?);
    Ok(())
}

pub fn tested_apart_note(rows: &[AnovaRow]) -> Option<String> {
    let apart = rows.iter().filter(|row| row.is_tested_apart);
    let labels = listed(apart.map(|row| &row.label));
    (!labels.is_empty()).then(|| {
        format!(
            "Tested in the model without its interactions, which have too little data for each \
             coefficient: {labels}."
        )
    })
}

fn test_of(fit: &Fit, terms: &[usize], context: &Context) -> Result<Wald> {
    let wald = fit.test_terms(terms, context)?;
    wald.ok_or_else(|| not_applicable(fit, "anova"))
}

fn add_rise(row: &mut AnovaRow, before: Option<Wald>, joint: Wald) {
    let (df_before, chi_square_before) = before.map_or((0.0, 0.0), |it| (it.df, it.f * it.df));
    // Where another term's baseline was left out in place of one of its own columns, its
    // coefficients stand for more than it adds.
    let tie = (joint.df - df_before != row.df).then_some(NotEstimable::Aliased);
    let obstacle = joint.obstacle.or(before.and_then(|it| it.obstacle));
    row.untested = Untested::of(row.df, obstacle.or(tie));
    row.chi_square = match row.untested {
        None => (joint.f * joint.df - chi_square_before).max(0.0),
        Some(_) => f64::NAN,
    };
    row.f = row.chi_square / row.df;
    row.p = f_tail(row.f, row.df, joint.df_denominator);
}
