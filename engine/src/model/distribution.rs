//! How the response varies about its mean.

use super::link::{Link, Mean};
use crate::numeric::gamma::stirling_remainder;
use serde::{Deserialize, Serialize};
use statrs::function::gamma::ln_gamma;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Distribution {
    Gaussian,
    /// Of the share of a row's trials that succeed.
    Binomial,
    Poisson,
    Gamma,
    /// With the variance μ + μ²/θ. At an infinite θ it is Poisson's.
    NegativeBinomial {
        theta: f64,
    },
}

/// An end of the response's range, which a mean can approach and never reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    Lower,
    Upper,
}

impl Boundary {
    /// Of the way from the mean to it.
    pub fn sign(self) -> f64 {
        match self {
            Self::Lower => -1.0,
            Self::Upper => 1.0,
        }
    }
}

/// y·log(y / mean), which is zero at y = 0.
#[inline]
fn y_log_ratio(y: f64, mean: f64) -> f64 {
    if y > 0.0 { y * (y / mean).ln() } else { 0.0 }
}

impl Distribution {
    /// The negative binomial before θ is estimated.
    pub const NEGBIN: Self = Self::NegativeBinomial {
        theta: f64::INFINITY,
    };
    pub const ALL: [Self; 5] = [
        Self::Gaussian,
        Self::Binomial,
        Self::Poisson,
        Self::Gamma,
        Self::NEGBIN,
    ];

