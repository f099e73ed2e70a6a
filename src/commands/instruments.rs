//! `iv`.

use super::declare::command;
use super::fitting::{fit, spec_for};
use super::params::{DATA, FORMULA};
use super::roles::{CLUSTER, FREQ, HAC_ORDER, LAGS, LEVEL, SE, WEIGHTS};
use crate::error::Result;
use crate::estimators::iv::Iv;
use crate::model::Value;
use crate::session::{Call, Command};
use std::sync::Arc;

pub const IV: Command = command(
    "iv",
    "Two-stage least squares: in y ~ x + (d ~ z), the instrument z stands in for d.",
    "load credit\niv Balance ~ Income + (Limit ~ Rating), se=hc1",
    &[
        FORMULA, WEIGHTS, FREQ, SE, LAGS, HAC_ORDER, CLUSTER, LEVEL, DATA,
    ],
    iv,
);

fn iv(call: &mut Call) -> Result<Value> {
    let subject = call.subject()?;
    if subject.formula.parts.instruments.is_none() {
        refuse!("iv needs instruments, and the formula has none";
            "write y ~ x + (d ~ z), where z instruments d");
    }
    let spec = spec_for(call, &subject, Arc::new(Iv))?;
    fit(call, &subject, &spec)
}
