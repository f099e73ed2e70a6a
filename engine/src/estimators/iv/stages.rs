//! The two stages, and the scores that their robust covariances need.

use super::projection::{Basis, Projection};
use super::regressors::Regressors;
use super::variables::Variables;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Dispersion, Inference, Sample, Scores, with_baselines_left_out};
use crate::numeric::columns::Columns;
use crate::numeric::kernels::{add_scaled, sum_of_squares};
use crate::numeric::solve::{Solution, least_squares};
use crate::numeric::stats::centred_sum_of_squares;
use std::borrow::Cow;

/// Residuals within this share of a column's variation are the rounding of two stages.
const EXACT_SHARE: f64 = 1e-9;
/// So is a part of a column, within this share of its whole length.
const NEGLIGIBLE_SHARE: f64 = 1e-13;

/// One instrumented column, regressed on the instruments.
pub struct FirstStage {
    pub slot: usize,
    pub projection: Projection,
    /// Whether they leave nothing of it.
    pub is_exact: bool,
}

pub struct Stages {
    pub variables: Variables,
    pub basis: Basis,
    /// Of the instrumented columns that are not aliased.
    pub first: Vec<FirstStage>,
    /// Every instrumented column's fitted values.
    pub predicted: Vec<Vec<f64>>,
    /// The response on the exogenous columns and the fitted ones.
    pub second: Solution,
    /// From the instrumented columns themselves, and not their fitted values.
    pub residuals: Vec<f64>,
    /// Zero for a fit that is exact but for rounding.
    pub rss: f64,
    pub n: f64,
}

fn is_exact(residuals: &[f64], values: &[f64], weights: Option<&[f64]>) -> bool {
    let floor = EXACT_SHARE * centred_sum_of_squares(values, weights).sqrt()
        + NEGLIGIBLE_SHARE * sum_of_squares(values, weights).sqrt();
    sum_of_squares(residuals, weights).sqrt() <= floor
}

impl FirstStage {
    /// With the column's fitted values.
    fn new(
        slot: usize,
        column: &[f64],
        basis: &Basis,
        instruments: &Regressors,
    ) -> Result<(Self, Vec<f64>)> {
        let problem = instruments.problem(column);
        let projection = basis.project(&problem)?;
        let mut fitted = column.to_vec();
        add_scaled(&mut fitted, -1.0, &projection.residuals);
        // Rounding alone would pass for a column of its own.
        let length = sum_of_squares(column, problem.weights).sqrt();
        if projection.coordinates.norm() <= NEGLIGIBLE_SHARE * length {
            fitted.fill(0.0);
        }
        let stage = Self {
            slot,
            is_exact: is_exact(&projection.residuals, column, problem.weights),
            projection,
        };
        Ok((stage, fitted))
    }
}

impl Stages {
    pub fn new(variables: Variables, sample: &Sample, context: &Context) -> Result<Self> {
        let instruments = variables.instruments(sample, context)?;
        let start = variables.first_instrumented;
        let basis = Basis::new(&instruments.problem(&variables.target), start)?;
        let columns = (start..).zip(&variables.instrumented);
        let stages =
            columns.map(|(slot, column)| FirstStage::new(slot, column, &basis, &instruments));
        let (mut first, predicted): (Vec<_>, Vec<_>) = stages.collect::<Result<_>>()?;
        drop(instruments);

        let with = |columns| variables.exogenous_and(columns, sample, context);
        let second = least_squares(&with(&predicted)?.problem(&variables.target))?;
        first.retain(|stage| second.is_kept(stage.slot));
        let second = with_baselines_left_out(second, &sample.recipe, context)?;
        let fitted = second.linear.apply(&with(&variables.instrumented)?)?;
        let mut residuals = variables.target.clone();
        add_scaled(&mut residuals, -1.0, &fitted);
        let mut rss = sum_of_squares(&residuals, sample.weights());
        if is_exact(&residuals, &variables.target, sample.weights()) {
            rss = 0.0;
        }
        Ok(Self {
            variables,
            basis,
            first,
            predicted,
            second,
            residuals,
            rss,
            n: sample.n(),
        })
    }

