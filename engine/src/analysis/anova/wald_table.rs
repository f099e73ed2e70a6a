//! Wald tests of every term, for models that have no sums of squares. A mixed model's have
//! Satterthwaite's degrees of freedom and the hypotheses of least squares, as in Kuznetsova,
//! Brockhoff and Christensen (2017). With instruments they are those of the second stage.

use super::directions::Basis;
use super::partial;
use super::table::{AnovaRow, AnovaTable, Subject, Sums, Untested, Variation};
use crate::analysis::applicability::not_applicable;
use crate::context::Context;
use crate::error::Result;
use crate::model::{CoordinateCovariance, Fit, Wald};
use crate::numeric::Matrix;
use crate::numeric::solve::{Solution, least_squares};
use std::borrow::Cow;
use std::ops::Range;

pub fn test_terms(fit: &Fit, sums: Sums, context: &Context) -> Result<AnovaTable> {
    if fit.formula().terms.is_empty() {
        refuse!("{} has no fixed term to test", fit.formula().text;
            "to test a random term, give anova the models with and without it");
    }
    let mut notes = Vec::from_iter(fit.errors_note());
    notes.push(match fit.is_mixed() {
        true => "df_resid is Satterthwaite's.".into(),
        false => "With instruments there are no sums of squares, so these are Wald tests.".into(),
    });
    let rows = if sums == Sums::Partial {
        notes.extend(partial::origin_note(fit));
        partial::rows_by(fit, |recoded| rows_of(recoded, sums, context), context)?
    } else {
        rows_of(fit, sums, context)?
    };
    notes.extend(fit.selection_caveat());
    Ok(AnovaTable {
        subject: Subject::Terms {
            formula: fit.formula().text.clone(),
            sums,
        },
        variation: Variation::Wald,
        rows,
        notes,
    })
}

fn rows_of(fit: &Fit, sums: Sums, context: &Context) -> Result<Vec<AnovaRow>> {
    let sample = fit.sample()?;
    let solution = match fit.details.inference().filter(|_| !fit.is_mixed()) {
        Some(second_stage) => second_stage.bread().clone(),
        None => least_squares(&sample.problem(&sample.design(context)?, &sample.target()))?,
    };
    let mut rows = Vec::new();
    for (term, label) in fit.formula().term_labels().into_iter().enumerate() {
        let wald = test_of(fit, term, sums, &solution, context)?;
        rows.push(match wald {
            Some(wald) => AnovaRow {
                df: wald.df,
                df_resid: wald.df_denominator,
                f: wald.f,
                p: wald.p,
                untested: Untested::of(wald.df, wald.obstacle),
                ..AnovaRow::blank(label)
            },
            None => AnovaRow {
                df: 0.0,
                untested: Some(Untested::AddsNothing),
                ..AnovaRow::blank(label)
            },
        });
    }
    Ok(rows)
}

/// `None` for a term that adds no column.
fn test_of(
    fit: &Fit,
    term: usize,
    sums: Sums,
    solution: &Solution,
    context: &Context,
) -> Result<Option<Wald>> {
    let recipe = fit.recipe();
    let others = sums.adjusted_for(fit.formula(), term);
    let follows_all_others =
        sums != Sums::Sequential && others.len() + 1 == recipe.term_slots.len();
    if follows_all_others && solution.rank() == recipe.coefficient_slots().len() {
        return fit.test_terms(&[term], context);
    }
    let [without, with] = sums.slots_around(recipe, term);
    if let Some(covariance) = fit.covariance().filter(|_| !fit.is_mixed()) {
        let second_stage = CoordinateCovariance {
            covariance: Cow::Borrowed(covariance),
            bread: solution,
            context,
        };
        if let Some(wald) = second_stage.test_addition(&without, &with)? {
            return Ok(Some(wald).filter(|wald| wald.df > 0.0));
        }
    }
    solution.require_room_in_full("these tests")?;
    let mut basis = Basis::of_slots(solution, without, context)?;
    let directions = basis.extend(recipe.term_slots[term].clone())?;
    if directions.ncols() == 0 {
        return Ok(None);
    }
    let weights = hypotheses(&directions, recipe.term_slots[term].clone(), solution);
    let coefficients = fit.coefficients();
    let coefficients = coefficients.ok_or_else(|| not_applicable(fit, "anova"))?;
    coefficients.wald(&coefficients.combinations(&weights), &weights, context)
}

/// For each direction, the combination of the coefficients that lies along it. Its first weight in
/// the term's own slots is 1: a joint test's degrees of freedom depend a little on such scales.
fn hypotheses(directions: &Matrix, own: Range<usize>, solution: &Solution) -> Matrix {
    let mut weights =
        directions.transpose() * solution.coordinates.matrix().columns(0, solution.slots());
    for (slot, mut column) in weights.column_iter_mut().enumerate() {
        let floor = solution.negligible(slot);
        column.apply(|weight| *weight *= f64::from(weight.abs() > floor));
    }
    for mut row in weights.row_iter_mut() {
        let first = own
            .clone()
            .map(|slot| row[slot])
            .find(|weight| *weight != 0.0);
        row /= first.unwrap_or(1.0);
    }
    weights
}
