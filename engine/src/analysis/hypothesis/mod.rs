//! Joint tests of linear statements about coefficients, and estimates of any function of them.

mod estimate;
mod obstacle;
mod reader;
mod wald;

pub use estimate::Estimand;
pub use wald::{HypothesisTest, Restriction};

use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Value};
use crate::syntax::Expr;

/// `number` evaluates whatever is not a coefficient.
pub fn test(
    fit: &Fit,
    statements: &[&Expr],
    number: &mut dyn FnMut(&Expr) -> Result<f64>,
    context: &Context,
) -> Result<Value> {
    Ok(HypothesisTest::of(fit, statements, number, context)?.into_value(fit))
}
