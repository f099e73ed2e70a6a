//! Absorbed and random effects, in a model file.

use crate::error::Result;
use crate::formula::stored::{StoredGroupLevels, StoredRecipe};
use crate::model::group_effects::{EffectSpread, GroupEffects};
use crate::stored::{Numbers, Remarks, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredGroupEffects {
    levels: StoredGroupLevels,
    values: Numbers,
    recipe: Option<StoredRecipe>,
    aliased: Vec<Numbers>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spread: Option<StoredSpread>,
}

#[derive(Serialize, Deserialize)]
struct StoredSpread {
    between_groups: Numbers,
    given_rows: Numbers,
    taken_up: Numbers,
}

impl StoredSpread {
    fn of(spread: &EffectSpread) -> Self {
        Self {
            between_groups: Numbers::of(&spread.between_groups),
            given_rows: Numbers::of(&spread.given_rows),
            taken_up: Numbers::of(&spread.taken_up),
        }
    }

    fn restore(&self, effects: &GroupEffects) -> Result<EffectSpread> {
        let (size, what) = (effects.width().pow(2), "the random effects' covariance");
        Ok(EffectSpread {
            taken_up: self.taken_up.to_vec(),
            between_groups: self.between_groups.exactly(size, what)?,
            given_rows: self
                .given_rows
                .exactly(size * effects.levels.count(), what)?,
        })
    }
}

impl StoredGroupEffects {
    pub(super) fn of(effects: &GroupEffects, remarks: &mut Remarks) -> Self {
        let recipe = effects.recipe.as_ref();
        Self {
            levels: StoredGroupLevels::of(&effects.levels, remarks),
            values: Numbers::of(&effects.values),
            recipe: recipe.map(|recipe| StoredRecipe::of(recipe, remarks)),
            aliased: effects.aliased.iter().map(|it| Numbers::of(it)).collect(),
            spread: effects.spread.as_ref().map(StoredSpread::of),
        }
    }

    pub(super) fn restore(&self) -> Result<GroupEffects> {
        let recipe = self.recipe.as_ref().map(StoredRecipe::restore);
        let mut effects = GroupEffects {
            levels: Arc::new(self.levels.restore()?),
            values: self.values.to_vec(),
            recipe: recipe.transpose()?.map(Arc::new),
            aliased: self.aliased.iter().map(Numbers::to_vec).collect(),
            spread: None,
        };
        let count = effects.levels.count();
        let mut aliased = effects.aliased.iter();
        let is_whole = effects.values.len() == count * effects.width()
            && aliased.all(|part| part.is_empty() || part.len() == count);
        require(is_whole, "there is not one effect for each group")?;
        let spread = self.spread.as_ref().map(|it| it.restore(&effects));
        effects.spread = spread.transpose()?;
        Ok(effects)
    }
}
