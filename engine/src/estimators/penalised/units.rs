//! λ in other tools' units. They divide the squared error or the deviance by 2n, and for least
//! squares glmnet also scales the response.

use crate::estimators::features::{total_weight, weighted_sd};
use crate::model::{Family, Sample};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Own,
    Glmnet,
    Sklearn,
}

/// What other tools' units depend on.
#[derive(Clone, Copy)]
pub struct DataScale {
    /// Σw: both tools scale the weights to a mean of 1 before they divide by n.
    n: f64,
    /// Only for least squares.
    response_sd: Option<f64>,
}

/// The same penalty in other units.
pub struct Conversion {
    /// What to multiply λ by.
    pub factor: f64,
    pub mix: f64,
}

impl DataScale {
    pub fn of(family: Family, sample: &Sample) -> Self {
        if let Some(survey) = &sample.survey {
            return Self {
                n: survey.target.count,
                response_sd: (family == Family::GAUSSIAN).then(|| survey.target.population_sd()),
            };
        }
        let weights = sample.weights();
        Self {
            n: total_weight(weights, sample.rows.len()),
            response_sd: (family == Family::GAUSSIAN)
                .then(|| weighted_sd(&sample.target(), weights)),
        }
    }
}

impl Tool {
    /// What one unit of the tool's L1 and L2 penalties is in rgs's units.
    fn factors(self, mix: f64, DataScale { n, response_sd }: DataScale) -> (f64, f64) {
        match (self, response_sd) {
            (Self::Own, _) => (1.0, 1.0),
            (Self::Glmnet, Some(sd)) if sd > 0.0 => (2.0 * n, n / sd),
            // Its Ridge, unlike its other models, does not divide by n.
            (Self::Sklearn, Some(_)) if mix == 0.0 => (2.0 * n, 1.0),
            (Self::Glmnet | Self::Sklearn, _) => (2.0 * n, n),
        }
    }

    /// From the tool's terms to rgs's.
    pub fn to_own(self, mix: f64, data: DataScale) -> Conversion {
        if self == Self::Own {
            return Conversion { factor: 1.0, mix };
        }
        let (l1, l2) = self.factors(mix, data);
        let factor = l1 * mix + l2 * (1.0 - mix);
        let mix = l1 * mix / factor;
        Conversion { factor, mix }
    }

    /// From rgs's terms to the tool's.
    pub fn equivalent(self, mix: f64, data: DataScale) -> Conversion {
        let (l1, l2) = self.factors(mix, data);
        let factor = mix / l1 + (1.0 - mix) / l2;
        let mix = mix / l1 / factor;
        Conversion { factor, mix }
    }
}
