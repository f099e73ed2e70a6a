//! What ridge regression asks of a design: from its spectrum or, beside eliminated levels, from a
//! factor for each penalty.

use super::design::Standardised;
use crate::error::Result;

/// With eigenvalues in this ratio, cross-products still leave about seven digits.
const LEAST_EIGENVALUE_RATIO: f64 = 1e-9;

impl Standardised {
    /// Of the standardised columns.
    pub fn ridge_fit(&self, ridge: f64) -> Result<Vec<f64>> {
        if let Some(gram) = self.level_gram() {
            return gram.ridge_fit(&self.xty, ridge, self.context());
        }
        let filter = |eigenvalue: f64| (eigenvalue + ridge).recip();
        Ok(self.spectrum()?.combination(filter, usize::MAX))
    }

    /// The trace of that fit's hat matrix, the intercept aside.
    pub fn effective_slopes(&self, ridge: f64) -> Result<f64> {
        match self.level_gram() {
            Some(gram) => gram.effective_slopes(ridge, self.context()),
            None => Ok(self.spectrum()?.effective_count(ridge)),
        }
    }

    pub fn largest_eigenvalue(&self) -> Result<f64> {
        match self.level_gram() {
            Some(gram) => gram.largest_eigenvalue(self.context()),
            None => Ok(self.spectrum()?.values.first().copied().unwrap_or(0.0)),
        }
    }

    /// The least of the largest `count` eigenvalues, which is zero if there are fewer. Beside eliminated
    /// levels, `count` must take in every column that varies.
    pub fn least_eigenvalue_among(&self, count: usize) -> Result<f64> {
        match self.level_gram() {
            Some(_) if count > self.varying() => Ok(0.0),
            Some(gram) => gram.least_eigenvalue(self.context()),
            None => {
                let largest = self.spectrum()?.values.get(..count);
                Ok(largest.and_then(<[f64]>::last).copied().unwrap_or(0.0))
            }
        }
    }

    fn varying(&self) -> usize {
        self.scales.iter().filter(|scale| **scale > 0.0).count()
    }

    /// Whether cross-products lose few digits once `ridge` is added to their diagonal.
    pub fn is_well_conditioned(&self, ridge: f64) -> Result<bool> {
        let enough = LEAST_EIGENVALUE_RATIO * self.largest_eigenvalue()?;
        Ok(ridge >= enough || self.least_eigenvalue_among(self.varying())? + ridge >= enough)
    }
}
