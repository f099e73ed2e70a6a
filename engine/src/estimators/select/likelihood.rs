//! Subsets that are fitted by maximum likelihood.

use super::criterion::{Criterion, Likelihood, SubsetFit};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::deviance::TestDeviance;
use crate::estimators::penalised::{Penalised, Tool};
use crate::model::{Dispersion, Estimator, Fit, Spec, StandardErrors, Value};
use crate::resample::{FoldLoss, Validation};
use crate::table::Rows;

/// For each unit of weight: a ridge so slight that it matters only along the directions in which
/// the likelihood rises for ever.
const VANISHING_RIDGE: f64 = 1e-8;

pub fn require_criterion(criterion: Criterion, spec: &Spec) -> Result<()> {
    let family = spec.family().options();
    match criterion {
        Criterion::Cp | Criterion::AdjustedR2 => {
            refuse!("{} is made of sums of squares, and with {family} a fit has a deviance",
                criterion.label(); "use by=aic, which is its counterpart")
        }
        Criterion::Aic | Criterion::Bic if spec.errors == StandardErrors::Quasi => {
            refuse!("with se=quasi there is no likelihood, and so no {}", criterion.label();
                "use by=cv or by=p; for counts, family=negbin has one")
        }
        _ => Ok(()),
    }
}

/// `is_quasi` is the search's own, since a fit that is only to predict has no errors.
pub fn subset_fit(fit: &Fit, is_quasi: bool, context: &Context) -> Result<SubsetFit> {
    let (Some(deviance), Some(inference)) = (fit.details.deviance(), fit.details.inference())
    else {
        refuse!("terms are chosen by least squares or maximum likelihood, and not by {}",
            fit.spec.name(); "use tune or compare for other kinds of model");
    };
    let fields = fit.fields(context);
    let number = |name: &str| -> Result<f64> {
        Ok(match fields.get(name)? {
            Some(Value::Vector(value)) if !is_quasi => value.values()[0],
            _ => f64::NAN,
        })
    };
    let dispersion = match inference.dispersion() {
        Dispersion::Estimated(value)
        | Dispersion::Pearson(value)
        | Dispersion::Asymptotic(value) => Some(value),
        Dispersion::Unit { pearson } => is_quasi.then_some(pearson),
    };
    Ok(SubsetFit {
        misfit: match fit.family().distribution.theta() {
            Some(_) => -2.0 * number("loglik")?,
            None => deviance,
        },
        rank: fit.statistics.parameters.unwrap_or(0.0) as usize,
        likelihood: Some(Likelihood {
            deviance,
            aic: number("aic")?,
            bic: number("bic")?,
            dispersion,
        }),
    })
}

/// The deviance of these rows, with Poisson's standing for the negative binomial's, whose θ differs
/// from fit to fit.
///
/// Under separation no estimates predict them, and leaving them out would flatter the subset. They
/// are predicted from far along the way to the limit, which rewards a perfect predictor and
/// punishes a chance one.
pub fn test_loss(
    fit: &Fit,
    test: &Rows,
    validation: &Validation,
    context: &Context,
) -> Result<FoldLoss> {
    let sample = fit.any_sample()?;
    let inference = fit.details.inference();
    let is_separated = match sample.rows.is_scanned() {
        true => fit.predictor.is_separated(),
        false => inference.is_some_and(|it| !it.is_separated().is_empty()),
    };
    let coefficients = if is_separated {
        let ridge = Penalised {
            family: fit.spec.family(),
            mix: 0.0,
            lambdas: vec![VANISHING_RIDGE],
            tool: Tool::Glmnet,
            standardise: true,
            validation: validation.clone(),
        };
        ridge.fit(sample, context)?.coefficients
    } else {
        fit.coefficients().cloned()
    };
    let deviance = TestDeviance {
        tester: sample.tester(),
        family: fit.spec.family(),
        fit: coefficients.expect("the fit is linear").linear,
    };
    test.pass(&deviance, context)
}
