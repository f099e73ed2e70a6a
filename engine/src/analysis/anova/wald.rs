//! A term's test under robust or clustered errors.

use super::table::{AnovaRow, Untested};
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
    row.untested = match Untested::of(row.df, joint.obstacle.or(obstacle_before).or(tie)) {
        Some(Untested::Obstacle(NotEstimable::Crowded)) if df_before > 0.0 => {
            Some(Untested::InCrowdedInteraction)
        }
        untested => untested,
    };
    row.chi_square = match row.untested {
        None => (joint.f * joint.df - chi_square_before).max(0.0),
        Some(_) => f64::NAN,
    };
    row.f = row.chi_square / row.df;
    row.p = f_tail(row.f, row.df, joint.df_denominator);
    Ok(())
}
