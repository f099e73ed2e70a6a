//! What it takes to fit a model again, in a model file.

use super::kinds::Kinds;
use crate::error::Result;
use crate::formula::stored::{StoredFormula, StoredVariable};
use crate::model::inference::{Hc, StandardErrors};
use crate::model::roles::{Roles, Weights};
use crate::model::spec::Spec;
use crate::stored::{Number, Remarks, Tagged, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub struct StoredSpec {
    formula: StoredFormula,
    weights: Option<StoredWeights>,
    freq: Option<StoredVariable>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    trials: Option<StoredVariable>,
    cluster: Option<StoredVariable>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    second_cluster: Option<StoredVariable>,
    order: Option<StoredVariable>,
    se: StoredErrors,
    level: Number,
    estimator: Tagged,
    search: Option<Tagged>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum StoredWeights {
    Given { variable: StoredVariable },
    Estimated { formula: StoredFormula },
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum StoredErrors {
    Classic,
    Hc { variant: StoredHc },
    Hac { lags: Option<usize> },
    Quasi,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StoredHc {
    Hc0,
    Hc1,
    Hc2,
    Hc3,
}

impl StoredHc {
    pub(super) fn of(hc: Hc) -> Self {
        match hc {
            Hc::Zero => Self::Hc0,
            Hc::One => Self::Hc1,
            Hc::Two => Self::Hc2,
            Hc::Three => Self::Hc3,
        }
    }

    pub(super) fn restore(&self) -> Hc {
        match self {
            Self::Hc0 => Hc::Zero,
            Self::Hc1 => Hc::One,
            Self::Hc2 => Hc::Two,
            Self::Hc3 => Hc::Three,
        }
    }
}

impl StoredErrors {
    fn of(errors: StandardErrors) -> Self {
        match errors {
            StandardErrors::Classic => Self::Classic,
            StandardErrors::Hc(hc) => Self::Hc {
                variant: StoredHc::of(hc),
            },
            StandardErrors::Hac { lags } => Self::Hac { lags },
            StandardErrors::Quasi => Self::Quasi,
        }
    }

    fn restore(&self) -> StandardErrors {
        match self {
            Self::Classic => StandardErrors::Classic,
            Self::Hc { variant } => StandardErrors::Hc(variant.restore()),
            Self::Hac { lags } => StandardErrors::Hac { lags: *lags },
            Self::Quasi => StandardErrors::Quasi,
        }
    }
}

impl StoredWeights {
    fn of(weights: &Weights, remarks: &mut Remarks) -> Self {
        match weights {
            Weights::Given(variable) => Self::Given {
                variable: StoredVariable::of(variable, remarks),
            },
            Weights::Estimated(formula) => Self::Estimated {
                formula: StoredFormula::of(formula, remarks),
            },
        }
    }

    fn restore(&self) -> Result<Weights> {
        Ok(match self {
            Self::Given { variable } => Weights::Given(variable.restore()?),
            Self::Estimated { formula } => Weights::Estimated(Box::new(formula.restore()?)),
        })
    }
}

impl StoredSpec {
    pub fn of(spec: &Spec, remarks: &mut Remarks) -> Result<Self> {
        let roles = &spec.roles;
        let weights = roles.weights.as_ref();
        let search = spec.search.as_ref();
        Ok(Self {
            formula: StoredFormula::of(&spec.formula, remarks),
            weights: weights.map(|weights| StoredWeights::of(weights, remarks)),
            freq: StoredVariable::of_optional(&roles.freq, remarks),
            trials: StoredVariable::of_optional(&roles.trials, remarks),
            cluster: StoredVariable::of_optional(&roles.cluster, remarks),
            second_cluster: StoredVariable::of_optional(&roles.second_cluster, remarks),
            order: StoredVariable::of_optional(&roles.order, remarks),
            se: StoredErrors::of(spec.errors),
            level: Number(spec.level),
            estimator: spec.estimator.store(remarks)?,
            search: search.map(|search| search.store(remarks)).transpose()?,
        })
    }

    pub fn restore(&self, kinds: Kinds) -> Result<Spec> {
        let Number(level) = self.level;
        require(level > 0.0 && level < 1.0, "the level is out of range")?;
        let weights = self.weights.as_ref();
        let search = self.search.as_ref();
        Ok(Spec {
            formula: Arc::new(self.formula.restore()?),
            roles: Roles {
                weights: weights.map(StoredWeights::restore).transpose()?,
                freq: StoredVariable::restore_optional(&self.freq)?,
                trials: StoredVariable::restore_optional(&self.trials)?,
                cluster: StoredVariable::restore_optional(&self.cluster)?,
                second_cluster: StoredVariable::restore_optional(&self.second_cluster)?,
                order: StoredVariable::restore_optional(&self.order)?,
            },
            errors: self.se.restore(),
            level,
            estimator: kinds.estimator(&self.estimator)?,
            search: search.map(|search| kinds.search(search)).transpose()?,
        })
    }
}