    /// As it is typed after `family=`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Gaussian => "gaussian",
            Self::Binomial => "binomial",
            Self::Poisson => "poisson",
            Self::Gamma => "gamma",
            Self::NegativeBinomial { .. } => "negbin",
        }
    }

    /// The links that it can have, the usual one first.
    pub fn links(self) -> &'static [Link] {
        use Link::{Cloglog, Identity, Inverse, Log, Logit, Probit};
        match self {
            Self::Gaussian => &[Identity, Log, Inverse],
            Self::Binomial => &[Logit, Probit, Cloglog, Log, Identity],
            Self::Poisson | Self::Gamma | Self::NegativeBinomial { .. } => {
                &[Log, Identity, Inverse]
            }
        }
    }

    pub fn theta(self) -> Option<f64> {
        match self {
            Self::NegativeBinomial { theta } => Some(theta),
            _ => None,
        }
    }

    pub fn is_of_counts(self) -> bool {
        matches!(self, Self::Poisson | Self::NegativeBinomial { .. })
    }

    /// Whether its variance has a factor that is estimated from the residuals.
    pub fn has_dispersion(self) -> bool {
        matches!(self, Self::Gaussian | Self::Gamma)
    }

    /// Whether one observation can be this.
    pub fn admits(self, y: f64) -> bool {
        match self {
            Self::Gaussian => true,
            Self::Binomial => y == 0.0 || y == 1.0,
            Self::Poisson | Self::NegativeBinomial { .. } => y >= 0.0 && y.fract() == 0.0,
            Self::Gamma => y > 0.0,
        }
    }

    /// Whether its mean can be this, or come as near as it likes.
    #[inline]
    pub fn admits_mean(self, mean: Mean) -> bool {
        match self {
            Self::Gaussian => true,
            Self::Binomial => mean.value >= 0.0 && mean.complement >= 0.0,
            Self::Poisson | Self::Gamma | Self::NegativeBinomial { .. } => mean.value >= 0.0,
        }
    }

    pub fn boundary(self, y: f64) -> Option<Boundary> {
        match self {
            Self::Gaussian | Self::Gamma => None,
            Self::Binomial if y == 1.0 => Some(Boundary::Upper),
            _ => (y == 0.0).then_some(Boundary::Lower),
        }
    }

    /// A mean near the response, and off the boundary.
    pub fn starting_mean(self, y: f64) -> f64 {
        match self {
            Self::Gaussian | Self::Gamma => y,
            Self::Binomial => (y + 0.5) / 2.0,
            Self::Poisson | Self::NegativeBinomial { .. } => y + 0.1,
        }
    }

    /// Up to the dispersion.
    #[inline]
    pub fn variance(self, mean: Mean) -> f64 {
        match self {
            Self::Gaussian => 1.0,
            Self::Binomial => mean.value * mean.complement,
            Self::Poisson => mean.value,
            Self::Gamma => mean.value * mean.value,
            Self::NegativeBinomial { theta } => mean.value * (1.0 + mean.value / theta),
        }
    }

    /// The coefficients of μ and of μ² in the variance.
    pub fn variance_coefficients(self) -> [f64; 2] {
        match self {
            Self::Gaussian => [0.0, 0.0],
            Self::Binomial => [1.0, -1.0],
            Self::Poisson => [1.0, 0.0],
            Self::Gamma => [0.0, 1.0],
            Self::NegativeBinomial { theta } => [1.0, theta.recip()],
        }
    }

    #[inline]
    pub fn residual(self, y: f64, mean: Mean) -> f64 {
        match self {
            Self::Binomial => y * mean.complement - (1.0 - y) * mean.value,
            _ => y - mean.value,
        }
    }

    #[inline]
    pub fn unit_deviance(self, y: f64, mean: Mean) -> f64 {
        let excess = y - mean.value;
        let half = match self {
            Self::Gaussian => excess * excess / 2.0,
            Self::Binomial => y_log_ratio(y, mean.value) + y_log_ratio(1.0 - y, mean.complement),
            Self::Gamma => excess / mean.value - (y / mean.value).ln(),
            Self::NegativeBinomial { theta } if theta.is_finite() => {
                y_log_ratio(y, mean.value) - (y + theta) * (excess / (mean.value + theta)).ln_1p()
            }
            Self::Poisson | Self::NegativeBinomial { .. } => y_log_ratio(y, mean.value) - excess,
        };
        2.0 * half
    }

    /// The log-likelihood of one observation whose mean equals it. Only a distribution that has a
    /// dispersion reads `dispersion`.
    pub fn saturated_loglik(self, y: f64, dispersion: f64) -> f64 {
        let normal = || -(std::f64::consts::TAU * dispersion).ln() / 2.0;
        let poisson = || y_log_ratio(y, 1.0) - y - ln_gamma(y + 1.0);
        match self {
            Self::Gaussian => normal(),
            Self::Binomial => 0.0,
            Self::Poisson => poisson(),
            Self::Gamma => normal() - y.ln() - stirling_remainder(dispersion.recip()),
            Self::NegativeBinomial { theta } => {
                let remainders = stirling_remainder(theta + y) - stirling_remainder(theta);
                poisson() - (y / theta).ln_1p() / 2.0 + remainders
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loglik(distribution: Distribution, y: f64, mean: f64, dispersion: f64) -> f64 {
        let deviance = distribution.unit_deviance(y, mean.into());
        distribution.saturated_loglik(y, dispersion) - deviance / (2.0 * dispersion)
    }

    #[test]
    fn likelihoods_are_those_of_the_densities() {
        // The geometric distribution with mean 1, and the exponential with mean 2.
        let geometric = Distribution::NegativeBinomial { theta: 1.0 };
        assert!((loglik(geometric, 3.0, 1.0, 1.0) + 4.0 * 2f64.ln()).abs() < 1e-12);
        assert!((loglik(Distribution::Gamma, 3.0, 2.0, 1.0) + 1.5 + 2f64.ln()).abs() < 1e-12);
    }

    #[test]
    fn the_negative_binomial_tends_to_poisson() {
        let poisson = loglik(Distribution::Poisson, 3.0, 1.5, 1.0);
        for theta in [1e12, f64::INFINITY] {
            let near = loglik(Distribution::NegativeBinomial { theta }, 3.0, 1.5, 1.0);
            assert!((near - poisson).abs() < 1e-11);
        }
    }
}