    /// The degrees of freedom that a regression of this rank leaves.
    pub fn df_after(&self, rank: usize) -> f64 {
        (self.n - rank as f64 - self.variables.absorbed_df()).max(0.0)
    }

    /// The residual mean square.
    pub fn variance(&self) -> f64 {
        match self.df_resid() {
            0.0 => f64::NAN,
            df => self.rss / df,
        }
    }

    /// xᵀ(X̂ᵀWX̂)⁻¹x̂ for each row, by the identity 2 aᵀb = ‖a‖² + ‖b‖² − ‖a − b‖².
    fn hat_diagonal(
        &self,
        of_fitted: &[f64],
        sample: &Sample,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let Solution {
            whitener, linear, ..
        } = &self.second;
        let variables = &self.variables;
        let regressors = variables.exogenous_and(&variables.instrumented, sample, context)?;
        let mut diagonal = whitener.squared_lengths(&regressors, &linear.shift)?;
        let instrumented = Vec::from_iter(variables.first_instrumented..whitener.slots());
        for axis in whitener.rows(&instrumented).column_iter() {
            context.checkpoint()?;
            let weights = axis.as_slice();
            if weights.iter().all(|weight| *weight == 0.0) {
                continue;
            }
            let mut gaps = vec![0.0; diagonal.len()];
            for (index, &weight) in weights.iter().enumerate() {
                add_scaled(&mut gaps, weight, &variables.instrumented[index]);
                add_scaled(&mut gaps, -weight, &self.predicted[index]);
            }
            for (value, gap) in diagonal.iter_mut().zip(gaps) {
                *value -= gap * gap;
            }
        }
        for (row, value) in diagonal.iter_mut().enumerate() {
            *value = (*value * sample.precision(row)).midpoint(of_fitted[row]);
        }
        Ok(diagonal)
    }
}

impl Inference for Stages {
    fn bread(&self) -> &Solution {
        &self.second
    }

    fn parameters(&self) -> f64 {
        self.second.rank() as f64 + self.variables.absorbed_df()
    }

    fn df_resid(&self) -> f64 {
        self.df_after(self.second.rank())
    }

    fn dispersion(&self) -> Dispersion {
        Dispersion::Estimated(self.variance())
    }

    fn scores(&self, sample: &Sample, _: &Context) -> Result<Option<Scores>> {
        let residuals = self.residuals.clone();
        Ok(Some(Scores::of_least_squares(residuals, sample)))
    }

    fn score_design<'a>(
        &'a self,
        sample: &'a Sample,
        context: &'a Context,
    ) -> Result<Box<dyn Columns + 'a>> {
        let fitted = self
            .variables
            .exogenous_and(&self.predicted, sample, context)?;
        Ok(Box::new(fitted))
    }

    /// Leaving a row out stretches its residual by the diagonal of the hat matrix, which here is no
    /// projection. Where that reaches 1, the second stage's leverage stands in.
    fn whole_leverages<'a>(
        &self,
        of_fitted: &'a [f64],
        sample: &Sample,
        context: &Context,
    ) -> Result<Cow<'a, [f64]>> {
        let mut leverages = self.variables.whole_leverages(of_fitted, sample, context)?;
        let diagonal = self.hat_diagonal(of_fitted, sample, context)?;
        for (row, leverage) in leverages.to_mut().iter_mut().enumerate() {
            let own = *leverage - of_fitted[row] + diagonal[row];
            if *leverage < 1.0 && own < 1.0 {
                *leverage = own;
            }
        }
        Ok(leverages)
    }

    fn df_within(&self, clusterings: &[&[u32]], sample: &Sample, context: &Context) -> Result<f64> {
        self.variables.df_within(clusterings, sample, context)
    }
}
