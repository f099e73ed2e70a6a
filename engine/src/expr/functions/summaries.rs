//! Summaries of a list or column. All but `first` and `last` skip missing values.

use super::declaration::{Digested, Function, Inputs, MORE, Nature, Role, X, function};
use super::observations::Observations;
use crate::error::Result;
use crate::expr::digest::{Amounts, Gist, whole_total};
use crate::expr::operators::numeric;
use crate::expr::signature::{Takes, optional};
use crate::numeric::stats;
use crate::table::groups::Groups;
use crate::table::{Kind, Type, Vector};

const BY_COUNTS: Digested = Digested::StandIn(|_| Some(Gist::Counts));
const BY_ENDS: Digested = Digested::StandIn(|_| Some(Gist::Ends));
const BY_QUANTILES: Digested = Digested::StandIn(|_| Some(Gist::Quantiles));

pub const FUNCTIONS: &[Function] = &[
    function(
        "mean",
        "The mean; of true/false, the share that is true.",
        "mean([1, NA, 5])",
        &[X],
        Role::Summary(|inputs| location(inputs, Observations::mean)),
    )
    .digested(Digested::Sums(digested_mean))
    .grouped_by(|inputs, groups| locations(inputs, groups, stats::mean)),
    function(
        "median",
        "The middle value.",
        "median([1, 2, 9])",
        &[X],
        Role::Summary(|inputs| location(inputs, Observations::median)),
    )
    .digested(BY_QUANTILES)
    .grouped_by(|inputs, groups| locations(inputs, groups, stats::median)),
    function(
        "sum",
        "The sum; of true/false, the number that are true.",
        "sum([1, 2, 3])",
        &[X],
        Role::Summary(sum),
    )
    .digested(Digested::Sums(digested_sum))
    .grouped_by(sums),
    function(
        "var",
        "The variance, with divisor n-1.",
        "var([1, 2, 6])",
        &[X],
        Role::Summary(|inputs| dispersion(inputs, Observations::variance)),
    )
    .digested(Digested::Sums(|of| Ok(Vector::number(of.sums.variance()))))
    .grouped_by(|inputs, groups| dispersions(inputs, groups, stats::variance)),
    function(
        "sd",
        "The standard deviation, with divisor n-1.",
        "sd([1, 2, 6])",
        &[X],
        Role::Summary(|inputs| dispersion(inputs, Observations::sd)),
    )
    .digested(Digested::Sums(|of| Ok(Vector::number(of.sums.sd()))))
    .grouped_by(|inputs, groups| {
        dispersions(inputs, groups, |values| stats::variance(values).sqrt())
    }),
    function(
        "min",
        "The least of all the values.",
        "min([4, 2], 3)",
        &[X, MORE],
        Role::Summary(|inputs| extreme(inputs, f64::lt)),
    )
    .digested(BY_ENDS)
    .grouped_by(|inputs, groups| extremes(inputs, groups, f64::lt))
    .of_nature(Nature::Extreme { row_wise: "pmin" }),
    function(
        "max",
        "The greatest of all the values.",
        "max([4, 2], 3)",
        &[X, MORE],
        Role::Summary(|inputs| extreme(inputs, f64::gt)),
    )
    .digested(BY_ENDS)
    .grouped_by(|inputs, groups| extremes(inputs, groups, f64::gt))
    .of_nature(Nature::Extreme { row_wise: "pmax" }),
    function(
        "quantile",
        "Quantiles, by R's default rule.",
        "quantile(seq(1, 9), [0.25, 0.75])",
        &[
            X,
            optional("p", Takes::Value, "shares from 0 to 1").or("[0, 0.25, 0.5, 0.75, 1]"),
        ],
        Role::Summary(quantile),
    )
    .digested(BY_QUANTILES)
    .grouped_by(one_quantile_each),
    function(
        "length",
        "The number of values that are not missing.",
        "length([1, NA, 5])",
        &[X],
        Role::Summary(length),
    )
    .digested(BY_COUNTS)
    .grouped_by(lengths),
    function(
        "n",
        "The number of rows, missing values and all; with by=, of the group's rows.",
        "load credit\nsummarize customers = n(), by=Student",
        &[],
        Role::Summary(|inputs| Ok(Vector::number(inputs.observations))),
    )
    .digested(BY_COUNTS)
    .of_nature(Nature::RowNumber)
    .grouped_by(|_, groups| Some(Vector::numbers(groups.iter().map(|rows| rows.len() as f64)))),
    function(
        "first",
        "The first value, even if it is missing.",
        "first([4, 2, 9])",
        &[X],
        Role::Summary(|inputs| Ok(value_at(inputs, observed(inputs).next()))),
    )
    .digested(BY_ENDS)
    .grouped_by(|inputs, groups| Some(groups.key(&inputs.values[0]))),
    function(
        "last",
        "The last value, even if it is missing.",
        "last([4, 2, 9])",
        &[X],
        Role::Summary(|inputs| Ok(value_at(inputs, observed(inputs).next_back()))),
    )
    .digested(BY_ENDS)
    .grouped_by(last_values),
];

