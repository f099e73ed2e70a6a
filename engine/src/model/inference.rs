//! What an estimator supplies so that the covariance of its estimates can be chosen after the fit.

use super::filling::Filling;
use super::sample::Sample;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::Columns;
use crate::numeric::moments::Problem;
use crate::numeric::solve::{Solution, least_squares};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// A leverage within this of 1 is 1 but for rounding.
const LEVERAGE_ROUNDING: f64 = 1e-9;

/// The option `se=`. Clusters are a role, and turn the classic errors into clustered ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StandardErrors {
    #[default]
    Classic,
    Hc(Hc),
    Hac {
        /// `None` for Newey and West's rule of thumb.
        lags: Option<usize>,
    },
    /// Scaled by the dispersion that Pearson's residuals show.
    Quasi,
}

/// The heteroscedasticity-consistent estimators of MacKinnon and White (1985).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hc {
    Zero,
    One,
    Two,
    Three,
}

impl StandardErrors {
    /// As it is typed after `se=`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Classic => "classic",
            Self::Hc(Hc::Zero) => "hc0",
            Self::Hc(Hc::One) => "hc1",
            Self::Hc(Hc::Two) => "hc2",
            Self::Hc(Hc::Three) => "hc3",
            Self::Hac { .. } => "hac",
            Self::Quasi => "quasi",
        }
    }
}

/// What multiplies the bread in the classic covariance.
#[derive(Clone, Copy, Debug)]
pub enum Dispersion {
    /// Estimated, with exact t and F tests under normal errors.
    Estimated(f64),
    /// From Pearson's residuals, with t and F tests that are approximate.
    Pearson(f64),
    /// Estimated, with tests that hold only in large samples.
    Asymptotic(f64),
    /// 1 by the distribution, with the figure that the residuals suggest.
    Unit { pearson: f64 },
}

/// One value for each row of the sample, for one of the observations that it stands for.
pub struct Scores {
    /// Times a row of the design, this is the gradient of that observation's log-likelihood.
    pub residuals: Vec<f64>,
    /// The bread is the inverse of XᵀWX under these times the frequencies; `None` for all 1.
    pub working_weights: Option<Vec<f64>>,
    /// How far short of its limit an iteration may have left a row's linear predictor.
    pub iteration_error: f64,
}

impl Scores {
    /// Of a linear regression with these residuals, under the sample's weights.
    pub fn of_least_squares(mut residuals: Vec<f64>, sample: &Sample) -> Self {
        for (row, residual) in residuals.iter_mut().enumerate() {
            *residual *= sample.precision(row);
        }
        Self {
            residuals,
            working_weights: sample.precisions.clone(),
            iteration_error: 0.0,
        }
    }
}

/// The scores of scanned rows, which any `scanned::Scorer` gives.
pub trait ScannedScores {
    /// Without `hc`, for the sample's clusters.
    fn filling(
        &self,
        hc: Option<Hc>,
        bread: &Solution,
        sample: &Sample,
        context: &Context,
    ) -> Result<Filling>;
}

pub trait Inference: Send + Sync {
    /// The weighted least-squares problem whose (XᵀWX)⁻¹ is the bread of the sandwich.
    fn bread(&self) -> &Solution;

    /// The sum of the leverages, which a penalty makes less than the rank.
    fn parameters(&self) -> f64 {
        self.bread().rank() as f64
    }

    /// Of the rows that are not separated.
    fn df_resid(&self) -> f64;

    /// For each row, whether it is separated and so informs nothing; empty if none is.
    fn is_separated(&self) -> &[bool] {
        &[]
    }

    fn dispersion(&self) -> Dispersion;

    /// Of a whitened coefficient, if the scores were as alike as classic errors take them to be.
    fn classic_variance(&self) -> f64 {
        use Dispersion::*;
        let (Estimated(value) | Pearson(value) | Asymptotic(value) | Unit { pearson: value }) =
            self.dispersion();
        value.max(0.0)
    }

    /// `None` only for an estimator whose profile does not declare sandwich errors.
    fn scores(&self, _sample: &Sample, _context: &Context) -> Result<Option<Scores>> {
        Ok(None)
    }

