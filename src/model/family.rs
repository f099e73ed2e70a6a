//! How a model's function becomes a mean, how the response varies about it, and how a prediction's
//! error is measured.

use statrs::function::gamma::ln_gamma;

/// A certain but wrong prediction counts as having this probability or mean, so that its loss is
/// large and not infinite.
const LEAST_MEAN: f64 = 1e-16;

/// A mean with one minus it, which a probability near 1 would otherwise lose to rounding.
#[derive(Clone, Copy, Debug)]
pub struct Mean {
    pub value: f64,
    pub complement: f64,
}

impl From<f64> for Mean {
    fn from(value: f64) -> Self {
        Self {
            value,
            complement: 1.0 - value,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Identity,
    Logit,
    Log,
}

impl Link {
    pub fn linkfun(self, mean: f64) -> f64 {
        match self {
            Self::Identity => mean,
            Self::Logit => (mean / (1.0 - mean)).ln(),
            Self::Log => mean.ln(),
        }
    }

    pub fn linkinv(self, eta: f64) -> Mean {
        match self {
            Self::Identity => eta.into(),
            Self::Logit => logistic(eta),
            Self::Log => eta.exp().into(),
        }
    }

    /// The derivative of the mean with respect to the linear predictor, where it has this value.
    pub fn mu_eta(self, mean: Mean) -> f64 {
        match self {
            Self::Identity => 1.0,
            Self::Logit => mean.value * mean.complement,
            Self::Log => mean.value,
        }
    }
}

fn logistic(eta: f64) -> Mean {
    let odds_against_likelier = (-eta.abs()).exp();
    let likelier = 1.0 / (1.0 + odds_against_likelier);
    let rarer = odds_against_likelier * likelier;
    if eta >= 0.0 {
        Mean {
            value: likelier,
            complement: rarer,
        }
    } else {
        Mean {
            value: rarer,
            complement: likelier,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    Gaussian,
    Binomial,
    Poisson,
}

/// An end of the response's range, which a mean can approach and never reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    Lower,
    Upper,
}

/// y·log(y / mean), which is zero at y = 0.
fn y_log_ratio(y: f64, mean: f64) -> f64 {
    if y > 0.0 { y * (y / mean).ln() } else { 0.0 }
}

impl Distribution {
    pub fn admits(self, y: f64) -> bool {
        match self {
            Self::Gaussian => true,
            Self::Binomial => y == 0.0 || y == 1.0,
            Self::Poisson => y >= 0.0 && y.fract() == 0.0,
        }
    }

    pub fn boundary(self, y: f64) -> Option<Boundary> {
        match self {
            Self::Binomial if y == 1.0 => Some(Boundary::Upper),
            Self::Binomial | Self::Poisson if y == 0.0 => Some(Boundary::Lower),
            Self::Gaussian | Self::Binomial | Self::Poisson => None,
        }
    }

    /// Whether a text response of two levels can stand for 0 and 1.
    pub fn takes_classes(self) -> bool {
        self == Self::Binomial
    }

    /// Whether the data can vary more than the distribution allows. A 0/1 response cannot.
    pub fn may_be_overdispersed(self) -> bool {
        self == Self::Poisson
    }

    /// A mean near the response, and off the boundary.
    pub fn starting_mean(self, y: f64) -> f64 {
        match self {
            Self::Gaussian => y,
            Self::Binomial => (y + 0.5) / 2.0,
            Self::Poisson => y + 0.1,
        }
    }

    /// Up to the dispersion.
    pub fn variance(self, mean: Mean) -> f64 {
        match self {
            Self::Gaussian => 1.0,
            Self::Binomial => mean.value * mean.complement,
            Self::Poisson => mean.value,
        }
    }

    pub fn residual(self, y: f64, mean: Mean) -> f64 {
        match self {
            Self::Binomial => y * mean.complement - (1.0 - y) * mean.value,
            Self::Gaussian | Self::Poisson => y - mean.value,
        }
    }

    pub fn unit_deviance(self, y: f64, mean: Mean) -> f64 {
        match self {
            Self::Gaussian => (y - mean.value).powi(2),
            Self::Binomial => {
                2.0 * (y_log_ratio(y, mean.value) + y_log_ratio(1.0 - y, mean.complement))
            }
            Self::Poisson => 2.0 * (y_log_ratio(y, mean.value) - (y - mean.value)),
        }
    }

    /// The log-likelihood of a mean equal to the response, at a dispersion of 1.
    pub fn saturated_loglik(self, y: f64) -> f64 {
        match self {
            Self::Gaussian => -std::f64::consts::TAU.ln() / 2.0,
            Self::Binomial => 0.0,
            Self::Poisson => y_log_ratio(y, 1.0) - y - ln_gamma(y + 1.0),
        }
    }

    /// What models of this distribution are ranked by.
    pub fn loss(self) -> Loss {
        match self {
            Self::Gaussian => Loss::SquaredError,
            Self::Binomial => Loss::LogLoss,
            Self::Poisson => Loss::PoissonDeviance,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    SquaredError,
    LogLoss,
    PoissonDeviance,
}

impl Loss {
    /// Missing where either value is.
    pub fn of(self, actual: f64, predicted: f64) -> f64 {
        if (actual - predicted).is_nan() {
            return f64::NAN;
        }
        let bounded = Mean {
            value: predicted.max(LEAST_MEAN),
            complement: (1.0 - predicted).max(LEAST_MEAN),
        };
        match self {
            Self::SquaredError => (actual - predicted).powi(2),
            Self::LogLoss => Distribution::Binomial.unit_deviance(actual, bounded) / 2.0,
            Self::PoissonDeviance => Distribution::Poisson.unit_deviance(actual, bounded),
        }
    }

    /// The name of its mean among a result's fields.
    pub fn field(self) -> &'static str {
        match self {
            Self::SquaredError => "mse",
            Self::LogLoss => "log_loss",
            Self::PoissonDeviance => "deviance",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::SquaredError => "MSE",
            Self::LogLoss => "Log loss",
            Self::PoissonDeviance => "Mean deviance",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    pub fn loss(self) -> Loss {
        self.distribution.loss()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_probability_near_one_keeps_its_distance_from_it() {
        let mean = Link::Logit.linkinv(100.0);
        let residual = Distribution::Binomial.residual(1.0, mean);
        assert_eq!(mean.value, 1.0);
        assert!((residual / (-100f64).exp() - 1.0).abs() < 1e-14);
    }

    #[test]
    fn a_missing_prediction_has_no_loss_and_a_wrong_certainty_a_finite_one() {
        assert!(Loss::LogLoss.of(1.0, f64::NAN).is_nan());
        assert!((Loss::LogLoss.of(1.0, 0.0) - 16.0 * 10f64.ln()).abs() < 1e-12);
        assert!((Loss::LogLoss.of(0.0, 0.5) - 2f64.ln()).abs() < 1e-15);
    }
}
