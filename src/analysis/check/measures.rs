//! Each assumption's test, and the size of the departure that it found. All work on the weighted residuals.

use crate::error::Result;
use crate::estimators::ols::OlsFit;
use crate::formula::Variable;
use crate::numeric::columns::Augmented;
use crate::numeric::distributions::f_tail;
use crate::numeric::moments::Problem;
use crate::numeric::normality::{Test, shapiro_wilk};
use crate::numeric::solve::{Solution, least_squares};
use crate::numeric::stats::{centred_sum_of_squares, mean, order, population_sd, weighted_mean};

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

/// The model's residuals regressed on its own columns and some more.
pub fn with_extra_columns(fit: &OlsFit, extra: &[Vec<f64>]) -> Result<Solution> {
    let (design, residuals) = (fit.training.design()?, fit.model().residuals()?);
    let columns = Augmented::new(Some(&design), extra.iter().map(Vec::as_slice).collect());
    least_squares(&Problem {
        columns: &columns,
        response: &residuals,
        weights: fit.weights.as_deref(),
        intercept: fit.training.recipe.formula.intercept,
    })
}

/// Ramsey's test with the square and cube of the fit. Its size is the share of squared error that they remove.
pub fn reset(fit: &OlsFit) -> Result<Measure> {
    let fitted = fit.model().fitted()?;
    let spread = population_sd(fitted);
    if !fit.can_test() || spread <= 1e-9 * fit.rse() {
        return Ok(Measure::UNAVAILABLE);
    }
    // Centring changes nothing where the columns span a constant and the fit, and it spares digits.
    let centre = if fit.is_centred && fit.training.offset.is_none() {
        mean(fitted)
    } else {
        0.0
    };
    let larger = with_extra_columns(
        fit,
        &[2, 3].map(|power| {
            fitted
                .iter()
                .map(|value| ((value - centre) / spread).powi(power))
                .collect()
        }),
    )?;
    let (df, df_left) = (
        larger.rank().saturating_sub(fit.solution.rank()) as f64,
        fit.n - larger.rank() as f64,
    );
    if df == 0.0 || df_left <= 0.0 {
        return Ok(Measure::UNAVAILABLE);
    }
    let gain = (fit.solution.rss - larger.rss).max(0.0);
    let statistic = gain / df / (larger.rss / df_left);
    Ok(Measure {
        test: Test {
            statistic,
            p: f_tail(statistic, df, df_left),
        },
        size: gain / fit.solution.rss,
    })
}

/// Its size is 1 at a skew of 0.5, or at a kurtosis 1 away from 3.
pub fn normality(fit: &OlsFit) -> Result<(Measure, &'static str)> {
    const MOST_FOR_SHAPIRO: f64 = 5000.0;
    if !fit.can_test() || fit.df_resid() < 2.0 {
        return Ok((Measure::UNAVAILABLE, ""));
    }
    let shape = fit.residual_shape()?.shape;
    let size = (2.0 * shape.skew.abs()).max((shape.kurtosis - 3.0).abs());
    if fit.n > MOST_FOR_SHAPIRO
        || fit
            .frequencies
            .iter()
            .flatten()
            .any(|count| count.fract() != 0.0)
    {
        return Ok((
            Measure {
                test: shape.jarque_bera(),
                size,
            },
            "Jarque-Bera",
        ));
    }
    let count = |position: usize| {
        fit.frequencies
            .as_ref()
            .map_or(1, |counts| counts[position] as usize)
    };
    let sample: Vec<f64> = fit
        .weighted_residuals()?
        .into_iter()
        .enumerate()
        .flat_map(|(position, residual)| std::iter::repeat_n(residual, count(position)))
        .collect();
    Ok((
        Measure {
            test: shapiro_wilk(&sample),
            size,
        },
        "Shapiro-Wilk",
    ))
}

/// Breusch and Godfrey's test of order 1. Its size is the partial correlation with the previous residual.
pub fn serial_correlation(fit: &OlsFit, key: Option<&Variable>) -> Result<Measure> {
    let rows = &fit.training.rows;
    if !fit.can_test() || fit.df_resid() < 2.0 || fit.frequencies.is_some() {
        return Ok(Measure::UNAVAILABLE);
    }
    let times = key.map(|key| key.node().per_row(rows)).transpose()?;
    if let Some((key, position)) = key.zip(
        times
            .as_ref()
            .and_then(|times| times.values().iter().position(|time| time.is_nan())),
    ) {
        refuse!("{} is missing in row {}, so the rows cannot be put in order", key.typed, rows.id(position) + 1;
            "dropna first");
    }
    let sequence = times.map_or_else(|| (0..rows.len()).collect(), |times| order(times.values()));
    let (residuals, mut previous) = (fit.weighted_residuals()?, vec![0.0; rows.len()]);
    for pair in sequence.windows(2) {
        previous[pair[1]] = residuals[pair[0]]
            / fit
                .precisions
                .as_ref()
                .map_or(1.0, |precisions| precisions[pair[1]].sqrt());
    }
    let share = (1.0 - with_extra_columns(fit, &[previous])?.rss / fit.solution.rss).max(0.0);
    Ok(Measure {
        test: Test::chi_square(fit.n * share, 1.0),
        size: share.sqrt(),
    })
}

/// Koenker's form of Breusch and Pagan's test. Its size is the deviation of the fitted variances over their mean.
pub fn unequal_variance(fit: &OlsFit) -> Result<Measure> {
    if !fit.can_test() || fit.df_resid() < 2.0 {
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
    let statistic = if total > 1e-20 {
        fit.n * explained / total
    } else {
        0.0
    };
    Ok(Measure {
        test: Test::chi_square(statistic, auxiliary.rank() as f64 - 1.0),
        size: (explained / fit.n).sqrt() / weighted_mean(&squares, weights),
    })
}
