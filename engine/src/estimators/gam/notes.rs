//! What a reader of an additive model should know, and what to try next.

use super::iteration::MOST_ROUNDS;
use super::posterior::Posterior;
use super::stiffness::{leaves_a_pattern, uses_nearly_all};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::{errors_allow_for_dispersion, is_overdispersed, separation_finding};
use crate::formula::transforms::MOST_KNOTS;
use crate::formula::{SmoothCurve, Variable};
use crate::model::{Distribution, Fit, Inference, Linearisation};
use crate::words::trimmed;

pub fn notes(posterior: &Posterior, fit: &Fit, context: &Context) -> Result<Vec<String>> {
    let mut notes = Vec::from_iter(separation(posterior, fit));
    if !posterior.fit.has_converged {
        notes.push(format!(
            "The fit did not converge in {MOST_ROUNDS} iterations; do not trust these estimates."
        ));
    }
    if !fit.formula().has_smooths() {
        notes.push("No term is smooth; write s(x) for a curve in x.".into());
    }
    notes.extend(overdispersion(posterior, fit));
    notes.extend(missing_margins(fit));
    notes.extend(knots(posterior, fit, context)?);
    Ok(notes)
}

fn separation(posterior: &Posterior, fit: &Fit) -> Option<String> {
    let finding = separation_finding(fit, posterior.is_separated())?;
    Some(format!(
        "{finding}, and no prediction for such rows. Drop the term that predicts it, or merge its \
         levels."
    ))
}

fn overdispersion(posterior: &Posterior, fit: &Fit) -> Option<String> {
    if !is_overdispersed(fit, posterior.fit.pearson, posterior.df_resid()) {
        return None;
    }
    let is_allowed_for = errors_allow_for_dispersion(fit);
    let errors = match is_allowed_for {
        true => "",
        false => ", and the standard errors are too small",
    };
    let remedy = match fit.family().distribution {
        Distribution::Poisson => " Use family=negbin.",
        _ if is_allowed_for => "",
        _ => " Add se=quasi.",
    };
    Some(format!(
        "Overdispersion: the variance is {} times what the family assumes, so the curves may \
         follow noise{errors}.{remedy}",
        trimmed(posterior.pearson_dispersion(), 3)
    ))
}

/// A smooth averages zero, so in `s(x):g` alone nothing lets the levels differ on average.
fn missing_margins(fit: &Fit) -> Vec<String> {
    let formula = fit.formula();
    let mut notes = Vec::new();
    for term in &formula.terms {
        let mut margin = term.clone();
        margin.retain(|&variable| formula.variables[variable].shape.as_smooth().is_none());
        let is_in_margin = |variable: &Variable| {
            let smooth = variable.shape.as_smooth();
            let typed = smooth.map_or(&variable.typed, |smooth| &smooth.input);
            formula.variables_of(&margin).any(|own| own.typed == *typed)
        };
        let is_margin = |other: &Vec<usize>| {
            other.len() == margin.len() && formula.variables_of(other).all(is_in_margin)
        };
        if !margin.is_empty() && !formula.terms.iter().any(is_margin) {
            notes.push(format!(
                "The curves of {} average zero, which leaves {1} no effect of its own: add {1} to \
                 the formula.",
                formula.term_as_typed(term),
                formula.term_as_typed(&margin)
            ));
        }
    }
    notes
}

/// One for each call of `s` that has fewer knots than it asked for, or seems to need more.
fn knots(posterior: &Posterior, fit: &Fit, context: &Context) -> Result<Vec<String>> {
    let view = Linearisation::of(fit, context)?.expect("it has scores");
    let mut residuals = view.pearson_residuals();
    for residual in residuals.iter_mut().filter(|it| it.is_nan()) {
        *residual = 0.0;
    }
    let curves = fit.recipe().smooth_curves();
    let mut notes = Vec::new();
    for (variable, smooth) in fit.formula().smooths() {
        let is_own = |curve: &&SmoothCurve| curve.variable.typed == variable.typed;
        let own: Vec<&SmoothCurve> = curves.iter().filter(is_own).collect();
        let Some(first) = own.first() else { continue };
        let (k, input) = (first.basis.knots().len(), &smooth.input);
        let is_full = |curve: &&&SmoothCurve| uses_nearly_all(curve, posterior.edf_of(curve));
        let remedy = format!("try s({input}, k={})", (2 * k).min(MOST_KNOTS));
        if k < smooth.knots_wanted() {
            notes.push(format!(
                "{input} has only {k} distinct values, so {} has k={k}.",
                variable.label
            ));
        } else if k == MOST_KNOTS || posterior.fit.deviance == 0.0 {
            continue;
        } else if let Some(curve) = own.iter().find(is_full) {
            notes.push(format!(
                "{} uses {:.1} of its {} degrees of freedom, so k={k} may be too few knots: \
                 {remedy}.",
                curve.label,
                posterior.edf_of(curve),
                k - 1
            ));
        } else if leaves_a_pattern(first, view.sample, &residuals)? {
            notes.push(format!(
                "The residuals still follow {input}, so k={k} may be too few knots: {remedy}."
            ));
        }
    }
    Ok(notes)
}
