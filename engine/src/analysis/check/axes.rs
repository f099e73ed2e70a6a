//! The things along which residuals are searched for a pattern: each predictor, the fit and the
//! weights.

use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::formula::{Encoder, Formula, Variable};
use crate::model::Sample;
use crate::numeric::columns::in_parallel;
use crate::numeric::stats::{range, sum_by};
use crate::syntax::name_as_typed;
use crate::table::Vector;
use crate::words::exact;

/// The first look at a predictor compares this many stretches of it.
const STRETCHES: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Fit,
    Weights,
    Predictor {
        /// As it would be typed in a formula.
        typed: String,
        /// The formula's variables that are functions of it alone.
        variables: Vec<usize>,
    },
}

impl Source {
    pub fn label(&self) -> &str {
        match self {
            Self::Fit => "the fitted value",
            Self::Weights => "the weight",
            Self::Predictor { typed, .. } => typed,
        }
    }

    pub fn variables(&self) -> &[usize] {
        match self {
            Self::Predictor { variables, .. } => variables,
            Self::Fit | Self::Weights => &[],
        }
    }
}

pub struct Axis {
    pub source: Source,
    pub scale: Scale,
}

pub enum Scale {
    Numbers(Numbers),
    Levels(Levels),
}

pub struct Numbers {
    values: Vector,
    centre: f64,
    /// One over twice the mean absolute deviation, which a long tail inflates less than it does the
    /// standard deviation.
    per_unit: f64,
}

/// A factor, or a number that takes only two values.
pub struct Levels {
    pub codes: Vec<u32>,
    pub names: Vec<String>,
    /// Whether they are amounts, between which the model draws a slope, and not labels or 0 and 1.
    pub are_amounts: bool,
}

impl Numbers {
    pub fn values(&self) -> &[f64] {
        self.values.values()
    }

    pub fn centred(&self, row: usize) -> f64 {
        (self.values.values()[row] - self.centre) * self.per_unit
    }

    /// Squeezed between -1 and 1, so that a few far rows cannot decide a test.
    pub fn bounded(&self, row: usize) -> f64 {
        let centred = self.centred(row);
        centred / (1.0 + centred * centred).sqrt()
    }

    /// The chi-square of the differences among stretches of the axis. Each row brings a sum and the
    /// variance of that sum.
    fn roughness(&self, sums: &[f64], variances: &[f64]) -> f64 {
        let mut totals = [(0.0, 0.0); STRETCHES];
        for (row, (sum, variance)) in sums.iter().zip(variances).enumerate() {
            let place = (self.centred(row) + 1.0) * (STRETCHES / 2) as f64;
            let total = &mut totals[(place as usize).min(STRETCHES - 1)];
            total.0 += sum;
            total.1 += variance;
        }
        let occupied = totals.iter().filter(|(_, variance)| *variance > 0.0);
        occupied.map(|(sum, variance)| sum * sum / variance).sum()
    }
}

impl Axis {
    /// `None` for values that are all the same.
    pub fn of_numbers(source: Source, vector: Vector, sample: &Sample) -> Option<Self> {
        let values = vector.values();
        let (low, high) = range(values);
        if !(high - low).is_normal() {
            return None;
        }
        if values.iter().all(|&value| value == low || value == high) {
            let scale = Scale::Levels(Levels {
                codes: values.iter().map(|&x| u32::from(x == high)).collect(),
                names: [low, high]
                    .map(|value| vector.spell(value).unwrap_or_else(|| exact(value)))
                    .into(),
                are_amounts: high - low != 1.0,
            });
            return Some(Self { source, scale });
        }
        let n = sample.n();
        let count = |row: usize| sample.rows.frequency(row);
        let centre = sum_by(values.len(), &|row| count(row) * values[row]) / n;
        let distance = |row: usize| count(row) * (values[row] - centre).abs();
        let per_unit = n / (2.0 * sum_by(values.len(), &distance));
        let scale = Scale::Numbers(Numbers {
            values: vector,
            centre,
            per_unit,
        });
        Some(Self { source, scale })
    }

    pub fn numbers(&self) -> Option<&Numbers> {
        match &self.scale {
            Scale::Numbers(numbers) => Some(numbers),
            Scale::Levels(_) => None,
        }
    }
}

