//! Questions to a model.

use super::convert::share;
use super::declare::{command, scanning};
use super::fitting::update;
use super::generalised::TRIALS;
use super::meaning::columns_used;
use super::params::{
    FOLDS, MODEL, ORDER, PREDICTION_UNITS, REFIT, SEED, UNITS, fold_plan, forbid_order,
    prediction_units_of, units_of,
};
use super::roles::{CLUSTER, FREQ, HAC_ORDER, LAGS, LEVEL, VARIANCE, WEIGHTS};
use super::{checking, comparing, testing};
use crate::analysis::allocate::{self, Goal, Limits};
use crate::analysis::classification::{self, Evidence};
use crate::analysis::{covariance, equation, explain, hypothesis, predict, score};
use crate::error::Result;
use crate::estimators::pca::Pca;
use crate::estimators::quantreg::QuantileProcess;
use crate::expr::signature::{Param, Takes, choice, many, named, optional};
use crate::formula::Unseen;
use crate::model::{Fit, Link, Value};
use crate::session::{Call, Command, as_model};
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::table::{Table, Vector};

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

pub const COMMANDS: &[Command] = &[
    scanning(command(
        "predict",
        "One prediction for each row, with confidence and prediction intervals where the model has \
         them.",
        "load credit\nm = Balance ~ Rating + Student\npredict m, table(Rating=[300, 500], \
         Student=\"No\")",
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
            PREDICTION_UNITS,
        ],
        predict,
    )),
    scanning(command(
        "score",
        "A model's prediction error on a table: MAE, MSE, RMSE, R² and the fraction of variance \
         unexplained; for two levels, AUC and accuracy too.",
        "load credit\ns = split 0.8\nscore ols(Balance ~ Rating, data=s.train), s.test",
        &[MODEL, NEW_ROWS, UNSEEN, UNITS],
        score,
    )),
    command(
        "confusion",
        "Actual against predicted levels for a model of two, with sensitivity, specificity and \
         precision.",
        "load credit\nconfusion logit(Student ~ Balance + Rating), threshold=0.3, folds=10",
        &[
            MODEL,
            NEW_ROWS,
            named(
                "threshold",
                Takes::Value,
                "the probability above which the second level is predicted",
            )
            .or("0.5"),
            Param {
                default: "",
                ..FOLDS
            },
            SEED,
            ORDER,
            UNSEEN,
        ],
        confusion,
    ),
    testing::ANOVA,
    command(
        "test",
        "Tests linear hypotheses about the coefficients jointly, by a Wald test.",
        "load credit\nm = Balance ~ Income + Limit + Rating + Student\ntest m, Rating == 15 * \
         Limit, Student[Yes] == 400",
        &[
            MODEL,
            many(
                "hypothesis",
                Takes::Unevaluated,
                "an equality in the coefficients' labels",
            )
            .label(),
            REFIT,
        ],
        test,
    ),
    command(
        "vcov",
        "The covariance matrix of a model's coefficients, under its own standard errors.",
        "load credit\nvcov ols(Balance ~ Rating + Income, se=hc3)",
        &[MODEL, REFIT],
        |call| covariance::vcov(&*call.model()?, &call.context()),
    ),
    comparing::COMPARE,
    scanning(command(
        "update",
        "Fits a model again with other options, or a changed formula in which . stands for what \
         was there. `none` takes an option away.",
        "load credit\nm = Balance ~ Rating + Age\nupdate m, ~ . - Age + Student",
        &[
            MODEL,
            optional("change", Takes::Formula, "such as ~ . + x, or log(.) ~ ."),
            WEIGHTS,
            VARIANCE,
            FREQ,
            TRIALS,
            named(
                "se",
                Takes::Word(&[
                    "classic", "hc0", "hc1", "hc2", "hc3", "hac", "quasi", "none",
                ]),
                "the kind of standard errors; a change of these alone fits nothing again",
            ),
            LAGS,
            HAC_ORDER,
            CLUSTER,
            Param {
                default: "",
                ..LEVEL
            },
            named("data", Takes::Table, "other rows to fit on"),
        ],
        update,
    )),
    checking::CHECK,
    testing::VIF,
    testing::INFLUENCE,
    command(
        "equation",
        "The fitted equation, with polynomials as plain powers.",
        "load auto\nequation mpg ~ poly(horsepower, 2)",
        &[MODEL, REFIT],
        |call| equation::equation(&*call.model()?, call.session.state.digits.in_tables()),
    ),
    command(
        "explain",
        "Each predictor's effect, and the intercept, in plain sentences.",
        "load credit\nexplain Balance ~ Rating + Income * Student",
        &[MODEL, REFIT],
        |call| explain::explain(&*call.model()?, &call.context()),
    ),
    command(
        "allocate",
        "The split of a budget that predicts the most, or the least spending that reaches a \
         target.",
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
                "the least for each channel: a number, a list, or table(TV=10); by default the \
                 least seen",
            ),
            named("max", Takes::Value, "the most, likewise"),
            named(
                "at",
                Takes::Table,
                "the other predictors, as table(Newspaper=0); by default typical values",
            ),
            REFIT,
        ],
        allocate,
    ),
];

