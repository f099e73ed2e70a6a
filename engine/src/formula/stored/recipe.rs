//! What a formula learnt, in a model file.

use super::formula::StoredFormula;
use crate::error::Result;
use crate::formula::coding::Coding;
use crate::formula::encoder::Encoder;
use crate::formula::margins::Margins;
use crate::formula::recipe::Recipe;
use crate::formula::transforms::stored::StoredBasis;
use crate::formula::transforms::{Levels, Shape, restore_basis};
use crate::formula::variable::Variable;
use crate::stored::{Remarks, StoredVector, require};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct StoredRecipe {
    formula: StoredFormula,
    encoders: Vec<StoredEncoder>,
    coding: StoredCoding,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    margins: Vec<Vec<usize>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredCoding {
    Contrasts,
    Indicators,
    Levels,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum StoredEncoder {
    Number,
    Factor(StoredLevels),
    Basis { basis: StoredBasis },
}

#[derive(Serialize, Deserialize)]
struct StoredLevels {
    levels: StoredVector,
    baseline: usize,
    sum_to_zero: bool,
}

impl StoredLevels {
    fn restore(&self) -> Result<Levels> {
        let values = self.levels.restore()?;
        let ascend = values.values().is_sorted_by(|a, b| a < b);
        let is_factor = values.len() >= 2 && ascend;
        require(is_factor, "a factor lacks two or more levels in order")?;
        require(self.baseline < values.len(), "a baseline is not a level")?;
        let names = (0..values.len()).filter_map(|level| values.label(level));
        Ok(Levels {
            names: names.collect(),
            values,
            baseline: self.baseline,
            sum_to_zero: self.sum_to_zero,
        })
    }
}

impl StoredEncoder {
    fn of(encoder: &Encoder) -> Self {
        match encoder {
            Encoder::Number => Self::Number,
            Encoder::Factor(levels) => Self::Factor(StoredLevels {
                levels: StoredVector::of(&levels.values),
                baseline: levels.baseline,
                sum_to_zero: levels.sum_to_zero,
            }),
            Encoder::Basis(basis) => Self::Basis {
                basis: basis.store(),
            },
        }
    }

    fn restore(&self, variable: &Variable) -> Result<Encoder> {
        match (self, &variable.shape) {
            (Self::Number, Shape::Plain) => Ok(Encoder::Number),
            (Self::Factor(levels), Shape::Plain | Shape::Factor { .. }) => {
                Ok(Encoder::Factor(levels.restore()?))
            }
            (Self::Basis { basis }, Shape::Basis(transform)) => {
                let basis = restore_basis(basis, variable.inputs.len())?;
                let is_smooth = transform.as_smooth().is_some();
                let is_alike = is_smooth == basis.as_smooth().is_some();
                require(is_alike, "a basis does not suit its term")?;
                // A smooth has no more knots than its input had values.
                let is_as_wide = basis.width() == transform.width()
                    || (is_smooth && basis.width() < transform.width());
                require(is_as_wide, "a basis is not as wide as its term")?;
                Ok(Encoder::Basis(basis))
            }
            _ => refuse!("an encoder does not suit its variable"),
        }
    }
}

impl StoredRecipe {
    pub fn of(recipe: &Recipe, remarks: &mut Remarks) -> Self {
        Self {
            formula: StoredFormula::of(&recipe.formula, remarks),
            encoders: recipe.encoders.iter().map(StoredEncoder::of).collect(),
            margins: recipe.margins.constant.clone(),
            coding: match recipe.coding {
                Coding::Contrasts => StoredCoding::Contrasts,
                Coding::Indicators => StoredCoding::Indicators,
                Coding::Levels => StoredCoding::Levels,
            },
        }
    }

    pub fn restore(&self) -> Result<Recipe> {
        let formula = self.formula.restore()?;
        let is_paired = self.encoders.len() == formula.variables.len();
        require(is_paired, "there is not one encoder for each variable")?;
        let pairs = self.encoders.iter().zip(&formula.variables);
        let encoders = pairs.map(|(encoder, variable)| encoder.restore(variable));
        let encoders = encoders.collect::<Result<_>>()?;
        let coding = match self.coding {
            StoredCoding::Contrasts => Coding::Contrasts,
            StoredCoding::Indicators => Coding::Indicators,
            StoredCoding::Levels => Coding::Levels,
        };
        let constant = self.margins.clone();
        Recipe::assemble(formula, encoders, coding, Margins { constant })
    }
}
