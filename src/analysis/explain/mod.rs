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

use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Value};

pub fn explain(fit: &Fit, context: &Context) -> Result<Value> {
    Explanation::of(fit, context)?.into_value(fit.formula())
}
