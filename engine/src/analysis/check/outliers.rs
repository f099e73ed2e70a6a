//! The row that fits the others worst, and the row that alone decides a slope.

use super::axes::{Axis, Numbers, Scale, highest};
use super::evidence::{SUGGESTIVE, bonferroni};
use super::residuals::Residuals;
use crate::numeric::distributions::t_two_sided;
use crate::numeric::normality::Test;
use crate::numeric::stats::{argmin, centred_sum_of_squares, sum_by, weighted_mean};

/// A few rows that are far out together hide each other. More than this are a group of their own.
pub const MOST_ROWS: usize = 3;
/// That many rows share a leverage of 1, so without one this high none is isolated.
const LONE_LEVERAGE: f64 = 0.3;
/// A squared distance this many times the other rows' sum of squares is beyond even a lognormal's
/// tail.
const LONE_DISTANCE: f64 = 1000.0;
/// Fewer rows than this can lie close together by chance.
const LEAST_OTHERS: f64 = 7.0;

#[derive(Clone)]
pub struct Suspect {
    /// Among the sample's rows.
    pub position: usize,
    /// In the table, from 1.
    pub row: usize,
    /// Its studentised residual, with a p-value that allows for the number of rows.
    pub test: Test,
    pub leverage: f64,
    pub cooks: f64,
    pub isolation: Option<Isolation>,
}

/// A predictor in which a row or a few lie so far from the others that the slope rests on them alone.
#[derive(Clone)]
pub struct Isolation {
    pub predictor: String,
    /// Whether all other rows have one value, so that without it there is no slope.
    pub is_total: bool,
}

/// The residual that a row would have under the fit to the others, over its standard error. For a
/// generalised linear model it is Williams's (1987) approximation.
fn studentised(model: &Residuals, row: usize) -> f64 {
    if model.free_count(row) == 0.0 {
        return 0.0;
    }
    let leverage = model.leverages[row];
    let residual = model.pearson[row];
    let square = residual.powi(2) / (1.0 - leverage);
    let others = (model.rss - square).max(f64::EPSILON * model.rss) / (model.df() - 1.0);
    let Some(deviance) = &model.deviance else {
        return (square / others).sqrt().copysign(residual);
    };
    let scale = if model.has_unit_dispersion() {
        // A large weight makes a 0/1 or a count no rarer, as many trials do.
        others.max(model.prior_weights.as_ref().map_or(1.0, |all| all[row]))
    } else {
        others
    };
    let fall = deviance[row].powi(2) + leverage * square;
    (fall / scale).sqrt().copysign(residual)
}

fn tail(model: &Residuals, t: f64) -> f64 {
    // Chernoff's bound, since the normal curve understates how often a rare event happens.
    let bound = (2.0 * (-t * t / 2.0).exp()).min(1.0);
    if model.has_unit_dispersion() {
        return bound;
    }
    let student = t_two_sided(t, model.df() - 1.0);
    if model.has_normal_errors() {
        student
    } else {
        student.max(bound)
    }
}

/// `None` where there are too few residuals. Half of the threshold is shared equally among the
/// rows, and half by their pull on the fit, so that a far-out row is not lost among many.
pub fn suspect(model: &Residuals) -> Option<Suspect> {
    let isolated = isolated_row(model);
    if !model.can_test() && isolated.is_none() {
        return None;
    }
    let pull = |row: usize| pull(model.leverages[row]);
    let total_pull = sum_by(model.rows(), &|row| model.counts[row] * pull(row));
    let price =
        |row: usize| 2.0 / (model.n.recip() + pull(row) / total_pull.max(f64::MIN_POSITIVE));
    let (position, isolation) = match isolated {
        Some((position, isolation)) => (position, Some(isolation)),
        None => (most_surprising(model, price)?, None),
    };
    let statistic = studentised(model, position);
    let test = if model.can_test() && model.leverages[position] < 1.0 {
        let p = bonferroni(tail(model, statistic), price(position));
        Test { statistic, p }
    } else {
        Test::UNAVAILABLE
    };
    Some(Suspect {
        position,
        row: model.row_number(position),
        test,
        leverage: model.leverages[position],
        cooks: cooks(model, position),
        isolation,
    })
}