fn amount(inputs: &Inputs, summary: fn(&Observations) -> f64) -> Result<Vector> {
    let present = numbers_observed(inputs, |value| !value.is_nan())?;
    Ok(Vector::number(summary(&present)))
}

/// Those of the first argument's numbers that pass `keep`, for arithmetic.
pub(super) fn numbers_observed(inputs: &Inputs, keep: fn(f64) -> bool) -> Result<Observations> {
    let numbers = numeric(&inputs.values[0])?;
    Ok(Observations::new(numbers, inputs.frequencies_of(0), keep))
}

/// For a summary that no shift changes.
fn dispersion(inputs: &Inputs, summary: fn(&Observations) -> f64) -> Result<Vector> {
    let source = &inputs.values[0];
    if !source.has_long_wholes() {
        return amount(inputs, summary);
    }
    let mut distances = vec![f64::NAN; source.len()];
    write_distances(source, observed(inputs), &mut distances);
    let present = Observations::new(&distances, inputs.frequencies_of(0), |it| !it.is_nan());
    Ok(Vector::number(summary(&present)))
}

fn dispersions(inputs: &Inputs, groups: &Groups, summary: fn(&[f64]) -> f64) -> Option<Vector> {
    let source = &inputs.values[0];
    if !source.has_long_wholes() {
        return amounts(inputs, groups, summary);
    }
    let mut distances = vec![f64::NAN; source.len()];
    for rows in groups.iter() {
        write_distances(source, rows.iter().copied(), &mut distances);
    }
    Some(of_present_values(&distances, groups, summary))
}

/// Each whole number less the first, which keeps the last digits that rounding would lose.
fn write_distances(wholes: &Vector, rows: impl Iterator<Item = u32>, distances: &mut [f64]) {
    let mut origin = None;
    for row in rows {
        if let Some(whole) = wholes.whole(row as usize).map(i128::from) {
            distances[row as usize] = (whole - *origin.get_or_insert(whole)) as f64;
        }
    }
}

fn location(inputs: &Inputs, summary: fn(&Observations) -> f64) -> Result<Vector> {
    Ok(dated_like(&inputs.values[0], amount(inputs, summary)?))
}

/// The middle of some dates is a date.
fn dated_like(source: &Vector, result: Vector) -> Vector {
    if source.kind == Kind::Date {
        result.with_kind(Kind::Date)
    } else {
        result
    }
}

fn amounts(inputs: &Inputs, groups: &Groups, summary: impl Fn(&[f64]) -> f64) -> Option<Vector> {
    let values = numeric(&inputs.values[0]).ok()?;
    Some(of_present_values(values, groups, summary))
}

fn locations(inputs: &Inputs, groups: &Groups, summary: impl Fn(&[f64]) -> f64) -> Option<Vector> {
    let amounts = amounts(inputs, groups, summary)?;
    Some(dated_like(&inputs.values[0], amounts))
}

/// Each group's values are summed in the order that its own table would have, and so to the same
/// last digit.
fn of_present_values(values: &[f64], groups: &Groups, summary: impl Fn(&[f64]) -> f64) -> Vector {
    let mut present = Vec::new();
    let mut results = Vec::with_capacity(groups.count());
    for rows in groups.iter() {
        present.clear();
        present.extend(rows.iter().map(|&row| values[row as usize]));
        present.retain(|value| !value.is_nan());
        results.push(summary(&present));
    }
    Vector::new(Kind::Number, results)
}

fn sum(inputs: &Inputs) -> Result<Vector> {
    let source = &inputs.values[0];
    if source.column_type() == Type::Whole
        && let Some(total) = whole_sum(source, 0..source.len(), inputs.frequencies_of(0))
    {
        return Ok(Vector::wholes([Some(total)]).scalar(true));
    }
    amount(inputs, Observations::sum)
}

fn sums(inputs: &Inputs, groups: &Groups) -> Option<Vector> {
    let source = &inputs.values[0];
    if source.column_type() != Type::Whole {
        return amounts(inputs, groups, stats::sum);
    }
    let mut totals = Vec::with_capacity(groups.count());
    for rows in groups.iter() {
        let positions = rows.iter().map(|&row| row as usize);
        totals.push(Some(whole_sum(source, positions, None)?));
    }
    Some(Vector::wholes(totals))
}