fn unseen(call: &Call) -> Result<Unseen> {
    let meanings = [("error", Unseen::Error), ("missing", Unseen::Missing)];
    call.choose("unseen", &meanings)
}

/// The singletons that a model left out of its own rows are no mistake in them.
fn unseen_in(call: &Call, model: &Fit, table: &Table) -> Result<Unseen> {
    let dropped = &model.statistics.dropped;
    let has_left_groups_out = dropped.singletons + dropped.all_zero > 0;
    if has_left_groups_out
        && !call.has("unseen")
        && model.has_seen_rows_of(table, &call.context())?
    {
        return Ok(Unseen::Missing);
    }
    unseen(call)
}

fn require_new_rows(model: &Fit, new_rows: Option<&Table>, command: &str) -> Result<()> {
    if new_rows.is_none() && model.any_sample().is_err() {
        refuse!("a model file holds no rows, so {command} needs a table";
            "write {command} m, data=TABLE");
    }
    Ok(())
}

fn predict(call: &mut Call) -> Result<Value> {
    let (subject, new_rows) = call.model_and_rows()?;
    let context = call.context();
    if let Some(pca) = subject.source::<Pca>() {
        let for_models = ["level", "weights", "unseen", "units"];
        call.forbid(&for_models, "on principal components")?;
        if let Some(table) = new_rows.as_ref().filter(|table| table.is_scanned()) {
            return Err(table.not_in_memory("predict of principal components"));
        }
        return Ok(pca.scores(new_rows.as_ref(), &context)?.into());
    }
    let process = subject.source::<QuantileProcess>();
    let model = match process {
        Some(process) => {
            call.forbid(
                &["level", "weights"],
                "on several quantiles, which get no intervals",
            )?;
            process.fits[0].clone()
        }
        None => as_model(&subject)?,
    };
    require_new_rows(&model, new_rows.as_ref(), "predict")?;
    let table = match new_rows {
        Some(table) => table,
        None => model.any_sample()?.rows.table.clone(),
    };
    let request = predict::Request {
        weights: call.variable("weights", &table)?,
        level: call.optional("level", share)?,
        unseen: unseen_in(call, &model, &table)?,
        units: prediction_units_of(call, &model)?,
        is_shown: call.is_statement,
    };
    tell_scales_apart(call, model.family().link);
    match process {
        Some(process) => predict::predict_quantiles(process, &table, &request, &context),
        None => predict::predict(&model, &table, &request, &context),
    }
}

/// Typed as R has it, `predict(m)` may be expected to give what it does there.
fn tell_scales_apart(call: &Call, link: Link) {
    let is_as_in_r = call.is_statement && call.span.text().starts_with("predict(");
    if is_as_in_r && link != Link::Identity && !call.has("units") {
        let scale = link.scale();
        call.session.receipt(&[format!(
            "in the response's units; units=model gives the {scale} scale, as R does"
        )]);
    }
}

