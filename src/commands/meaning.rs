//! What a model means: its average effects, adjusted means, contrasts and other estimates.

use super::convert::share;
use super::declare::command;
use super::params::{MODEL, PREDICTION_UNITS, REFIT, prediction_units_of};
use crate::analysis::hypothesis::Estimand;
use crate::analysis::marginal::{self, Adjustment, At, Means, Request};
use crate::error::{Located, Result};
use crate::expr::Node;
use crate::expr::signature::{Param, Takes, choice, many, named, optional};
use crate::model::{Fit, Value};
use crate::session::{Call, Command};
use crate::syntax::Expr;
use crate::table::{Kind, Table, Vector};

const AT: Param = named(
    "at",
    Takes::Table,
    "predictors to fix, as table(Age=[30, 60]); there is a result for each row",
);
const BY_LEVELS: Param = named(
    "by",
    Takes::Column,
    "a categorical predictor, or a list of them",
);
const BALANCE: Param = named(
    "balance",
    Takes::Value,
    "weights the other factors' levels equally, and holds numbers at their means",
)
.or("false");
const LEVEL: Param = named(
    "level",
    Takes::Value,
    "the confidence level; by default the model's",
);

pub const COMMANDS: &[Command] = &[
    command(
        "effects",
        "Each predictor's average effect on the response: a number's slope, or a level's \
         difference from the baseline.",
        "load credit\nm = Balance ~ Income * Student + poly(Rating, 2)\neffects m\neffects m, \
         Income, by=Student",
        &[
            MODEL,
            many("predictor", Takes::Column, "by default all of them"),
            named(
                "by",
                Takes::Rows,
                "groups of the model's rows, each to be averaged over alone",
            ),
            AT,
            LEVEL,
            PREDICTION_UNITS,
            REFIT,
        ],
        effects,
    ),
    command(
        "means",
        "Adjusted means: the average prediction with every row set to each level.",
        "load credit\nmeans Balance ~ Rating + Student + Ethnicity, by=Student",
        &[
            MODEL,
            BY_LEVELS,
            AT,
            BALANCE,
            LEVEL,
            PREDICTION_UNITS,
            REFIT,
        ],
        means,
    ),
    command(
        "contrasts",
        "The difference between each pair of adjusted means, allowing for how many there are.",
        "load credit\ncontrasts Balance ~ Rating + Ethnicity, by=Ethnicity",
        &[
            MODEL,
            BY_LEVELS,
            choice(
                "adjust",
                &["tukey", "holm", "bonferroni", "none"],
                "how the p-values and intervals allow for the number of pairs",
            ),
            AT,
            BALANCE,
            LEVEL,
            PREDICTION_UNITS,
            REFIT,
        ],
        contrasts,
    ),
    command(
        "estimate",
        "Any function of the coefficients, such as a ratio or a turning point, with its standard \
         error.",
        "load auto\nm = mpg ~ horsepower + I(horsepower^2)\nestimate m, -horsepower / (2 * \
         I(horsepower^2))",
        &[
            MODEL,
            optional(
                "expression",
                Takes::Unevaluated,
                "in the coefficients' labels",
            )
            .label(),
            LEVEL,
            REFIT,
        ],
        estimate,
    ),
    super::resampling::BOOTSTRAP,
    super::resampling::IMPORTANCE,
];

fn level(call: &mut Call, model: &Fit) -> Result<f64> {
    if model.covariance().is_none() {
        let reason = format!("on a {} model, which has no intervals", model.spec.name());
        call.forbid(&["level"], &reason)?;
    }
    Ok(call.optional("level", share)?.unwrap_or(model.spec.level))
}

/// The call in the form that can stand inside another: `effects(m, x)`.
fn as_expression(call: &Call) -> String {
    let name = call.signature().name;
    let typed = call.span.text();
    let arguments = typed.strip_prefix(name).unwrap_or_default();
    if arguments.starts_with('(') {
        typed.to_owned()
    } else {
        format!("{name}({})", arguments.trim())
    }
}

fn request(call: &mut Call, model: &Fit) -> Result<Request> {
    let at = match call.given("at") {
        Some(expr) => At::new(model, &call.table_from(expr)?, &call.context()).at(&expr.span)?,
        None => At::nothing(),
    };
    Ok(Request {
        at,
        level: level(call, model)?,
        units: prediction_units_of(call, model)?,
        expression: as_expression(call),
    })
}

/// No rows, under the names of the columns that the model uses.
pub(super) fn columns_used(model: &Fit) -> Result<Table> {
    without_rows(&model.formula().predictor_columns())
}

