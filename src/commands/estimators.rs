//! The estimators beyond least squares and its penalties.

use super::convert::{count_from, list_of, not_negative, positive};
use super::declare::command;
use super::fitting::estimate;
use super::instruments::IV;
use super::mixed::MIXED;
use super::params::{
    DATA, FOLDS, FORMULA, MIN_FIRST, ONE_SE_FIRST, ORDER, SEED, forbid_validation, validation,
};
use super::quantile::QUANTREG;
use super::roles::{CLUSTER, FREQ, LEVEL, NO_CLUSTER, NO_SE, WEIGHTS};
use super::smooth::GAM;
use crate::error::Result;
use crate::estimators::huber::Huber;
use crate::estimators::knn::Knn;
use crate::estimators::svr::{KernelSetting, MAX_KERNEL_DEGREE, Svr};
use crate::estimators::tree::Cart;
use crate::estimators::tree::grow::Limits;
use crate::expr::signature::{Takes, choice, named};
use crate::session::{Call, Command};
use crate::table::Table;

pub const COMMANDS: &[Command] = &[
    GAM,
    MIXED,
    command(
        "svr",
        "Support vector regression: the flattest function that keeps most rows within a tube of \
         width ε.",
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
                "the cost of a residual beyond the tube; by default the response's standard \
                 deviation",
            ),
            named(
                "epsilon",
                Takes::Value,
                "the tube's half-width; by default a tenth of the response's standard deviation",
            ),
            named(
                "gamma",
                Takes::Value,
                "a larger value gives a more flexible fit; by default one over the number of \
                 columns",
            ),
            named("degree", Takes::Value, "for poly").or("3"),
            named(
                "coef0",
                Takes::Value,
                "for poly: the constant added before the power",
            )
            .or("1"),
            WEIGHTS,
            FREQ,
            CLUSTER,
            NO_SE,
            DATA,
        ],
        |call| estimate(call, svr),
    ),
    command(
        "knn",
        "Predicts the mean of the nearest rows, or for two levels the second's share of them.",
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
            ORDER,
            MIN_FIRST,
            WEIGHTS,
            FREQ,
            CLUSTER,
            NO_SE,
            DATA,
        ],
        |call| estimate(call, knn),
    ),
    command(
        "tree",
        "A tree, shown as rules. For a response of two levels it predicts the second's probability.",
        "load hitters\ntree log(Salary) ~ Years + Hits",
        &[
            FORMULA,
            named(
                "depth",
                Takes::Value,
                "the most splits on the way to a leaf",
            ),
            named("min_leaf", Takes::Value, "the fewest rows in a leaf").or("5"),
            named(
                "prune",
                Takes::Value,
                "the decrease in MSE that each further leaf must bring; by default cross-validated",
            ),
            FOLDS,
            SEED,
            ORDER,
            ONE_SE_FIRST,
            WEIGHTS,
            FREQ,
            CLUSTER,
            NO_SE,
            DATA,
        ],
        |call| estimate(call, tree),
    ),
    command(
        "huber",
        "Huber's robust regression, which limits the influence of outliers in the response. It \
         names the rows that it down-weights.",
        "load auto\nhuber mpg ~ weight + year",
        &[FORMULA, WEIGHTS, FREQ, NO_CLUSTER, NO_SE, LEVEL, DATA],
        |call| estimate(call, |_, _| Ok(Huber)),
    ),
    QUANTREG,
    IV,
];

#[derive(Clone, Copy)]
enum KernelChoice {
    Gaussian,
    Linear,
    Polynomial,
}

fn svr(call: &mut Call, _: &Table) -> Result<Svr> {
    Ok(Svr {
        kernel: kernel(call)?,
        cost: call.optional("C", positive)?,
        epsilon: call.optional("epsilon", not_negative)?,
    })
}

fn kernel(call: &mut Call) -> Result<KernelSetting> {
    let meanings = [
        ("rbf", KernelChoice::Gaussian),
        ("linear", KernelChoice::Linear),
        ("poly", KernelChoice::Polynomial),
    ];
    match call.choose("kernel", &meanings)? {
        KernelChoice::Gaussian => {
            call.forbid(&["degree", "coef0"], "on the rbf kernel")?;
            let gamma = call.optional("gamma", positive)?;
            Ok(KernelSetting::Gaussian { gamma })
        }
        KernelChoice::Linear => {
            call.forbid(&["degree", "coef0", "gamma"], "on the linear kernel")?;
            Ok(KernelSetting::Linear)
        }
        KernelChoice::Polynomial => {
            let degree = call.get("degree", count_from(1))?;
            if degree > MAX_KERNEL_DEGREE {
                refuse!("the kernel's degree can be at most {MAX_KERNEL_DEGREE}";
                    "for more flexibility, use kernel=rbf");
            }
            Ok(KernelSetting::Polynomial {
                gamma: call.optional("gamma", positive)?,
                degree: degree as i32,
                constant: call.get("coef0", not_negative)?,
            })
        }
    }
}

fn knn(call: &mut Call, table: &Table) -> Result<Knn> {
    let counts = call.optional("k", list_of(count_from(1)))?;
    let mut counts = counts.unwrap_or_default();
    counts.sort_unstable();
    counts.dedup();
    if counts.len() == 1 {
        forbid_validation(call, "beside a single k=")?;
    }
    Ok(Knn {
        counts,
        by_distance: call.choose("weighting", &[("uniform", false), ("distance", true)])?,
        validation: validation(call, table)?,
    })
}

fn tree(call: &mut Call, table: &Table) -> Result<Cart> {
    let limits = Limits {
        depth: call.optional("depth", count_from(0))?.unwrap_or(usize::MAX),
        smallest_leaf: call.get("min_leaf", count_from(1))?,
    };
    let cost = call.optional("prune", not_negative)?;
    if cost.is_some() {
        forbid_validation(call, "beside prune=")?;
    }
    Ok(Cart {
        limits,
        cost,
        validation: validation(call, table)?,
        uses_every_fold: call.has("folds"),
    })
}
