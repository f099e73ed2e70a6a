//! The parameters that several families declare, and how each is read.

use super::convert;
use crate::error::{Located, Result};
use crate::expr::signature::{Param, Takes, choice, named, optional};
use crate::model::Units;
use crate::numeric::random::Random;
use crate::resample::{FoldPlan, Rule, Validation};
use crate::session::Call;
use crate::table::{Rows, Table};

pub const DATA: Param = named(
    "data",
    Takes::Table,
    "the table; by default the current one",
);
pub const FORMULA: Param = optional(
    "formula",
    Takes::Formula,
    "a formula, or a model whose formula and table to take; by default the last model",
);
pub const MODEL: Param = optional(
    "model",
    Takes::Model,
    "a model, or a formula to fit by least squares; by default the last model",
);
pub const LEVEL: Param =
    named("level", Takes::Value, "the confidence level of intervals").or("0.95");

pub const UNITS: Param = choice(
    "units",
    &["response", "model"],
    "model leaves a log or sqrt of the response as it is",
);

pub fn units(call: &Call) -> Result<Units> {
    let meanings = [("response", Units::Response), ("model", Units::Model)];
    call.choose("units", &meanings)
}

pub const OWN_SEED: Param = named(
    "seed",
    Takes::Value,
    "a seed of its own, in place of the session's stream",
);

/// Draws from the command's own seed if it has one, and else from the session's stream.
pub fn with_random<T>(call: &mut Call, draw: impl FnOnce(&mut Random) -> T) -> Result<T> {
    Ok(match call.optional("seed", convert::seed)? {
        Some(seed) => draw(&mut Random::new(seed)),
        None => draw(&mut call.session.state.random),
    })
}

pub const FOLDS: Param = named(
    "folds",
    Takes::Rows,
    "a count, loo, rolling, or an expression that names each row's fold",
)
.or("10");
pub const SEED: Param = named(
    "seed",
    Takes::Value,
    "for shuffling; by default the session's seed",
);

/// Reads `folds=` and `seed=`.
pub fn fold_plan(call: &mut Call, table: &Table) -> Result<FoldPlan> {
    let given_seed = call.optional("seed", convert::seed)?;
    let seed = given_seed.unwrap_or(call.session.state.seed);
    let Some(expr) = call.given("folds") else {
        let count = FoldPlan::DEFAULT_COUNT;
        return Ok(FoldPlan::Shuffled { count, seed });
    };
    let plan = match expr.word() {
        Some("loo") => FoldPlan::LeaveOneOut,
        Some("rolling") => FoldPlan::Rolling,
        _ => {
            let folds = call.variable_from(expr, table)?;
            if !folds.node().uses_rows() {
                let value = folds.node().evaluate(&Rows::all(table))?;
                let count = value.as_count(2).at(&expr.span)?;
                return Ok(FoldPlan::Shuffled { count, seed });
            }
            FoldPlan::Labelled(folds)
        }
    };
    call.forbid(&["seed"], "on folds that are not shuffled")?;
    Ok(plan)
}

const RULE_HELP: &str =
    "min takes the lowest error; one_se the simplest within one standard error of it";
pub const ONE_SE_FIRST: Param = choice("rule", &["one_se", "min"], RULE_HELP);
pub const MIN_FIRST: Param = choice("rule", &["min", "one_se"], RULE_HELP);

/// For where a setting is given outright, so that none is chosen by cross-validation.
pub fn forbid_validation(call: &Call, reason: &str) -> Result<()> {
    call.forbid(&["folds", "seed", "rule"], reason)
}

/// Reads `folds=`, `seed=` and `rule=`.
pub fn validation(call: &mut Call, table: &Table) -> Result<Validation> {
    Ok(Validation {
        plan: fold_plan(call, table)?,
        rule: call.choose("rule", &[("min", Rule::Min), ("one_se", Rule::OneSe)])?,
    })
}
