//! Absorbed and random effects, in a model file.

use crate::error::Result;
use crate::formula::stored::{StoredGroupLevels, StoredRecipe};
use crate::model::group_effects::GroupEffects;
use crate::stored::{Numbers, Remarks, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredGroupEffects {
    levels: StoredGroupLevels,
    values: Numbers,
    recipe: Option<StoredRecipe>,
    aliased: Vec<Numbers>,
}

impl StoredGroupEffects {
    pub(super) fn of(effects: &GroupEffects, remarks: &mut Remarks) -> Self {
        let recipe = effects.recipe.as_ref();
        Self {
            levels: StoredGroupLevels::of(&effects.levels, remarks),
            values: Numbers::of(&effects.values),
            recipe: recipe.map(|recipe| StoredRecipe::of(recipe, remarks)),
            aliased: effects.aliased.iter().map(|it| Numbers::of(it)).collect(),
        }
    }

    pub(super) fn restore(&self) -> Result<GroupEffects> {
        let recipe = self.recipe.as_ref().map(StoredRecipe::restore);
        let effects = GroupEffects {
            levels: Arc::new(self.levels.restore()?),
            values: self.values.to_vec(),
            recipe: recipe.transpose()?.map(Arc::new),
            aliased: self.aliased.iter().map(Numbers::to_vec).collect(),
        };
        let count = effects.levels.count();
        let mut aliased = effects.aliased.iter();
        let is_whole = effects.values.len() == count * effects.width()
            && aliased.all(|part| part.is_empty() || part.len() == count);
        require(is_whole, "there is not one effect for each group")?;
        Ok(effects)
    }
}
