//! How to split a budget among channels, by any model's predictions.

mod allocation;
mod channels;
mod request;
mod search;

pub use allocation::Allocation;
pub use channels::Channel;
pub use request::{Goal, Limits, Request};
pub use search::Plan;

use crate::error::Result;
use crate::model::{Model, Value};

pub fn allocate(model: &dyn Model, request: &Request) -> Result<Value> {
    Allocation::of(model, request)?.into_value()
}
