//! How much the other terms inflate each one's variance.

use super::{centring, wide_factor};
use crate::analysis::applicability::not_applicable;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Direction, Fit, NotEstimable, Purpose, centred_bread};
use crate::numeric::Matrix;
use crate::numeric::qr::upper_factor;
use crate::numeric::solve::Solution;
use std::ops::Range;

/// The textbooks' rule of thumb: above it, the other terms explain over 90% of a term's variance.
pub const TROUBLING_VIF: f64 = 10.0;

pub struct Inflation {
    pub df: usize,
    /// Fox and Monette's generalised VIF; infinite for each term in an exact dependence, and
    /// missing for one that separation leaves with no finite estimate.
    pub vif: f64,
}

impl Inflation {
    fn infinite(df: usize) -> Self {
        Self {
            df,
            vif: f64::INFINITY,
        }
    }

    fn missing(slots: &Range<usize>) -> Self {
        Self {
            df: slots.len(),
            vif: f64::NAN,
        }
    }

    /// The volume of a term's centred columns times that of their covariance. The other columns give
    /// the same figure, so the fewer are taken.
    fn of_slots(solution: &Solution, slots: Range<usize>, context: &Context) -> Result<Self> {
        let predictors = solution.kept[1..].iter().copied();
        let (kept, others): (Vec<usize>, Vec<usize>) =
            predictors.partition(|it| slots.contains(it));
        if kept.is_empty() {
            return Ok(Self::infinite(slots.len()));
        }
        let fewer = if others.len() < kept.len() {
            &others
        } else {
            &kept
        };
        let log_vif = if fewer.iter().any(|&slot| solution.is_level(slot)) {
            log_inflation_by_determinants(solution, [&kept, &others], context)?
        } else {
            log_inflation(solution, fewer, solution.whitener.rows(fewer), context)?
        };
        Ok(Self::of_log(kept.len(), log_vif))
    }

    fn of_log(df: usize, log_vif: f64) -> Self {
        let vif = log_vif.exp().max(1.0);
        Self { df, vif }
    }

    /// On the scale of a single column's VIF.
    pub fn per_column(&self) -> f64 {
        self.vif.powf(1.0 / self.df.max(1) as f64)
    }

    pub fn is_troubling(&self) -> bool {
        self.per_column() > TROUBLING_VIF
    }
}

/// For these slots, whose estimates have these whitened gradients.
fn log_inflation(
    solution: &Solution,
    slots: &[usize],
    whitened: Matrix,
    context: &Context,
) -> Result<f64> {
    let centred = solution.coordinates.columns(slots).remove_row(0);
    Ok(log_gram_determinant(centred, context)?
        + log_gram_determinant(whitened.transpose(), context)?)
}

/// ln det(XᵀX).
fn log_gram_determinant(columns: Matrix, context: &Context) -> Result<f64> {
    if columns.is_empty() {
        return Ok(0.0);
    }
    let diagonal = upper_factor(columns, context)?.diagonal();
    Ok(2.0 * diagonal.iter().map(|entry| entry.abs().ln()).sum::<f64>())
}

/// Where both a term and the others have eliminated levels: the volume of each side's centred
/// columns, over that of them all.
fn log_inflation_by_determinants(
    solution: &Solution,
    [term, others]: [&[usize]; 2],
    context: &Context,
) -> Result<f64> {
    let with_constant = |slots: &[usize]| -> Result<f64> {
        let determinant = solution.log_determinant_of(&[&[0], slots].concat(), context)?;
        Ok(determinant.unwrap_or(f64::NAN))
    };
    let apart = with_constant(term)? + with_constant(others)?;
    Ok(apart - with_constant(&solution.kept[1..])? - with_constant(&[])?)
}

/// One for each term. Slopes are averaged over the levels of any `wide` factor that they multiply.
pub(super) fn inflations(
    fit: &Fit,
    wide: Option<usize>,
    context: &Context,
) -> Result<Vec<Inflation>> {
    let sample = fit.any_sample()?;
    let Some((inference, coefficients)) = fit.details.inference().zip(fit.coefficients()) else {
        return Err(not_applicable(fit, "vif"));
    };
    let term_slots = &sample.recipe.term_slots;
    let null_space = &coefficients.null_space;
    let is_separated = null_space.involved(NotEstimable::Separated, coefficients.slots());
    let has_separated = |slots: &Range<usize>| is_separated[slots.clone()].contains(&true);
    if term_slots.iter().all(has_separated) {
        return Ok(term_slots.iter().map(Inflation::missing).collect());
    }
    let solution = match fit.any_least_squares(context)? {
        Some(view) if fit.is_scanned() => view.centred_solution()?,
        _ if sample.formula.intercept => centred_bread(inference, sample, context)?,
        // The constant is then added under each row's working weight.
        _ => centred_bread(inference, fit.sample()?, context)?,
    };
    let mut inflations = Vec::new();
    for (term, is_tied) in tied_terms(&solution, term_slots).into_iter().enumerate() {
        let slots = &term_slots[term];
        let averaged = wide.and_then(|it| wide_factor::averaged_slopes(&sample.recipe, it, term));
        inflations.push(if has_separated(slots) {
            Inflation::missing(slots)
        } else if is_tied {
            Inflation::infinite(slots.len())
        } else if let Some(gradients) = averaged {
            let slots = Vec::from_iter(slots.clone());
            let whitened = solution.whitener.whiten_rows(&gradients);
            Inflation::of_log(
                slots.len(),
                log_inflation(&solution, &slots, whitened, context)?,
            )
        } else {
            Inflation::of_slots(&solution, slots.clone(), context)?
        });
    }
    Ok(inflations)
}

/// For each term, whether it shares an exact dependence with another. One within a term, as among a
/// factor's levels and the constant, inflates nothing.
fn tied_terms(solution: &Solution, term_slots: &[Range<usize>]) -> Vec<bool> {
    let term_of = |slot: usize| term_slots.iter().position(|slots| slots.contains(&slot));
    let mut is_tied = vec![false; term_slots.len()];
    for slot in (1..solution.slots()).filter(|&slot| !solution.is_kept(slot)) {
        let parts = Direction::of_dependence(solution, slot, NotEstimable::Aliased).parts;
        let terms: Vec<usize> = parts.iter().filter_map(|part| term_of(part.0)).collect();
        if terms.iter().any(|&term| term != terms[0]) {
            for term in terms {
                is_tied[term] = true;
            }
        }
    }
    is_tied
}

/// The inflations after centring whatever is multiplied. A product is always correlated with its
/// uncentred factors, and that says nothing about the data. A wide crossing with empty cells is left as it is.
pub fn centred_inflations(fit: &Fit, context: &Context) -> Result<Vec<Inflation>> {
    let sample = fit.any_sample()?;
    let wide = wide_factor::variable_in(&sample.recipe);
    let Some(formula) = centring::centred_formula(sample, context)? else {
        return inflations(fit, wide, context);
    };
    if wide.is_none() && !sample.recipe.layout.levels.is_empty() {
        // Centring a crossing of factors takes the cube of its cells, and cannot cure empty ones.
        let uncentred = inflations(fit, None, context)?;
        if uncentred.iter().any(|term| term.vif.is_infinite()) {
            return Ok(uncentred);
        }
    }
    let sample = sample.with_formula(formula, context)?;
    let refit = fit.spec.fit_sample(Purpose::Prediction, sample, context)?;
    inflations(&refit, wide, context)
}
