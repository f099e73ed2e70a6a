//! Adjusted means along predictors, for a figure.

use super::means::Means;
use super::request::{At, Request, settable_input};
use super::results::UNDEFINED;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Quantity, Units};
use crate::table::Table;
use crate::words::listed;

pub struct Profile {
    /// Each with the lower and upper ends of its confidence interval.
    pub means: Vec<[f64; 3]>,
    /// Whether there was nothing to average over.
    pub is_fixed: bool,
    /// Whether a balanced grid stood in for the rows, which a model from a file lacks.
    pub is_balanced: bool,
    /// Why some means are missing.
    pub gap: Option<&'static str>,
}

/// What `means` gives for each row of `cells`, whose columns are predictors as the model holds them.
pub fn profile(
    fit: &Fit,
    cells: Table,
    level: f64,
    units: Units,
    context: &Context,
) -> Result<Profile> {
    for name in cells.names() {
        settable_input(fit, name, context)?;
    }
    let names = listed(cells.names());
    let request = Request {
        at: At::nothing(),
        level,
        units,
        expression: String::new(),
    };
    let is_balanced = !fit.has_rows()
        && !fit.predictor.has_absorbed_effects()
        && cells.width() < fit.inputs(context)?.len();
    if is_balanced && fit.is_scanned() {
        // It has rows, and so the means must be over those.
        fit.sample()?;
    }
    let means = Means::of_cells(fit, cells, is_balanced, &request, context)?;
    let results = means.results()?;
    let is_missing = |it: &&Quantity| it.estimate.is_nan();
    let first_missing = results.quantities.iter().find(is_missing);
    let gap = first_missing.map(|it| it.obstacle.map_or(UNDEFINED, |cause| cause.reason()));
    if let Some(reason) = gap.filter(|_| results.quantities.iter().all(|it| is_missing(&it))) {
        refuse!("there is no mean to draw along {names}: {reason}";
            "name another predictor with x=, or see the coefficients with kind=coef");
    }
    let pairs = results.quantities.iter().zip(&results.intervals);
    Ok(Profile {
        means: pairs
            .map(|(it, &[lower, upper])| [it.estimate, lower, upper])
            .collect(),
        is_fixed: means.is_fixed,
        is_balanced,
        gap,
    })
}
