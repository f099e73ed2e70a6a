//! All that predicting needs, in a model file.

use super::coefficients::{StoredCoefficients, StoredLinear};
use super::family::StoredFamily;
use super::group_effects::StoredGroupEffects;
use super::kinds::Kinds;
use crate::error::Result;
use crate::formula::Recipe;
use crate::formula::stored::{StoredRecipe, StoredVariable};
use crate::model::connected_sets::{ConnectedSets, Split};
use crate::model::group_effects::GroupEffects;
use crate::model::predictor::{Noise, Predictor};
use crate::model::response::ResponseScale;
use crate::model::weighting::Weighting;
use crate::stored::{Number, Remarks, Tagged, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub struct StoredPredictor {
    recipe: StoredRecipe,
    classes: Option<[String; 2]>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    two_levels: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    true_or_false: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    trials: Option<StoredVariable>,
    family: StoredFamily,
    function: Tagged,
    coefficients: Option<StoredCoefficients>,
    noise: Option<StoredNoise>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    group_effects: Vec<StoredGroupEffects>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    connected_sets: Vec<Split>,
}

impl StoredPredictor {
    pub fn of(predictor: &Predictor, remarks: &mut Remarks) -> Result<Self> {
        let coefficients = predictor.coefficients.as_ref();
        let noise = predictor.noise.as_ref();
        let effects = predictor.group_effects.iter();
        Ok(Self {
            recipe: StoredRecipe::of(&predictor.recipe, remarks),
            connected_sets: predictor.connected_sets.splits().to_vec(),
            classes: predictor.response.classes.clone(),
            two_levels: predictor.response.has_two_levels,
            true_or_false: predictor.response.is_truth,
            trials: StoredVariable::of_optional(&predictor.response.trials, remarks),
            family: StoredFamily::of(predictor.family),
            function: predictor.function.store(remarks)?,
            coefficients: coefficients.map(StoredCoefficients::of).transpose()?,
            noise: noise.map(|noise| StoredNoise::of(noise, remarks)),
            group_effects: effects
                .map(|it| StoredGroupEffects::of(it, remarks))
                .collect(),
        })
    }

    pub fn restore(&self, kinds: Kinds) -> Result<Predictor> {
        self.restore_under(self.recipe.restore()?, kinds)
    }

    /// With a recipe that came by another way.
    pub fn restore_under(&self, recipe: Recipe, kinds: Kinds) -> Result<Predictor> {
        let coefficients = self.coefficients.as_ref();
        let parts = &recipe.formula.parts;
        let is_whole = self.group_effects.len() >= parts.absorbed.len() + parts.random.len().min(1);
        require(is_whole, "the effects of a grouping are missing")?;
        let effects = self.group_effects.iter().map(StoredGroupEffects::restore);
        let group_effects: Vec<GroupEffects> = effects.collect::<Result<_>>()?;
        let mut splits = self.connected_sets.iter();
        let are_sound = splits.all(|split| suits(split, &group_effects));
        require(are_sound, "the connected sets are not those of the groups")?;
        Ok(Predictor {
            group_effects,
            connected_sets: ConnectedSets::known(self.connected_sets.clone()),
            response: ResponseScale {
                variable: recipe.formula.response()?.clone(),
                classes: self.classes.clone(),
                has_two_levels: self.two_levels || self.classes.is_some(),
                is_truth: self.true_or_false,
                trials: StoredVariable::restore_optional(&self.trials)?,
            },
            family: self.family.restore()?,
            function: kinds.function(&self.function, &recipe)?,
            coefficients: coefficients.map(|it| it.restore(&recipe)).transpose()?,
            noise: self.noise.as_ref().map(StoredNoise::restore).transpose()?,
            recipe: Arc::new(recipe),
        })
    }
}

fn suits(split: &Split, all: &[GroupEffects]) -> bool {
    split
        .groupings
        .iter()
        .zip(&split.sets)
        .all(|(&grouping, sets)| {
            let effects = all.get(grouping);
            effects.is_some_and(|it| it.is_absorbed() && it.levels.count() == sets.len())
        })
}

#[derive(Serialize, Deserialize)]
struct StoredNoise {
    sd: Number,
    weighting: Option<StoredWeighting>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum StoredWeighting {
    Given {
        variable: StoredVariable,
    },
    Estimated {
        recipe: Box<StoredRecipe>,
        log_variance: StoredLinear,
    },
}

impl StoredNoise {
    fn of(noise: &Noise, remarks: &mut Remarks) -> Self {
        let weighting = noise.weighting.as_ref();
        Self {
            sd: Number(noise.sd),
            weighting: weighting.map(|weighting| StoredWeighting::of(weighting, remarks)),
        }
    }

    fn restore(&self) -> Result<Noise> {
        let weighting = self.weighting.as_ref();
        Ok(Noise {
            sd: self.sd.0,
            weighting: weighting.map(StoredWeighting::restore).transpose()?,
        })
    }
}

impl StoredWeighting {
    fn of(weighting: &Weighting, remarks: &mut Remarks) -> Self {
        match weighting {
            Weighting::Given(variable) => Self::Given {
                variable: StoredVariable::of(variable, remarks),
            },
            Weighting::Estimated {
                recipe,
                log_variance,
            } => Self::Estimated {
                recipe: Box::new(StoredRecipe::of(recipe, remarks)),
                log_variance: StoredLinear::of(log_variance),
            },
        }
    }

    fn restore(&self) -> Result<Weighting> {
        match self {
            Self::Given { variable } => Ok(Weighting::Given(variable.restore()?)),
            Self::Estimated {
                recipe,
                log_variance,
            } => {
                let recipe = Box::new(recipe.restore()?);
                Ok(Weighting::Estimated {
                    log_variance: log_variance.restore(&recipe)?,
                    recipe,
                })
            }
        }
    }
}
