//! `check`.

use super::declare::command;
use super::params::{MODEL, REFIT};
use crate::analysis::check::{self, Naming};
use crate::error::Result;
use crate::expr::signature::{Takes, named};
use crate::formula::Formula;
use crate::model::{StandardErrors, Value};
use crate::session::{Call, Command};
use crate::syntax::{Expr, parse_expression};

pub const CHECK: Command = command(
    "check",
    "Tests the assumptions of a least-squares or generalised linear model, and gives a statement \
     that mends each one that fails.",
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
    let table = &model.sample()?.rows.table;
    let mut order = call.variable("order", table)?;
    let has_hac_errors = matches!(model.spec.errors, StandardErrors::Hac { .. });
    if order.is_none() && has_hac_errors && model.spec.roles.order.is_none() {
        // Such errors already take the table's order for time.
        order = Some(call.variable_from(&parse_expression("order", "row()")?, table)?);
    }
    // The statements that it suggests name the model, or else act on the last one.
    let variable = call.given("model").filter(|expr| {
        let holds_this_fit = !call.has("data");
        holds_this_fit && !expr.is_formula() && expr.as_call().is_none()
    });
    let current = call.session.state.table.as_ref();
    let naming = Naming {
        model: variable.map(Expr::to_string),
        has_current_table: current.is_some_and(|current| current.is(table)),
    };
    if naming.model.is_none() {
        call.session.state.last_model = Some(model.clone());
    }
    let mut read = |text: &str, previous: &Formula| {
        call.formula_from(&parse_expression("remedy", text)?, table, Some(previous))
    };
    check::check(&model, order, &naming, &mut read, &context)
}
