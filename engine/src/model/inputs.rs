//! What the fitted rows held in each column that a model uses, for extrapolation and "what if".

use super::sample::Sample;
use crate::context::Context;
use crate::error::Result;
use crate::expr::Node;
use crate::expr::digest::{Gist, StandIn};
use crate::expr::scanned::{Learner, learning};
use crate::formula::Recipe;
use crate::numeric::columns::{Picks, in_parallel};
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
    if sample.rows.is_scanned() {
        let ranges = of_scanned_columns(sample, context, scanned_range)?;
        return Ok(ranges.into_iter().flatten().collect());
    }
    let mut ranges = Vec::new();
    for column in sample.recipe.formula.predictor_columns() {
        context.checkpoint()?;
        let name = column.column_name().unwrap_or_default();
        ranges.extend(InputRange::of(name, &column.per_row(&sample.rows)?));
    }
    Ok(ranges)
}

pub(super) fn summaries(sample: &Sample, context: &Context) -> Result<Vec<InputSummary>> {
    if sample.rows.is_scanned() {
        return of_scanned_columns(sample, context, |column, learner| {
            scanned_summary(column, &sample.recipe, learner)
        });
    }
    in_parallel(&sample.recipe.formula.predictor_columns(), |column| {
        context.checkpoint()?;
        summary(column, sample)
    })
}

/// Something of each column that the predictors use, from one pass.
fn of_scanned_columns<T>(
    sample: &Sample,
    context: &Context,
    learn: impl Fn(&Node, &mut Learner) -> Result<Option<T>>,
) -> Result<Vec<T>> {
    let columns = sample.recipe.formula.predictor_columns();
    let names = Node::column_set(columns.iter().copied());
    let learnt = learning(&sample.rows, names, context, |learner| {
        learner.all(columns.iter().copied(), &learn)
    });
    Ok(learnt?.value)
}

/// `None` until the learner has its ends; and within that, for categories.
fn scanned_range(column: &Node, learner: &mut Learner) -> Result<Option<Option<InputRange>>> {
    if column.first_value(&learner.rows.table)?.is_categorical() {
        return Ok(Some(None));
    }
    let name = column.column_name().unwrap_or_default();
    let ends = learner.digest(column, Gist::Ends)?;
    Ok(ends.map(|ends| InputRange::of(name, &ends.stand_in().values)))
}

/// Among very many distinct values, its quartiles are near ones.
fn scanned_summary(
    column: &Node,
    recipe: &Recipe,
    learner: &mut Learner,
) -> Result<Option<InputSummary>> {
    let name = column.column_name().unwrap_or_default();
    let exemplar = column.first_value(&learner.rows.table)?;
    if exemplar.is_categorical() || is_a_factor(name, recipe) {
        let tally = learner.digest(column, Gist::Tally)?;
        return Ok(tally.map(|tally| {
            let StandIn {
                values,
                frequencies,
            } = without_missing(tally.stand_in());
            summary_of(name, &values, Some(&frequencies), recipe)
        }));
    }
    let sums = learner
        .digest(column, Gist::Sums)?
        .map(|it| it.amounts().sums);
    let points = learner
        .digest(column, Gist::Quantiles)?
        .map(|it| it.stand_in());
    Ok(sums.zip(points).map(|(sums, points)| {
        let values = exemplar.with_values(points.values.values().to_vec());
        InputSummary {
            mean: Some(sums.mean).filter(|mean| mean.is_finite()),
            ..summary_of(name, &values, Some(&points.frequencies), recipe)
        }
    }))
}

fn without_missing(all: StandIn) -> StandIn {
    let is_present = |at: &u32| !all.values.values()[*at as usize].is_nan();
    let present: Vec<u32> = (0..all.values.len() as u32).filter(is_present).collect();
    let picks = Picks::List(&present);
    StandIn {
        values: all.values.pick(&picks),
        frequencies: picks.gather(&all.frequencies),
    }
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
    Ok(summary_of(name, &values, present.frequencies(), recipe))
}

/// None of the values is missing.
fn summary_of(
    name: &str,
    values: &Vector,
    frequencies: Option<&[f64]>,
    recipe: &Recipe,
) -> InputSummary {
    let is_categorical = values.is_categorical() || is_a_factor(name, recipe);
    let (landmarks, typical) = if is_categorical {
        let levels = values.distinct();
        let commonest = commonest(&levels, values.values(), frequencies);
        (levels, commonest)
    } else {
        let shares = [0.0, 0.25, 0.5, 0.75, 1.0];
        let five = quantiles_of_counted(values.values(), frequencies, &shares);
        let median = five[2];
        (five, median)
    };
    let numbers = values.values();
    let is_binary = numbers.iter().all(|&value| value == 0.0 || value == 1.0)
        && landmarks.first() != landmarks.last()
        && values.kind == Kind::Number;
    let mean = || weighted_mean(numbers, frequencies);
    InputSummary {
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
    }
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
