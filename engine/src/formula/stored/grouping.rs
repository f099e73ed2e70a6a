//! Groupings and their levels in a model file.

use super::variable::{StoredVariable, restore_all, store_all};
use crate::error::Result;
use crate::formula::grouping::{GroupLevels, Grouping};
use crate::stored::{Remarks, StoredVector, require};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct StoredGrouping(Vec<StoredVariable>);

impl StoredGrouping {
    pub(super) fn of(grouping: &Grouping, remarks: &mut Remarks) -> Self {
        Self(store_all(&grouping.keys, remarks))
    }

    pub(super) fn restore(&self) -> Result<Grouping> {
        require(!self.0.is_empty(), "a grouping has no key")?;
        Ok(Grouping::new(restore_all(&self.0)?))
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredGroupLevels {
    grouping: StoredGrouping,
    values: Vec<StoredVector>,
}

impl StoredGroupLevels {
    pub fn of(levels: &GroupLevels, remarks: &mut Remarks) -> Self {
        Self {
            grouping: StoredGrouping::of(&levels.grouping, remarks),
            values: levels.values.iter().map(StoredVector::of).collect(),
        }
    }

    pub fn restore(&self) -> Result<GroupLevels> {
        let values = self.values.iter().map(StoredVector::restore);
        let levels = GroupLevels {
            grouping: self.grouping.restore()?,
            values: values.collect::<Result<_>>()?,
        };
        let keys = &levels.values;
        let ascends = |level: usize| {
            let order = levels.order(level - 1, |key| keys[key].values()[level]);
            order.is_some_and(|order| order.is_lt())
        };
        let is_sound = keys.len() == levels.grouping.keys.len()
            && keys.iter().all(|key| key.len() == levels.count())
            && (1..levels.count()).all(ascends);
        require(is_sound, "the groups are not in order")?;
        Ok(levels)
    }
}
