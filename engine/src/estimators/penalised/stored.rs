//! `ridge`, `lasso` and `enet` in a model file.

use super::settings::Penalised;
use super::units::Tool;
use crate::error::Result;
use crate::model::stored::{Restorer, StoredFamily};
use crate::model::{Estimator, Family};
use crate::resample::stored::StoredValidation;
use crate::stored::{Number, Remarks, Store, Tagged};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const KIND: &str = "penalised";

pub const RESTORERS: &[Restorer] = &[Restorer::Estimator(KIND, restore)];

#[derive(Serialize, Deserialize)]
struct StoredPenalised {
    /// `None` for least squares.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    family: Option<StoredFamily>,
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
            family: (self.family != Family::GAUSSIAN).then(|| StoredFamily::of(self.family)),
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
        family: stored
            .family
            .as_ref()
            .map_or(Ok(Family::GAUSSIAN), StoredFamily::restore)?,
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
