//! How to split a budget among channels, by any model's predictions.

mod allocation;
mod channels;
mod estimability;
mod request;
mod search;

pub use allocation::Allocation;
pub use channels::Channel;
pub use request::{Goal, Limits, Request};
pub use search::Plan;

use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Value};

pub fn allocate(fit: &Fit, request: &Request, context: &Context) -> Result<Value> {
    Allocation::of(fit, request, context)?.into_value()
}
