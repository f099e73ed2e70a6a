//! What a model says, in sentences. Each is about a predictor, not a coefficient, so that "holding
//! the others fixed" is true with interactions and polynomials too.

mod by_column;
mod by_predictor;
mod change;
mod differences;
mod explanation;
mod form;
mod intercept;
mod origin;
mod probe;
mod scale;
mod sentence;

use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Value};
use explanation::Explanation;

pub fn explain(fit: &Fit, context: &Context) -> Result<Value> {
    Explanation::of(fit, context)?.into_value()
}
