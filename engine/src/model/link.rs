//! How a model's function becomes a mean.

use crate::numeric::distributions::{normal_quantile, normal_tail};
use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;

/// A probability under this is near to underflow, and is worked with by its logarithm.
const FAR_TAIL: f64 = 1e-280;

/// The rarer outcome, where its probability is too small to hold.
pub struct Tail {
    /// Minus the logarithm of that probability.
    pub surprise: f64,
    /// The surprise's first two derivatives, away from a linear predictor of zero.
    pub hazard: f64,
    pub bend: f64,
}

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

impl Mean {
    /// Of a link that is symmetric about a probability of one half.
    #[inline]
    fn on_side_of(eta: f64, likelier: f64, rarer: f64) -> Self {
        let (value, complement) = if eta >= 0.0 {
            (likelier, rarer)
        } else {
            (rarer, likelier)
        };
        Self { value, complement }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Link {
    Identity,
    Log,
    Inverse,
    Logit,
    Probit,
    Cloglog,
}

impl Link {
    pub const ALL: [Self; 6] = [
        Self::Identity,
        Self::Log,
        Self::Inverse,
        Self::Logit,
        Self::Probit,
        Self::Cloglog,
    ];

    /// As it is typed after `link=`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Identity => "identity",
            Self::Log => "log",
            Self::Inverse => "inverse",
            Self::Logit => "logit",
            Self::Probit => "probit",
            Self::Cloglog => "cloglog",
        }
    }

    /// As in "on the log-odds scale".
    pub fn scale(self) -> &'static str {
        match self {
            Self::Logit => "log-odds",
            Self::Cloglog => "complementary log-log",
            _ => self.word(),
        }
    }

    /// Whether every mean that it gives is between 0 and 1.
    pub fn gives_probabilities(self) -> bool {
        matches!(self, Self::Logit | Self::Probit | Self::Cloglog)
    }

    /// −1 if the mean falls as the linear predictor rises, and else 1.
    pub fn direction(self) -> f64 {
        if self == Self::Inverse { -1.0 } else { 1.0 }
    }

    pub fn linkfun(self, mean: f64) -> f64 {
        match self {
            Self::Identity => mean,
            Self::Log => mean.ln(),
            Self::Inverse => mean.recip(),
            Self::Logit => (mean / (1.0 - mean)).ln(),
            Self::Probit => normal_quantile(mean),
            Self::Cloglog => (-(-mean).ln_1p()).ln(),
        }
    }

    #[inline]
    pub fn linkinv(self, eta: f64) -> Mean {
        match self {
            Self::Identity => eta.into(),
            Self::Log => eta.exp().into(),
            Self::Inverse => eta.recip().into(),
            Self::Logit => {
                let odds_against_likelier = (-eta.abs()).exp();
                let likelier = 1.0 / (1.0 + odds_against_likelier);
                Mean::on_side_of(eta, likelier, odds_against_likelier * likelier)
            }
            Self::Probit => {
                let rarer = normal_tail(eta.abs());
                Mean::on_side_of(eta, 1.0 - rarer, rarer)
            }
            Self::Cloglog => {
                let hazard = eta.exp();
                Mean {
                    value: -(-hazard).exp_m1(),
                    complement: (-hazard).exp(),
                }
            }
        }
    }

    /// The derivative of the mean with respect to the linear predictor. `mean` is that at `eta`.
    #[inline]
    pub fn mu_eta(self, eta: f64, mean: Mean) -> f64 {
        match self {
            Self::Identity => 1.0,
            Self::Log => mean.value,
            Self::Inverse => -mean.value * mean.value,
            Self::Logit => mean.value * mean.complement,
            Self::Probit => (-eta * eta / 2.0).exp() / TAU.sqrt(),
            Self::Cloglog => (eta - eta.exp()).exp(),
        }
    }

    /// `None` unless the link gives probabilities, and that at `eta` is all but 0 or 1.
    #[inline]
    pub fn far_tail(self, eta: f64, mean: Mean) -> Option<Tail> {
        if !self.gives_probabilities() || mean.value.min(mean.complement) >= FAR_TAIL {
            return None;
        }
        let size = eta.abs();
        let [surprise, hazard, bend] = match self {
            Self::Probit => {
                // Laplace's continued fraction for Mills's ratio.
                let hazard = size + 1.0 / (size + 2.0 / (size + 3.0 / (size + 4.0 / size)));
                [size * size / 2.0 + (hazard * TAU.sqrt()).ln(), hazard, 1.0]
            }
            Self::Cloglog if eta > 0.0 => [eta.exp(); 3],
            _ => [size, 1.0, 0.0],
        };
        Some(Tail {
            surprise,
            hazard,
            bend,
        })
    }

    /// The second derivative of the mean over the first.
    #[inline]
    pub fn bend(self, eta: f64, mean: Mean) -> f64 {
        match self {
            Self::Identity => 0.0,
            Self::Log => 1.0,
            Self::Inverse => -2.0 * mean.value,
            Self::Logit => mean.complement - mean.value,
            Self::Probit => -eta,
            Self::Cloglog => (-eta.exp_m1()).max(f64::MIN),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_link_undoes_its_inverse_and_knows_its_derivatives() {
        let (eta, step) = (0.7, 1e-4);
        for link in Link::ALL {
            let [below, at, above] = [eta - step, eta, eta + step].map(|it| link.linkinv(it));
            let first = (above.value - below.value) / (2.0 * step);
            let second = (above.value - 2.0 * at.value + below.value) / (step * step);
            assert!((link.linkfun(at.value) - eta).abs() < 1e-9, "{link:?}");
            assert!((link.mu_eta(eta, at) - first).abs() < 1e-6, "{link:?}");
            assert!(
                (link.bend(eta, at) - second / first).abs() < 1e-5,
                "{link:?}"
            );
        }
    }

    #[test]
    fn a_probability_near_one_keeps_its_distance_from_it() {
        let mean = Link::Logit.linkinv(100.0);
        assert_eq!(mean.value, 1.0);
        assert!((mean.complement / (-100f64).exp() - 1.0).abs() < 1e-14);
    }
}
