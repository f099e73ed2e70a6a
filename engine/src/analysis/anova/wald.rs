//! A term's test under robust or clustered errors.

use super::table::{AnovaRow, Sums, Untested, containing};
use crate::analysis::applicability::not_applicable;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, NotEstimable, Wald};
use crate::numeric::distributions::f_tail;

/// Tests a term given that `interactions` are zero: by how much it raises their Wald statistic (Fox
/// and Weisberg 2019). The row must have its `df`.
pub fn add_wald_test(
    row: &mut AnovaRow,
    fit: &Fit,
    term: usize,
    mut interactions: Vec<usize>,
    context: &Context,
) -> Result<()> {
    let test = |terms: &[usize]| -> Result<Wald> {
        let wald = fit.test_terms(terms, context)?;
        wald.ok_or_else(|| not_applicable(fit, "anova"))
    };
    let mut df_before = 0.0;
    let mut chi_square_before = 0.0;
    let mut obstacle_before = None;
    if !interactions.is_empty() {
        let before = test(&interactions)?;
        if before.df > 0.0 {
            df_before = before.df;
            chi_square_before = before.f * before.df;
            obstacle_before = before.obstacle;
        }
    }
    interactions.push(term);
    let joint = test(&interactions)?;
    // Where another term's baseline was left out in place of one of its own columns, its
    // coefficients stand for more than it adds.
    let tie = (joint.df - df_before != row.df).then_some(NotEstimable::Aliased);
    row.untested = Untested::of(row.df, joint.obstacle.or(obstacle_before).or(tie));
    row.chi_square = match row.untested {
        None => (joint.f * joint.df - chi_square_before).max(0.0),
        Some(_) => f64::NAN,
    };
    row.f = row.chi_square / row.df;
    row.p = f_tail(row.f, row.df, joint.df_denominator);
    Ok(())
}

/// For a term of a type 2 table that some interactions contain. If their test is crowded, its noise
/// would spread to the term's, which is then tested in the model without them.
pub fn add_test_within_interactions(
    row: &mut AnovaRow,
    fit: &Fit,
    term: usize,
    context: &Context,
) -> Result<()> {
    let interactions = containing(fit.formula(), term);
    let joint = fit.test_terms(&[&interactions[..], &[term]].concat(), context)?;
    if !joint.is_some_and(|test| test.is_crowded) {
        return add_wald_test(row, fit, term, interactions, context);
    }
    let mut terms = Sums::Marginal.adjusted_for(fit.formula(), term);
    terms.push(term);
    add_test_of_last_term(row, fit.with_terms(&terms, context)?, fit, context)
}

/// In a model of some of a fit's terms, under that fit's kind of errors.
pub fn add_test_of_last_term(
    row: &mut AnovaRow,
    submodel: Fit,
    fit: &Fit,
    context: &Context,
) -> Result<()> {
    let submodel = submodel.with_errors(fit.spec.errors, fit.spec.level, context)?;
    let last = submodel.formula().terms.len() - 1;
    add_wald_test(row, &submodel, last, Vec::new(), context)
}
