//! Questions that are answered by fitting again and again: the bootstrap, and importance.

mod expression;
mod ordering;
mod source;

use super::convert::{count_from, share};
use super::declare::command;
use super::params::{
    FOLDS, MODEL, ORDER, OWN_SEED, REFIT, SEED, UNITS, fold_plan, units_of, with_random,
};
use super::roles::clusters_from;
use crate::analysis::bootstrap::{self, Settings};
use crate::analysis::importance::Importance;
use crate::error::{Located, Result};
use crate::expr::signature::{Takes, named, optional};
use crate::formula::Variable;
use crate::model::{DEFAULT_LEVEL, Fit, Value};
use crate::numeric::random::Random;
use crate::resample::{FoldPlan, Population, kept_whole};
use crate::session::{Call, Command};
use crate::table::{Rows, Table};
use expression::Statistic;
use std::sync::Arc;

pub const BOOTSTRAP: Command = command(
    "bootstrap",
    "Standard errors and percentile intervals, by drawing the rows with replacement. Each model is \
     fitted again on each draw.",
    "load credit\nbootstrap median(Income)",
    &[
        optional(
            "statistic",
            Takes::Unevaluated,
            "a model, a formula, or any expression that gives numbers; by default the last model",
        ),
        named("draws", Takes::Value, "how many times to draw the rows").or("1000"),
        named(
            "cluster",
            Takes::Rows,
            "groups to draw whole; by default the model's, which none drops",
        ),
        named(
            "level",
            Takes::Value,
            "the level of the intervals; by default the model's, or 0.95",
        ),
        OWN_SEED,
        named(
            "data",
            Takes::Table,
            "the table to draw from; by default the model's, or the current one",
        ),
    ],
    bootstrap,
);

pub const IMPORTANCE: Command = command(
    "importance",
    "How much a model's held-out loss rises when each predictor is shuffled.",
    "load credit\nimportance Balance ~ Income + Rating + Student + Age",
    &[MODEL, FOLDS, SEED, ORDER, UNITS, REFIT],
    importance,
);

fn bootstrap(call: &mut Call) -> Result<Value> {
    let seed = with_random(call, Random::seed)?;
    let Some(expr) = call.given("statistic") else {
        let model = call.last_model_on_data()?;
        return bootstrap_model(call, &model, seed);
    };
    let data = call.optional_table("data")?;
    let statistic = Statistic::new(expr, call.session, data, seed)?;
    if let Some(model) = statistic.model()? {
        return bootstrap_model(call, &model, seed);
    }
    let source = statistic.source().at(&expr.span)?;
    let cluster = cluster(call, &source.table, statistic.models())?;
    let settings = settings(call, seed, statistic.models())?;
    let result = statistic.bootstrap(source, cluster.as_ref(), settings, call.session);
    result.at(&expr.span)
}

fn bootstrap_model(call: &mut Call, model: &Arc<Fit>, seed: u64) -> Result<Value> {
    let rows = &model.sample()?.rows;
    let models = std::slice::from_ref(model);
    let cluster = cluster(call, &rows.table, models)?;
    let settings = settings(call, seed, models)?;
    let population = Population::new(rows.clone(), cluster.as_ref())?;
    bootstrap::of_model(model, &population, settings, &call.context())?.into_value(&population)
}

/// Reads the last of the arguments.
fn settings(call: &mut Call, seed: u64, models: &[Arc<Fit>]) -> Result<Settings> {
    let own_level = models.first().map_or(DEFAULT_LEVEL, |it| it.spec.level);
    let settings = Settings {
        draws: call.get("draws", count_from(2))?,
        seed,
        level: call.optional("level", share)?.unwrap_or(own_level),
    };
    call.require_all_read()?;
    Ok(settings)
}

/// `cluster=`, or else the one that the models have, or else their random groups.
fn cluster(call: &mut Call, table: &Table, models: &[Arc<Fit>]) -> Result<Option<Variable>> {
    if let Some(expr) = call.given("cluster") {
        if expr.word() == Some("none") && !table.has("none") {
            return Ok(None);
        }
        let (first, second) = clusters_from(call, expr, table)?;
        require_one_way(Some(&first), second.as_ref())?;
        return Ok(Some(first));
    }
    for roles in models.iter().map(|model| &model.spec.roles) {
        require_one_way(roles.cluster.as_ref(), roles.second_cluster.as_ref())?;
    }
    let mut clusters = models.iter().flat_map(|model| &model.spec.roles.cluster);
    let first = clusters.next();
    if let Some(first) = first
        && let Some(other) = clusters.find(|other| other.typed != first.typed)
    {
        refuse!("the models are clustered by {} and by {}", first.typed, other.typed;
            "add cluster= with the groups to draw whole");
    }
    match first {
        Some(first) => Ok(Some(first.clone())),
        None => random_groups(table, models),
    }
}

fn random_groups(table: &Table, models: &[Arc<Fit>]) -> Result<Option<Variable>> {
    let Some(mixed) = models.iter().find(|model| model.is_mixed()) else {
        return Ok(None);
    };
    let formulas = Vec::from_iter(models.iter().map(|model| &*model.spec.formula));
    match mixed.sample() {
        Ok(sample) => kept_whole(&formulas, &sample.rows),
        Err(_) => kept_whole(&formulas, &Rows::all(table)),
    }
}

fn require_one_way(first: Option<&Variable>, second: Option<&Variable>) -> Result<()> {
    if let (Some(first), Some(second)) = (first, second) {
        let (first, second) = (&first.typed, &second.typed);
        refuse!("the bootstrap cannot draw the clusters of both {first} and {second} whole";
            "write cluster={first} or cluster={second}, which allows for that one alone");
    }
    Ok(())
}

fn importance(call: &mut Call) -> Result<Value> {
    let model = call.model()?;
    let plan = fold_plan(call, &model.sample()?.rows.table)?;
    let seed = match plan {
        FoldPlan::Shuffled { seed, .. } => seed,
        _ => call.session.state.seed,
    };
    let units = units_of(call, &model)?;
    call.require_all_read()?;
    Importance::of(&model, &plan, units, seed, &call.context())?.into_value(&model)
}
