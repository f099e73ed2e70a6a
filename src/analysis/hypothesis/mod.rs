//! Joint tests of linear statements about coefficients.

mod reader;
mod wald;

pub use wald::{HypothesisTest, Restriction};

use crate::error::Result;
use crate::model::{Model, Value};
use crate::syntax::Expr;

/// `number` evaluates whatever is not a coefficient.
pub fn test(
    model: &dyn Model,
    statements: &[&Expr],
    number: &mut dyn FnMut(&Expr) -> Result<f64>,
) -> Result<Value> {
    Ok(HypothesisTest::of(model, statements, number)?.into_value(model.formula()))
}
