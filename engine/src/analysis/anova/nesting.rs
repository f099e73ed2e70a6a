//! Whether one model is a special case of another that was fitted on the same observations.

use crate::context::Context;
use crate::error::Result;
use crate::estimators::absorbed::Within;
use crate::formula::{Recipe, Variable};
use crate::model::{Fit, Sample};
use crate::numeric::kernels::add_scaled;
use crate::numeric::linear::Linear;
use crate::numeric::moments::Problem;
use crate::numeric::random::Random;
use crate::numeric::regression::Reduction;
use crate::numeric::solve::{Solution, least_squares, sum_of_squares};
use crate::scan::{ColumnSet, Posed, Poser, Sendable};
use crate::table::Rows;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

/// A vector lies in a span if no more than this share of its length is left over: far above
/// rounding, and far below what a column from outside the span leaves.
const SPAN_TOLERANCE: f64 = 1e-6;

/// What this module sends to a worker.
pub fn sendables() -> Vec<Sendable> {
    Spanning::sendables()
}

/// Whether the larger model can reproduce the smaller. It is enough to try one random mixture of
/// the smaller's columns, and the difference of their offsets.
pub(super) fn is_nested(smaller: &Fit, larger: &Fit, context: &Context) -> Result<bool> {
    if smaller.is_scanned() || larger.is_scanned() {
        return is_nested_by_passes(smaller, larger, context);
    }
    let mixture = random_mixture(smaller, context)?;
    let (smaller, larger) = (smaller.sample()?, larger.sample()?);
    let offset_gap = offset_gap([&smaller.offset, &larger.offset], mixture.len());
    let design = larger.design(context)?;
    for response in [&mixture, &offset_gap] {
        if response.iter().all(|value| *value == 0.0) {
            continue;
        }
        let fit = if larger.absorbed.is_empty() {
            least_squares(&Problem {
                columns: &design,
                response,
                weights: None,
                intercept: larger.formula.intercept,
            })?
        } else {
            Within::fit(larger, &design, response, None, context)?.solution
        };
        if leaves_a_remainder(&fit) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn leaves_a_remainder(fit: &Solution) -> bool {
    let response_length = fit.lengths[fit.slots()];
    fit.rss.sqrt() > SPAN_TOLERANCE * response_length
}

fn offset_gap([smaller, larger]: [&Option<Vec<f64>>; 2], rows: usize) -> Vec<f64> {
    let mut gap = smaller.clone().unwrap_or_else(|| vec![0.0; rows]);
    if let Some(larger) = larger {
        add_scaled(&mut gap, -1.0, larger);
    }
    gap
}

/// A combination of the design's columns in which each of their directions has a like share.
fn random_function(fit: &Fit, random: &mut Random, context: &Context) -> Result<Linear> {
    // Under separation the bread lacks the directions that have no finite estimate.
    let solution = match fit.details.inference() {
        Some(inference) if !fit.predictor.is_separated() => Cow::Borrowed(inference.bread()),
        _ => Cow::Owned(solved(fit.any_sample()?, context)?),
    };
    let coordinates: Vec<f64> = (0..solution.rank()).map(|_| random.normal()).collect();
    Ok(Linear {
        weights: solution.whitener.combination(&coordinates),
        shift: solution.linear.shift.clone(),
    })
}

fn solved(sample: &Sample, context: &Context) -> Result<Solution> {
    if sample.rows.is_scanned() {
        return least_squares(&sample.posed(context));
    }
    least_squares(&sample.problem(&sample.design(context)?, &sample.target()))
}

/// The values of a random function, with a like share of any absorbed effects.
fn random_mixture(fit: &Fit, context: &Context) -> Result<Vec<f64>> {
    let sample = fit.sample()?;
    let mut random = Random::new(1);
    let function = random_function(fit, &mut random, context)?;
    let mut mixture = function.apply(&sample.design(context)?)?;
    let size = (sum_of_squares(&mixture, None) / mixture.len() as f64).sqrt();
    for grouped in &sample.absorbed {
        let effects: Vec<f64> = (0..grouped.count())
            .map(|_| size * random.normal())
            .collect();
        for (value, &code) in mixture.iter_mut().zip(grouped.codes.iter()) {
            *value += effects[code as usize];
        }
    }
    Ok(mixture)
}

fn is_nested_by_passes(smaller: &Fit, larger: &Fit, context: &Context) -> Result<bool> {
    let rows = rows_for_both([larger, smaller], context)?;
    let mut functions = vec![Some(random_function(
        smaller,
        &mut Random::new(1),
        context,
    )?)];
    if [smaller, larger]
        .iter()
        .any(|fit| !fit.formula().offsets.is_empty())
    {
        functions.push(None);
    }
    for function in functions {
        let poser = Spanning {
            recipes: [smaller, larger].map(|fit| fit.predictor.recipe.clone()),
            function,
        };
        if leaves_a_remainder(&least_squares(&Posed {
            poser,
            rows,
            context,
        })?) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The rows of one model, whose table has the other's columns as they were.
fn rows_for_both<'a>([first, second]: [&'a Fit; 2], context: &Context) -> Result<&'a Rows> {
    if first.formula().parts.is_empty() && second.formula().parts.is_empty() {
        for (own, other) in [(first, second), (second, first)] {
            let rows = &own.any_sample()?.rows;
            if other.has_data_of(&rows.table, context)? {
                return Ok(rows);
            }
        }
    }
    let scanned = if first.is_scanned() { first } else { second };
    refuse!("anova cannot tell whether these models are nested: they were fitted on different \
             tables, and {}", scanned.why_no_rows();
        "fit both again on one table: add {}", scanned.option_for_rows())
}

/// The regression on a larger model's design of something that a smaller one can give.
#[derive(Clone, Serialize, Deserialize)]
struct Spanning {
    /// The smaller's, and the larger's.
    recipes: [Arc<Recipe>; 2],
    /// Of the smaller's design; `None` for the difference of their offsets.
    function: Option<Linear>,
}

impl Poser for Spanning {
    fn columns(&self) -> ColumnSet {
        let formulas = self.recipes.iter().map(|recipe| &recipe.formula);
        Variable::column_set(formulas.flat_map(|it| it.variables.iter().chain(&it.offsets)))
    }

    fn has_intercept(&self) -> bool {
        self.recipes[1].formula.intercept
    }

    fn reduce<R: Reduction>(
        &self,
        rows: &Rows,
        reduction: &R,
        context: &Context,
    ) -> Result<R::State> {
        let smaller = self.recipes[0].apply(rows, context)?;
        let larger = self.recipes[1].apply(rows, context)?;
        let response = match &self.function {
            Some(function) => function.apply(&smaller)?,
            None => offset_gap([&smaller.offset()?, &larger.offset()?], rows.len()),
        };
        reduction.of(&Problem {
            columns: &larger,
            response: &response,
            weights: None,
            intercept: self.has_intercept(),
        })
    }
}
