//! What an iteration maximises, and how far it has come.

use super::linearised::{Curvature, Linearised};
use crate::model::Family;
use serde::{Deserialize, Serialize};

/// What is being maximised, and how.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Objective {
    pub family: Family,
    pub curvature: Curvature,
    /// A response on an edge that its mean can reach is moved in by this much. That adds a
    /// logarithmic barrier to the likelihood, which keeps the mean inside.
    pub margin: f64,
    /// The size of a typical linear predictor.
    pub unit: f64,
}

impl Objective {
    pub fn response(&self, y: f64) -> f64 {
        if self.margin == 0.0 {
            return y;
        }
        let edge = self.family.reachable_edge(y);
        edge.map_or(y, |edge| y - edge.sign() * self.margin)
    }

    pub fn linearised(&self, y: f64, eta: f64) -> Linearised {
        Linearised::with(self.curvature, self.family, self.response(y), eta)
    }

    /// Whether Fisher's scoring is Newton's method.
    pub fn is_quadratic(&self) -> bool {
        [Family::LOGISTIC, Family::POISSON].contains(&self.family)
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Totals {
    /// Not finite if some row could not have its mean.
    pub deviance: f64,
    pub pearson: f64,
}
