//! `gam`.

use super::convert::count_from;
use super::declare::command;
use super::fitting::{fit, spec_for};
use super::generalised::{FAMILY, LINK, TRIALS, family_of};
use super::params::{DATA, FORMULA};
use super::roles::{CLUSTER, FREQ, HAC_ORDER, LAGS, LEVEL, WEIGHTS};
use crate::error::Result;
use crate::estimators::gam::Gam;
use crate::expr::signature::{Takes, choice, named};
use crate::formula::transforms::FEWEST_KNOTS;
use crate::model::Value;
use crate::session::{Call, Command};
use std::sync::Arc;

pub const GAM: Command = command(
    "gam",
    "An additive model: each s(x) is a curve, which bends as much as the data call for.",
    "load auto\ngam mpg ~ s(horsepower) + s(weight) + year",
    &[
        FORMULA,
        named(
            "k",
            Takes::Value,
            "the knots of each smooth that gives no k of its own; by default 10",
        ),
        FAMILY,
        LINK,
        TRIALS,
        WEIGHTS,
        FREQ,
        choice(
            "se",
            &[
                "classic", "quasi", "hc0", "hc1", "hc2", "hc3", "hac", "none",
            ],
            "as in ols and glm; it does not change the curves",
        ),
        LAGS,
        HAC_ORDER,
        CLUSTER,
        LEVEL,
        DATA,
    ],
    gam,
);

fn gam(call: &mut Call) -> Result<Value> {
    let subject = call.subject()?;
    let family = family_of(call, &subject)?;
    let mut spec = spec_for(call, &subject, Arc::new(Gam { family }))?;
    if let Some(k) = call.optional("k", count_from(FEWEST_KNOTS))? {
        spec.formula = Arc::new(spec.formula.with_knots(k)?);
    }
    fit(call, &subject, &spec)
}