/// `None` if it does not fit 64 bits, or a frequency has a fraction.
fn whole_sum(
    source: &Vector,
    positions: impl Iterator<Item = usize>,
    frequencies: Option<&[f64]>,
) -> Option<i64> {
    whole_total(source, positions, frequencies)?.try_into().ok()
}

fn digested_sum(amounts: &Amounts) -> Result<Vector> {
    Ok(match amounts.whole_total.map(i64::try_from) {
        Some(Ok(total)) => Vector::wholes([Some(total)]).scalar(true),
        _ => Vector::number(amounts.sums.total),
    })
}

fn digested_mean(amounts: &Amounts) -> Result<Vector> {
    let mean = Vector::number(amounts.sums.mean);
    Ok(match amounts.is_date {
        true => mean.with_kind(Kind::Date),
        false => mean,
    })
}

fn extreme(inputs: &Inputs, beats: impl Fn(&f64, &f64) -> bool) -> Result<Vector> {
    let all = Vector::concat(inputs.values)?;
    let frequencies = inputs.concatenated_frequencies();
    let positions = with_copies(all.len(), frequencies.as_deref());
    let best = position_of_best(all.values(), positions, &beats);
    Ok(all.pick_or_missing(&[best]).scalar(true))
}

fn extremes(
    inputs: &Inputs,
    groups: &Groups,
    beats: impl Fn(&f64, &f64) -> bool,
) -> Option<Vector> {
    let [source] = inputs.values else {
        return None;
    };
    let best_of = |rows: &[u32]| position_of_best(source.values(), rows.iter().copied(), &beats);
    let best: Vec<Option<u32>> = groups.iter().map(best_of).collect();
    Some(source.pick_or_missing(&best))
}

fn position_of_best(
    values: &[f64],
    positions: impl Iterator<Item = u32>,
    beats: &impl Fn(&f64, &f64) -> bool,
) -> Option<u32> {
    let value = |position: u32| &values[position as usize];
    let present = positions.filter(|&position| !value(position).is_nan());
    present.reduce(|best, next| {
        if beats(value(next), value(best)) {
            next
        } else {
            best
        }
    })
}

/// The positions that the expanded table would hold at all.
fn with_copies(length: usize, frequencies: Option<&[f64]>) -> impl DoubleEndedIterator<Item = u32> {
    (0..length as u32).filter(move |&at| frequencies.is_none_or(|counts| counts[at as usize] > 0.0))
}

fn observed(inputs: &Inputs) -> impl DoubleEndedIterator<Item = u32> {
    with_copies(inputs.values[0].len(), inputs.frequencies_of(0))
}

fn value_at(inputs: &Inputs, position: Option<u32>) -> Vector {
    inputs.values[0].pick_or_missing(&[position]).scalar(true)
}

fn last_values(inputs: &Inputs, groups: &Groups) -> Option<Vector> {
    let rows: Vec<Option<u32>> = groups.iter().map(|rows| rows.last().copied()).collect();
    Some(inputs.values[0].pick_or_missing(&rows))
}

fn quantile(inputs: &Inputs) -> Result<Vector> {
    let source = &inputs.values[0];
    let present = numbers_observed(inputs, |value| !value.is_nan())?;
    let probabilities = numeric(&inputs.values[1])?;
    if !probabilities.iter().all(|p| (0.0..=1.0).contains(p)) {
        refuse!("a quantile's share must lie from 0 to 1"; "write 0.25 for the first quartile");
    }
    let quantiles = present.quantiles(probabilities);
    let result = Vector::numbers(quantiles).scalar(inputs.values[1].is_scalar);
    Ok(dated_like(source, result))
}

fn one_quantile_each(inputs: &Inputs, groups: &Groups) -> Option<Vector> {
    let share = &inputs.values[1];
    let probability = share.as_number().ok()?;
    if !share.is_scalar || !(0.0..=1.0).contains(&probability) {
        return None;
    }
    locations(inputs, groups, |values| {
        stats::quantiles(values, &[probability])[0]
    })
}

fn lengths(inputs: &Inputs, groups: &Groups) -> Option<Vector> {
    let values = inputs.values[0].values();
    Some(of_present_values(values, groups, |present| {
        present.len() as f64
    }))
}

fn length(inputs: &Inputs) -> Result<Vector> {
    Ok(Vector::number(inputs.present(0).count()))
}
