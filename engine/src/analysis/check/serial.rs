//! The search for correlation between residuals that are some steps apart in time.

use super::clusters::Clusters;
use super::evidence::{Evidence, bonferroni};
use super::residuals::Residuals;
use crate::error::Result;
use crate::formula::Variable;
use crate::numeric::distributions::t_two_sided;
use crate::numeric::kernels::dot;
use crate::numeric::normality::Test;

/// Quarters, weekdays and months all come round within this.
const MOST_LAGS: usize = 12;
/// Box and Jenkins's rule: a lag says little in a series under four times as long.
const TIMES_PER_LAG: usize = 4;
/// A weaker correlation moves a standard error by less than about a tenth.
const MATTERS_FROM: f64 = 0.1;
/// The fewest stretches of time that leave a test of a curve some power.
const STRETCHES_OF_TIME: usize = 12;
/// With less than this share of the squared residuals left, the model has a term for each time.
const CANCELLED: f64 = 1e-12;

#[derive(Clone, Copy)]
pub struct Autocorrelation {
    pub evidence: Evidence,
    pub lag: usize,
    pub correlation: f64,
    /// The lags up to this were tried.
    pub most_lags: usize,
}

/// A correlation that was found, with the order in which it holds.
pub type Serial<'a> = (&'a Timeline, &'a Autocorrelation);

/// The sample's rows in order of time. Rows of one time are one step, and so are a row's copies.
pub struct Timeline {
    step_of_row: Vec<usize>,
    steps: usize,
}

impl Timeline {
    /// With no `order`, the table's own.
    pub fn of(model: &Residuals, order: Option<&Variable>) -> Result<Self> {
        let sample = model.sample();
        let Some(order) = order else {
            return Ok(Self {
                step_of_row: (0..model.rows()).collect(),
                steps: model.rows(),
            });
        };
        let times = order.node().per_row(&sample.rows)?;
        let times = times.values();
        let mut step_of_row = vec![0; model.rows()];
        let mut step = 0;
        for pair in sample.in_time_order(Some(order))?.windows(2) {
            step += usize::from(times[pair[0]] != times[pair[1]]);
            step_of_row[pair[1]] = step;
        }
        let steps = step + 1;
        Ok(Self { step_of_row, steps })
    }

    /// Stretches long enough to be nearly independent of each other.
    pub fn stretches(&self) -> Clusters {
        let stretch = |step: &usize| step * STRETCHES_OF_TIME / self.steps;
        Clusters {
            of_row: self.step_of_row.iter().map(stretch).collect(),
            count: STRETCHES_OF_TIME,
        }
    }

    pub fn has_ties(&self) -> bool {
        self.steps < self.step_of_row.len()
    }

    /// For stretches of at least `reach` steps, and about as many steps as there are stretches.
    pub fn rows_per_stretch(&self, reach: usize) -> usize {
        let steps = reach.max(self.steps.isqrt());
        steps * self.step_of_row.len().div_ceil(self.steps)
    }

    /// Whether most rows have another of their own cluster `lag` steps before them.
    pub fn keeps_within(&self, clusters: &Clusters, lag: usize) -> bool {
        let places = self.step_of_row.iter().zip(&clusters.of_row);
        let places: foldhash::HashSet<_> = places.map(|(&step, &id)| (step + lag, id)).collect();
        let has_earlier = |&&(step, id): &&(usize, usize)| places.contains(&(step - lag, id));
        2 * places.iter().filter(has_earlier).count() > places.len()
    }

    /// Each step's sum of residuals, scaled to have a variance near 1.
    fn series(&self, model: &Residuals) -> Vec<f64> {
        let mut sums = vec![0.0; self.steps];
        let mut counts = vec![f64::MIN_POSITIVE; self.steps];
        for (row, &step) in self.step_of_row.iter().enumerate() {
            sums[step] += model.counts[row] * model.pearson[row];
            counts[step] += model.counts[row];
        }
        let sd = model.dispersion().sqrt();
        for (sum, count) in sums.iter_mut().zip(counts) {
            *sum /= sd * count.sqrt();
        }
        sums
    }

    pub fn first_correlation(&self, model: &Residuals) -> f64 {
        let series = self.series(model);
        dot(&series, &series[1..]) / dot(&series, &series)
    }

    /// The correlation of values about their mean with those `lag` steps before. With several
    /// observations in a step it is taken at its highest.
    pub fn persistence(&self, values: &[f64], counts: &[f64], lag: usize) -> f64 {
        if self.has_ties() || counts.iter().any(|&count| count > 1.0) {
            return 1.0;
        }
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let mut series = vec![0.0; self.steps];
        for (value, &step) in values.iter().zip(&self.step_of_row) {
            series[step] = value - mean;
        }
        dot(&series, &series[lag..]) / dot(&series, &series)
    }

    /// The strongest; `None` where the series is too short.
    pub fn search(&self, model: &Residuals) -> Option<Autocorrelation> {
        let most_lags = MOST_LAGS.min(self.steps / TIMES_PER_LAG);
        if !model.can_test() {
            return None;
        }
        let series = self.series(model);
        let squares: Vec<f64> = series.iter().map(|value| value * value).collect();
        let total = dot(&series, &series);
        let steps = self.steps as f64;
        if total < CANCELLED * steps {
            return None;
        }
        // Fitting makes the residuals of independent errors correlate negatively, by up to this.
        let most_bias = (model.parameters() / steps).min(1.0) * total;
        let at_lag = |lag: usize| {
            let product = dot(&series, &series[lag..]);
            let unbiased = product.max((product + most_bias).min(0.0));
            // The second holds under unequal variance (Diebold 1986), and the first for rare events.
            let classic = (steps - lag as f64) * (total / steps).powi(2);
            let variance = classic.max(dot(&squares, &squares[lag..]));
            let explained = unbiased.powi(2) / steps;
            let statistic = unbiased / (variance - explained).max(f64::EPSILON).sqrt();
            let p = bonferroni(
                t_two_sided(statistic, steps - 1.0),
                bonferroni_factor(lag, most_lags),
            );
            let correlation = product / total;
            let evidence = Evidence {
                name: "Robust autocorrelation t test",
                test: Test { statistic, p },
                is_adjusted: true,
                matters: correlation.abs() >= MATTERS_FROM,
            };
            Autocorrelation {
                evidence,
                lag,
                correlation,
                most_lags,
            }
        };
        (1..=most_lags).map(at_lag).min_by(|a, b| {
            let by_p = a.evidence.test.p.total_cmp(&b.evidence.test.p);
            by_p.then(b.correlation.abs().total_cmp(&a.correlation.abs()))
        })
    }
}

/// One over a lag's share of the threshold. The first and the seasonal ones are the usual culprits.
fn bonferroni_factor(lag: usize, most_lags: usize) -> f64 {
    let share = |lag: usize| match lag {
        1 => 12.0,
        4 | 7 | 12 => 4.0,
        _ => 1.0,
    };
    (1..=most_lags).map(share).sum::<f64>() / share(lag)
}
