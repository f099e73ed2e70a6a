//! Each assumption's test, and the size of the departure that it found. All work on the weighted
//! residuals.

use crate::error::Result;
use crate::estimators::ols::OlsFit;
use crate::formula::Variable;
use crate::numeric::columns::Augmented;
use crate::numeric::distributions::f_tail;
use crate::numeric::moments::Problem;
use crate::numeric::normality::{Test, shapiro_wilk};
use crate::numeric::solve::{Solution, least_squares};
use crate::numeric::stats::{centred_sum_of_squares, mean, order, population_sd, weighted_mean};
use crate::table::Rows;

/// By the usual rule of thumb, a distribution with less skew is nearly symmetric.
pub const MARKED_SKEW: f64 = 0.5;
pub const NORMAL_KURTOSIS: f64 = 3.0;
/// Royston's approximation of Shapiro and Wilk's test holds up to this many observations.
const MOST_FOR_SHAPIRO: f64 = 5000.0;
/// Fitted values that vary by less than this share of the residual error are a rounded constant.
const CONSTANT_FIT: f64 = 1e-9;
/// Squared residuals, in units of their variance, differ only by rounding if their centred sum of
/// squares is below this.
const CONSTANT_SQUARES: f64 = 1e-20;
/// With one degree of freedom, the design fixes the residuals up to their scale.
const LEAST_DF: f64 = 2.0;

#[derive(Clone, Copy)]
pub struct Measure {
    pub test: Test,
    pub size: f64,
}

impl Measure {
    pub const UNAVAILABLE: Measure = Measure {
        test: Test::UNAVAILABLE,
        size: f64::NAN,
    };
}

fn has_too_few_residuals(fit: &OlsFit) -> bool {
    !fit.can_test() || fit.df_resid() < LEAST_DF
}

/// The model's residuals regressed on its own columns and some more.
pub fn with_extra_columns(fit: &OlsFit, extra: &[Vec<f64>]) -> Result<Solution> {
    let design = fit.training.design()?;
    let residuals = fit.model().residuals()?;
    let columns = Augmented::new(Some(&design), extra.iter().map(Vec::as_slice).collect());
    least_squares(&Problem {
        columns: &columns,
        response: &residuals,
        weights: fit.weights.as_deref(),
        intercept: fit.training.recipe.formula.intercept,
    })
}

/// Ramsey's test with the square and cube of the fit. Its size is the share of squared error that
/// they remove.
pub fn reset(fit: &OlsFit) -> Result<Measure> {
    let fitted = fit.model().fitted()?;
    let sd = population_sd(fitted);
    if !fit.can_test() || sd <= CONSTANT_FIT * fit.rse() {
        return Ok(Measure::UNAVAILABLE);
    }
    // Centring changes nothing where the columns span a constant and the fit, and it spares digits.
    let centre = if fit.is_centred && fit.training.offset.is_none() {
        mean(fitted)
    } else {
        0.0
    };
    let scaled = || fitted.iter().map(|value| (value - centre) / sd);
    let powers = [2, 3].map(|power| scaled().map(|value| value.powi(power)).collect());
    let larger = with_extra_columns(fit, &powers)?;
    let df = larger.rank().saturating_sub(fit.solution.rank()) as f64;
    let df_resid = fit.n - larger.rank() as f64;
    if df == 0.0 || df_resid <= 0.0 {
        return Ok(Measure::UNAVAILABLE);
    }
    let gain = (fit.solution.rss - larger.rss).max(0.0);
    let statistic = gain / df / (larger.rss / df_resid);
    Ok(Measure {
        test: Test {
            statistic,
            p: f_tail(statistic, df, df_resid),
        },
        size: gain / fit.solution.rss,
    })
}

