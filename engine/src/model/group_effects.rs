//! The effects of one grouping's levels, absorbed or random, which a prediction adds.

use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::formula::{GroupLevels, Recipe, Unseen};
use crate::numeric::linear::whole_column;
use crate::table::Rows;
use crate::words::listed;
use std::sync::Arc;

#[derive(Clone)]
pub struct GroupEffects {
    pub levels: Arc<GroupLevels>,
    /// Level after level, with [`Self::width`] for each. Zero is the average group.
    pub values: Vec<f64>,
    /// The columns that random effects multiply. Absorbed effects have none.
    pub recipe: Option<Arc<Recipe>>,
    /// For each direction of the coefficients' null space, this grouping's part in the absorbed
    /// effects that equal it on the fitted rows. Empty where it has no part.
    pub aliased: Vec<Vec<f64>>,
    /// Of random effects.
    pub spread: Option<EffectSpread>,
}

/// The uncertainty of one random term's effects.
#[derive(Clone)]
pub struct EffectSpread {
    /// Their covariance.
    pub between_groups: Vec<f64>,
    /// Level after level: what is left of it by that level's rows, were all else known.
    pub given_rows: Vec<f64>,
    /// Level after level and slot after slot: how much of an error in that coefficient each predicted
    /// effect makes up for. At most one term of a model has it; in the others it is empty.
    pub taken_up: Vec<f64>,
}

/// The columns that a random term's effects multiply.
pub fn effect_columns(recipe: &Recipe, rows: &Rows, context: &Context) -> Result<Vec<Vec<f64>>> {
    let slots = recipe.layout.slots;
    require_memory(slots as f64 * rows.len() as f64, "the random effects")?;
    let design = recipe.apply(rows, context)?;
    let column = |slot| whole_column(&design, slot);
    recipe.coefficient_slots().map(column).collect()
}

impl GroupEffects {
    pub fn absorbed(levels: Arc<GroupLevels>, values: Vec<f64>) -> Self {
        Self {
            levels,
            values,
            recipe: None,
            aliased: Vec::new(),
            spread: None,
        }
    }

    pub fn random(levels: Arc<GroupLevels>, recipe: Arc<Recipe>, values: Vec<f64>) -> Self {
        Self {
            recipe: Some(recipe),
            ..Self::absorbed(levels, values)
        }
    }

    pub fn is_absorbed(&self) -> bool {
        self.recipe.is_none()
    }

    pub fn width(&self) -> usize {
        let recipe = self.recipe.as_ref();
        recipe.map_or(1, |recipe| recipe.coefficient_slots().len())
    }

    /// Each row's level; `None` if their table does not say which group a row is in.
    pub fn codes_of(&self, rows: &Rows) -> Result<Option<Vec<Option<u32>>>> {
        let is_told = self.levels.grouping.applies_to(&rows.table);
        is_told.then(|| self.levels.codes_of(rows)).transpose()
    }

    /// Clears the marks of the rows for which it has no effect to give. A group that was never seen
    /// has no absorbed effect, and a random one of zero.
    pub(super) fn mark_unusable(
        &self,
        rows: &Rows,
        unseen: Unseen,
        is_usable: &mut [bool],
        context: &Context,
    ) -> Result<()> {
        if !self.levels.grouping.applies_to(&rows.table) {
            return Ok(());
        }
        if let Some(recipe) = &self.recipe {
            for (mark, is_complete) in is_usable
                .iter_mut()
                .zip(recipe.usable(rows, unseen, context)?)
            {
                *mark &= is_complete;
            }
            return Ok(());
        }
        for (position, code) in self.levels.codes_of(rows)?.into_iter().enumerate() {
            if code.is_none() && is_usable[position] && unseen == Unseen::Error {
                self.require_missing(&rows.at([position]))?;
            }
            is_usable[position] &= code.is_some();
        }
        Ok(())
    }

    /// For a row that has no level.
    fn require_missing(&self, row: &Rows) -> Result<()> {
        let grouping = &self.levels.grouping;
        let mut keys = Vec::new();
        for key in &grouping.keys {
            let value = key.node().per_row(row)?;
            if value.is_all_missing() {
                return Ok(());
            }
            keys.push(value.key_label(&key.typed, 0));
        }
        refuse!("row {} has {}, a group whose effect the model did not estimate",
            row.id(0) + 1, listed(keys);
            "unseen=missing gives such rows no prediction; a table without {} gets the average \
             group's", grouping.typed())
    }

    /// Adds each row's effect. The rows must be usable.
    pub fn add_to(&self, rows: &Rows, totals: &mut [f64], context: &Context) -> Result<()> {
        let Some(codes) = self.codes_of(rows)? else {
            return Ok(());
        };
        let Some(recipe) = &self.recipe else {
            for (total, code) in totals.iter_mut().zip(codes) {
                *total += code.map_or(f64::NAN, |code| self.values[code as usize]);
            }
            return Ok(());
        };
        let width = self.width();
        for (effect, column) in effect_columns(recipe, rows, context)?.iter().enumerate() {
            for ((total, code), value) in totals.iter_mut().zip(&codes).zip(column) {
                if let Some(code) = code {
                    *total += value * self.values[*code as usize * width + effect];
                }
            }
        }
        Ok(())
    }
}
