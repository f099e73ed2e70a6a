//! A predictor on its way to a worker, in the form that it has in a model file.

use super::kinds::KINDS;
use crate::formula::Recipe;
use crate::model::Predictor;
use crate::model::stored::StoredPredictor;
use crate::stored::{AsJson, Remarks};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

impl Serialize for Predictor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = StoredPredictor::of(self, &mut Remarks::default());
        let stored = stored.map_err(ser::Error::custom)?;
        // A file refuses the single level that a fold's factor may have, so a recipe that could be
        // learnt from scanned rows also goes as it does in a fit.
        let recipe = Some(&*self.recipe).filter(|it| it.formula.parts.is_empty());
        (AsJson(stored), recipe).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Predictor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (AsJson(stored), recipe) =
            <(AsJson<StoredPredictor>, Option<Recipe>)>::deserialize(deserializer)?;
        let restored = match recipe {
            Some(recipe) => stored.restore_under(recipe, KINDS),
            None => stored.restore(KINDS),
        };
        restored.map_err(de::Error::custom)
    }
}
