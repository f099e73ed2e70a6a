//! A sample in the form in which trees are grown on it.

use super::bins::{Binned, MAX_BINS};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::tree::terms::levels_of;
use crate::formula::Recipe;
use crate::model::Sample;
use crate::numeric::Matrix;
use crate::numeric::columns::in_parallel;
use crate::numeric::stats::{range, weighted_mean};
use crate::words::grouped;

/// `most_bins` is for a numeric column. A factor has a bin for each level.
pub fn bin_columns(
    columns: &Matrix,
    frequencies: Option<&[f64]>,
    most_bins: usize,
    recipe: &Recipe,
    context: &Context,
) -> Result<Vec<Binned>> {
    let numbered: Vec<_> = columns.column_iter().enumerate().collect();
    in_parallel(&numbered, |(column, values)| {
        context.checkpoint()?;
        let values = values.as_slice();
        match levels_of(recipe, *column).map(|levels| levels.names.len()) {
            None => Ok(Binned::of_numbers(values, frequencies, most_bins)),
            Some(levels) if levels <= MAX_BINS => Ok(Binned::of_factor(values, levels)),
            Some(levels) => refuse!("{} has {} levels, and the limit is {}",
                recipe.labels[column + 1], grouped(levels), grouped(MAX_BINS);
                "leave it out, or merge rare levels with lump()"),
        }
    })
}

/// Each row's precision, scaled to a mean of 1 so that the units of the weights change nothing.
pub fn relative_precisions(sample: &Sample) -> Option<Vec<f64>> {
    let precisions = sample.precisions.as_ref()?;
    let mean = weighted_mean(precisions, sample.frequencies());
    Some(precisions.iter().map(|value| value / mean).collect())
}

/// Takes a target to between 0 and 1, where no square overflows and rounding has a known size.
#[derive(Clone, Copy)]
pub struct UnitScale {
    pub low: f64,
    pub width: f64,
}

impl UnitScale {
    pub fn of(target: &[f64]) -> Result<Self> {
        let (low, high) = range(target);
        if !(high - low).is_finite() {
            refuse!("the response's values are too far apart to compute with"; "change its units");
        }
        let width = if high > low { high - low } else { 1.0 };
        Ok(Self { low, width })
    }

    pub fn apply(self, value: f64) -> f64 {
        (value - self.low) / self.width
    }

    pub fn undo(self, value: f64) -> f64 {
        self.low + self.width * value
    }
}