    /// In place of `scores`, for an estimator whose profile also declares that it scans.
    fn scanned_scores(&self) -> Option<Box<dyn ScannedScores>> {
        None
    }

    /// The rows that the scores multiply, in the bread's slots: X, or demeaned or fitted X.
    fn score_design<'a>(
        &'a self,
        sample: &'a Sample,
        context: &'a Context,
    ) -> Result<Box<dyn Columns + 'a>> {
        Ok(Box::new(sample.design(context)?))
    }

    /// The leverages by which HC2 and HC3 correct the residuals, given those of the score design.
    fn whole_leverages<'a>(
        &self,
        of_score_design: &'a [f64],
        _sample: &Sample,
        _context: &Context,
    ) -> Result<Cow<'a, [f64]>> {
        Ok(Cow::Borrowed(of_score_design))
    }

    /// The degrees of freedom of the absorbed effects that are nested in one of these clusterings,
    /// each of which gives every row's cluster. They cost clustered errors nothing.
    fn df_within(
        &self,
        _clusterings: &[&[u32]],
        _sample: &Sample,
        _context: &Context,
    ) -> Result<f64> {
        Ok(0.0)
    }

    /// By slot, what a penalty's bias adds to the diagonal of the sandwich's meat.
    fn prior_precisions(&self) -> Option<Vec<f64>> {
        None
    }
}

impl Sample {
    /// Each row's level in each absorbed grouping.
    pub fn absorbed_codes(&self) -> Vec<&[u32]> {
        self.absorbed.iter().map(|it| &it.codes[..]).collect()
    }

    /// The number of observations in the marked rows.
    pub fn observations_where(&self, is_marked: &[bool]) -> f64 {
        let marked = (0..is_marked.len()).filter(|&position| is_marked[position]);
        marked.map(|position| self.rows.frequency(position)).sum()
    }
}

/// The leverage of one observation in each row.
pub fn leverages(
    design: &dyn Columns,
    bread: &Solution,
    working_weights: Option<&[f64]>,
) -> Result<Vec<f64>> {
    let mut leverages = bread
        .whitener
        .squared_lengths(design, &bread.linear.shift)?;
    for (row, leverage) in leverages.iter_mut().enumerate() {
        let weight = working_weights.map_or(1.0, |weights| weights[row]);
        *leverage = rounded_leverage(*leverage * weight);
    }
    Ok(leverages)
}

/// Exactly 1 where it is so but for rounding.
pub fn rounded_leverage(leverage: f64) -> f64 {
    if leverage > 1.0 - LEVERAGE_ROUNDING {
        1.0
    } else {
        leverage
    }
}

/// As [`leverages`], in the whole model, with any absorbed effects.
pub(super) fn model_leverages(
    inference: &dyn Inference,
    working_weights: Option<&[f64]>,
    sample: &Sample,
    context: &Context,
) -> Result<Vec<f64>> {
    let design = inference.score_design(sample, context)?;
    let of_design = leverages(&*design, inference.bread(), working_weights)?;
    Ok(inference
        .whole_leverages(&of_design, sample, context)?
        .into_owned())
}

/// The bread with an intercept, in which all rows of the coordinates but the first are of centred
/// columns.
pub fn centred_bread<'a>(
    inference: &'a dyn Inference,
    sample: &Sample,
    context: &Context,
) -> Result<Cow<'a, Solution>> {
    if sample.formula.intercept {
        return Ok(Cow::Borrowed(inference.bread()));
    }
    let scores = inference.scores(sample, context)?;
    let mut weights = scores.and_then(|scores| scores.working_weights);
    for (row, weight) in weights.iter_mut().flatten().enumerate() {
        *weight *= sample.rows.frequency(row);
    }
    let problem = Problem {
        columns: &*inference.score_design(sample, context)?,
        response: &sample.target(),
        weights: weights.as_deref().or(sample.weights()),
        intercept: true,
    };
    least_squares(&problem).map(Cow::Owned)
}