pub fn cooks(model: &Residuals, position: usize) -> f64 {
    let leverage = model.leverages[position];
    let scale = if model.has_known_dispersion() {
        model.dispersion().max(1.0)
    } else {
        model.dispersion()
    };
    let square = model.pearson[position].powi(2) / (scale * (1.0 - leverage));
    square * pull(leverage) / model.parameters().max(1.0)
}

fn pull(leverage: f64) -> f64 {
    if leverage < 1.0 {
        leverage / (1.0 - leverage)
    } else {
        0.0
    }
}

/// The worst row and the next few that `influence` would mark as outliers, each with its studentised
/// residual.
pub fn outlying_rows(model: &Residuals, worst: &Suspect) -> Vec<(usize, f64)> {
    let others: Vec<usize> = (0..model.rows())
        .filter(|&at| at != worst.position)
        .collect();
    let sizes: Vec<f64> = others
        .iter()
        .map(|&at| studentised(model, at).abs())
        .collect();
    let mut rows = vec![(worst.row, worst.test.statistic)];
    for position in highest(others, &sizes, MOST_ROWS - 1) {
        let t = studentised(model, position);
        if bonferroni(tail(model, t), model.n) < SUGGESTIVE {
            rows.push((model.row_number(position), t));
        }
    }
    rows
}

/// Tail probabilities are slow, so only the largest residual and the largest shift of the fit have
/// theirs compared.
fn most_surprising(model: &Residuals, price: impl Fn(usize) -> f64) -> Option<usize> {
    let sizes: Vec<f64> = (0..model.rows())
        .map(|row| studentised(model, row).abs())
        .collect();
    let largest = argmin(sizes.iter().map(|size| -size))?;
    let shift = |(row, size): (usize, &f64)| -size * size / price(row);
    let strongest = argmin(sizes.iter().enumerate().map(shift))?;
    let p = |row: usize| tail(model, sizes[row]) * price(row);
    Some(if p(strongest) < p(largest) {
        strongest
    } else {
        largest
    })
}

fn isolated_row(model: &Residuals) -> Option<(usize, Isolation)> {
    let is_lone = |row: usize| model.leverages[row] > LONE_LEVERAGE;
    if model.df() < 1.0 {
        return None;
    }
    let lone: Vec<usize> = (0..model.rows()).filter(|&row| is_lone(row)).collect();
    if lone.is_empty() {
        return None;
    }
    model.predictors.iter().find_map(|axis| {
        let row = farthest_if_isolated(model, axis, &lone)?;
        let isolation = Isolation {
            predictor: axis.source.label().to_owned(),
            is_total: axis.numbers().is_none(),
        };
        Some((row, isolation))
    })
}

/// A level of one row is no fault: it has a coefficient of its own, and moves no other.
fn farthest_if_isolated(model: &Residuals, axis: &Axis, lone: &[usize]) -> Option<usize> {
    match &axis.scale {
        Scale::Levels(levels) if levels.are_amounts => {
            let high = levels.codes.iter().filter(|&&code| code == 1).count();
            let sizes = [levels.codes.len() - high, high];
            let is_alone =
                |row: usize| sizes[levels.codes[row] as usize] == 1 && model.leverages[row] == 1.0;
            lone.iter().copied().find(|&row| is_alone(row))
        }
        Scale::Levels(_) => None,
        Scale::Numbers(numbers) => {
            farthest_beyond_gap(model, numbers).filter(|row| lone.contains(row))
        }
    }
}

fn farthest_beyond_gap(model: &Residuals, numbers: &Numbers) -> Option<usize> {
    let rows = &model.sample().rows;
    let values = numbers.values();
    let mut counts: Vec<f64> = (0..rows.len()).map(|row| rows.frequency(row)).collect();
    let mut centre = weighted_mean(values, Some(&counts));
    let mut farthest = None;
    for _ in 0..MOST_ROWS {
        let nearness =
            |(value, &count): (&f64, &f64)| -f64::from(count > 0.0) * (value - centre).abs();
        let row = argmin(values.iter().zip(&counts).map(nearness))?;
        farthest = farthest.or(Some(row));
        counts[row] = (counts[row] - 1.0).max(0.0);
        centre = weighted_mean(values, Some(&counts));
        let others = centred_sum_of_squares(values, Some(&counts));
        let is_beyond = (values[row] - centre).powi(2) > LONE_DISTANCE * others;
        if is_beyond && others > 0.0 && counts.iter().sum::<f64>() >= LEAST_OTHERS {
            return farthest;
        }
    }
    None
}
