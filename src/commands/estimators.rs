//! The estimators beyond least squares and its penalties.

use super::choosing::{FOLDS, MIN_FIRST, ONE_SE_FIRST, SEED, validation};
use super::least_squares::fit;
use super::{DATA, FORMULA, LEVEL, command, count_from, not_negative, share};
use crate::error::Result;
use crate::estimators::glm::Glm;
use crate::estimators::huber::Huber;
use crate::estimators::knn::Knn;
use crate::estimators::svr::{Kernel, Svr};
use crate::estimators::tree::Cart;
use crate::estimators::tree::grow::Limits;
use crate::expr::signature::{Takes, choice, named};
use crate::model::{Estimator, Family, Value};
use crate::session::{Call, Command};
use crate::table::{Table, Vector};

pub const COMMANDS: &[Command] = &[
    command(
        "svr",
        "Support vector regression: the flattest function that keeps most rows within a tube of width ε.",
        "load auto\nsvr mpg ~ horsepower + weight + year",
        &[
            FORMULA,
            choice(
                "kernel",
                &["rbf", "linear", "poly"],
                "rbf is the Gaussian kernel",
            ),
            named(
                "C",
                Takes::Value,
                "the cost of an error beyond the tube; by default the response's deviation",
            ),
            named(
                "epsilon",
                Takes::Value,
                "the tube's half-width; by default a tenth of that deviation",
            ),
            named(
                "gamma",
                Takes::Value,
                "larger bends more; by default one over the number of columns",
            ),
            named("degree", Takes::Value, "for poly").or("3"),
            named(
                "coef0",
                Takes::Value,
                "for poly: the constant added before the power",
            )
            .or("1"),
            DATA,
        ],
        |call| estimate(call, |call, _| svr(call)),
    ),
    command(
        "knn",
        "Predicts the mean of the nearest rows.",
        "load auto\nknn mpg ~ horsepower + weight + year",
        &[
            FORMULA,
            named(
                "k",
                Takes::Value,
                "how many, or a list to choose from; by default cross-validated",
            ),
            choice(
                "weighting",
                &["uniform", "distance"],
                "distance gives nearer rows more weight",
            ),
            FOLDS,
            SEED,
            MIN_FIRST,
            DATA,
        ],
        |call| {
            estimate(call, |call, table| {
                let mut counts: Vec<usize> = call
                    .optional("k", |list| {
                        (0..list.len())
                            .map(|index| list.element(index).as_count(1))
                            .collect()
                    })?
                    .unwrap_or_default();
                counts.sort_unstable();
                counts.dedup();
                Ok(Knn {
                    counts,
                    by_distance: call.choice("weighting")? == "distance",
                    validation: validation(call, table)?,
                })
            })
        },
    ),
    command(
        "tree",
        "A regression tree, shown as rules.",
        "load hitters\ntree log(Salary) ~ Years + Hits",
        &[
            FORMULA,
            named(
                "depth",
                Takes::Value,
                "the most questions on the way to a leaf",
            ),
            named("min_leaf", Takes::Value, "the fewest rows in a leaf").or("5"),
            named(
                "prune",
                Takes::Value,
                "the fall in MSE that a leaf must earn; by default cross-validated",
            ),
            FOLDS,
            SEED,
            ONE_SE_FIRST,
            DATA,
        ],
        |call| {
            estimate(call, |call, table| {
                let limits = Limits {
                    depth: call.optional("depth", count_from(0))?.unwrap_or(usize::MAX),
                    smallest_leaf: call.get("min_leaf", count_from(1))?,
                };
                Ok(Cart {
                    limits,
                    cost: call.optional("prune", not_negative)?,
                    validation: validation(call, table)?,
                })
            })
        },
    ),
    command(
        "huber",
        "A line that outliers cannot drag far. It names the rows that it down-weights.",
        "load auto\nhuber mpg ~ weight + year",
        &[FORMULA, LEVEL, DATA],
        |call| {
            estimate(call, |call, _| {
                Ok(Huber {
                    level: call.get("level", share)?,
                })
            })
        },
    ),
    command(
        "logit",
        "Logistic regression, for a response of two values. Of two texts, it models the second.",
        "load credit\nlogit Student ~ Balance + Rating",
        &[FORMULA, LEVEL, DATA],
        |call| generalised(call, Family::Binomial),
    ),
    command(
        "poisson",
        "Poisson regression, for counts.",
        "load hitters\npoisson HmRun ~ Years + League + offset(log(AtBat)), se=quasi",
        &[
            FORMULA,
            choice(
                "se",
                &["classic", "quasi"],
                "quasi allows for overdispersion",
            ),
            LEVEL,
            DATA,
        ],
        |call| generalised(call, Family::Poisson),
    ),
];

fn estimate<E: Estimator>(
    call: &mut Call,
    settings: impl FnOnce(&mut Call, &Table) -> Result<E>,
) -> Result<Value> {
    let (formula, table) = call.formula()?;
    fit(formula, &table, settings(call, &table)?)
}

fn generalised(call: &mut Call, family: Family) -> Result<Value> {
    estimate(call, |call, _| {
        Ok(Glm {
            family,
            is_quasi: call.choice("se")? == "quasi",
            level: call.get("level", share)?,
        })
    })
}

fn positive(vector: &Vector) -> Result<f64> {
    match vector.as_number()? {
        value if value > 0.0 => Ok(value),
        value => refuse!("{value} is not above zero"; "give a positive number"),
    }
}

fn svr(call: &mut Call) -> Result<Svr> {
    const HIGHEST_DEGREE: usize = 20;
    let kernel = match call.choice("kernel")? {
        "rbf" => call
            .forbid(&["degree", "coef0"], "on the rbf kernel")
            .map(|()| Kernel::Gaussian { gamma: 1.0 })?,
        "linear" => call
            .forbid(&["degree", "coef0", "gamma"], "on the linear kernel")
            .map(|()| Kernel::Linear)?,
        _ => match call.get("degree", count_from(1))? {
            degree @ ..=HIGHEST_DEGREE => Kernel::Polynomial {
                gamma: 1.0,
                degree: degree as i32,
                constant: call.get("coef0", not_negative)?,
            },
            _ => {
                refuse!("the kernel's degree can be at most {HIGHEST_DEGREE}"; "for more flexibility, use kernel=rbf")
            }
        },
    };
    Ok(Svr {
        kernel,
        gamma: call.optional("gamma", positive)?,
        cost: call.optional("C", positive)?,
        epsilon: call.optional("epsilon", not_negative)?,
    })
}
