//! The intervals about predictions, and why some are missing.

use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Interval, Noise, NotEstimable, Predictions, RowSes, Units};
use crate::scan::Merge;
use crate::words::{counted, percent};
use serde::{Deserialize, Serialize};

pub(super) struct Intervals {
    units: Units,
    /// Of the linear predictor.
    errors: RowSes,
    /// For the mean response.
    confidence: Interval,
    /// The prediction interval, for least squares.
    new_case: Option<Interval>,
    pub account: Account,
}

/// All that the notes say of some rows' intervals.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Account {
    pub level: f64,
    df: f64,
    has_new_case: bool,
    /// The number of predictions that have no standard error, and why.
    lone: Option<(usize, NotEstimable)>,
    /// The model is weighted, and the table lacks what its weights come from.
    lacks_weights: bool,
    /// The rows that have a standard error, and no weight to go with it.
    missing_weights: usize,
    /// Whether some row's random effects are taken as average.
    has_average_groups: bool,
    /// Whether such a row lacks the columns of the random slopes.
    lacks_slopes: bool,
}

impl Intervals {
    /// `errors` are those of the predictions.
    pub fn new(predictions: &Predictions, errors: RowSes, level: f64, units: Units) -> Self {
        let of_groups = errors.of_unseen_groups.iter().flatten();
        let predicted = of_groups.zip(&errors.values).filter(|(_, se)| !se.is_nan());
        let mut variances = predicted.map(|(&variance, _)| variance);
        let account = Account {
            level,
            df: errors.df,
            lone: errors.lone,
            has_average_groups: variances.clone().any(|variance| variance != 0.0),
            lacks_slopes: variances.any(f64::is_nan),
            ..Account::default()
        };
        Self {
            units,
            confidence: predictions.interval(&errors, level, units),
            errors,
            new_case: None,
            account,
        }
    }

    /// There are no `precisions` if the table lacks what they come from.
    pub fn add_new_case(
        &mut self,
        predictions: &Predictions,
        noise: &Noise,
        precisions: Option<Vec<f64>>,
    ) {
        let (errors, account) = (&self.errors, &mut self.account);
        account.has_new_case = true;
        account.lacks_weights = precisions.is_none();
        let precisions = precisions.unwrap_or_else(|| vec![f64::NAN; errors.values.len()]);
        let pairs = errors.values.iter().zip(&precisions);
        let missing = pairs.filter(|(se, precision)| !se.is_nan() && precision.is_nan());
        account.missing_weights = missing.count();
        let with_noise = noise.added_to(errors, &precisions);
        self.new_case = Some(predictions.interval(&with_noise, account.level, self.units));
    }

    pub fn into_columns(self) -> Vec<(&'static str, Vec<f64>)> {
        let mut columns = Vec::new();
        if self.new_case.is_some() || self.units == Units::Link {
            columns.push(("se", self.errors.values));
        }
        columns.push(("conf_lower", self.confidence.lower));
        columns.push(("conf_upper", self.confidence.upper));
        if let Some(new_case) = self.new_case {
            columns.push(("pred_lower", new_case.lower));
            columns.push(("pred_upper", new_case.upper));
        }
        columns
    }
}

impl Account {
    /// What the columns mean. Undoing a transform of the response turns its mean into a median.
    pub fn legend(&self, fit: &Fit, is_transform_undone: bool) -> String {
        let level = percent(self.level);
        let centre = if is_transform_undone {
            "median"
        } else {
            "average"
        };
        let centre = fit.quantile_name().unwrap_or_else(|| centre.into());
        let mut note =
            format!("conf is the {level} confidence interval for the {centre} at these inputs");
        if self.has_new_case {
            note += ", and pred the prediction interval for one new case";
            if is_transform_undone {
                note += "; se stays on the model's scale";
            }
        }
        note += ".";
        if self.has_average_groups {
            note += " Where a group is taken as average, pred allows for how groups differ.";
        }
        if self.lacks_slopes {
            note += " For that, pred needs the columns of the random slopes.";
        }
        note
    }

    /// One for each cause of a missing interval beside a prediction.
    pub fn missing_notes(&self) -> Vec<String> {
        if self.df == 0.0 {
            let reason = NotEstimable::NoResiduals.reason();
            return vec![format!("No intervals: {reason}.")];
        }
        let mut notes = Vec::new();
        if let Some((count, cause)) = self.lone {
            let rows = counted(count, "row");
            notes.push(format!("No interval for {rows}: {}.", cause.reason()));
        }
        notes.extend(self.weights_note());
        notes
    }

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

impl Merge for Account {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        if let Some((count, cause)) = later.lone {
            self.lone.get_or_insert((0, cause)).0 += count;
        }
        self.missing_weights += later.missing_weights;
        self.has_average_groups |= later.has_average_groups;
        self.lacks_slopes |= later.lacks_slopes;
        Ok(())
    }
}
