//! The way from a model's linear predictor to the scale on which a question is asked.

use crate::formula::Inverse;
use crate::model::{Fit, Link, Units};

#[derive(Clone)]
pub struct Scale {
    link: Link,
    /// Undoes a `log` or `sqrt` of the response.
    inverse: Option<Inverse>,
}

/// A prediction, with its derivatives in the linear predictor.
#[derive(Clone, Copy)]
pub(super) struct Prediction {
    pub value: f64,
    pub first: f64,
    pub second: f64,
}

impl Scale {
    /// That of the linear predictor itself.
    pub const LINEAR: Self = Self {
        link: Link::Identity,
        inverse: None,
    };

    /// That of `predict`.
    pub fn of(fit: &Fit, units: Units) -> Self {
        Self {
            link: match units {
                Units::Link => Link::Identity,
                Units::Response | Units::Model => fit.family().link,
            },
            inverse: fit.predictor.response.inverse(units),
        }
    }

    pub(super) fn is_linear(&self) -> bool {
        self.link == Link::Identity && self.inverse.is_none()
    }

    pub(super) fn at(&self, eta: f64) -> Prediction {
        let mean = self.link.linkinv(eta);
        let first = self.link.mu_eta(eta, mean);
        let second = first * self.link.bend(eta, mean);
        let Some(inverse) = &self.inverse else {
            return Prediction {
                value: mean.value,
                first,
                second,
            };
        };
        let [outer_first, outer_second] = inverse.derivatives(mean.value);
        Prediction {
            value: inverse.apply(mean.value),
            first: outer_first * first,
            second: outer_second * first * first + outer_first * second,
        }
    }
}
