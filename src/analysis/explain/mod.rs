//! What a model says, in sentences. Each is about a predictor, not a coefficient, so that "holding
//! the others fixed" is true with interactions and polynomials too.

mod by_column;
mod by_predictor;
mod contrast;
mod explanation;
mod form;
mod scale;
mod sentence;

pub use contrast::Effect;
pub use explanation::Explanation;
pub use scale::EffectScale;
pub use sentence::{Account, Change, Omission, Sentence};

use crate::error::Result;
use crate::model::{Model, Value};

pub fn explain(model: &dyn Model) -> Result<Value> {
    Explanation::of(model)?.into_value(model.formula())
}
