//! The columns that are tried in the search for a curve or an interaction.

use super::added::Candidate;
use super::axes::{Axis, Numbers, Scale, Source, highest, roughest};
use super::residuals::Residuals;
use crate::error::Result;
use crate::numeric::columns::{blocks, in_parallel};
use crate::numeric::kernels::dot;
use std::ops::Range;

/// Enough powers for two humps.
const POWERS: usize = 4;
/// Products are tried among this many predictors, the strongest.
const MOST_INTERACTING: usize = 6;
/// An interaction of more columns than this is not tried.
const MOST_PRODUCT_COLUMNS: usize = 12;
/// Few enough for a product's columns to stay in the cache.
const BLOCK_ROWS: usize = 504;

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Along(Source),
    Between(Source, Source),
}

#[derive(Clone, Copy)]
pub enum Probe<'a> {
    Square(&'a Source, &'a Numbers),
    /// Powers of the bounded values, which follow any smooth shape where the rows are.
    Wave(&'a Source, &'a Numbers),
    Product(&'a Axis, &'a Axis),
}

fn width(axis: &Axis) -> usize {
    match &axis.scale {
        Scale::Numbers(_) => 1,
        Scale::Levels(levels) => levels.names.len().saturating_sub(1),
    }
}

fn multiply(out: &mut [f64], axis: &Axis, column: usize, rows: Range<usize>) {
    let entries = out.iter_mut().zip(rows);
    match &axis.scale {
        Scale::Numbers(numbers) => entries.for_each(|(out, row)| *out *= numbers.centred(row)),
        Scale::Levels(levels) => {
            let share = (levels.names.len() as f64).recip();
            for (out, row) in entries {
                *out *= f64::from(levels.codes[row] as usize == column + 1) - share;
            }
        }
    }
}

impl Candidate for Probe<'_> {
    fn width(&self) -> usize {
        match self {
            Self::Square(..) => 1,
            Self::Wave(..) => POWERS,
            Self::Product(first, second) => width(first) * width(second),
        }
    }

    fn write(&self, rows: Range<usize>, out: &mut [f64]) {
        let height = rows.len();
        match *self {
            Self::Square(_, numbers) => {
                for (out, row) in out.iter_mut().zip(rows) {
                    *out = numbers.centred(row).powi(2);
                }
            }
            Self::Wave(_, numbers) => {
                for (out, row) in out.iter_mut().zip(rows) {
                    *out = numbers.bounded(row);
                }
                let (first, higher) = out.split_at_mut(height);
                let mut previous: &[f64] = first;
                for power in higher.chunks_mut(height) {
                    for ((out, lower), value) in power.iter_mut().zip(previous).zip(&*first) {
                        *out = lower * value;
                    }
                    previous = power;
                }
            }
            Self::Product(first, second) => {
                out.fill(1.0);
                for (index, column) in out.chunks_mut(height).enumerate() {
                    multiply(column, first, index % width(first), rows.clone());
                    multiply(column, second, index / width(first), rows.clone());
                }
            }
        }
    }
}

impl Probe<'_> {
    pub fn place(&self) -> Place {
        match *self {
            Self::Square(source, _) | Self::Wave(source, _) => Place::Along(source.clone()),
            Self::Product(a, b) => Place::Between(a.source.clone(), b.source.clone()),
        }
    }

    /// The sum of squares against which its gain is large or small.
    pub fn yardstick(&self, model: &Residuals) -> f64 {
        let explained = match *self {
            Self::Square(Source::Fit, _) | Self::Wave(Source::Fit, _) => f64::INFINITY,
            Self::Square(source, _) | Self::Wave(source, _) => model.explained_by(source),
            Self::Product(a, b) => model
                .explained_by(&a.source)
                .min(model.explained_by(&b.source)),
        };
        explained.min(model.rss)
    }

    /// A first look, which ignores what the model's own columns span.
    fn promise(&self, scores: &[f64], weights: &[f64]) -> f64 {
        let mut totals = vec![(0.0, f64::MIN_POSITIVE); self.width()];
        let mut columns = Vec::new();
        for rows in blocks(0..scores.len(), BLOCK_ROWS) {
            columns.resize(rows.len() * self.width(), 0.0);
            self.write(rows.clone(), &mut columns);
            for (total, column) in totals.iter_mut().zip(columns.chunks_mut(rows.len())) {
                total.0 += dot(column, &scores[rows.clone()]);
                column.iter_mut().for_each(|value| *value *= *value);
                total.1 += dot(column, &weights[rows.clone()]);
            }
        }
        totals
            .iter()
            .map(|(sum, variance)| sum * sum / variance)
            .sum()
    }
}

/// Those that get a full test, and the number of all that were looked at.
pub fn probes<'a>(
    model: &'a Residuals,
    fitted: Option<&'a Axis>,
) -> Result<(Vec<Probe<'a>>, usize)> {
    let weights: Vec<f64> = (0..model.rows()).map(|row| model.weight(row)).collect();
    let scores: Vec<f64> = (0..model.rows()).map(|row| model.score(row)).collect();

    let mut axes = roughest(&model.predictors, &scores, &weights, model.shortlist())?;
    axes.extend(fitted.and_then(|axis| Some((&axis.source, axis.numbers()?))));
    let mut probes = Vec::new();
    for (source, numbers) in axes {
        probes.push(Probe::Square(source, numbers));
        probes.push(Probe::Wave(source, numbers));
    }
    let all_axes = model.predictors.iter().chain(fitted);
    let numeric = all_axes.filter_map(Axis::numbers).count();

    let products = products(model);
    let tried = 2 * numeric + products.len();
    let promises = in_parallel(&products, |probe| Ok(probe.promise(&scores, &weights)))?;
    probes.extend(highest(products, &promises, model.shortlist()));
    Ok((probes, tried))
}

fn products<'a>(model: &'a Residuals) -> Vec<Probe<'a>> {
    let strongest = model.strongest(MOST_INTERACTING);
    let mut products = Vec::new();
    for (place, &first) in strongest.iter().enumerate() {
        for &second in &strongest[place + 1..] {
            products.push(Probe::Product(first, second));
        }
    }
    products.retain(|product| (1..=MOST_PRODUCT_COLUMNS).contains(&product.width()));
    products
}
