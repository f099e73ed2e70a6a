//! `quantreg`, at one quantile or several.

use super::convert::{list_of, share};
use super::declare::command;
use super::fitting::{fit, spec_for};
use super::params::{DATA, FORMULA};
use super::roles::{CLUSTER, FREQ, LEVEL, NO_SE};
use crate::context::require_memory;
use crate::error::Result;
use crate::estimators::quantreg::{QuantileProcess, Quantreg};
use crate::expr::signature::{Takes, named};
use crate::model::{Loss, Spec, Value};
use crate::session::{Call, Command, Subject, as_model};
use crate::table::Vector;
use crate::words::{counted, trimmed};
use std::sync::Arc;

const MEDIAN: f64 = 0.5;
/// Nearer to 0 or 1, one row's share of the loss is lost in the rounding of the others'.
const LEAST_TAIL: f64 = 1e-6;
/// Enough for any quantile that is typed, and too few for the rounding that `seq` leaves.
const TAU_DIGITS: usize = 12;
/// Every thousandth, which is more than a figure can show.
const MOST_QUANTILES: usize = 999;
/// Each fit keeps about so many numbers for each row.
const NUMBERS_PER_ROW: usize = 4;

pub const QUANTREG: Command = command(
    "quantreg",
    "Quantile regression: the median of the response, or any other quantile, in place of its mean.",
    "load auto\nquantreg mpg ~ weight + year, tau=0.9\nplot quantreg(mpg ~ weight, tau=[0.1, 0.5, 0.9])",
    &[
        FORMULA,
        named(
            "tau",
            Takes::Value,
            "the quantile, or a list of them; by default 0.5, or that of a model that is handed on",
        ),
        named(
            "weights",
            Takes::Rows,
            "the weight of each row's check loss; a row of weight zero is left out",
        ),
        FREQ,
        CLUSTER,
        NO_SE,
        LEVEL,
        DATA,
    ],
    quantreg,
);

fn quantreg(call: &mut Call) -> Result<Value> {
    let subject = call.subject()?;
    let taus = taus(call, &subject)?;
    let spec = spec_for(call, &subject, Arc::new(Quantreg { tau: taus[0] }))?;
    if taus.len() == 1 {
        return fit(call, &subject, &spec);
    }
    let numbers = NUMBERS_PER_ROW * taus.len() * subject.table.height();
    require_memory(numbers as f64, "so many quantiles")?;
    let context = call.context();
    let progress = context.start("fitting quantiles", taus.len());
    let mut fits = Vec::new();
    for &tau in &taus {
        let spec = Spec {
            estimator: Arc::new(Quantreg { tau }),
            ..spec.clone()
        };
        fits.push(as_model(&fit(call, &subject, &spec)?)?);
        progress.step()?;
    }
    QuantileProcess { taus, fits }.into_value(&context)
}

/// Ascending, each once.
fn taus(call: &mut Call, subject: &Subject) -> Result<Vec<f64>> {
    let Some(mut taus) = call.optional("tau", list_of(tau))? else {
        return Ok(match subject.source.as_ref().map(|source| source.loss()) {
            Some(Loss::Check { tau }) => vec![tau],
            _ => vec![MEDIAN],
        });
    };
    taus.sort_by(f64::total_cmp);
    taus.dedup();
    if taus.len() > MOST_QUANTILES {
        refuse!("tau= has {}, and the most is {MOST_QUANTILES}", counted(taus.len(), "quantile");
            "write tau=seq(0.05, 0.95, 0.05)");
    }
    Ok(taus)
}

fn tau(vector: &Vector) -> Result<f64> {
    let typed = share(vector)?;
    let tau = trimmed(typed, TAU_DIGITS).parse().unwrap_or(typed);
    if !(LEAST_TAIL..=1.0 - LEAST_TAIL).contains(&tau) {
        refuse!("{typed} is too near to 0 or 1"; "keep tau between 0.000001 and 0.999999");
    }
    Ok(tau)
}
