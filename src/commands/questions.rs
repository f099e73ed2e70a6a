//! Questions to a model.

use super::choosing::{FOLDS, SEED, fold_plan};
use super::{DATA, MODEL, command, share};
use crate::analysis::allocate::{self, Goal, Limits};
use crate::analysis::anova::{self, Sums};
use crate::analysis::{
    check, collinearity, compare, equation, explain, hypothesis, influence, least_squares_view,
    predict, score,
};
use crate::error::{Located, Result};
use crate::estimators::ols::weights_of;
use crate::estimators::pca::Pca;
use crate::expr::signature::{Param, Takes, choice, many, named, optional};
use crate::formula::{Formula, Unseen};
use crate::model::{Model, Units, Value};
use crate::session::{Call, Command, as_model};
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::table::{Rows, Table, Vector};
use std::sync::Arc;

const NEW_ROWS: Param = optional(
    "data",
    Takes::Table,
    "the rows; by default those that the model was fitted on",
);
const UNSEEN: Param = choice(
    "unseen",
    &["error", "missing"],
    "what becomes of a row with a level that the model never saw",
);
pub const UNITS: Param = choice(
    "units",
    &["response", "model"],
    "model leaves a log or sqrt of the response as it is",
);
const MODELS: Param = many("model", Takes::Model, "models or formulas");

