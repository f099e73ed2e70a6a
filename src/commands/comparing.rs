//! `compare`.

use super::declare::command;
use super::params::MODELS;
use super::params::{FOLDS, ORDER, REFIT, SEED, fold_plan, forbid_order};
use crate::analysis::compare;
use crate::error::Result;
use crate::expr::signature::Param;
use crate::model::Value;
use crate::session::{Call, Command};

pub const COMPARE: Command = command(
    "compare",
    "Models side by side, as for a paper; or with folds=, any estimators ranked by error.",
    "load credit\nsmall = Balance ~ Rating\nlarge = Balance ~ Rating + Income + Student\n\
         compare small, large",
    &[
        MODELS,
        Param {
            default: "",
            ..FOLDS
        },
        SEED,
        ORDER,
        REFIT,
    ],
    compare,
);

fn compare(call: &mut Call) -> Result<Value> {
    let models = call.models()?;
    if !call.has("folds") && !call.has("seed") {
        forbid_order(call)?;
        return compare::side_by_side(&models, &call.context());
    }
    let (_, first) = &models[0];
    let plan = fold_plan(call, &first.sample()?.rows.table)?;
    call.require_all_read()?;
    compare::ranked(&models, &plan, &call.context())
}
