//! `mixed`.

use super::declare::command;
use super::fitting::{fit, spec_for};
use super::params::{DATA, FORMULA};
use super::roles::{FREQ, LEVEL, NO_CLUSTER, SE, WEIGHTS};
use crate::error::Result;
use crate::estimators::mixed::{Mixed, is_reml};
use crate::expr::signature::{Param, Takes, named};
use crate::model::Value;
use crate::session::{Call, Command};
use std::sync::Arc;

pub const MIXED: Command = command(
    "mixed",
    "A linear mixed model: intercepts and slopes that vary at random from group to group.",
    "load auto\nmixed mpg ~ weight + (1 | year)",
    &[
        FORMULA,
        named(
            "reml",
            Takes::Value,
            "false fits by maximum likelihood, whose AIC compares different fixed terms",
        )
        .or("true"),
        WEIGHTS,
        FREQ,
        NO_CLUSTER,
        Param {
            help: "none drops the se= of a model that is handed on; the others are refused",
            ..SE
        },
        LEVEL,
        DATA,
    ],
    mixed,
);

fn mixed(call: &mut Call) -> Result<Value> {
    let subject = call.subject()?;
    let source = subject.source.as_ref();
    let reml = match source.filter(|source| source.is_mixed() && !call.has("reml")) {
        Some(source) => is_reml(source, &call.context())?,
        None => call.flag("reml")?,
    };
    let spec = spec_for(call, &subject, Arc::new(Mixed { reml }))?;
    fit(call, &subject, &spec)
}
