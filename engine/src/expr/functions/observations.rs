//! Statistics of values that may each stand for several observations, or for part of one.

use crate::numeric::stats;

pub(super) struct Observations {
    values: Vec<f64>,
    /// All above zero; `None` for one each.
    frequencies: Option<Vec<f64>>,
}

impl Observations {
    /// Those of `values` that pass `keep`, and that the expanded table would hold at all.
    pub fn new(values: &[f64], frequencies: Option<&[f64]>, keep: impl Fn(f64) -> bool) -> Self {
        let values = values.iter().copied();
        let Some(frequencies) = frequencies else {
            return Self {
                values: values.filter(|&value| keep(value)).collect(),
                frequencies: None,
            };
        };
        let (values, frequencies) = values
            .zip(frequencies.iter().copied())
            .filter(|&(value, frequency)| keep(value) && frequency > 0.0)
            .unzip();
        Self {
            values,
            frequencies: Some(frequencies),
        }
    }

    fn frequencies(&self) -> Option<&[f64]> {
        self.frequencies.as_deref()
    }

    pub fn count(&self) -> f64 {
        self.frequencies()
            .map_or(self.values.len() as f64, stats::sum)
    }

    pub fn sum(&self) -> f64 {
        let values = &self.values;
        match self.frequencies() {
            Some(frequencies) => stats::sum_by(values.len(), &|i| frequencies[i] * values[i]),
            None => stats::sum(values),
        }
    }

    pub fn mean(&self) -> f64 {
        stats::weighted_mean(&self.values, self.frequencies())
    }

    fn centred_sum_of_squares(&self) -> f64 {
        stats::centred_sum_of_squares(&self.values, self.frequencies())
    }

    /// With divisor n − 1.
    pub fn variance(&self) -> f64 {
        let degrees_of_freedom = self.count() - 1.0;
        if degrees_of_freedom > 0.0 {
            self.centred_sum_of_squares() / degrees_of_freedom
        } else {
            f64::NAN
        }
    }

    pub fn sd(&self) -> f64 {
        self.variance().sqrt()
    }

    /// With divisor n.
    pub fn population_sd(&self) -> f64 {
        (self.centred_sum_of_squares() / self.count()).sqrt()
    }

    pub fn quantiles(&self, probabilities: &[f64]) -> Vec<f64> {
        stats::quantiles_of_counted(&self.values, self.frequencies(), probabilities)
    }

    pub fn median(&self) -> f64 {
        self.quantiles(&[0.5])[0]
    }

    pub fn range(&self) -> (f64, f64) {
        stats::range(&self.values)
    }

    /// The number of observations at each level, where the values are codes of text.
    pub fn level_counts(&self, level_count: usize) -> Vec<f64> {
        let mut counts = vec![0.0; level_count];
        for (i, &code) in self.values.iter().enumerate() {
            counts[code as usize] += self.frequencies().map_or(1.0, |frequencies| frequencies[i]);
        }
        counts
    }
}
