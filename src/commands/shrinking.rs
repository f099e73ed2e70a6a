//! Penalties and principal components.

use super::choosing::{FOLDS, MIN_FIRST, SEED, validation};
use super::least_squares::fit;
use super::{DATA, FORMULA, command, count_from, not_negative};
use crate::error::{Located, Result};
use crate::estimators::pca::Pca;
use crate::estimators::pcr::Pcr;
use crate::estimators::penalised::{Penalised, Tool};
use crate::expr::signature::{Param, Takes, many, named, optional, required};
use crate::formula::{Formula, Variable};
use crate::model::Value;
use crate::session::{Call, Command};
use crate::table::{Kind, Rows, Vector};

const LAMBDAS: [(&str, Tool); 3] = [
    ("lambda", Tool::Own),
    ("glmnet_lambda", Tool::Glmnet),
    ("sklearn_alpha", Tool::Sklearn),
];

const ENET_PARAMS: &[Param] = &[
    FORMULA,
    named("lambda", Takes::Value, "the penalty, or a list to choose from; by default a grid from the data"),
    named("glmnet_lambda", Takes::Value, "the same in glmnet's units"),
    named("sklearn_alpha", Takes::Value, "the same in scikit-learn's units"),
    named("standardize", Takes::Value, "false penalises the columns in their own units").or("true"),
    FOLDS,
    SEED,
    MIN_FIRST,
    DATA,
    named(
        "mix",
        Takes::Value,
        "the lasso's share of the penalty; beside another tool's lambda, that tool's alpha or l1_ratio",
    )
    .or("0.5"),
];
const PARAMS: &[Param] = ENET_PARAMS.split_at(ENET_PARAMS.len() - 1).0;

pub const COMMANDS: &[Command] = &[
    command(
        "ridge",
        "Minimises RSS + λ Σβ² on the standardised columns: every coefficient shrinks.",
        "load hitters\nridge Salary ~ .",
        PARAMS,
        |call| penalised(call, 0.0),
    ),
    command(
        "lasso",
        "Minimises RSS + λ Σ|β| on the standardised columns: some coefficients become zero.",
        "load hitters\nlasso Salary ~ ., rule=one_se",
        PARAMS,
        |call| penalised(call, 1.0),
    ),
    command(
        "enet",
        "The elastic net: a mix of the lasso's and ridge's penalties.",
        "load credit\nenet Balance ~ ., mix=0.9",
        ENET_PARAMS,
        |call| match call.get("mix", not_negative)? {
            mix @ ..=1.0 => penalised(call, mix),
            mix => refuse!("mix={mix} is over 1"; "0 is ridge, and 1 the lasso"),
        },
    ),
    command(
        "pca",
        "Principal components. `predict` gives their scores.",
        "load auto\npca mpg, displacement, horsepower, weight",
        &[
            many("column", Takes::Rows, "by default all numeric columns"),
            named(
                "scale",
                Takes::Value,
                "whether each column is scaled to deviation 1",
            )
            .or("true"),
            DATA,
        ],
        pca,
    ),
    command(
        "reconstruct",
        "Rebuilds the columns from their first components, and reports the loss.",
        "load auto\np = pca mpg, displacement, horsepower, weight\nreconstruct p, components=2",
        &[
            required("pca", Takes::Value, "the result of pca"),
            required("components", Takes::Value, "how many to keep"),
            optional("data", Takes::Table, "other rows to rebuild"),
        ],
        |call| {
            let expr = call.required("pca");
            let value = call.session.evaluate_object(expr)?;
            let pca = value
                .source::<Pca>()
                .ok_or_else(|| {
                    error!("this needs the result of pca, but got {}", value.description();
                "write p = pca, then reconstruct p, components=2")
                })
                .at(&expr.span)?;
            pca.reconstruct(
                call.get("components", count_from(0))?,
                call.optional_table("data")?.as_ref(),
            )
        },
    ),
    command(
        "pcr",
        "Regression on the first principal components of the standardised columns.",
        "load hitters\npcr Salary ~ .",
        &[
            FORMULA,
            named(
                "components",
                Takes::Value,
                "how many; by default cross-validated",
            ),
            FOLDS,
            SEED,
            MIN_FIRST,
            DATA,
        ],
        |call| {
            let (formula, table) = call.formula()?;
            fit(
                formula,
                &table,
                Pcr {
                    components: call.optional("components", count_from(0))?,
                    validation: validation(call, &table)?,
                },
            )
        },
    ),
];

fn penalised(call: &mut Call, mix: f64) -> Result<Value> {
    let (formula, table) = call.formula()?;
    let (name, tool) = LAMBDAS
        .into_iter()
        .find(|(name, _)| call.given(name).is_some())
        .unwrap_or(LAMBDAS[0]);
    call.forbid(
        &LAMBDAS
            .iter()
            .map(|(other, _)| *other)
            .filter(|other| *other != name)
            .collect::<Vec<_>>(),
        &format!("beside {name}="),
    )?;
    let lambdas = call
        .optional(name, |list: &Vector| {
            (0..list.len())
                .map(|index| not_negative(&list.element(index)))
                .collect()
        })?
        .unwrap_or_default();
    fit(
        formula,
        &table,
        Penalised {
            mix,
            lambdas,
            tool,
            standardise: call.flag("standardize")?,
            validation: validation(call, &table)?,
        },
    )
}

fn pca(call: &mut Call) -> Result<Value> {
    let (table, exprs) = super::views::table_and_columns(call)?;
    let variables: Vec<Variable> = match exprs.is_empty() {
        true => table
            .columns()
            .filter(|(_, column)| column.kind == Kind::Number)
            .map(|(name, _)| Variable::of_column(name, call.span))
            .collect(),
        false => exprs
            .into_iter()
            .map(|expr| call.variable_from(expr, &table))
            .collect::<Result<_>>()?,
    };
    for variable in &variables {
        if variable
            .node()
            .per_row(&Rows::all(&table))?
            .is_categorical()
        {
            return Err(
                error!("{} holds categories, and components need numbers", variable.typed;
                "leave it out, or write number() of a true/false column")
                .at(&variable.span),
            );
        }
    }
    if variables.is_empty() {
        refuse!("there is no numeric column"; "`describe` shows the columns' types");
    }
    Pca::new(
        &Formula::of_variables(variables),
        &table,
        call.flag("scale")?,
    )?
    .into_value()
}
