//! What the tests need of a model with absorbed effects: columns from which the effects are taken
//! out, and a test of correlation within its units.

use super::evidence::Evidence;
use super::residuals::Residuals;
use crate::error::Result;
use crate::formula::{Grouped, Variable};
use crate::numeric::absorb::Absorber;
use crate::numeric::distributions::t_two_sided;
use crate::numeric::kernels::sum_of_squares;
use crate::numeric::normality::Test;
use crate::numeric::stats::{mean, sum, variance};

/// With fewer units, the spread among them says too little.
const LEAST_UNITS: usize = 12;
/// The two residuals of a unit mirror each other whatever the errors.
const LEAST_ROWS: usize = 3;
/// As for a single series.
const MATTERS_FROM: f64 = 0.1;
/// The effects determine a column of which they leave less than this share of its squares.
const DETERMINED: f64 = 1e-14;

/// The absorbed grouping with most levels, if it has enough to stand for independent units.
pub fn units<'a>(model: &'a Residuals) -> Option<&'a Grouped> {
    let largest = model.sample().absorbed.iter().max_by_key(|it| it.count());
    largest.filter(|it| it.count() >= LEAST_UNITS)
}

/// Takes the absorbed effects out of some columns, under the working weights.
pub fn demean(model: &Residuals, columns: &mut [Vec<f64>]) -> Result<()> {
    let weights: Vec<f64> = (0..model.rows()).map(|row| model.weight(row)).collect();
    let squares = |column: &Vec<f64>| sum_of_squares(column, Some(&weights));
    let before: Vec<f64> = columns.iter().map(squares).collect();
    Absorber::new(
        &model.sample().absorbed_codes(),
        Some(&weights),
        model.context,
    )?
    .demean(columns)?;
    for (column, before) in columns.iter_mut().zip(before) {
        if squares(column) <= DETERMINED * before {
            column.fill(0.0);
        }
    }
    Ok(())
}

pub struct UnitCorrelation {
    pub evidence: Evidence,
    /// Of successive residuals, beyond that which taking out the effects gives them.
    pub correlation: f64,
}

/// After Born and Breitung (2016). `None` where too few units have rows enough.
pub fn correlation_within(
    model: &Residuals,
    units: &Grouped,
    order: Option<&Variable>,
) -> Result<Option<UnitCorrelation>> {
    let mut sequence = in_time_order(model, units, order)?;
    sequence.retain(|&row| model.counts[row] > 0.0);
    sequence.sort_by_key(|&row| units.codes[row]);
    let by_unit = sequence.chunk_by(|&a, &b| units.codes[a] == units.codes[b]);
    let long_enough = by_unit.filter(|rows| rows.len() >= LEAST_ROWS);
    let (excesses, squares): (Vec<f64>, Vec<f64>) =
        long_enough.map(|rows| products(model, rows)).unzip();
    if excesses.len() < LEAST_UNITS || !model.can_test() {
        return Ok(None);
    }
    let count = excesses.len() as f64;
    let statistic = mean(&excesses) / (variance(&excesses) / count).sqrt();
    let correlation = sum(&excesses) / sum(&squares);
    let evidence = Evidence {
        name: "Born-Breitung t test",
        test: Test {
            statistic,
            p: t_two_sided(statistic, count - 1.0),
        },
        is_adjusted: false,
        matters: correlation.abs() >= MATTERS_FROM,
    };
    let found = UnitCorrelation {
        evidence,
        correlation,
    };
    Ok(statistic.is_finite().then_some(found))
}

/// With no `order`, by the smallest other grouping, which in a panel is time; or else as in the table.
fn in_time_order(
    model: &Residuals,
    units: &Grouped,
    order: Option<&Variable>,
) -> Result<Vec<usize>> {
    let sample = model.sample();
    if order.is_some() {
        return sample.in_time_order(order);
    }
    let mut sequence: Vec<usize> = (0..model.rows()).collect();
    let others = sample
        .absorbed
        .iter()
        .filter(|it| !std::ptr::eq(*it, units));
    if let Some(times) = others.min_by_key(|it| it.count()) {
        sequence.sort_by_key(|&row| times.codes[row]);
    }
    Ok(sequence)
}

/// One unit's sum of products of successive residuals, less what independent errors would give; and
/// the like sum of its variance.
fn products(model: &Residuals, rows: &[usize]) -> (f64, f64) {
    let total = |term: &dyn Fn(usize) -> f64| rows.iter().map(|&row| term(row)).sum::<f64>();
    let weight = total(&|row| model.weight(row));
    let squares = total(&|row| model.counts[row] * model.pearson[row].powi(2));
    let variance = squares / (total(&|row| model.counts[row]) - 1.0).max(1.0);
    let excess = |pair: &[usize]| {
        let share = model.root_weights[pair[0]] * model.root_weights[pair[1]] / weight;
        model.pearson[pair[0]] * model.pearson[pair[1]] + share * variance
    };
    (
        rows.windows(2).map(excess).sum(),
        (rows.len() - 1) as f64 * variance,
    )
}
