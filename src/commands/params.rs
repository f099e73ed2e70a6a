//! The parameters that several sections declare, and how each is read.

use super::convert;
use crate::error::{Located, Result};
use crate::expr::signature::{Param, Takes, choice, many, named, optional};
use crate::model::{Fit, Link, Units};
use crate::numeric::random::Random;
use crate::resample::{FoldPlan, Rule, Validation};
use crate::session::Call;
use crate::table::{Rows, Table};

pub const DATA: Param = named(
    "data",
    Takes::Table,
    "the table; by default the current one",
);
/// Beside a model that is asked a question.
pub const REFIT: Param = named(
    "data",
    Takes::Table,
    "a table to fit the model on again; for a formula, by default the current one",
);
pub const FORMULA: Param = optional(
    "formula",
    Takes::Formula,
    "a formula, or a model whose formula, table and options to take; by default the last model",
);
pub const MODEL: Param = optional(
    "model",
    Takes::Model,
    "a model, or a formula to fit by least squares; by default the last model",
);
pub const MODELS: Param = many("model", Takes::Model, "models or formulas");
pub const UNITS: Param = choice(
    "units",
    &["response", "model"],
    "model leaves a log or sqrt of the response as it is",
);

/// For a command that gives predictions, and does not score them.
pub const PREDICTION_UNITS: Param = Param {
    help: "model leaves a log or sqrt of the response as it is, and gives a link's scale, such as \
           log-odds",
    ..UNITS
};

pub fn prediction_units_of(call: &Call, model: &Fit) -> Result<Units> {
    let own = match model.family().link {
        Link::Identity if model.spec.name() != "glm" => Units::Model,
        _ => Units::Link,
    };
    call.choose("units", &[("response", Units::Response), ("model", own)])
}

/// The units in which predictions are scored.
pub fn units_of(call: &Call, model: &Fit) -> Result<Units> {
    let meanings = [("response", Units::Response), ("model", Units::Model)];
    let units = call.choose("units", &meanings)?;
    let link = model.family().link;
    if units == Units::Model && link != Link::Identity {
        let scale = link.scale();
        let reason = format!(
            "on a {} model, since no response is observed on the {scale} scale",
            model.spec.name()
        );
        call.forbid(&["units"], &reason)?;
    }
    Ok(units)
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

pub const ORDER: Param = named(
    "order",
    Takes::Rows,
    "for rolling folds: the time; by default the table's date column, or else the rows' order",
);

/// Refuses `order=`, and says what it is for in this command.
pub fn forbid_order(call: &Call) -> Result<()> {
    let options = call.signature().option_names();
    let reason = match (options.contains(&"lags"), options.contains(&"folds")) {
        (true, true) => "without se=hac or folds=rolling",
        (true, false) => "without se=hac",
        (false, _) => "without folds=rolling",
    };
    call.forbid(&["order"], reason)
}

/// Reads `folds=`, `seed=` and `order=`, for a command that is not itself an estimator.
pub fn fold_plan(call: &mut Call, table: &Table) -> Result<FoldPlan> {
    let mut plan = unordered_plan(call, table)?;
    match &mut plan {
        FoldPlan::Rolling { order } => *order = call.variable("order", table)?,
        _ => forbid_order(call)?,
    }
    Ok(plan)
}

fn unordered_plan(call: &mut Call, table: &Table) -> Result<FoldPlan> {
    let given_seed = call.optional("seed", convert::seed)?;
    let seed = given_seed.unwrap_or(call.session.state.seed);
    let Some(expr) = call.given("folds") else {
        let count = FoldPlan::DEFAULT_COUNT;
        return Ok(FoldPlan::Shuffled { count, seed });
    };
    let plan = match expr.word() {
        Some("loo") => FoldPlan::LeaveOneOut,
        Some("rolling") => FoldPlan::Rolling { order: None },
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

pub fn rule(call: &Call) -> Result<Rule> {
    call.choose("rule", &[("min", Rule::Min), ("one_se", Rule::OneSe)])
}

/// Reads an estimator's `folds=`, `seed=` and `rule=`. Its `order=` is one of its roles.
pub fn validation(call: &mut Call, table: &Table) -> Result<Validation> {
    Ok(Validation {
        plan: unordered_plan(call, table)?,
        rule: rule(call)?,
    })
}
