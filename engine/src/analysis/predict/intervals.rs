//! The intervals about predictions, and why some are missing.

use super::request::Request;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Interval, NotEstimable, Predictions, RowSes};
use crate::table::Rows;
use crate::words::{counted, percent};

pub struct Intervals {
    pub level: f64,
    /// Of the linear predictor.
    pub errors: RowSes,
    /// For the mean response.
    pub confidence: Interval,
    /// For least squares.
    pub new_case: Option<NewCase>,
}

/// The prediction interval.
pub struct NewCase {
    pub interval: Interval,
    /// The model is weighted, and the table lacks what its weights come from.
    pub lacks_weights: bool,
    /// The rows that have a standard error, and no weight to go with it.
    pub missing_weights: usize,
}

impl Intervals {
    /// `None` for a model with no standard errors. The predictions are those of `rows`.
    pub(super) fn of(
        fit: &Fit,
        predictions: &Predictions,
        rows: &Rows,
        request: &Request,
        context: &Context,
    ) -> Result<Option<Self>> {
        let Some(errors) = predictions.standard_errors()? else {
            return Ok(None);
        };
        let level = request.level.unwrap_or(fit.spec.level);
        let mut new_case = None;
        if let Some(noise) = &fit.predictor.noise {
            let known = match &request.weights {
                Some(weights) => Some(weights.clone()),
                None => noise.precisions(rows, context)?,
            };
            let lacks_weights = known.is_none();
            let precisions = known.unwrap_or_else(|| vec![f64::NAN; rows.len()]);
            let pairs = errors.values.iter().zip(&precisions);
            let missing = pairs.filter(|(se, precision)| !se.is_nan() && precision.is_nan());
            let with_noise = noise.added_to(&errors, &precisions);
            new_case = Some(NewCase {
                interval: predictions.interval(&with_noise, level, request.units),
                lacks_weights,
                missing_weights: missing.count(),
            });
        }
        Ok(Some(Self {
            level,
            confidence: predictions.interval(&errors, level, request.units),
            errors,
            new_case,
        }))
    }

    /// What the columns mean. Undoing a transform of the response turns its mean into a median.
    pub(super) fn legend(&self, fit: &Fit, is_transform_undone: bool) -> String {
        let level = percent(self.level);
        let centre = if is_transform_undone {
            "median"
        } else {
            "average"
        };
        let centre = fit.quantile_name().unwrap_or_else(|| centre.into());
        let mut note =
            format!("conf is the {level} confidence interval for the {centre} at these inputs");
        if self.new_case.is_some() {
            note += ", and pred the prediction interval for one new case";
            if is_transform_undone {
                note += "; se stays on the model's scale";
            }
        }
        note + "." + &self.groups_legend()
    }

    /// What random effects make of the intervals.
    fn groups_legend(&self) -> String {
        let of_groups = self.errors.of_unseen_groups.iter().flatten();
        let predicted = of_groups
            .zip(&self.errors.values)
            .filter(|(_, se)| !se.is_nan());
        let variances: Vec<f64> = predicted.map(|(&variance, _)| variance).collect();
        if variances.iter().all(|&variance| variance == 0.0) {
            return String::new();
        }
        let mut legend =
            " Where a group is taken as average, pred allows for how groups differ.".to_owned();
        if variances.iter().any(|variance| variance.is_nan()) {
            legend += " For that, pred needs the columns of the random slopes.";
        }
        legend
    }

    /// One for each cause of a missing interval beside a prediction.
    pub(super) fn missing_notes(&self) -> Vec<String> {
        if self.errors.df == 0.0 {
            let reason = NotEstimable::NoResiduals.reason();
            return vec![format!("No intervals: {reason}.")];
        }
        let mut notes = Vec::new();
        if let Some((count, cause)) = self.errors.lone {
            let rows = counted(count, "row");
            notes.push(format!("No interval for {rows}: {}.", cause.reason()));
        }
        notes.extend(self.new_case.as_ref().and_then(NewCase::weights_note));
        notes
    }
}

impl NewCase {
    fn weights_note(&self) -> Option<String> {
        if self.lacks_weights {
            let note = "The model is weighted, so a prediction interval needs each new row's \
                        weight: add weights=.";
            return Some(note.into());
        }
        let rows = counted(self.missing_weights, "row");
        (self.missing_weights > 0)
            .then(|| format!("No prediction interval for {rows}, where the weight is missing."))
    }
}
