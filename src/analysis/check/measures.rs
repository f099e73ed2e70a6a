//! Each assumption's test, and the size of the departure that it found. All work on the weighted
//! residuals.

use crate::error::Result;
use crate::formula::Variable;
use crate::model::{LeastSquares, Sample};
use crate::numeric::columns::Augmented;
use crate::numeric::distributions::f_tail;
use crate::numeric::moments::Problem;
use crate::numeric::normality::{Test, shapiro_wilk};
use crate::numeric::solve::{Solution, least_squares};
use crate::numeric::stats::{centred_sum_of_squares, weighted_mean};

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

fn has_too_few_residuals(view: &LeastSquares) -> bool {
    !view.sums.can_test() || view.sums.df_resid() < LEAST_DF
}

fn has_fractional_frequencies(sample: &Sample) -> bool {
    let frequencies = sample.frequencies().unwrap_or_default();
    frequencies.iter().any(|count| count.fract() != 0.0)
}

/// The deviation, with divisor n, of the observations that the sample's rows stand for.
pub fn population_sd(values: &[f64], sample: &Sample) -> f64 {
    (centred_sum_of_squares(values, sample.frequencies()) / sample.n()).sqrt()
}

/// The model's residuals regressed on its own columns and some more.
pub fn with_extra_columns(view: &LeastSquares, extra: &[Vec<f64>]) -> Result<Solution> {
    let design = view.sample.design(view.context)?;
    let residuals = view.fit.residuals(view.context)?;
    let extra = extra.iter().map(Vec::as_slice).collect();
    let columns = Augmented::new(Some(&design), extra, view.context);
    least_squares(&Problem {
        columns: &columns,
        response: &residuals,
        weights: view.sample.weights(),
        intercept: view.fit.formula().intercept,
    })
}

/// Ramsey's test with the square and cube of the fit. Its size is the share of squared error that
/// they remove.
pub fn reset(view: &LeastSquares) -> Result<Measure> {
    let fitted = view.fit.fitted(view.context)?;
    let sd = population_sd(fitted, view.sample);
    if !view.sums.can_test() || sd <= CONSTANT_FIT * view.sums.rse() {
        return Ok(Measure::UNAVAILABLE);
    }
    // Centring changes nothing where the columns span a constant and the fit, and it spares digits.
    let centre = if view.sums.is_centred && view.sample.offset.is_none() {
        weighted_mean(fitted, view.sample.frequencies())
    } else {
        0.0
    };
    let scaled = || fitted.iter().map(|value| (value - centre) / sd);
    let powers = [2, 3].map(|power| scaled().map(|value| value.powi(power)).collect());
    let larger = with_extra_columns(view, &powers)?;
    let df = larger.rank().saturating_sub(view.solution().rank()) as f64;
    let df_resid = view.sums.n - larger.rank() as f64;
    if df == 0.0 || df_resid <= 0.0 {
        return Ok(Measure::UNAVAILABLE);
    }
    let gain = (view.sums.rss() - larger.rss).max(0.0);
    let statistic = gain / df / (larger.rss / df_resid);
    Ok(Measure {
        test: Test {
            statistic,
            p: f_tail(statistic, df, df_resid),
        },
        size: gain / view.sums.rss(),
    })
}

/// Also gives the name of the test that it used. Its size is 1 at a marked skew, or at a kurtosis
/// 1 away from the normal's.
pub fn normality(view: &LeastSquares) -> Result<(Measure, &'static str)> {
    if has_too_few_residuals(view) {
        return Ok((Measure::UNAVAILABLE, ""));
    }
    let shape = view.residual_shape()?.shape;
    let size = (shape.skew.abs() / MARKED_SKEW).max((shape.kurtosis - NORMAL_KURTOSIS).abs());
    if view.sums.n > MOST_FOR_SHAPIRO || has_fractional_frequencies(view.sample) {
        let test = shape.jarque_bera();
        return Ok((Measure { test, size }, "Jarque-Bera"));
    }
    let mut sample = Vec::new();
    for (position, residual) in view.weighted_residuals()?.into_iter().enumerate() {
        let copies = view.sample.rows.frequency(position) as usize;
        sample.extend(std::iter::repeat_n(residual, copies));
    }
    let test = shapiro_wilk(&sample);
    Ok((Measure { test, size }, "Shapiro-Wilk"))
}

/// Breusch and Godfrey's test of order 1. Its size is the partial correlation with the previous
/// residual. The copies of a row follow each other, as they would in the expanded table.
pub fn serial_correlation(view: &LeastSquares, key: Option<&Variable>) -> Result<Measure> {
    if has_too_few_residuals(view) || has_fractional_frequencies(view.sample) {
        return Ok(Measure::UNAVAILABLE);
    }
    let rows = &view.sample.rows;
    let residuals = view.weighted_residuals()?;
    // Each row's mean lagged residual, and the sum of squares of its copies' lags about that.
    let mut lagged = vec![0.0; rows.len()];
    let mut within_rows = 0.0;
    let mut previous = 0.0;
    for row in view.sample.in_time_order(key)? {
        let later_share = 1.0 - 1.0 / rows.frequency(row);
        let step = residuals[row] - previous;
        // The auxiliary regression weights this row again.
        lagged[row] = (previous + later_share * step) / view.sample.precision(row).sqrt();
        within_rows += later_share * step * step;
        previous = residuals[row];
    }
    let auxiliary = with_extra_columns(view, &[lagged])?;
    // What varies within rows is orthogonal to all else, so it only lengthens the lagged column.
    let lag_whitener = auxiliary.whitener.row(view.solution().slots());
    let lengthening = 1.0 + within_rows * lag_whitener.norm_squared();
    let r2 = (1.0 - auxiliary.rss / view.sums.rss()).max(0.0) / lengthening;
    Ok(Measure {
        test: Test::chi_square(view.sums.n * r2, 1.0),
        size: r2.sqrt(),
    })
}

/// Koenker's form of Breusch and Pagan's test. Its size is the deviation of the fitted variances
/// over their mean.
pub fn unequal_variance(view: &LeastSquares) -> Result<Measure> {
    if has_too_few_residuals(view) {
        return Ok(Measure::UNAVAILABLE);
    }
    let squares: Vec<f64> = view
        .weighted_residuals()?
        .iter()
        .map(|residual| (residual / view.sums.rse()).powi(2))
        .collect();
    let weights = view.sample.frequencies();
    let auxiliary = least_squares(&Problem {
        columns: &view.sample.design(view.context)?,
        response: &squares,
        weights,
        intercept: true,
    })?;
    let total = centred_sum_of_squares(&squares, weights);
    let explained = (total - auxiliary.rss).max(0.0);
    let statistic = if total > CONSTANT_SQUARES {
        view.sums.n * explained / total
    } else {
        0.0
    };
    Ok(Measure {
        test: Test::chi_square(statistic, auxiliary.rank() as f64 - 1.0),
        size: (explained / view.sums.n).sqrt() / weighted_mean(&squares, weights),
    })
}
