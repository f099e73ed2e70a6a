//! What a likelihood-ratio test needs of a model.

use super::table::{AnovaRow, Untested, Variation};
use crate::analysis::applicability::not_applicable;
use crate::error::Result;
use crate::model::{CovarianceKind, Dispersion, Fit, NotEstimable};
use crate::numeric::distributions::{chi_square_tail, f_tail};
use crate::words::{num, trimmed};

/// Refuses a model that was not fitted by maximum likelihood, and asks one from a file for rows.
pub fn require_likelihood(fit: &Fit) -> Result<()> {
    if fit.formula().has_smooths() {
        refuse!("anova does not apply to a model with smooths, whose penalties void its tests";
            "the summary tests each smooth, and `test` any coefficients; compare sets it against \
             another model");
    }
    fit.any_sample()?;
    deviance(fit)?;
    Ok(())
}

pub fn rank(fit: &Fit) -> f64 {
    fit.statistics.parameters.unwrap_or(0.0)
}

pub fn deviance(fit: &Fit) -> Result<f64> {
    let deviance = fit.details.deviance();
    deviance.ok_or_else(|| not_applicable(fit, "anova"))
}

/// Whether its errors are robust or clustered, so that a fall in deviance is no test.
pub fn has_sandwich(fit: &Fit) -> bool {
    let covariance = fit.covariance();
    covariance.is_some_and(|covariance| covariance.vcov().is_sandwich())
}

/// What the tests divide by, under a quasi-likelihood or a distribution that has a dispersion.
pub struct PearsonDispersion {
    value: f64,
    /// Zero where it cannot be estimated.
    df: f64,
}

impl PearsonDispersion {
    pub fn of(fit: &Fit) -> Option<Self> {
        let covariance = fit.covariance()?;
        let dispersion = match (covariance.vcov(), fit.details.inference()?.dispersion()) {
            (&CovarianceKind::Quasi { dispersion }, _)
            | (CovarianceKind::Classic, Dispersion::Pearson(dispersion)) => dispersion,
            _ => return None,
        };
        Some(Self {
            value: dispersion,
            df: covariance.df(),
        })
    }
}

/// How the tests that go by the errors of `fit` are made.
pub fn variation(fit: &Fit) -> Variation {
    if fit.details.sums_of_squares().is_some() {
        Variation::Variance
    } else if has_sandwich(fit) {
        Variation::DevianceWithWald
    } else if PearsonDispersion::of(fit).is_some() {
        Variation::DevianceWithF
    } else {
        Variation::Deviance
    }
}

/// What those tests allow for, unless they are the classic ones.
pub fn errors_note(fit: &Fit) -> Option<String> {
    let Some(dispersion) = PearsonDispersion::of(fit) else {
        return fit.errors_note();
    };
    (dispersion.df > 0.0).then(|| {
        format!(
            "F allows for a dispersion of {}, from the Pearson residuals of {} on {} df.",
            trimmed(dispersion.value, 3),
            fit.formula().text,
            num(dispersion.df)
        )
    })
}

/// Tests a row's fall in deviance, at the dispersion of `fit`.
pub fn add_deviance_test(row: &mut AnovaRow, fit: &Fit) {
    let dispersion = PearsonDispersion::of(fit);
    let is_unknown = dispersion.as_ref().is_some_and(|it| it.df == 0.0);
    row.untested = Untested::of(row.df, is_unknown.then_some(NotEstimable::NoResiduals));
    if row.untested.is_some() {
        return;
    }
    match dispersion {
        Some(dispersion) => {
            row.f = row.deviance / row.df / dispersion.value;
            row.p = f_tail(row.f, row.df, dispersion.df);
        }
        None => row.p = chi_square_tail(row.deviance, row.df),
    }
}