/// One for each factor, and for each number that the terms are made of.
pub fn predictors(sample: &Sample, context: &Context) -> Result<Vec<Axis>> {
    let recipe = &sample.recipe;
    let inputs = distinct_inputs(&recipe.formula, &recipe.encoders);
    let numbers = inputs.len() as f64 * sample.rows.len() as f64;
    require_memory(numbers, "check")?;
    let design = sample.design(context)?;
    let axes = in_parallel(&inputs, |input| {
        context.checkpoint()?;
        let first = input.variables[0];
        let source = Source::Predictor {
            typed: input.typed.clone(),
            variables: input.variables.clone(),
        };
        let Some(levels) = recipe.levels(first) else {
            let node = &recipe.formula.variables[first].inputs[input.position];
            let values = node.per_row(&sample.rows)?;
            return Ok(Axis::of_numbers(source, values, sample));
        };
        let codes = design.levels(first)?.into_iter();
        let scale = Scale::Levels(Levels {
            codes: codes.map(Option::unwrap_or_default).collect(),
            names: levels.names.clone(),
            are_amounts: false,
        });
        Ok(Some(Axis { source, scale }))
    })?;
    Ok(axes.into_iter().flatten().collect())
}

struct Input {
    typed: String,
    /// It is the input at `position` of the first of these.
    variables: Vec<usize>,
    position: usize,
}

/// In `x + I(x^2) + ns(x, 3)` there is only x.
fn distinct_inputs(formula: &Formula, encoders: &[Encoder]) -> Vec<Input> {
    let variables = &formula.variables;
    let mut indices: Vec<usize> = (0..variables.len()).collect();
    indices.sort_by_key(|&index| variables[index].node().column_name().is_none());
    let mut inputs: Vec<Input> = Vec::new();
    for index in indices {
        let variable = &variables[index];
        let is_factor = matches!(encoders[index], Encoder::Factor(_));
        for (position, node) in variable.inputs.iter().enumerate() {
            let typed = match (&encoders[index], node.column_name()) {
                (Encoder::Basis(_), Some(name)) => name_as_typed(name),
                (Encoder::Basis(_), None) => node.span.text().to_owned(),
                _ => variable.typed.clone(),
            };
            let column = only_column(variable).filter(|_| !is_factor);
            let is_same =
                |input: &&mut Input| input.typed == typed || Some(&input.typed) == column.as_ref();
            match inputs.iter_mut().find(is_same) {
                Some(input) => input.variables.push(index),
                None => inputs.push(Input {
                    typed,
                    variables: vec![index],
                    position,
                }),
            }
        }
    }
    inputs
}

/// As typed, the column of which a variable is a function row by row.
fn only_column(variable: &Variable) -> Option<String> {
    match variable.column_names()[..] {
        [name] if !variable.node().uses_order() => Some(name_as_typed(name)),
        _ => None,
    }
}

/// The numeric axes, up to `count`, along which `sums` differ most. One cheap pass for each spares
/// the full tests of the others, which are still counted as made.
pub fn roughest<'a>(
    axes: &'a [Axis],
    sums: &[f64],
    variances: &[f64],
    count: usize,
) -> Result<Vec<(&'a Source, &'a Numbers)>> {
    let numeric = |axis: &'a Axis| Some((&axis.source, axis.numbers()?));
    let numeric: Vec<_> = axes.iter().filter_map(numeric).collect();
    if numeric.len() <= count {
        return Ok(numeric);
    }
    let scores = in_parallel(&numeric, |(_, numbers)| {
        Ok(numbers.roughness(sums, variances))
    })?;
    Ok(highest(numeric, &scores, count))
}

/// The items with the highest scores, the highest first.
pub fn highest<T>(items: Vec<T>, scores: &[f64], count: usize) -> Vec<T> {
    let mut scored: Vec<(T, &f64)> = items.into_iter().zip(scores).collect();
    scored.sort_by(|a, b| b.1.max(0.0).total_cmp(&a.1.max(0.0)));
    scored.truncate(count);
    scored.into_iter().map(|(item, _)| item).collect()
}
