//! What the intercept says, or why it says nothing.

use super::by_column::coefficients_in;
use super::origin::{NoOrigin, Origin};
use super::scale::{EffectScale, Measure, figure, interval, with_limits};
use super::sentence::{closed, evidence};
use crate::analysis::typical::Typical;
use crate::context::Context;
use crate::error::Result;
use crate::expr::Nature;
use crate::model::{Fit, Link, Quantity, Units};
use crate::words::listed;
use std::f64::consts::E;

/// `None` for a model with no coefficients, and where absorbed effects take its place.
pub fn explain_intercept(
    fit: &Fit,
    scale: &EffectScale,
    context: &Context,
) -> Result<Option<String>> {
    let own = fit
        .coefficients()
        .filter(|_| !fit.predictor.has_absorbed_effects());
    let Some(coefficients) = own else {
        return Ok(None);
    };
    if !fit.formula().intercept {
        return Ok(Some("The formula leaves it out.".into()));
    }
    let typical = Typical {
        predictors: fit.inputs(context)?.to_vec(),
    };
    let text = match Origin::of(fit, &typical) {
        Ok(origin) => {
            let quantities = coefficients_in(coefficients, 0..1);
            interpretation(fit, scale, &origin, &quantities[0])
        }
        Err(NoOrigin::OutsideData { value, range }) => {
            format!("It has no meaning of its own: it describes rows with {value}, but {range}.")
        }
        Err(NoOrigin::NotZero(label)) => format!(
            "It has no simple meaning: it describes rows in which all terms are zero, {label} \
             among them."
        ),
    };
    Ok(Some(text))
}

fn interpretation(fit: &Fit, scale: &EffectScale, origin: &Origin, intercept: &Quantity) -> String {
    if let Some(obstacle) = intercept.obstacle.filter(|cause| cause.hides_estimate()) {
        return format!("It has no meaning of its own: {}.", obstacle.reason());
    }
    let values = with_limits_as_means(fit, intercept, scale.level);
    let spell = |value: f64| match fit.predicts_probability() {
        true => format!("{}%", figure(100.0 * value)),
        false => figure(value),
    };
    let mut parts = Vec::new();
    if !values[1].is_nan() {
        parts.push(interval(scale.level, &spell(values[1]), &spell(values[2])));
    }
    let exposure = exposure(fit);
    let unit = exposure.map_or(String::new(), |name| format!(" per unit of {name}"));
    let mut opening = opening(fit, origin);
    if exposure.is_none() && !fit.formula().offsets.is_empty() {
        opening.push("leaving the offset aside".into());
    }
    opening.push(format!(
        "{} is {}{unit}{}",
        centre(fit, scale),
        spell(values[0]),
        evidence(&parts, intercept.obstacle)
    ));
    closed(&opening.join(", "))
}

/// The estimate and its limits in the response's units. An inverse link turns the limits round, and
/// leaves none if they span zero.
fn with_limits_as_means(fit: &Fit, intercept: &Quantity, level: f64) -> Vec<f64> {
    let mut etas = with_limits(intercept, level);
    if fit.family().link == Link::Inverse {
        etas.swap(1, 2);
        if etas[1] * etas[2] <= 0.0 {
            etas[1..].fill(f64::NAN);
        }
    }
    let means = etas.map(|eta| fit.family().mean(eta));
    fit.predictor.response.in_units(means, units(fit))
}

/// Under a link, effects are told of the response as the formula has it.
fn units(fit: &Fit) -> Units {
    match fit.family().link {
        Link::Identity => Units::Response,
        _ => Units::Model,
    }
}

/// "when TV = 0 and Student = No", and "averaged over x".
fn opening(fit: &Fit, origin: &Origin) -> Vec<String> {
    let mut phrases = Vec::new();
    if !origin.fixed.is_empty() {
        phrases.push(format!("when {}", listed(&origin.fixed)));
    }
    if !origin.averaged.is_empty() {
        let scale = match fit.family().link {
            Link::Identity => String::new(),
            link => format!(" on the {} scale", link.scale()),
        };
        phrases.push(format!("averaged over {}{scale}", listed(&origin.averaged)));
    }
    phrases
}

/// What the intercept estimates, once it is on the response's scale.
fn centre(fit: &Fit, scale: &EffectScale) -> String {
    let response = &scale.response;
    let inverse = fit.predictor.response.inverse(units(fit));
    if let Some(quantile) = fit.quantile_name() {
        let label = inverse.as_ref().map_or(response, |inverse| &inverse.label);
        return format!("the {quantile} of {label}");
    }
    match (scale.measure, inverse) {
        _ if fit.predicts_probability() => format!("the probability of {response}"),
        (Measure::Percent { .. }, _) => format!("the geometric mean of {response}"),
        (_, Some(inverse)) => format!("the median of {}", inverse.label),
        (_, None) => format!("the mean of {response}"),
    }
}

/// The column whose logarithm is the one offset of a model of logs, which then predicts a rate.
fn exposure(fit: &Fit) -> Option<&str> {
    let [offset] = &fit.formula().offsets[..] else {
        return None;
    };
    let node = offset.node();
    let is_log = node.nature() == Nature::Logarithm { base: E };
    if !is_log || fit.family().link != Link::Log {
        return None;
    }
    node.children[0].column_name()
}
