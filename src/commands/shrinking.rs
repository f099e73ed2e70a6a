//! Penalties and principal components.

use super::columns_asked::ColumnsAsked;
use super::convert::{count_from, list_of, not_negative};
use super::declare::{command, scanning};
use super::fitting::{estimate, estimate_on, forbid_quantile};
use super::generalised::{FAMILY, LINK, TRIALS, family_of};
use super::params::{DATA, FOLDS, FORMULA, MIN_FIRST, ORDER, SEED, forbid_validation, validation};
use super::roles::{CLUSTER, FREQ, NO_SE, WEIGHTS};
use crate::error::Result;
use crate::estimators::pca::Pca;
use crate::estimators::pcr::{Method, Pcr};
use crate::estimators::penalised::{Penalised, Tool};
use crate::expr::signature::{Param, Takes, many, named, optional, required};
use crate::formula::{Formula, Variable};
use crate::model::{Family, Value};
use crate::session::{Call, Command};
use crate::table::{Kind, Rows, Table};
use crate::words::grouped;

/// As many as `tune` tries.
const MOST_LAMBDAS: usize = 10_000;

/// The options that give the penalty, each in one tool's units.
const LAMBDAS: [(&str, Tool); 3] = [
    ("lambda", Tool::Own),
    ("glmnet_lambda", Tool::Glmnet),
    ("sklearn_alpha", Tool::Sklearn),
];

const ENET_PARAMS: &[Param] = &[
    FORMULA,
    named(
        "lambda",
        Takes::Value,
        "the penalty, or a list to choose from; by default a grid from the data",
    ),
    named("glmnet_lambda", Takes::Value, "the same in glmnet's units"),
    named(
        "sklearn_alpha",
        Takes::Value,
        "the same in scikit-learn's units",
    ),
    named(
        "standardize",
        Takes::Value,
        "false penalises the predictors in their own units",
    )
    .or("true"),
    FAMILY,
    LINK,
    TRIALS,
    FOLDS,
    SEED,
    ORDER,
    MIN_FIRST,
    WEIGHTS,
    FREQ,
    CLUSTER,
    NO_SE,
    DATA,
    named(
        "mix",
        Takes::Value,
        "the lasso's share of the penalty; beside another tool's lambda, that tool's alpha or \
         l1_ratio",
    )
    .or("0.5"),
];
/// All but `mix=`.
const PARAMS: &[Param] = ENET_PARAMS.split_at(ENET_PARAMS.len() - 1).0;

const COMPONENT_PARAMS: &[Param] = &[
    FORMULA,
    named(
        "components",
        Takes::Value,
        "how many; by default cross-validated",
    ),
    FOLDS,
    SEED,
    ORDER,
    MIN_FIRST,
    WEIGHTS,
    FREQ,
    CLUSTER,
    NO_SE,
    DATA,
];

pub const COMMANDS: &[Command] = &[
    scanning(command(
        "ridge",
        "Minimises RSS or deviance + λ Σβ² on the standardised predictors: every coefficient shrinks.",
        "load hitters\nridge Salary ~ .",
        PARAMS,
        |call| penalise(call, 0.0),
    )),
    scanning(command(
        "lasso",
        "Minimises RSS or deviance + λ Σ|β| on the standardised predictors: some coefficients become zero.",
        "load hitters\nlasso Salary ~ ., rule=one_se",
        PARAMS,
        |call| penalise(call, 1.0),
    )),
    scanning(command(
        "enet",
        "The elastic net: a mix of the lasso's and ridge's penalties.",
        "load credit\nenet Balance ~ ., mix=0.9",
        ENET_PARAMS,
        enet,
    )),
    command(
        "pca",
        "Principal components. `predict` gives their scores.",
        "load auto\npca mpg, displacement, horsepower, weight",
        &[
            many("column", Takes::Rows, "by default all numeric columns"),
            named(
                "scale",
                Takes::Value,
                "whether each column is scaled to standard deviation 1",
            )
            .or("true"),
            DATA,
        ],
        pca,
    ),
    command(
        "reconstruct",
        "Rebuilds the columns from their first components, and reports the variance lost.",
        "load auto\np = pca mpg, displacement, horsepower, weight\nreconstruct p, components=2",
        &[
            required("pca", Takes::Value, "the result of pca"),
            required("components", Takes::Value, "how many to keep"),
            optional("data", Takes::Table, "other rows to rebuild"),
        ],
        reconstruct,
    ),
    command(
        "pcr",
        "Regression on the first principal components of the standardised predictors.",
        "load hitters\npcr Salary ~ .",
        COMPONENT_PARAMS,
        |call| estimate(call, |call, table| pcr(call, table, Method::Principal)),
    ),
    command(
        "pls",
        "Partial least squares: regression on the first components of the standardised predictors, \
         each chosen for its covariance with the response.",
        "load hitters\npls Salary ~ .",
        COMPONENT_PARAMS,
        |call| estimate(call, |call, table| pcr(call, table, Method::Partial)),
    ),
];

