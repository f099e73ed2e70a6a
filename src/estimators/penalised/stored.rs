//! `ridge`, `lasso` and `enet` in a model file.

use super::settings::Penalised;
use super::units::Tool;
use crate::error::Result;
use crate::model::Estimator;
use crate::model::stored::Restorer;
use crate::resample::stored::StoredValidation;
use crate::stored::{Number, Remarks, Store, Tagged};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const KIND: &str = "penalised";

pub const RESTORERS: &[Restorer] = &[Restorer::Estimator(KIND, restore)];

#[derive(Serialize, Deserialize)]
struct StoredPenalised {
    mix: Number,
    lambdas: Vec<Number>,
    units: StoredUnits,
    standardize: bool,
    validation: StoredValidation,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredUnits {
    Rgs,
    Glmnet,
    Sklearn,
}

impl Store for Penalised {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged> {
        let stored = StoredPenalised {
            mix: Number(self.mix),
            lambdas: self.lambdas.iter().copied().map(Number).collect(),
            units: match self.tool {
                Tool::Own => StoredUnits::Rgs,
                Tool::Glmnet => StoredUnits::Glmnet,
                Tool::Sklearn => StoredUnits::Sklearn,
            },
            standardize: self.standardise,
            validation: StoredValidation::of(&self.validation, remarks),
        };
        Tagged::new(KIND, stored)
    }
}

fn restore(stored: &Tagged) -> Result<Arc<dyn Estimator>> {
    let stored: StoredPenalised = stored.fields()?;
    let lambdas = stored.lambdas.iter().map(|it| it.not_negative("lambda"));
    Ok(Arc::new(Penalised {
        mix: stored.mix.share("mix")?,
        lambdas: lambdas.collect::<Result<_>>()?,
        tool: match stored.units {
            StoredUnits::Rgs => Tool::Own,
            StoredUnits::Glmnet => Tool::Glmnet,
            StoredUnits::Sklearn => Tool::Sklearn,
        },
        standardise: stored.standardize,
        validation: stored.validation.restore()?,
    }))
}
