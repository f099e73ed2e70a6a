//! What the exponential of a coefficient means.

use crate::model::{Distribution, Fit, Link, Units};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ratio {
    Odds,
    Hazards,
    Risks,
    Rates,
    Means,
    /// Of a model of `log(y)`.
    GeometricMeans,
}

impl Ratio {
    /// `None` where it means nothing.
    pub fn of(model: &Fit) -> Option<Self> {
        model.coefficients()?;
        let family = model.family();
        let inverse = model.predictor.response.inverse(Units::Response);
        let is_natural_log = inverse.and_then(|inverse| inverse.log_base()) == Some(1.0);
        match family.link {
            Link::Logit => Some(Self::Odds),
            Link::Cloglog => Some(Self::Hazards),
            Link::Log if family.distribution == Distribution::Binomial => Some(Self::Risks),
            Link::Log if family.distribution.is_of_counts() => Some(Self::Rates),
            Link::Log => Some(Self::Means),
            link => (link == Link::Identity && is_natural_log).then_some(Self::GeometricMeans),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Odds => "odds ratios",
            Self::Hazards => "hazard ratios",
            Self::Risks => "risk ratios",
            Self::Rates => "rate ratios",
            Self::Means => "ratios of means",
            Self::GeometricMeans => "ratios of geometric means",
        }
    }

    /// What the exponential of the intercept is, since it is no ratio.
    pub fn baseline(self) -> &'static str {
        match self {
            Self::Odds => "odds",
            Self::Hazards => "hazard",
            Self::Risks => "risk",
            Self::Rates => "rate",
            Self::Means => "mean",
            Self::GeometricMeans => "geometric mean",
        }
    }
}
