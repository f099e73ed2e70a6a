//! `tune` in a model file.

use super::search::Tune;
use crate::error::Result;
use crate::model::Search;
use crate::model::stored::{Kinds, Restorer, StoredSpec};
use crate::resample::stored::StoredValidation;
use crate::stored::{Remarks, Store, StoredTable, Tagged, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const KIND: &str = "tune";

pub const RESTORERS: &[Restorer] = &[Restorer::Search(KIND, restore)];

#[derive(Serialize, Deserialize)]
struct StoredTune {
    call: String,
    settings: StoredTable,
    candidates: Vec<StoredSpec>,
    validation: StoredValidation,
}

impl Store for Tune {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged> {
        let mut candidates = Vec::new();
        for spec in &self.candidates {
            candidates.push(StoredSpec::of(spec, remarks)?);
        }
        let stored = StoredTune {
            call: self.call.clone(),
            settings: StoredTable::of(&self.settings),
            candidates,
            validation: StoredValidation::of(&self.validation, remarks),
        };
        Tagged::new(KIND, stored)
    }
}

fn restore(stored: &Tagged, kinds: Kinds) -> Result<Arc<dyn Search>> {
    let stored: StoredTune = stored.fields()?;
    let settings = stored.settings.restore()?;
    let is_paired = settings.height() > 0 && settings.height() == stored.candidates.len();
    require(is_paired, "tune's settings are not those of its candidates")?;
    let candidates = stored.candidates.iter().map(|spec| spec.restore(kinds));
    Ok(Arc::new(Tune {
        settings,
        candidates: candidates.collect::<Result<_>>()?,
        validation: stored.validation.restore()?,
        call: stored.call,
    }))
}