/// Also gives the name of the test that it used. Its size is 1 at a marked skew, or at a kurtosis
/// 1 away from the normal's.
pub fn normality(fit: &OlsFit) -> Result<(Measure, &'static str)> {
    if has_too_few_residuals(fit) {
        return Ok((Measure::UNAVAILABLE, ""));
    }
    let shape = fit.residual_shape()?.shape;
    let size = (shape.skew.abs() / MARKED_SKEW).max((shape.kurtosis - NORMAL_KURTOSIS).abs());
    let has_fractions = fit
        .frequencies
        .iter()
        .flatten()
        .any(|count| count.fract() != 0.0);
    if fit.n > MOST_FOR_SHAPIRO || has_fractions {
        let test = shape.jarque_bera();
        return Ok((Measure { test, size }, "Jarque-Bera"));
    }
    let frequencies = fit.frequencies.as_ref();
    let mut sample = Vec::new();
    for (position, residual) in fit.weighted_residuals()?.into_iter().enumerate() {
        let copies = frequencies.map_or(1, |counts| counts[position] as usize);
        sample.extend(std::iter::repeat_n(residual, copies));
    }
    let test = shapiro_wilk(&sample);
    Ok((Measure { test, size }, "Shapiro-Wilk"))
}

/// Breusch and Godfrey's test of order 1. Its size is the partial correlation with the previous
/// residual.
pub fn serial_correlation(fit: &OlsFit, key: Option<&Variable>) -> Result<Measure> {
    if has_too_few_residuals(fit) || fit.frequencies.is_some() {
        return Ok(Measure::UNAVAILABLE);
    }
    let rows = &fit.training.rows;
    let sequence = in_time_order(rows, key)?;
    let residuals = fit.weighted_residuals()?;
    let precisions = fit.precisions.as_ref();
    let mut lagged = vec![0.0; rows.len()];
    for (&previous, &current) in sequence.iter().zip(sequence.iter().skip(1)) {
        // The auxiliary regression weights this row again.
        let root_precision = precisions.map_or(1.0, |precisions| precisions[current].sqrt());
        lagged[current] = residuals[previous] / root_precision;
    }
    let auxiliary = with_extra_columns(fit, &[lagged])?;
    let r2 = (1.0 - auxiliary.rss / fit.solution.rss).max(0.0);
    Ok(Measure {
        test: Test::chi_square(fit.n * r2, 1.0),
        size: r2.sqrt(),
    })
}

/// The rows' positions by `key`, or as they stand.
fn in_time_order(rows: &Rows, key: Option<&Variable>) -> Result<Vec<usize>> {
    let Some(key) = key else {
        return Ok((0..rows.len()).collect());
    };
    let times = key.node().per_row(rows)?;
    if let Some(position) = times.values().iter().position(|time| time.is_nan()) {
        refuse!("{} is missing in row {}, so the rows cannot be put in order",
            key.typed, rows.id(position) + 1;
            "dropna first");
    }
    Ok(order(times.values()))
}

/// Koenker's form of Breusch and Pagan's test. Its size is the deviation of the fitted variances
/// over their mean.
pub fn unequal_variance(fit: &OlsFit) -> Result<Measure> {
    if has_too_few_residuals(fit) {
        return Ok(Measure::UNAVAILABLE);
    }
    let squares: Vec<f64> = fit
        .weighted_residuals()?
        .iter()
        .map(|residual| (residual / fit.rse()).powi(2))
        .collect();
    let weights = fit.frequencies.as_deref();
    let auxiliary = least_squares(&Problem {
        columns: &fit.training.design()?,
        response: &squares,
        weights,
        intercept: true,
    })?;
    let total = centred_sum_of_squares(&squares, weights);
    let explained = (total - auxiliary.rss).max(0.0);
    let statistic = if total > CONSTANT_SQUARES {
        fit.n * explained / total
    } else {
        0.0
    };
    Ok(Measure {
        test: Test::chi_square(statistic, auxiliary.rank() as f64 - 1.0),
        size: (explained / fit.n).sqrt() / weighted_mean(&squares, weights),
    })
}
