//! The five assumptions of linear regression. One fails only if its departure is both significant
//! and big enough to matter, so that a million rows do not turn every trifle into an alarm.

mod assumptions;
mod finding;
mod measures;
mod remedies;
mod verdicts;

pub use assumptions::Assumptions;
pub use finding::{Assumption, Finding};

use crate::error::Result;
use crate::formula::Variable;
use crate::model::{LeastSquares, Value};

/// `name` is how statements can refer to the model; without one they act on the last model.
pub fn check(view: &LeastSquares, order: Option<Variable>, name: Option<&str>) -> Result<Value> {
    Assumptions::of(view, order, name)?.into_value(view.fit.formula())
}
