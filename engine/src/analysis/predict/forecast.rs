//! The predictions for some rows in memory: a loaded table, or one batch of a scanned one.

use super::intervals::Intervals;
use super::request::Request;
use crate::context::Context;
use crate::error::Result;
use crate::formula::{Unseen, Variable};
use crate::model::{Fit, NotEstimable, Predictor, Units, weights_of};
use crate::table::Rows;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Forecaster {
    /// Each with the name of its column. Only quantiles are several.
    pub predictors: Vec<(String, Arc<Predictor>)>,
    /// These get no intervals.
    pub is_of_quantiles: bool,
    pub level: f64,
    pub weights: Option<Variable>,
    pub unseen: Unseen,
    pub units: Units,
}

/// Every list has a value for each row, which is NaN where there is no prediction.
pub(super) struct Forecast {
    /// One for each predictor. All else is of the first.
    pub means: Vec<Vec<f64>>,
    /// For a model with standard errors.
    pub intervals: Option<Intervals>,
    /// Rows with a missing input or an unseen level.
    pub unusable: usize,
    /// Rows for which the data determine no prediction, by cause.
    pub not_estimable: BTreeMap<NotEstimable, usize>,
}

impl Forecaster {
    pub fn new(fit: &Fit, request: &Request) -> Result<Self> {
        request.require_honoured(fit)?;
        Ok(Self {
            predictors: vec![("fit".into(), fit.predictor.clone())],
            is_of_quantiles: false,
            level: request.level.unwrap_or(fit.spec.level),
            weights: request.weights.clone(),
            unseen: request.unseen,
            units: request.units,
        })
    }

    /// The first, which reads the columns that they all do.
    pub fn predictor(&self) -> &Predictor {
        &self.predictors[0].1
    }

    pub fn forecast(
        &self,
        rows: &Rows,
        with_intervals: bool,
        context: &Context,
    ) -> Result<Forecast> {
        let weights = self
            .weights
            .as_ref()
            .map(|it| weights_of(it, rows))
            .transpose()?;
        let predictions = self.predictor().predict(rows, self.unseen, context)?;
        let mut means = vec![predictions.means(self.units)];
        for (_, predictor) in &self.predictors[1..] {
            means.push(
                predictor
                    .predict(rows, self.unseen, context)?
                    .means(self.units),
            );
        }
        let mut intervals = None;
        if with_intervals
            && !self.is_of_quantiles
            && let Some(errors) = predictions.standard_errors()?
        {
            let mut found = Intervals::new(&predictions, errors, self.level, self.units);
            if let Some(noise) = &self.predictor().noise {
                let precisions = match weights {
                    Some(weights) => Some(weights),
                    None => noise.precisions(rows, context)?,
                };
                found.add_new_case(&predictions, noise, precisions);
            }
            intervals = Some(found);
        }
        Ok(Forecast {
            means,
            intervals,
            unusable: predictions.unusable(),
            not_estimable: predictions.not_estimable,
        })
    }

    pub fn columns_of(&self, forecast: Forecast) -> Vec<(&str, Vec<f64>)> {
        let names = self.predictors.iter().map(|(name, _)| &name[..]);
        let mut columns: Vec<_> = names.zip(forecast.means).collect();
        if let Some(intervals) = forecast.intervals {
            columns.extend(intervals.into_columns());
        }
        columns
    }
}
