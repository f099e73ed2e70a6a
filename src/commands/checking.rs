//! `check`.

use super::declare::command;
use super::params::{MODEL, REFIT};
use crate::analysis::{check, least_squares_view};
use crate::error::Result;
use crate::expr::signature::{Takes, named};
use crate::model::Value;
use crate::session::{Call, Command};
use crate::syntax::Expr;

pub const CHECK: Command = command(
    "check",
    "Goes through the five assumptions of linear regression, with a verdict and a next step \
         for each.",
    "load auto\ncheck mpg ~ horsepower",
    &[
        MODEL,
        named(
            "order",
            Takes::Rows,
            "the rows' order in time; by default a date column's",
        ),
        REFIT,
    ],
    check,
);

fn check(call: &mut Call) -> Result<Value> {
    let model = call.model()?;
    let context = call.context();
    let view = least_squares_view(&model, "check", &context)?;
    let order = call.variable("order", &view.sample.rows.table)?;
    // The statements that it suggests name the model, or else act on the last one.
    let variable = call.given("model").filter(|expr| {
        let holds_this_fit = !call.has("data");
        holds_this_fit && !expr.is_formula() && expr.as_call().is_none()
    });
    let name = variable.map(Expr::to_string);
    if name.is_none() {
        call.session.state.last_model = Some(model.clone());
    }
    check::check(&view, order, name.as_deref())
}
