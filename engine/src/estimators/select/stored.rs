//! `select` in a model file.

use super::criterion::Criterion;
use super::hierarchy::Hierarchy;
use super::settings::{Method, Select};
use crate::context::Context;
use crate::error::Result;
use crate::model::stored::{Kinds, Restorer};
use crate::model::{Fit, Purpose, Search, Spec};
use crate::resample::stored::StoredValidation;
use crate::stored::{Number, Remarks, Store, Tagged};
use crate::table::Rows;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const KIND: &str = "select";

pub const RESTORERS: &[Restorer] = &[Restorer::Search(KIND, restore)];

#[derive(Serialize, Deserialize)]
struct StoredSelect {
    method: StoredMethod,
    by: StoredCriterion,
    hierarchy: StoredHierarchy,
    validation: StoredValidation,
    had_holdout: bool,
    size: Option<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredMethod {
    Forward,
    Backward,
    Both,
    Best,
    Corr(Number),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredCriterion {
    Cv,
    Aic,
    Bic,
    Cp,
    AdjR2,
    P(Number),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredHierarchy {
    Strong,
    Weak,
    None,
}

impl StoredSelect {
    fn of(select: &Select, had_holdout: bool, remarks: &mut Remarks) -> Self {
        if had_holdout {
            remarks.unstored_options.insert("holdout");
        }
        Self {
            method: match select.method {
                Method::Forward => StoredMethod::Forward,
                Method::Backward => StoredMethod::Backward,
                Method::Both => StoredMethod::Both,
                Method::Best => StoredMethod::Best,
                Method::Correlation(threshold) => StoredMethod::Corr(Number(threshold)),
            },
            by: match select.criterion {
                Criterion::CrossValidation => StoredCriterion::Cv,
                Criterion::Aic => StoredCriterion::Aic,
                Criterion::Bic => StoredCriterion::Bic,
                Criterion::Cp => StoredCriterion::Cp,
                Criterion::AdjustedR2 => StoredCriterion::AdjR2,
                Criterion::P(alpha) => StoredCriterion::P(Number(alpha)),
            },
            hierarchy: match select.hierarchy {
                Hierarchy::Strong => StoredHierarchy::Strong,
                Hierarchy::Weak => StoredHierarchy::Weak,
                Hierarchy::None => StoredHierarchy::None,
            },
            validation: StoredValidation::of(&select.validation, remarks),
            had_holdout,
            size: select.size,
        }
    }

    fn restore(&self) -> Result<Select> {
        Ok(Select {
            method: match self.method {
                StoredMethod::Forward => Method::Forward,
                StoredMethod::Backward => Method::Backward,
                StoredMethod::Both => Method::Both,
                StoredMethod::Best => Method::Best,
                StoredMethod::Corr(limit) => Method::Correlation(limit.share("threshold")?),
            },
            criterion: match self.by {
                StoredCriterion::Cv => Criterion::CrossValidation,
                StoredCriterion::Aic => Criterion::Aic,
                StoredCriterion::Bic => Criterion::Bic,
                StoredCriterion::Cp => Criterion::Cp,
                StoredCriterion::AdjR2 => Criterion::AdjustedR2,
                StoredCriterion::P(alpha) => Criterion::P(alpha.share("alpha")?),
            },
            hierarchy: match self.hierarchy {
                StoredHierarchy::Strong => Hierarchy::Strong,
                StoredHierarchy::Weak => Hierarchy::Weak,
                StoredHierarchy::None => Hierarchy::None,
            },
            validation: self.validation.restore()?,
            holdout: None,
            size: self.size,
            takes_shortcuts: true,
        })
    }
}

impl Store for Select {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged> {
        let had_holdout = self.holdout.is_some();
        Tagged::new(KIND, StoredSelect::of(self, had_holdout, remarks))
    }
}

fn restore(stored: &Tagged, _: Kinds) -> Result<Arc<dyn Search>> {
    let stored: StoredSelect = stored.fields()?;
    let select = stored.restore()?;
    if stored.had_holdout {
        return Ok(Arc::new(WithoutHoldout(select)));
    }
    Ok(Arc::new(select))
}

/// A selection that was scored on a table which its file leaves out.
struct WithoutHoldout(Select);

impl Search for WithoutHoldout {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn run(&self, _: &Spec, _: &Rows, _: Purpose, _: &Context) -> Result<Fit> {
        refuse!("this model was selected on a holdout= table, which its file does not hold";
            "type the call of select again, with holdout= of its own")
    }
}

impl Store for WithoutHoldout {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged> {
        Tagged::new(KIND, StoredSelect::of(&self.0, true, remarks))
    }
}
