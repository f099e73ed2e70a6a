//! The search for a curve along each predictor and the fit, and for a missing interaction.

use super::added::{Addition, additions};
use super::axes::Source;
use super::clusters::Clusters;
use super::evidence::{Evidence, bonferroni};
use super::probes::{Place, Probe, probes};
use super::residuals::Residuals;
use crate::error::Result;
use crate::numeric::normality::Test;

/// A curve matters from this share of the residuals' squares, or of those that its own predictor
/// explains: a tenth of the size of either. The other predictors' strength plays no part.
const MATTERS_FROM: f64 = 0.01;
/// The fit shares in its predictors' curves, and is named only where it does clearly better.
const HANDICAP_OF_FIT: f64 = 0.7;

#[derive(Clone)]
pub struct Curve {
    pub evidence: Evidence,
    pub place: Place,
    /// Of the squared residuals, what it would remove.
    pub share: f64,
}

pub enum Curvature {
    /// There are too few residuals.
    Untestable,
    /// The model already spans all that would be tried.
    Saturated,
    /// The strongest that fails, or else the one that comes closest.
    Tested(Curve),
}

/// What the test takes the errors to be.
#[derive(Clone, Copy)]
pub enum Errors<'a> {
    /// As the model says.
    Classic,
    /// Of any variance, and correlated within clusters if there are any.
    Robust(Option<&'a Clusters>),
}

impl Curvature {
    pub fn closest(&self) -> Option<&Curve> {
        match self {
            Self::Tested(curve) => Some(curve),
            Self::Untestable | Self::Saturated => None,
        }
    }

    pub fn failure(&self) -> Option<&Curve> {
        self.closest().filter(|curve| curve.evidence.fails())
    }
}

pub fn search(model: &Residuals, errors: Errors) -> Result<Curvature> {
    if !model.can_test() {
        return Ok(Curvature::Untestable);
    }
    let fitted = model.fitted_axis();
    let (probes, tried) = probes(model, fitted.as_ref())?;
    let additions = additions(model, &probes)?;
    let mut trials: Vec<(&Probe, &Addition)> = probes.iter().zip(&additions).collect();
    trials.retain(|(_, addition)| addition.df() > 0.0);
    if trials.is_empty() {
        return Ok(Curvature::Saturated);
    }
    trials.retain(|(_, addition)| addition.df() < model.df());
    // The likeliest cause comes first, by Schwarz's criterion.
    let price = model.dispersion() * model.n.ln();
    let worth = |(probe, addition): &(&Probe, &Addition)| {
        let is_along_fit = probe.place() == Place::Along(Source::Fit);
        let handicap = if is_along_fit { HANDICAP_OF_FIT } else { 1.0 };
        handicap * addition.gain() - price * addition.df()
    };
    trials.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    let classic_name = if model.has_known_dispersion() {
        "Added-variable score test"
    } else {
        "Added-variable F test"
    };
    let mut closest: Option<Curve> = None;
    for (probe, addition) in trials {
        let least_p = closest.as_ref().map_or(1.0, |curve| curve.evidence.test.p);
        let mut evidence = Evidence {
            name: classic_name,
            test: adjusted(addition.classic_test(model), tried),
            is_adjusted: true,
            matters: addition.gain() >= MATTERS_FROM * probe.yardstick(model),
        };
        // Each guards against the other's weakness, so the larger p-value counts.
        if let Errors::Robust(clusters) = errors
            && (evidence.test.p < least_p || evidence.fails())
        {
            let robust = adjusted(addition.robust_test(model, probe, clusters)?, tried);
            if robust.p > evidence.test.p {
                evidence.name = match clusters {
                    Some(_) => "Added-variable Wald test with clustered errors",
                    None => "Added-variable Wald test with HC2 errors",
                };
                evidence.test = robust;
            }
        }
        let curve = Curve {
            evidence,
            place: probe.place(),
            share: (addition.gain() / model.rss).min(1.0),
        };
        if evidence.fails() {
            return Ok(Curvature::Tested(curve));
        }
        if closest.is_none() || evidence.test.p < least_p {
            closest = Some(curve);
        }
    }
    Ok(closest.map_or(Curvature::Untestable, Curvature::Tested))
}

fn adjusted(test: Test, tried: usize) -> Test {
    let p = bonferroni(test.p, tried as f64);
    Test { p, ..test }
}
