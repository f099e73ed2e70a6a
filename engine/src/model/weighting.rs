//! The weights of a fit, in a form that gives new rows theirs too.

use crate::context::Context;
use crate::error::Result;
use crate::formula::{Coding, Formula, Recipe, Unseen, Variable};
use crate::numeric::linear::Linear;
use crate::numeric::moments::Problem;
use crate::numeric::solve::least_squares;
use crate::table::Rows;

use super::roles::weights_of;

/// A squared residual counts as at least this share of their mean. One that is zero by chance or
/// by leverage would have an infinite logarithm.
const LEAST_SQUARED_RESIDUAL: f64 = 1e-12;

#[derive(Clone)]
pub enum Weighting {
    /// With all that it learns from the rows fixed.
    Given(Variable),
    Estimated {
        recipe: Box<Recipe>,
        log_variance: Linear,
    },
}

impl Weighting {
    /// Regresses the log of the squared residuals of the unweighted fit on the terms of `variance`.
    pub(super) fn estimate(variance: &Formula, unweighted: &Problem, rows: &Rows) -> Result<Self> {
        let context = unweighted.columns.context();
        let first = least_squares(unweighted)?;
        if first.is_exact() {
            refuse!("the unweighted fit is exact, so there is no variance to model";
                "leave out variance=");
        }
        let floor = LEAST_SQUARED_RESIDUAL * first.rss / first.sums[0];
        let fitted = first.linear.apply(unweighted.columns)?;
        let log_squares: Vec<f64> = (unweighted.response.iter().zip(fitted))
            .map(|(actual, fit)| (actual - fit).powi(2).max(floor).ln())
            .collect();
        variance.forbid_smooths("variance=", "")?;
        let recipe = Recipe::learn(variance, rows, Coding::Contrasts, context)?;
        let solution = least_squares(&Problem {
            columns: &recipe.apply(rows, context)?,
            response: &log_squares,
            weights: unweighted.weights,
            intercept: variance.intercept,
        })?;
        Ok(Self::Estimated {
            recipe: Box::new(recipe),
            log_variance: solution.linear,
        })
    }

    /// Whether the table has the columns that the weights come from.
    pub fn applies_to(&self, rows: &Rows) -> bool {
        let variables = match self {
            Self::Given(variable) => std::slice::from_ref(variable),
            Self::Estimated { recipe, .. } => &recipe.formula.variables,
        };
        let mut inputs = variables.iter().flat_map(|variable| &variable.inputs);
        inputs.all(|input| input.attach(&rows.table).is_ok())
    }

    /// One over each row's variance, up to a constant; missing where an input is.
    pub fn precisions(&self, rows: &Rows, context: &Context) -> Result<Vec<f64>> {
        let (recipe, log_variance) = match self {
            Self::Given(variable) => return weights_of(variable, rows),
            Self::Estimated {
                recipe,
                log_variance,
            } => (recipe, log_variance),
        };
        let is_usable = recipe.usable(rows, Unseen::Missing, context)?;
        let design = recipe.apply(&rows.filter(|position| is_usable[position]), context)?;
        let positions = (0..rows.len()).filter(|&position| is_usable[position]);
        let mut precisions = vec![f64::NAN; rows.len()];
        for (position, value) in positions.zip(log_variance.apply(&design)?) {
            precisions[position] = (-value).exp();
        }
        Ok(precisions)
    }
}
