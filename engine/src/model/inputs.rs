//! What the fitted rows held in each column that a model uses, for extrapolation and "what if".

use super::sample::Sample;
use crate::context::Context;
use crate::error::Result;
use crate::expr::Node;
use crate::formula::Recipe;
use crate::numeric::columns::in_parallel;
use crate::numeric::stats::{argmin, quantiles_of_counted, range, weighted_mean};
use crate::table::{Kind, Rows, Vector};

#[derive(Clone, Debug)]
pub struct InputRange {
    pub name: String,
    pub kind: Kind,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Debug)]
pub struct InputSummary {
    pub name: String,
    /// Of a number or a date, the least, the quartiles and the greatest. Of categories, each one
    /// in order.
    pub values: Vector,
    /// Text, true/false, or numbers that the formula takes as categories.
    pub is_categorical: bool,
    /// Numbers that are 0 in some rows and 1 in the others, and not taken as categories.
    pub is_binary: bool,
    /// Of a number or a date, unless it comes from a model file that does not hold it.
    pub mean: Option<f64>,
    /// The median or the commonest category, as `values` would hold it.
    pub typical: f64,
    /// How many categories a model file left out of `values`.
    pub unlisted: usize,
}

impl InputSummary {
    pub fn range(&self) -> (f64, f64) {
        range(self.values.values())
    }

    /// `None` for categories.
    pub fn quartiles(&self) -> Option<&[f64]> {
        self.values
            .values()
            .get(1..4)
            .filter(|_| !self.is_categorical)
    }

    pub(super) fn as_range(&self) -> Option<InputRange> {
        InputRange::of(&self.name, &self.values)
    }
}

impl InputRange {
    fn of(name: &str, values: &Vector) -> Option<Self> {
        let (low, high) = range(values.values());
        (!values.is_categorical()).then(|| Self {
            name: name.to_owned(),
            kind: values.kind.clone(),
            low,
            high,
        })
    }
}

pub(super) fn ranges(sample: &Sample, context: &Context) -> Result<Vec<InputRange>> {
    let mut ranges = Vec::new();
    for column in sample.recipe.formula.predictor_columns() {
        context.checkpoint()?;
        let name = column.column_name().unwrap_or_default();
        ranges.extend(InputRange::of(name, &column.per_row(&sample.rows)?));
    }
    Ok(ranges)
}

pub(super) fn summaries(sample: &Sample, context: &Context) -> Result<Vec<InputSummary>> {
    in_parallel(&sample.recipe.formula.predictor_columns(), |column| {
        context.checkpoint()?;
        summary(column, sample)
    })
}

fn is_a_factor(name: &str, recipe: &Recipe) -> bool {
    let mut variables = recipe.formula.variables.iter().enumerate();
    variables.any(|(index, variable)| {
        let source = variable.node().without_factor();
        recipe.levels(index).is_some() && source.column_name() == Some(name)
    })
}

/// A term such as fill(x, 0) keeps rows in which its column is missing.
fn where_present(column: &Node, rows: &Rows) -> Result<(Rows, Vector)> {
    let all = column.per_row(rows)?;
    let present = rows.filter(|position| !all.values()[position].is_nan());
    let values = column.per_row(&present)?;
    Ok((present, values))
}

/// A bootstrap draw has the categories and landmarks of the original rows, so that an effect is
/// measured from the same baseline in each. Its mean is its own.
fn summary(column: &Node, sample: &Sample) -> Result<InputSummary> {
    let Some(source) = sample.rows.source() else {
        return summary_on(column, &sample.rows, &sample.recipe);
    };
    let mut summary = summary_on(column, source, &sample.recipe)?;
    if let Some(mean) = &mut summary.mean {
        let (present, values) = where_present(column, &sample.rows)?;
        *mean = weighted_mean(values.values(), present.frequencies());
    }
    Ok(summary)
}

fn summary_on(column: &Node, rows: &Rows, recipe: &Recipe) -> Result<InputSummary> {
    let name = column.column_name().unwrap_or_default();
    let (present, values) = where_present(column, rows)?;
    let is_categorical = values.is_categorical() || is_a_factor(name, recipe);
    let (landmarks, typical) = if is_categorical {
        let levels = values.distinct();
        let commonest = commonest(&levels, values.values(), present.frequencies());
        (levels, commonest)
    } else {
        let shares = [0.0, 0.25, 0.5, 0.75, 1.0];
        let five = quantiles_of_counted(values.values(), present.frequencies(), &shares);
        let median = five[2];
        (five, median)
    };
    let numbers = values.values();
    let is_binary = numbers.iter().all(|&value| value == 0.0 || value == 1.0)
        && landmarks.first() != landmarks.last()
        && values.kind == Kind::Number;
    let mean = || weighted_mean(numbers, present.frequencies());
    Ok(InputSummary {
        is_binary: is_binary && !is_categorical,
        mean: (!is_categorical).then(mean).filter(|mean| mean.is_finite()),
        name: name.to_owned(),
        values: values
            .with_values(landmarks)
            .scalar(false)
            .model_output(false),
        is_categorical,
        typical,
        unlisted: 0,
    })
}

/// Of equally common levels, the first.
fn commonest(levels: &[f64], values: &[f64], frequencies: Option<&[f64]>) -> f64 {
    let mut counts = vec![0.0; levels.len()];
    for (row, value) in values.iter().enumerate() {
        let level = levels.partition_point(|level| level < value);
        counts[level] += frequencies.map_or(1.0, |frequencies| frequencies[row]);
    }
    argmin(counts.iter().map(|count| -count)).map_or(f64::NAN, |level| levels[level])
}
