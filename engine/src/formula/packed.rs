//! Formulas and recipes on their way to a worker, by way of their stored forms.

use super::bound::Formula;
use super::coding::Coding;
use super::encoder::Encoder;
use super::margins::Margins;
use super::recipe::Recipe;
use super::stored::{StoredFormula, StoredVariable};
use super::transforms::stored::StoredBasis;
use super::transforms::{Levels, restore_basis};
use super::variable::Variable;
use crate::error::Result;
use crate::stored::AsJson;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

packed_as_stored!(Variable, StoredVariable);
packed_as_stored!(Formula, StoredFormula);

/// Not the stored form, which refuses the single level that a fold's factor may have.
#[derive(Serialize, Deserialize)]
enum PackedEncoder {
    Number,
    Factor(Levels),
    Basis(AsJson<StoredBasis>),
}

impl PackedEncoder {
    fn of(encoder: &Encoder) -> Self {
        match encoder {
            Encoder::Number => Self::Number,
            Encoder::Factor(levels) => Self::Factor(levels.clone()),
            Encoder::Basis(basis) => Self::Basis(AsJson(basis.store())),
        }
    }

    fn unpack(self, variable: &Variable) -> Result<Encoder> {
        Ok(match self {
            Self::Number => Encoder::Number,
            Self::Factor(levels) => Encoder::Factor(levels),
            Self::Basis(basis) => Encoder::Basis(restore_basis(&basis.0, variable.inputs.len())?),
        })
    }
}

impl Serialize for Recipe {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let encoders: Vec<_> = self.encoders.iter().map(PackedEncoder::of).collect();
        (&self.formula, encoders, self.coding).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Recipe {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let (formula, encoders, coding) = Deserialize::deserialize(deserializer)?;
        assemble(formula, encoders, coding).map_err(D::Error::custom)
    }
}

/// A scanned table takes no absorbed effects, so there are no margins.
fn assemble(formula: Formula, packed: Vec<PackedEncoder>, coding: Coding) -> Result<Recipe> {
    let pairs = packed.into_iter().zip(&formula.variables);
    let encoders = pairs.map(|(encoder, variable)| encoder.unpack(variable));
    let encoders = encoders.collect::<Result<_>>()?;
    Recipe::assemble(formula, encoders, coding, Margins::default())
}
