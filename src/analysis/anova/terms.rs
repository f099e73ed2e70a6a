//! A test of each term of one model.

use super::deviance::{deviance, deviance_test, rank};
use super::table::{AnovaRow, AnovaTable, Subject, Sums, Variation};
use crate::analysis::applicability::not_applicable;
use crate::context::checkpoint;
use crate::error::Result;
use crate::estimators::ols::{OlsFit, Wald};
use crate::formula::{Formula, Term};
use crate::model::{Family, Model};
use crate::numeric::Matrix;
use crate::numeric::solve::Solution;
use nalgebra::DVector;
use std::sync::Arc;

pub fn test_terms(model: &dyn Model, sums: Sums) -> Result<AnovaTable> {
    let subject = Subject::Terms {
        formula: model.formula().text.clone(),
        sums,
    };
    match model.find::<OlsFit>() {
        Some(fit) => Ok(AnovaTable {
            subject,
            variation: Variation::Variance,
            rows: variance_rows(fit, sums)?,
            errors_note: fit.errors_note(),
        }),
        None if model.family() == Family::Gaussian => Err(not_applicable(model, "anova")),
        None => Ok(AnovaTable {
            subject,
            variation: Variation::Deviance,
            rows: deviance_rows(model, sums)?,
            errors_note: None,
        }),
    }
}

/// The terms that a term is adjusted for.
fn adjusted_for(formula: &Formula, term: usize, sums: Sums) -> Vec<usize> {
    let variables = &formula.terms[term];
    let contains_it = |other: &Term| variables.iter().all(|variable| other.contains(variable));
    match sums {
        Sums::Sequential => (0..term).collect(),
        Sums::Marginal => (0..formula.terms.len())
            .filter(|&other| !contains_it(&formula.terms[other]))
            .collect(),
    }
}

fn variance_rows(fit: &OlsFit, sums: Sums) -> Result<Vec<AnovaRow>> {
    let labels = fit.training.recipe.formula.term_labels();
    let mut rows = Vec::new();
    for (term, label) in labels.into_iter().enumerate() {
        let Wald { f, df, p, ss } = fit.test_directions(&directions(fit, term, sums)?)?;
        rows.push(AnovaRow {
            df,
            deviance: ss,
            mean_square: ss / df,
            f,
            p,
            ..AnovaRow::blank(label)
        });
    }
    rows.push(AnovaRow {
        df: fit.df_resid(),
        deviance: fit.solution.rss,
        mean_square: fit.rse().powi(2),
        ..AnovaRow::blank("Residuals")
    });
    Ok(rows)
}

/// What a term adds to the span of those it is adjusted for, in the solution's orthonormal basis.
fn directions(fit: &OlsFit, term: usize, sums: Sums) -> Result<Matrix> {
    let solution = &fit.solution;
    let recipe = &fit.training.recipe;
    let slots = recipe.term_slots[term].clone();
    if sums == Sums::Sequential {
        // The basis was built in the order of the slots, so each kept slot adds one of its axes.
        let axes: Vec<usize> = slots
            .filter_map(|slot| solution.kept.binary_search(&slot).ok())
            .collect();
        let entry = |row, column: usize| f64::from(row == axes[column]);
        return Ok(Matrix::from_fn(solution.rank(), axes.len(), entry));
    }
    let others = adjusted_for(&recipe.formula, term, sums);
    let follows_all_others = others.len() + 1 == recipe.term_slots.len();
    let has_full_rank = solution.rank() == recipe.coefficient_slots().len();
    if follows_all_others && has_full_rank {
        return Ok(solution.whitener.rows_range(slots).transpose());
    }
    let mut basis = Vec::new();
    extend_basis(&mut basis, solution, recipe.slots_of(&others))?;
    let before = basis.len();
    extend_basis(&mut basis, solution, slots)?;
    let added = &basis[before..];
    let entry = |row: usize, column: usize| added[column][row];
    Ok(Matrix::from_fn(solution.rank(), added.len(), entry))
}

/// Adds to an orthonormal basis whatever it does not yet span of these slots' columns.
fn extend_basis(
    basis: &mut Vec<DVector<f64>>,
    solution: &Solution,
    slots: impl IntoIterator<Item = usize>,
) -> Result<()> {
    for slot in slots {
        checkpoint()?;
        let mut remainder = solution.coordinates.column(slot).into_owned();
        // Gram and Schmidt's process is accurate when done twice.
        for _ in 0..2 {
            for earlier in basis.iter() {
                let projection = earlier.dot(&remainder);
                remainder.axpy(-projection, earlier, 1.0);
            }
        }
        if remainder.norm() > solution.negligible(slot) {
            basis.push(remainder.normalize());
        }
    }
    Ok(())
}

fn deviance_rows(model: &dyn Model, sums: Sums) -> Result<Vec<AnovaRow>> {
    let mut rows = Vec::new();
    for (term, label) in model.formula().term_labels().into_iter().enumerate() {
        let mut terms = adjusted_for(&model.training().spec.formula, term, sums);
        let without = refit(model, &terms)?;
        terms.insert(terms.partition_point(|&other| other < term), term);
        let with = refit(model, &terms)?;
        let df = rank(&*with) - rank(&*without);
        let fall = (deviance(&*without)? - deviance(&*with)?).max(0.0);
        rows.push(AnovaRow {
            df,
            deviance: fall,
            p: deviance_test(model, fall, df),
            ..AnovaRow::blank(label)
        });
    }
    Ok(rows)
}

fn refit(model: &dyn Model, terms: &[usize]) -> Result<Arc<dyn Model>> {
    let training = model.training();
    let formula = training.spec.formula.with_terms(terms);
    training.spec.with_formula(formula).fit(&training.rows)
}