fn enet(call: &mut Call) -> Result<Value> {
    let mix = call.get("mix", not_negative)?;
    if mix > 1.0 {
        refuse!("mix={mix} is over 1"; "0 is ridge, and 1 the lasso");
    }
    penalise(call, mix)
}

/// A penalty keeps the family of a model that is handed on.
fn penalise(call: &mut Call, mix: f64) -> Result<Value> {
    let subject = call.subject()?;
    forbid_quantile(call, &subject)?;
    let family = family_of(call, &subject)?;
    estimate_on(call, &subject, |call, table| {
        penalised(call, table, family, mix)
    })
}

fn penalised(call: &mut Call, table: &Table, family: Family, mix: f64) -> Result<Penalised> {
    let given = LAMBDAS.into_iter().find(|(name, _)| call.has(name));
    let (name, tool) = given.unwrap_or(LAMBDAS[0]);
    for (other, other_tool) in LAMBDAS {
        if other_tool != tool {
            call.forbid(&[other], &format!("beside {name}="))?;
        }
    }
    let lambdas = call.optional(name, list_of(not_negative))?;
    let mut lambdas = lambdas.unwrap_or_default();
    lambdas.dedup();
    if lambdas.len() > MOST_LAMBDAS {
        refuse!("{name}= has {} values, and the limit is {}",
            grouped(lambdas.len()), grouped(MOST_LAMBDAS);
            "give fewer, or leave it out for a grid of 100");
    }
    if lambdas.len() == 1 {
        forbid_validation(call, &format!("beside a single {name}="))?;
    }
    Ok(Penalised {
        family,
        mix,
        lambdas,
        tool,
        standardise: call.flag("standardize")?,
        validation: validation(call, table)?,
    })
}

fn pca(call: &mut Call) -> Result<Value> {
    let ColumnsAsked { table, exprs } = ColumnsAsked::of(call)?;
    let mut variables = Vec::new();
    for expr in exprs {
        match call.selection_from(expr, &table)? {
            Some(names) => {
                variables.extend(names.iter().map(|it| Variable::of_column(it, &expr.span)));
            }
            None => variables.push(call.variable_from(expr, &table)?),
        }
    }
    if variables.is_empty() {
        variables = table
            .columns()
            .filter(|(_, column)| column.kind == Kind::Number)
            .map(|(name, _)| Variable::of_column(name, call.span))
            .collect();
    }
    if variables.is_empty() {
        refuse!("there is no numeric column"; "`describe` shows the columns' types");
    }
    for variable in &variables {
        require_numbers(variable, &table)?;
    }
    let formula = Formula::of_variables(variables);
    Pca::new(&formula, &table, call.flag("scale")?, &call.context())?.into_value()
}

fn require_numbers(variable: &Variable, table: &Table) -> Result<()> {
    let values = variable.node().per_row(&Rows::all(table))?;
    if values.is_categorical() {
        let error = error!("{} holds categories, and components need numbers", variable.typed;
            "leave it out, or write number() of a true/false column");
        return Err(error.at(&variable.span));
    }
    Ok(())
}

fn reconstruct(call: &mut Call) -> Result<Value> {
    let expr = call.required("pca");
    let value = call.object_from(expr)?;
    let Some(pca) = value.source::<Pca>() else {
        let error = error!("this needs the result of pca, but got {}", value.description();
            "write p = pca, then reconstruct p, components=2");
        return Err(error.at(&expr.span));
    };
    let components = call.get("components", count_from(0))?;
    let new_rows = call.optional_table("data")?;
    pca.reconstruct(components, new_rows.as_ref(), &call.context())
}

fn pcr(call: &mut Call, table: &Table, method: Method) -> Result<Pcr> {
    let components = call.optional("components", count_from(0))?;
    if components.is_some() {
        forbid_validation(call, "beside components=")?;
    }
    Ok(Pcr {
        method,
        components,
        validation: validation(call, table)?,
    })
}
