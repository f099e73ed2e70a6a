//! The verdicts on the errors: their dispersion, independence and variance.

use super::units::independence_within_units;
use crate::analysis::check::clusters::Clusters;
use crate::analysis::check::diagnosis::Diagnosis;
use crate::analysis::check::distribution;
use crate::analysis::check::evidence::Evidence;
use crate::analysis::check::finding::Finding;
use crate::analysis::check::remedies::Remedies;
use crate::analysis::check::serial::Autocorrelation;
use crate::analysis::check::variance::{Pattern, UnequalVariance};
use crate::error::Result;
use crate::model::{Covariance, CovarianceKind};
use crate::words::trimmed;

const ALLOWED_FOR: &str = "allowed for";

fn errors<'a>(diagnosis: &'a Diagnosis) -> &'a CovarianceKind {
    let covariance = diagnosis.model.fit.covariance();
    covariance.map_or(&CovarianceKind::Classic, Covariance::vcov)
}

/// "The HC3 standard errors"; `None` for classic ones.
pub fn own_errors(diagnosis: &Diagnosis) -> Option<String> {
    let kind = match errors(diagnosis) {
        CovarianceKind::Classic | CovarianceKind::HendricksKoenker => return None,
        CovarianceKind::Clustered { .. } => "clustered".to_owned(),
        CovarianceKind::Quasi { .. } => "quasi-likelihood".to_owned(),
        CovarianceKind::Hc(_) | CovarianceKind::Hac { .. } => {
            diagnosis.model.fit.spec.errors.word().to_uppercase()
        }
    };
    Some(format!("The {kind} standard errors"))
}

/// Whether the model's standard errors do.
pub fn allows_for(diagnosis: &Diagnosis, found: &Autocorrelation) -> Result<bool> {
    Ok(
        match (errors(diagnosis), Clusters::of(diagnosis.clean())?) {
            (CovarianceKind::Hac { lags }, _) => *lags >= found.lag,
            (_, Some(clusters)) => diagnosis.timeline()?.keeps_within(&clusters, found.lag),
            _ => false,
        },
    )
}

pub fn dispersion(remedies: &Remedies) -> Finding {
    let diagnosis = remedies.diagnosis;
    let model = diagnosis.clean();
    if !model.has_unit_dispersion() {
        let text = "The model estimates it from the data.";
        return Finding::untested(Some(true), ALLOWED_FOR, text);
    }
    if model.fit.family().distribution.theta().is_some() {
        let text = "The model's theta lets the counts vary more than Poisson's.";
        return Finding::untested(Some(true), ALLOWED_FOR, text);
    }
    let trials = model
        .sample()
        .precisions
        .as_ref()
        .filter(|_| model.fit.predicts_probability());
    let has_single_trials = trials.is_some_and(|all| all.iter().all(|&count| count <= 1.0));
    if !model.fit.spec.may_be_overdispersed() || has_single_trials {
        let text = "A 0/1 response cannot be overdispersed: its mean fixes its variance.";
        return Finding::untested(None, "does not apply", text);
    }
    let Some(evidence) = distribution::dispersion(model) else {
        return Finding::too_few_residuals();
    };
    let dispersion = evidence.test.statistic;
    let size = format!(
        "{} times the variance that the model assumes",
        trimmed(dispersion, 3)
    );
    if !evidence.fails() {
        return Finding::passed(&evidence, "overdispersion", &size);
    }
    let (verdict, direction) = if dispersion > 1.0 {
        ("the counts are overdispersed", "small")
    } else {
        ("the counts are underdispersed", "large")
    };
    let fact = format!("The counts have {size}.");
    if let Some(finding) = excused(diagnosis, &evidence, &fact, own_errors(diagnosis)) {
        return finding;
    }
    let factor = trimmed(dispersion.max(dispersion.recip()).sqrt(), 2);
    let text = format!("{fact} The standard errors are about {factor} times too {direction}.");
    Finding::tested(&evidence, Some(false), verdict, &text).advising(remedies.for_dispersion())
}

/// The finding for a failed test that the model's errors allow for, or that a curve may explain.
fn excused(
    diagnosis: &Diagnosis,
    evidence: &Evidence,
    fact: &str,
    errors: Option<String>,
) -> Option<Finding> {
    if diagnosis.is_still_curved() {
        return Some(Finding::deferred(evidence, "the curve"));
    }
    let text = format!("{fact} {} allow for that.", errors?);
    Some(Finding::tested(evidence, Some(true), ALLOWED_FOR, &text))
}

