//! One observation's log-likelihood near a value of its linear predictor.

use crate::model::{Distribution, Family, Link, Mean};
use serde::{Deserialize, Serialize};

/// The working residual of a row that is predicted wrongly and with certainty is kept under this, by
/// raising its weight. The gradient, and so the maximum, stays the same.
pub(super) const LARGEST_WORKING_RESIDUAL: f64 = 1e6;
/// A row that is flat where it stands keeps this share of its expected weight, to bound the step.
const LEAST_SHARE_OF_EXPECTED: f64 = 1e-3;

/// Which second derivative a step goes by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Curvature {
    /// Fisher's scoring, and the standard errors.
    Expected,
    /// Newton's method, for a log-likelihood that is concave.
    Observed,
    /// The larger of the two, for where Fisher's steps overshoot.
    Cautious,
}

impl Curvature {
    /// The one that converges soonest.
    pub fn best_for(family: Family) -> Self {
        let is_concave = match family.distribution {
            Distribution::Gaussian => false,
            Distribution::Binomial => family.link != Link::Logit,
            Distribution::Poisson => family.link == Link::Identity,
            Distribution::Gamma | Distribution::NegativeBinomial { .. } => family.link == Link::Log,
        };
        // Under the canonical links, the two are the same.
        if is_concave {
            Self::Observed
        } else {
            Self::Expected
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Linearised {
    /// The derivative of its log-likelihood with respect to the linear predictor.
    pub score: f64,
    /// Minus the second derivative.
    pub weight: f64,
}

impl Linearised {
    /// With the expected weight.
    pub fn at(family: Family, y: f64, eta: f64) -> Self {
        Self::with(Curvature::Expected, family, y, eta)
    }

    pub fn with(curvature: Curvature, family: Family, y: f64, eta: f64) -> Self {
        Self::at_mean(curvature, family, y, eta, family.link.linkinv(eta))
    }

    /// `mean` is that at `eta`.
    #[inline]
    pub(super) fn at_mean(
        curvature: Curvature,
        family: Family,
        y: f64,
        eta: f64,
        mean: Mean,
    ) -> Self {
        let [score, expected, observed] = derivatives(family, y, eta, mean);
        let weight = match curvature {
            Curvature::Expected => expected,
            Curvature::Observed => observed.max(LEAST_SHARE_OF_EXPECTED * expected),
            Curvature::Cautious => observed.max(expected),
        };
        // Only a linear predictor without units has a size that is too large.
        let least_weight = match family.link {
            Link::Identity | Link::Inverse => 0.0,
            _ => score.abs() / LARGEST_WORKING_RESIDUAL,
        };
        Self {
            score,
            weight: weight.max(least_weight),
        }
    }

    pub fn working_residual(self) -> f64 {
        if self.weight > 0.0 {
            self.score / self.weight
        } else {
            0.0
        }
    }
}

/// The score, and the expected and the observed weights.
#[inline]
fn derivatives(family: Family, y: f64, eta: f64, mean: Mean) -> [f64; 3] {
    let Family { distribution, link } = family;
    if let Some(tail) = link.far_tail(eta, mean) {
        let wrong = if eta > 0.0 { 1.0 - y } else { y };
        if wrong == 0.0 {
            return [0.0; 3];
        }
        return [-wrong * tail.hazard.copysign(eta), 0.0, wrong * tail.bend];
    }
    let slope = link.mu_eta(eta, mean);
    let variance = distribution.variance(mean);
    // Both vanish together where the mean underflows.
    let ratio = if variance > 0.0 {
        slope / variance
    } else {
        1.0
    };
    let score = distribution.residual(y, mean) * ratio;
    let expected = slope * ratio;
    let [linear, quadratic] = distribution.variance_coefficients();
    let ratio_growth = link.bend(eta, mean) - ratio * (linear + 2.0 * quadratic * mean.value);
    [score, expected, expected - score * ratio_growth]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_derivatives(family: Family, y: f64, eta: f64) {
        let step = 1e-4;
        let loglik = |shift: f64| -family.unit_deviance(y, eta + shift) / 2.0;
        let first = (loglik(step) - loglik(-step)) / (2.0 * step);
        let second = (loglik(step) - 2.0 * loglik(0.0) + loglik(-step)) / (step * step);
        let [score, _, observed] = derivatives(family, y, eta, family.link.linkinv(eta));
        let is_near = |a: f64, b: f64| (a - b).abs() < 1e-3 * (1.0 + b.abs());
        assert!(is_near(score, first), "{family:?} at {eta}");
        assert!(is_near(observed, -second), "{family:?} at {eta}");
    }

    #[test]
    fn every_family_has_the_derivatives_of_its_deviance() {
        for distribution in Distribution::ALL {
            for &link in distribution.links() {
                let family = Family { distribution, link }.with_theta(2.0);
                assert_derivatives(family, 1.0, link.linkfun(0.3));
            }
        }
    }

    #[test]
    fn so_has_an_outcome_whose_probability_underflows() {
        let distribution = Distribution::Binomial;
        for (link, eta) in [
            (Link::Logit, 900.0),
            (Link::Probit, 50.0),
            (Link::Cloglog, 8.0),
        ] {
            assert_derivatives(Family { distribution, link }, 0.0, eta);
        }
    }
}
