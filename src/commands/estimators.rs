//! The estimators beyond least squares and its penalties.

use super::convert::{count_from, list_of, not_negative, positive, share};
use super::declare::command;
use super::fitting::estimate;
use super::params::{
    DATA, FOLDS, FORMULA, LEVEL, MIN_FIRST, ONE_SE_FIRST, SEED, forbid_validation, validation,
};
use crate::error::Result;
use crate::estimators::glm::Glm;
use crate::estimators::huber::Huber;
use crate::estimators::knn::Knn;
use crate::estimators::svr::{Kernel, Svr};
use crate::estimators::tree::Cart;
use crate::estimators::tree::grow::Limits;
use crate::expr::signature::{Takes, choice, named};
use crate::model::Family;
use crate::session::{Call, Command};
use crate::table::Table;

pub const COMMANDS: &[Command] = &[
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
        |call| estimate(call, svr),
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
        |call| estimate(call, knn),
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
        |call| estimate(call, tree),
    ),
    command(
        "huber",
        "A line that outliers cannot drag far. It names the rows that it down-weights.",
        "load auto\nhuber mpg ~ weight + year",
        &[FORMULA, LEVEL, DATA],
        |call| estimate(call, huber),
    ),
    command(
        "logit",
        "Logistic regression, for a response of two values. Of two texts, it models the second.",
        "load credit\nlogit Student ~ Balance + Rating",
        &[FORMULA, LEVEL, DATA],
        |call| estimate(call, logit),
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
        |call| estimate(call, poisson),
    ),
];

/// Higher powers leave the kernel's values too far apart in size to solve with.
const MAX_KERNEL_DEGREE: usize = 20;

#[derive(Clone, Copy)]
enum KernelChoice {
    Gaussian,
    Linear,
    Polynomial,
}

fn svr(call: &mut Call, _: &Table) -> Result<Svr> {
    Ok(Svr {
        kernel: kernel(call)?,
        gamma: call.optional("gamma", positive)?,
        cost: call.optional("C", positive)?,
        epsilon: call.optional("epsilon", not_negative)?,
    })
}

/// Its gamma is a placeholder: the default depends on the design, so the fit sets it.
fn kernel(call: &mut Call) -> Result<Kernel> {
    let meanings = [
        ("rbf", KernelChoice::Gaussian),
        ("linear", KernelChoice::Linear),
        ("poly", KernelChoice::Polynomial),
    ];
    match call.choose("kernel", &meanings)? {
        KernelChoice::Gaussian => {
            call.forbid(&["degree", "coef0"], "on the rbf kernel")?;
            Ok(Kernel::Gaussian { gamma: 1.0 })
        }
        KernelChoice::Linear => {
            call.forbid(&["degree", "coef0", "gamma"], "on the linear kernel")?;
            Ok(Kernel::Linear)
        }
        KernelChoice::Polynomial => {
            let degree = call.get("degree", count_from(1))?;
            if degree > MAX_KERNEL_DEGREE {
                refuse!("the kernel's degree can be at most {MAX_KERNEL_DEGREE}";
                    "for more flexibility, use kernel=rbf");
            }
            Ok(Kernel::Polynomial {
                gamma: 1.0,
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
    })
}

fn huber(call: &mut Call, _: &Table) -> Result<Huber> {
    let level = call.get("level", share)?;
    Ok(Huber { level })
}

fn logit(call: &mut Call, _: &Table) -> Result<Glm> {
    Ok(Glm {
        family: Family::Binomial,
        is_quasi: false,
        level: call.get("level", share)?,
    })
}

fn poisson(call: &mut Call, _: &Table) -> Result<Glm> {
    Ok(Glm {
        family: Family::Poisson,
        is_quasi: call.choose("se", &[("classic", false), ("quasi", true)])?,
        level: call.get("level", share)?,
    })
}
