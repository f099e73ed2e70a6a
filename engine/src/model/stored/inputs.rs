//! The summaries of a model's inputs, in a model file.

use crate::context::MAX_LENGTH;
use crate::error::Result;
use crate::formula::Recipe;
use crate::model::inputs::InputSummary;
use crate::stored::{StoredVector, require};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

/// `explain` speaks of no more than a baseline and twelve other categories.
const LEADING_CATEGORIES: usize = 13;
/// The least, the quartiles and the greatest.
const LANDMARKS: usize = 5;
const MEDIAN_POSITION: usize = 2;

#[derive(Serialize, Deserialize)]
pub struct StoredInput {
    name: String,
    categorical: bool,
    values: StoredVector,
    /// A position among the values.
    typical: usize,
    unlisted: usize,
    #[serde(default)]
    binary: bool,
    #[serde(default)]
    mean: Option<f64>,
}

/// The levels of the factors that are made from this column.
fn factor_levels<'a>(column: &str, recipe: &'a Recipe) -> HashSet<&'a String> {
    let mut names = HashSet::default();
    for (index, variable) in recipe.formula.variables.iter().enumerate() {
        if let Some(levels) = recipe.levels(index)
            && variable.column_names().contains(&column)
        {
            names.extend(&levels.names);
        }
    }
    names
}

/// Text that is no factor, as in `number(price)`, may have a category for every row.
fn kept_categories(input: &InputSummary, recipe: &Recipe) -> Vec<f64> {
    let levels = factor_levels(&input.name, recipe);
    let mut kept = Vec::new();
    for (position, &value) in input.values.values().iter().enumerate() {
        let name = input.values.spell(value).unwrap_or_default();
        if position < LEADING_CATEGORIES || value == input.typical || levels.contains(&name) {
            kept.push(value);
        }
    }
    kept
}

impl StoredInput {
    pub fn of(input: &InputSummary, recipe: &Recipe) -> Self {
        let (kept, typical) = if input.is_categorical {
            let kept = kept_categories(input, recipe);
            let typical = kept.iter().position(|&value| value == input.typical);
            (kept, typical.unwrap_or(0))
        } else {
            (input.values.values().to_vec(), MEDIAN_POSITION)
        };
        Self {
            name: input.name.clone(),
            categorical: input.is_categorical,
            unlisted: input.unlisted + input.values.len() - kept.len(),
            values: StoredVector::of(&input.values.with_values(kept)),
            typical,
            binary: input.is_binary,
            mean: input.mean,
        }
    }

    /// There must be one for each column that the recipe's predictors use, in their order.
    pub fn restore_all(stored: &[Self], recipe: &Recipe) -> Result<Vec<InputSummary>> {
        let columns = recipe.formula.predictor_columns();
        let wanted = columns.iter().map(|column| column.column_name());
        let are_its_own = wanted.eq(stored.iter().map(|input| Some(&input.name[..])));
        require(are_its_own, "the inputs are not those of the formula")?;
        stored.iter().map(Self::restore).collect()
    }

    fn restore(&self) -> Result<InputSummary> {
        let vector = self.values.restore()?;
        let values = vector.values();
        let is_sound = if self.categorical {
            values.is_sorted_by(|a, b| a < b) && vector.missing_count() == 0
        } else {
            let ascend = !values.windows(2).any(|pair| pair[0] > pair[1]);
            values.len() == LANDMARKS && ascend && !vector.is_categorical()
        };
        let is_sound = is_sound && !vector.is_scalar && self.unlisted <= MAX_LENGTH;
        let is_sound = is_sound && !(self.categorical && (self.binary || self.mean.is_some()));
        require(is_sound, "the summary of an input is not in order")?;
        let Some(&typical) = values.get(self.typical) else {
            refuse!("an input has no typical value");
        };
        Ok(InputSummary {
            name: self.name.clone(),
            values: vector,
            is_categorical: self.categorical,
            is_binary: self.binary,
            mean: self.mean,
            typical,
            unlisted: self.unlisted,
        })
    }
}
