//! A distribution with its link, and how a prediction's error is measured.

use super::distribution::{Boundary, Distribution};
use super::link::{Link, Mean};
use serde::{Deserialize, Serialize};

/// A certain but wrong prediction counts as having this probability or mean, so that its loss is
/// large and not infinite.
pub const LEAST_MEAN: f64 = 1e-16;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Loss {
    SquaredError,
    /// Of one trial.
    LogLoss,
    PoissonDeviance,
    GammaDeviance,
    /// What the quantile `tau` makes least.
    Check {
        tau: f64,
    },
}

impl Loss {
    /// Missing where either value is.
    pub fn of(self, actual: f64, predicted: f64) -> f64 {
        let error = actual - predicted;
        if error.is_nan() {
            return f64::NAN;
        }
        let mean = Mean::from(predicted.max(LEAST_MEAN));
        match self {
            Self::SquaredError => error * error,
            Self::LogLoss => {
                let surprise = |share: f64, probability: f64| match share {
                    0.0 => 0.0,
                    _ => -share * probability.clamp(LEAST_MEAN, 1.0).ln(),
                };
                surprise(actual, predicted) + surprise(1.0 - actual, 1.0 - predicted)
            }
            Self::PoissonDeviance => Distribution::Poisson.unit_deviance(actual, mean),
            Self::GammaDeviance => Distribution::Gamma.unit_deviance(actual.max(LEAST_MEAN), mean),
            Self::Check { tau } => error * (tau - f64::from(error < 0.0)),
        }
    }

    /// The name of its mean among a result's fields.
    pub fn field(self) -> &'static str {
        match self {
            Self::SquaredError => "mse",
            Self::LogLoss => "log_loss",
            Self::PoissonDeviance | Self::GammaDeviance => "deviance",
            Self::Check { .. } => "check_loss",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::SquaredError => "MSE",
            Self::LogLoss => "Log loss",
            Self::PoissonDeviance | Self::GammaDeviance => "Mean deviance",
            Self::Check { .. } => "Check loss",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Family {
    pub distribution: Distribution,
    pub link: Link,
}

impl Family {
    pub const GAUSSIAN: Self = Self {
        distribution: Distribution::Gaussian,
        link: Link::Identity,
    };
    pub const LOGISTIC: Self = Self {
        distribution: Distribution::Binomial,
        link: Link::Logit,
    };
    pub const POISSON: Self = Self {
        distribution: Distribution::Poisson,
        link: Link::Log,
    };

    pub fn mean(self, eta: f64) -> f64 {
        self.link.linkinv(eta).value
    }

    /// One observation's part in the deviance; infinite where it could not have that mean.
    #[inline]
    pub fn unit_deviance(self, y: f64, eta: f64) -> f64 {
        self.deviance_at_mean(y, eta, self.link.linkinv(eta))
    }

    /// The same, with the mean at `eta` at hand.
    #[inline]
    pub fn deviance_at_mean(self, y: f64, eta: f64, mean: Mean) -> f64 {
        if let Some(tail) = self.link.far_tail(eta, mean) {
            let wrong = if eta > 0.0 { 1.0 - y } else { y };
            if wrong == 0.0 {
                return 0.0;
            }
            return 2.0 * (wrong * tail.surprise - Loss::LogLoss.of(y, y));
        }
        let deviance = self.distribution.unit_deviance(y, mean);
        if self.distribution.admits_mean(mean) && !deviance.is_nan() {
            deviance
        } else {
            f64::INFINITY
        }
    }

    /// The end of the range that the response is at, if a finite linear predictor gives that mean.
    #[inline]
    pub fn reachable_edge(self, y: f64) -> Option<Boundary> {
        let edge = self.distribution.boundary(y)?;
        let is_reachable = matches!(
            (self.link, edge),
            (Link::Identity, _) | (Link::Log, Boundary::Upper)
        );
        is_reachable.then_some(edge)
    }

    /// The sign of the infinite linear predictor that fits this response exactly, if one does.
    #[inline]
    pub fn escape(self, y: f64) -> Option<f64> {
        let sign = self.distribution.boundary(y)?.sign();
        self.reachable_edge(y)
            .is_none()
            .then_some(sign * self.link.direction())
    }

    /// What the exponential of a coefficient is, if it is anything: "odds ratio".
    pub fn ratio(self) -> Option<&'static str> {
        match (self.link, self.distribution) {
            (Link::Logit, _) => Some("odds ratio"),
            (Link::Cloglog, _) => Some("hazard ratio"),
            (Link::Log, Distribution::Binomial) => Some("risk ratio"),
            (Link::Log, Distribution::Gaussian | Distribution::Gamma) => Some("mean ratio"),
            (Link::Log, _) => Some("rate ratio"),
            (Link::Identity | Link::Inverse | Link::Probit, _) => None,
        }
    }

    /// What its models are ranked by. That of counts does not depend on θ, which each fit
    /// estimates anew, and which would lower the deviance of a fit by making it vaguer.
    pub fn loss(self) -> Loss {
        match self.distribution {
            Distribution::Gaussian => Loss::SquaredError,
            Distribution::Binomial => Loss::LogLoss,
            Distribution::Poisson | Distribution::NegativeBinomial { .. } => Loss::PoissonDeviance,
            Distribution::Gamma => Loss::GammaDeviance,
        }
    }

    /// A negative binomial with this θ. Any other family stays as it is.
    pub fn with_theta(mut self, value: f64) -> Self {
        if let Distribution::NegativeBinomial { theta } = &mut self.distribution {
            *theta = value;
        }
        self
    }

    /// Without what a fit estimated.
    pub fn as_asked(self) -> Self {
        self.with_theta(f64::INFINITY)
    }

    /// "family=binomial, link=probit", with no link if it is the usual one.
    pub fn options(self) -> String {
        let family = format!("family={}", self.distribution.word());
        if self.link == self.distribution.links()[0] {
            return family;
        }
        format!("{family}, link={}", self.link.word())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_prediction_has_no_loss_and_a_wrong_certainty_a_finite_one() {
        assert!(Loss::LogLoss.of(1.0, f64::NAN).is_nan());
        assert!((Loss::LogLoss.of(1.0, 0.0) - 16.0 * 10f64.ln()).abs() < 1e-12);
        assert!((Loss::LogLoss.of(0.0, 0.5) - 2f64.ln()).abs() < 1e-15);
    }

    #[test]
    fn the_check_loss_weighs_the_two_sides_by_tau() {
        let loss = Loss::Check { tau: 0.75 };
        assert_eq!([loss.of(4.0, 0.0), loss.of(0.0, 4.0)], [3.0, 1.0]);
    }
}