fn score(call: &mut Call) -> Result<Value> {
    let (subject, new_rows) = call.model_and_rows()?;
    let model = as_model(&subject)?;
    require_new_rows(&model, new_rows.as_ref(), "score")?;
    if new_rows.is_none() {
        call.forbid(&["unseen"], "on the rows that the model was fitted on")?;
    }
    let unseen = match &new_rows {
        Some(table) => unseen_in(call, &model, table)?,
        None => unseen(call)?,
    };
    let units = units_of(call, &model)?;
    score::score(&model, new_rows.as_ref(), unseen, units, &call.context())
}

fn confusion(call: &mut Call) -> Result<Value> {
    let (subject, new_rows) = call.model_and_rows()?;
    let model = as_model(&subject)?;
    require_new_rows(&model, new_rows.as_ref(), "confusion")?;
    if new_rows.is_none()
        && let Err(error) = model.sample()
    {
        let option = model.option_for_rows();
        return Err(error.hint(format!(
            "count some of them: add {option}; with folds=, write update(m, {option}) for the model"
        )));
    }
    let threshold = call.get("threshold", share)?;
    if new_rows.is_some() {
        call.forbid(
            &["folds", "seed", "order"],
            "beside a table, which needs no folds",
        )?;
    } else {
        call.forbid(&["unseen"], "on the rows that the model was fitted on")?;
    }
    let evidence = if call.has("folds") || call.has("seed") {
        let plan = fold_plan(call, &model.sample()?.rows.table)?;
        call.require_all_read()?;
        Evidence::held_out(&model, &plan, &call.context())?
    } else {
        forbid_order(call)?;
        Evidence::on_rows(&model, new_rows.as_ref(), unseen(call)?, &call.context())?
    };
    classification::confusion(&model, evidence, threshold)
}

fn test(call: &mut Call) -> Result<Value> {
    let mut hypotheses = call.many();
    let model = match call.given("model") {
        // `test TV == Radio` is about the last model.
        Some(first) if matches!(first.kind, ExprKind::Binary(BinaryOp::Equal, ..)) => {
            hypotheses.insert(0, first);
            call.last_model_on_data()?
        }
        _ => call.model()?,
    };
    if hypotheses.is_empty() {
        refuse!("test needs a hypothesis"; "write test m, TV == Radio");
    }
    for hypothesis in &hypotheses {
        call.mark_read(hypothesis);
    }
    let context = call.context();
    // Here a name is a coefficient's or a variable's, never a column's.
    call.session.with_table(None, |session| {
        let mut number = |expr: &Expr| session.vector(expr)?.as_number();
        hypothesis::test(&model, &hypotheses, &mut number, &context)
    })
}

fn allocate(call: &mut Call) -> Result<Value> {
    let model = call.model()?;
    let budget = call.optional("budget", Vector::as_number)?;
    let target = call.optional("target", Vector::as_number)?;
    let goal = match (budget, target) {
        (Some(budget), None) => Goal::Budget(budget),
        (None, Some(target)) => Goal::Target(target),
        _ => refuse!("allocate needs either budget= or target="; "write allocate m, budget=100"),
    };
    let channels = match call.given("over") {
        Some(names) => Some(call.names_from(&[names], &columns_used(&model)?)?),
        None => None,
    };
    let request = allocate::Request {
        goal,
        channels,
        least: spending_limits(call, "min")?,
        most: spending_limits(call, "max")?,
        fixed: call.optional_table("at")?,
    };
    allocate::allocate(&model, &request, &call.context())
}

fn spending_limits(call: &mut Call, name: &str) -> Result<Option<Limits>> {
    let Some(expr) = call.given(name) else {
        return Ok(None);
    };
    match call.value_from(expr)?.plain() {
        Value::Table(table) => Ok(Some(Limits::Named(table.clone()))),
        Value::Vector(list) => Ok(Some(Limits::List(list.clone()))),
        other => {
            let error = error!("{name}= cannot be {}", other.description();
                "give a number, a list, or table(TV=10)");
            Err(error.at(&expr.span))
        }
    }
}
