//! Whether a question can be put to a model, or to a pair of them.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::{Family, Fit, Likeness, Sample};
use crate::table::Rows;

/// The refusal of `command`, with a hint of those that do apply.
pub fn not_applicable(fit: &Fit, command: &str) -> Error {
    let plainer = fit.formula().advice_without_parts();
    let plainer = plainer.unwrap_or_else(|| "ols(m) fits its formula by least squares".into());
    if fit.formula().parts.instruments.is_some() {
        return error!("{command} does not apply here: with instruments, the residuals are not those \
            of least squares";
            "m.tests has the tests of the instruments, and `test` or `anova m` those of the terms; \
             se=hc1 or cluster= allows for unequal or correlated errors; {plainer}");
    }
    let mut others = String::new();
    if fit.details.deviance().is_some() && !fit.formula().has_smooths() {
        others += "anova, ";
    } else if fit.is_mixed() {
        others += "anova, check, ";
    }
    if fit.covariance().is_some() {
        others += "test, ";
    }
    if fit.coefficients().is_some() {
        others += "equation, ";
    }
    error!("{command} does not apply to a {} model", fit.spec.name();
        "these do: {others}summary, predict, score, cv, compare, explain, effects, means, \
         importance, allocate and plot; {plainer}")
}

/// Why two models' fits cannot be set against each other, if they cannot. It follows "the models".
pub fn mismatch(a: &Fit, b: &Fit, context: &Context) -> Result<Option<String>> {
    if std::ptr::eq(a, b) {
        return Ok(None);
    }
    if a.statistics.rows != b.statistics.rows {
        return Ok(Some(format!(
            "were fitted on different rows ({} and {})",
            a.statistics.rows, b.statistics.rows
        )));
    }
    let (Ok(first), Ok(second)) = (a.any_sample(), b.any_sample()) else {
        let reason = "cannot be shown to share their rows, which a model file does not hold";
        return Ok(Some(reason.into()));
    };
    let likenesses = [a.likeness(context)?, b.likeness(context)?];
    Ok(sample_mismatch([first, second], likenesses))
}

/// For samples of as many rows.
fn sample_mismatch([first, second]: [&Sample; 2], [a, b]: [&Likeness; 2]) -> Option<String> {
    let responses_differ = a.responses != b.responses;
    if responses_differ && first.response_scale.label() != second.response_scale.label() {
        return Some(format!(
            "have different responses ({} and {})",
            first.response_scale.label(),
            second.response_scale.label()
        ));
    }
    let rows_differ = first.rows.table.is(&second.rows.table) && a.places != b.places;
    if rows_differ || responses_differ {
        Some("were fitted on different rows".into())
    } else if !have_like_likelihoods(first, second) {
        Some("measure their fit in different ways".into())
    } else if a.trials != b.trials {
        Some("give the rows different trials".into())
    } else if a.frequencies != b.frequencies {
        Some("give the rows different frequencies (freq=)".into())
    } else if a.precisions != b.precisions {
        Some("give the rows different weights".into())
    } else {
        None
    }
}

/// A density is no probability, and the AIC of `glm` counts the variance where that of least squares
/// does not.
fn have_like_likelihoods(first: &Sample, second: &Sample) -> bool {
    let [a, b] = [first, second].map(|sample| sample.preparation.family.distribution);
    if !a.has_dispersion() || !b.has_dispersion() {
        return a == b || (a.is_of_counts() && b.is_of_counts());
    }
    let [is_glm, other_is] = [first, second].map(|sample| {
        sample.preparation.estimator == "glm" || sample.preparation.family != Family::GAUSSIAN
    });
    // Weights are precisions to the Gaussian, and counts to the gamma.
    is_glm == other_is && (a == b || first.precisions.is_none())
}

/// For rows that match one for one.
pub(super) fn frequencies_differ(first: &Rows, second: &Rows) -> bool {
    (0..first.len()).any(|position| first.frequency(position) != second.frequency(position))
}
