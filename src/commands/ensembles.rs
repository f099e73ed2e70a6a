//! The estimators of many trees.

use super::convert::{self, count_from, positive};
use super::declare::command;
use super::fitting::estimate;
use super::params::{DATA, FOLDS, FORMULA, MIN_FIRST, ORDER, SEED, forbid_validation, validation};
use super::roles::{CLUSTER, FREQ, NO_SE, WEIGHTS};
use crate::error::Result;
use crate::estimators::boost::{Boost, Growth, MAX_LEAVES};
use crate::estimators::ensemble::MAX_TREES;
use crate::estimators::forest::Forest;
use crate::expr::signature::{Takes, named};
use crate::session::{Call, Command};
use crate::table::{Table, Vector};
use crate::words::grouped;

pub const COMMANDS: &[Command] = &[
    command(
        "forest",
        "A random forest: the mean of many trees, each grown on a bootstrap sample.",
        "load auto\nforest mpg ~ horsepower + weight + year, trees=100",
        &[
            FORMULA,
            named("trees", Takes::Value, "how many; more never overfit").or("500"),
            named(
                "features",
                Takes::Value,
                "how many columns each split tries; by default a third of them, or their square \
                 root if that is more",
            ),
            named("min_leaf", Takes::Value, "the fewest rows in a leaf").or("5"),
            named(
                "seed",
                Takes::Value,
                "for the draws; by default the session's seed",
            ),
            WEIGHTS,
            FREQ,
            CLUSTER,
            NO_SE,
            DATA,
        ],
        |call| estimate(call, forest),
    ),
    command(
        "boost",
        "Gradient boosting: a sum of small trees, each fitted to the errors of those before it.",
        "load auto\nboost mpg ~ horsepower + weight + year",
        &[
            FORMULA,
            named(
                "trees",
                Takes::Value,
                "how many; by default cross-validated",
            ),
            named("leaves", Takes::Value, "the most in a tree").or("31"),
            named(
                "rate",
                Takes::Value,
                "the share of each tree that is added, at most 1; a lower one needs more trees",
            )
            .or("0.1"),
            named("min_leaf", Takes::Value, "the fewest rows in a leaf").or("20"),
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
        |call| estimate(call, boost),
    ),
];

fn count_within(least: usize, most: usize) -> impl Fn(&Vector) -> Result<usize> {
    move |vector| match vector.as_count(least)? {
        count if count <= most => Ok(count),
        count => {
            refuse!("{} is over the limit of {}", grouped(count), grouped(most); "ask for fewer")
        }
    }
}

fn rate(vector: &Vector) -> Result<f64> {
    match positive(vector)? {
        rate if rate <= 1.0 => Ok(rate),
        rate => {
            refuse!("{rate} is more than the whole of each tree"; "give at most 1; 0.1 is usual")
        }
    }
}

fn forest(call: &mut Call, _: &Table) -> Result<Forest> {
    let seed = call.optional("seed", convert::seed)?;
    Ok(Forest {
        trees: call.get("trees", count_within(1, MAX_TREES))?,
        features: call.optional("features", count_from(1))?,
        smallest_leaf: call.get("min_leaf", count_from(1))?,
        seed: seed.unwrap_or(call.session.state.seed),
    })
}

fn boost(call: &mut Call, table: &Table) -> Result<Boost> {
    let trees = call.optional("trees", count_within(1, MAX_TREES))?;
    if trees.is_some() {
        forbid_validation(call, "beside trees=")?;
    }
    Ok(Boost {
        trees,
        growth: Growth {
            leaves: call.get("leaves", count_within(2, MAX_LEAVES))?,
            rate: call.get("rate", rate)?,
            smallest_leaf: call.get("min_leaf", count_from(1))?,
        },
        validation: validation(call, table)?,
        uses_every_fold: call.has("folds"),
    })
}