pub const COMMANDS: &[Command] = &[
    command(
        "predict",
        "One prediction for each row, with intervals where the model has them.",
        "load credit\nm = Balance ~ Rating + Student\npredict m, table(Rating=[300, 500], Student=\"No\")",
        &[
            MODEL,
            NEW_ROWS,
            named(
                "level",
                Takes::Value,
                "the confidence level; by default the model's",
            ),
            named(
                "weights",
                Takes::Rows,
                "the new rows' weights, for a weighted model's prediction intervals",
            ),
            UNSEEN,
            UNITS,
        ],
        predict,
    ),
    command(
        "score",
        "A model's errors on a table: MAE, MSE, RMSE, R² and the fraction unexplained.",
        "load credit\ns = split 0.8\nscore ols(Balance ~ Rating, data=s.train), s.test",
        &[MODEL, NEW_ROWS, UNSEEN, UNITS],
        |call| {
            let (model, table) = model_and_rows(call)?;
            score::score(
                &*as_model(&model)?,
                table.as_ref(),
                unseen(call)?,
                units(call)?,
            )
        },
    ),
    command(
        "anova",
        "Tests each term of a model, or nested models against each other.",
        "load credit\nanova Balance ~ Income + Student * Ethnicity",
        &[
            MODELS,
            choice(
                "type",
                &["2", "1"],
                "2 tests each term after the others, 1 after those before it",
            ),
            DATA,
        ],
        |call| match &models(call)?[..] {
            [(_, only)] => anova::of_terms(
                &**only,
                if call.choice("type")? == "1" {
                    Sums::Sequential
                } else {
                    Sums::Marginal
                },
            ),
            several => call
                .forbid(&["type"], "with several models")
                .and(anova::of_models(
                    several.iter().map(|(_, model)| model.clone()).collect(),
                )),
        },
    ),
    command(
        "test",
        "Tests linear statements about the coefficients, all at once.",
        "load credit\nm = Balance ~ Income + Limit + Rating + Student\ntest m, Rating == 15 * Limit, Student[Yes] == \
         400",
        &[
            MODEL,
            many(
                "hypothesis",
                Takes::Unevaluated,
                "an equality in the coefficients' labels",
            ),
            DATA,
        ],
        test,
    ),
    command(
        "compare",
        "Models side by side, as for a paper; or with folds=, any estimators ranked by error.",
        "load credit\nsmall = Balance ~ Rating\nlarge = Balance ~ Rating + Income + Student\ncompare small, large",
        &[
            MODELS,
            Param {
                default: "",
                ..FOLDS
            },
            SEED,
            DATA,
        ],
        |call| {
            let entries = models(call)?;
            match call.given("folds").or(call.given("seed")) {
                Some(_) => compare::ranked(
                    &entries,
                    &fold_plan(call, &entries[0].1.training().rows.table)?,
                ),
                None => compare::side_by_side(&entries),
            }
        },
    ),
    command(
        "update",
        "Fits a model again with a changed formula, in which . stands for what was there.",
        "load credit\nm = Balance ~ Rating + Age\nupdate m, ~ . - Age + Student",
        &[
            MODEL,
            optional("change", Takes::Formula, "such as ~ . + x, or log(.) ~ ."),
            named("data", Takes::Table, "other rows to fit on"),
        ],
        update,
    ),
    command(
        "check",
        "Goes through the five assumptions of linear regression, with a verdict and a next step for each.",
        "load auto\ncheck mpg ~ horsepower",
        &[
            MODEL,
            named(
                "order",
                Takes::Rows,
                "the rows' order in time; by default a date column's",
            ),
            DATA,
        ],
        |call| {
            let model = call.model()?;
            let order = call.variable("order", &model.training().rows.table)?;
            let name = call
                .given("model")
                .filter(|expr| !expr.is_formula() && expr.as_call().is_none())
                .map(Expr::to_string);
            check::check(
                least_squares_view(&*model, "check")?,
                order,
                name.as_deref(),
            )
        },
    ),
    command(
        "vif",
        "How much collinearity inflates each term's variance.",
        "load credit\nvif Balance ~ Limit + Rating + Age",
        &[MODEL, DATA],
        |call| collinearity::vif(least_squares_view(&*call.model()?, "vif")?),
    ),
    command(
        "influence",
        "Each row's leverage, residual and pull on the fit.",
        "load credit\ninfluence Balance ~ Rating + Income",
        &[MODEL, DATA],
        |call| influence::influence(least_squares_view(&*call.model()?, "influence")?),
    ),
    command(
        "equation",
        "The fitted equation, with polynomials as plain powers.",
        "load auto\nequation mpg ~ poly(horsepower, 2)",
        &[MODEL, DATA],
        |call| equation::equation(&*call.model()?, call.session.state.digits.in_tables()),
    ),
    command(
        "explain",
        "Each predictor's effect in a plain sentence.",
        "load credit\nexplain Balance ~ Rating + Income * Student",
        &[MODEL, DATA],
        |call| explain::explain(&*call.model()?),
    ),
    command(
        "allocate",
        "The split of a budget that predicts the most, or the least spending that reaches a target.",
        "load advertising_sim\nallocate Sales ~ TV * Radio, budget=100",
        &[
            MODEL,
            named("budget", Takes::Value, "the total to spend"),
            named("target", Takes::Value, "the response to reach"),
            named(
                "over",
                Takes::Column,
                "a list of the channels; by default every numeric predictor",
            ),
            named(
                "min",
                Takes::Value,
                "the least for each channel: a number, a list, or table(TV=10); by default the least seen",
            ),
            named("max", Takes::Value, "the most, likewise"),
            named(
                "at",
                Takes::Table,
                "the other predictors, as table(Newspaper=0); by default typical values",
            ),
            DATA,
        ],
        allocate,
    ),
];

fn unseen(call: &Call) -> Result<Unseen> {
    Ok(if call.choice("unseen")? == "missing" {
        Unseen::Missing
    } else {
        Unseen::Error
    })
}

pub fn units(call: &Call) -> Result<Units> {
    Ok(if call.choice("units")? == "model" {
        Units::Model
    } else {
        Units::Response
    })
}

/// A table alone goes with the last model.
fn model_and_rows(call: &mut Call) -> Result<(Value, Option<Table>)> {
    let first = call
        .given("model")
        .map(|expr| call.session.evaluate_object(expr))
        .transpose()?;
    match (&first, call.optional_table("data")?) {
        (Some(value), None) if let Value::Table(table) = value.plain() => {
            Ok((Value::Model(call.last_model()?), Some(table.clone())))
        }
        (Some(value), table) => Ok((value.clone(), table)),
        (None, table) => Ok((Value::Model(call.last_model()?), table)),
    }
}

