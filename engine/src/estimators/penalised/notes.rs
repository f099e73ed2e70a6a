//! What a penalised fit's summary says in words.

use super::likelihood::takes_theta_from_all_terms;
use super::search::SolvedPath;
use crate::error::Result;
use crate::formula::Formula;
use crate::model::{Family, Fit};

pub fn scale_note(fit: &Fit) -> Option<String> {
    let family = fit.family();
    (family != Family::GAUSSIAN).then(|| {
        let response = &fit.predictor.response;
        let unit = if response.trials.is_some() {
            "trial"
        } else {
            "observation"
        };
        format!(
            "Estimates are on the {} scale, for {}. Deviances are means per {unit}.",
            family.link.scale(),
            response.event_label()
        )
    })
}

pub fn theta_note(fit: &Fit) -> Result<Option<String>> {
    if fit.family().distribution.theta().is_none() {
        return Ok(None);
    }
    let source = if takes_theta_from_all_terms(fit.any_sample()?) {
        "with no penalty"
    } else {
        "with no terms, since the rows are too few to estimate it with them all"
    };
    Ok(Some(format!("For every λ, θ is that of the fit {source}.")))
}

pub fn warnings(path: &SolvedPath, formula: &Formula) -> Vec<&'static str> {
    let is_least_squares = path.family == Family::GAUSSIAN;
    let mut warnings = Vec::new();
    let last = path.lambdas.len() - 1;
    if last > 0 && path.chosen == 0 {
        warnings.push(
            "λ is at the large end of its grid: the terms predict little, or a larger λ would do \
             better.",
        );
    }
    if last > 0 && path.chosen == last {
        warnings.push(if is_least_squares {
            "λ is at the small end of its grid: the penalty is not helping, and least squares may \
             do as well."
        } else {
            "λ is at the small end of its grid: the penalty is not helping, and glm may do as \
             well. If that finds separation, the penalty alone keeps these estimates finite."
        });
    }
    if has_orthogonal_degrees(formula) {
        warnings.push(
            "The penalty shrinks all of poly's degrees alike; with raw=true it can shrink the \
             high powers most.",
        );
    }
    if !path.has_converged {
        warnings.push(non_convergence(path));
    }
    warnings
}

fn non_convergence(path: &SolvedPath) -> &'static str {
    let Family { distribution, link } = path.family;
    if path.family == Family::GAUSSIAN {
        "The solver did not converge for some λ, because predictors are nearly collinear. Use a \
         larger λ, or enet."
    } else if link == distribution.links()[0] || link.gives_probabilities() {
        "The solver did not converge for some λ: a fold has one outcome alone, or the predictors \
         separate the outcomes or are nearly collinear. Use a larger λ, or other folds."
    } else {
        "The solver did not converge for some λ, as happens where this link takes a mean to the \
         edge of its range. Use a larger λ, or the family's usual link."
    }
}

fn has_orthogonal_degrees(formula: &Formula) -> bool {
    let variables = formula.orthogonal_polynomials().into_iter();
    let mut polys = variables.filter_map(|variable| variable.shape.as_poly());
    polys.any(|poly| poly.degree > 1)
}