pub fn independence(remedies: &Remedies) -> Result<Finding> {
    let diagnosis = remedies.diagnosis;
    let within_units = independence_within_units(remedies)?;
    if let Some(finding) =
        within_units.filter(|it| it.ok == Some(false) || diagnosis.serial_fault().is_none())
    {
        return Ok(finding);
    }
    let (Some(order), Some(found)) = (&diagnosis.order, &diagnosis.autocorrelation) else {
        return Ok(independence_without_series(remedies));
    };
    let evidence = &found.evidence;
    let size = correlation(found);
    if !evidence.fails() {
        let fault = match found.most_lags {
            1 => "correlation at lag 1".to_owned(),
            most => format!("correlation at lags 1 to {most}"),
        };
        return Ok(Finding::passed(evidence, &fault, &size));
    }
    let is_allowed_for = allows_for(diagnosis, found)?;
    let fact = format!(
        "In the order of {}, the residuals have {size}.",
        order.typed
    );
    let errors = own_errors(diagnosis).filter(|_| is_allowed_for);
    if let Some(finding) = excused(diagnosis, evidence, &fact, errors) {
        return Ok(finding);
    }
    let verdict = format!("the residuals are correlated at lag {}", found.lag);
    let text = format!("{fact} The standard errors do not allow for that.");
    let advice = remedies.for_correlation(order, found.lag)?;
    Ok(Finding::tested(evidence, Some(false), verdict, &text).advising(advice))
}

fn correlation(found: &Autocorrelation) -> String {
    let size = trimmed(found.correlation, 2);
    format!("a correlation of {size} at lag {}", found.lag)
}

/// The table's order may mean nothing, so the test in that order is reported but not judged.
fn independence_without_series(remedies: &Remedies) -> Finding {
    let diagnosis = remedies.diagnosis;
    if let CovarianceKind::Clustered { by, second, .. } = errors(diagnosis) {
        let mut text = format!("The standard errors allow for correlation within each {by}");
        if let Some(second) = second {
            text += &format!(" and each {}; the tests here, for {by} alone", second.by);
        }
        text.push('.');
        return Finding::untested(Some(true), "allowed for within clusters", text);
    }
    let Some(found) = &diagnosis.autocorrelation else {
        return Finding::too_few_residuals();
    };
    let text = if found.evidence.fails() {
        format!(
            "In the table's order the residuals have {}. If that order is time, say so.",
            correlation(found)
        )
    } else {
        "This rests on how the data were gathered. If they are in time order, say so.".to_owned()
    };
    let finding = Finding {
        test: found.evidence.test,
        ..Finding::untested(None, "the rows have no known order", text)
    };
    finding.advising(remedies.with("check", "order=row()"))
}

pub fn constant_variance(remedies: &mut Remedies) -> Result<Finding> {
    let diagnosis = remedies.diagnosis;
    let model = diagnosis.clean();
    let Some(found) = &diagnosis.variance else {
        if model.can_test() && model.predictors.is_empty() {
            let text = "The model has no predictor for the variance to change with.";
            return Ok(Finding::untested(Some(true), "nothing to test", text));
        }
        return Ok(Finding::too_few_residuals());
    };
    let evidence = &found.evidence;
    let source = found.source.label();
    let has_weights = model.sample().precisions.is_some();
    if !evidence.fails() {
        let nearest = format!("a change with {source}");
        let mut finding = Finding::passed(evidence, "unequal variance", &nearest);
        if has_weights {
            finding.text += " The test is of the weighted residuals.";
        }
        return Ok(finding);
    }
    let residuals = if has_weights {
        "weighted residuals"
    } else {
        "residuals"
    };
    let fact = format!(
        "The {residuals}' standard deviation is {}.",
        comparison(found)
    );
    if let Some(mut finding) = excused(diagnosis, evidence, &fact, own_errors(diagnosis)) {
        if finding.ok.is_some()
            && let Some(transformation) = remedies.for_shape()?
        {
            finding.text += " The change below would mend the prediction intervals too.";
            finding.advice = Some(transformation);
        }
        return Ok(finding);
    }
    let verdict = format!("the variance changes with {source}");
    let text = format!("{fact} Standard errors and prediction intervals ignore that.");
    Ok(Finding::tested(evidence, Some(false), verdict, &text)
        .advising(remedies.for_variance(found)?))
}

/// "2.5 times as large where x is high as where it is low".
fn comparison(found: &UnequalVariance) -> String {
    let x = found.source.label();
    let [mut larger, mut smaller] = match &found.pattern {
        Pattern::Fan => [format!("where {x} is high"), format!("where {x} is low")],
        Pattern::BowTie => [
            format!("at the extremes of {x}"),
            format!("in the middle of {x}"),
        ],
        Pattern::Level(level) => [
            format!("where {x} is {level}"),
            format!("where {x} is not {level}"),
        ],
    };
    if found.ratio < 1.0 {
        std::mem::swap(&mut larger, &mut smaller);
    }
    let factor = found.ratio.max(found.ratio.recip());
    if factor.is_infinite() {
        return format!("zero {smaller}, but not {larger}");
    }
    format!(
        "{} times as large {larger} as {smaller}",
        trimmed(factor, 2)
    )
}