fn models(call: &mut Call) -> Result<Vec<compare::NamedModel>> {
    let exprs = call.arguments.many.clone();
    if exprs.is_empty() {
        return Ok(vec![(None, call.last_model()?)]);
    }
    exprs
        .into_iter()
        .map(|expr| Ok((expr.word().map(str::to_owned), call.model_from(expr)?)))
        .collect()
}

fn predict(call: &mut Call) -> Result<Value> {
    let (subject, table) = model_and_rows(call)?;
    if let Some(pca) = subject.source::<Pca>() {
        return pca.scores(table.as_ref()).map(Value::from);
    }
    let model = as_model(&subject)?;
    let table = table.unwrap_or_else(|| model.training().rows.table.clone());
    let weights = call
        .variable("weights", &table)?
        .map(|weights| weights_of(&weights, &Rows::all(&table)))
        .transpose()?;
    predict::predict(
        &*model,
        &table,
        &predict::Request {
            level: call.optional("level", share)?,
            weights,
            unseen: unseen(call)?,
            units: units(call)?,
        },
    )
}

/// The model and the other arguments, where the first is no model if it passes `is_other`.
fn model_and_others<'a>(
    call: &mut Call<'a>,
    others: Vec<&'a Expr>,
    is_other: impl Fn(&Expr) -> bool,
) -> Result<(Arc<dyn Model>, Vec<&'a Expr>)> {
    match call.given("model") {
        Some(first) if is_other(first) => Ok((call.last_model()?, [vec![first], others].concat())),
        _ => Ok((call.model()?, others)),
    }
}

fn test(call: &mut Call) -> Result<Value> {
    let (model, statements) = model_and_others(call, call.arguments.many.clone(), |first| {
        matches!(first.kind, ExprKind::Binary(BinaryOp::Equal, ..))
    })?;
    if statements.is_empty() {
        refuse!("test needs a hypothesis"; "write test m, TV == Radio");
    }
    call.session.with_table(None, |session| {
        hypothesis::test(&*model, &statements, &mut |expr| {
            session.vector(expr)?.as_number()
        })
    })
}

fn update(call: &mut Call) -> Result<Value> {
    let change = call.given("change");
    let (model, changes) = model_and_others(call, change.into_iter().collect(), |first| {
        first.is_formula() && change.is_none()
    })?;
    let table = call
        .optional_table("data")?
        .unwrap_or_else(|| model.training().rows.table.clone());
    let spec = &model.training().spec;
    let formula = match changes.first() {
        Some(change) => Formula::bind(
            change,
            &mut call.session.binder(Some(&table)),
            Some(&spec.formula),
        )?,
        None => (*spec.formula).clone(),
    };
    spec.with_formula(formula)
        .fit(&Rows::all(&table))
        .map(Value::Model)
}

fn allocate(call: &mut Call) -> Result<Value> {
    let model = call.model()?;
    let goal = match (
        call.optional("budget", Vector::as_number)?,
        call.optional("target", Vector::as_number)?,
    ) {
        (Some(budget), None) => Goal::Budget(budget),
        (None, Some(target)) => Goal::Target(target),
        _ => refuse!("allocate needs either budget= or target="; "write allocate m, budget=100"),
    };
    let channels = call
        .given("over")
        .map(|names| call.names_from(&[names], &model.training().rows.table))
        .transpose()?;
    let mut limits = |name| {
        call.given(name).map(|expr| match call.session.evaluate(expr)?.plain() {
            Value::Table(table) => Ok(Limits::Named(table.clone())),
            Value::Vector(list) => Ok(Limits::List(list.clone())),
            other => Err(error!("{name}= cannot be {}", other.description(); "give a number, a list, or table(TV=10)"))
                .at(&expr.span),
        })
    };
    let (least, most) = (limits("min").transpose()?, limits("max").transpose()?);
    allocate::allocate(
        &*model,
        &allocate::Request {
            goal,
            channels,
            least,
            most,
            fixed: call.optional_table("at")?,
        },
    )
}