fn without_rows(columns: &[&Node]) -> Result<Table> {
    let names = columns.iter().filter_map(|column| column.column_name());
    let table = Table::with_height(0, names.map(|name| (name, Vector::numbers([]))))?;
    Ok(table.named("the model"))
}

/// With those of its groupings, which are known so that they can be refused for the right reason.
fn columns_known(model: &Fit) -> Result<Table> {
    let (formula, parts) = (model.formula(), &model.formula().parts);
    let groupings = parts
        .absorbed
        .iter()
        .chain(parts.random.iter().map(|it| &it.grouping));
    let mut columns = formula.predictor_columns();
    for key in groupings.flat_map(|it| &it.keys) {
        key.node().collect_columns(&mut columns);
    }
    without_rows(&columns)
}

/// Whether it is a bare name of a column that the last model uses, and of no variable.
fn names_a_predictor(call: &Call, expr: &Expr) -> Result<bool> {
    let (Some(name), Some(model)) = (expr.word(), &call.session.state.last_model) else {
        return Ok(false);
    };
    Ok(call.session.variable(name).is_none() && columns_used(model)?.resolve(name).is_some())
}

fn effects(call: &mut Call) -> Result<Value> {
    let mut named = call.many();
    let model = match call.given("model") {
        // `effects TV` is about the last model.
        Some(first) if names_a_predictor(call, first)? => {
            named.insert(0, first);
            call.last_model_on_data()?
        }
        _ => call.model()?,
    };
    let predictors = call.names_from(&named, &columns_known(&model)?)?;
    let by = match call.given("by") {
        Some(keys) => call.keys_from(&[keys], &model.sample()?.rows.table)?,
        None => Vec::new(),
    };
    let request = request(call, &model)?;
    call.require_all_read()?;
    marginal::effects(&model, &predictors, &by, &request, &call.context())
}

fn factors(call: &mut Call, model: &Fit) -> Result<Vec<String>> {
    match call.given("by") {
        Some(names) => call.names_from(&[names], &columns_known(model)?),
        None => Ok(Vec::new()),
    }
}

fn means(call: &mut Call) -> Result<Value> {
    let model = call.model()?;
    let by = factors(call, &model)?;
    let is_balanced = call.flag("balance")?;
    let request = request(call, &model)?;
    Means::new(&model, &by, is_balanced, &request, &call.context())?.into_value()
}

fn contrasts(call: &mut Call) -> Result<Value> {
    let model = call.model()?;
    let by = factors(call, &model)?;
    if by.is_empty() {
        refuse!("contrasts needs the levels to compare"; "name a categorical predictor with by=");
    }
    let adjustments = [
        ("tukey", Adjustment::Tukey),
        ("holm", Adjustment::Holm),
        ("bonferroni", Adjustment::Bonferroni),
        ("none", Adjustment::None),
    ];
    let adjustment = call.choose("adjust", &adjustments)?;
    if model.covariance().is_none() {
        let reason = format!("on a {} model, which has no tests", model.spec.name());
        call.forbid(&["adjust"], &reason)?;
    }
    let is_balanced = call.flag("balance")?;
    let request = request(call, &model)?;
    let context = call.context();
    let means = Means::new(&model, &by, is_balanced, &request, &context)?;
    marginal::contrasts(&means, adjustment)
}

fn is_a_model(call: &Call, expr: &Expr) -> bool {
    let held = expr.word().and_then(|name| call.session.variable(name));
    expr.is_formula() || matches!(held, Some(Ok(Value::Model(_))))
}

/// One number, which need not be finite.
fn any_number(value: &Vector) -> Result<f64> {
    match value.nearest_values() {
        &[number] if value.kind == Kind::Number => Ok(number),
        _ => refuse!("estimate needs one number, but got {}", value.description();
            "give one function of the coefficients, such as a ratio"),
    }
}

fn estimate(call: &mut Call) -> Result<Value> {
    let (model, expr) = match (call.given("model"), call.given("expression")) {
        (_, Some(expr)) => (call.model()?, expr),
        // `estimate TV / Radio` is about the last model.
        (Some(expr), None) if !is_a_model(call, expr) => (call.last_model_on_data()?, expr),
        _ => refuse!("estimate needs a function of the coefficients";
            "write estimate m, TV / Radio"),
    };
    let level = level(call, &model)?;
    let command = as_expression(call);
    // Here a name is a coefficient's or a variable's, never a column's.
    call.session.with_table(None, |session| {
        let estimand = Estimand {
            fit: &model,
            expr,
            number: &mut |expr| any_number(&session.vector(expr)?),
        };
        estimand.into_value(level, &command)
    })
}
