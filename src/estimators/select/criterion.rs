//! What a search judges a subset by.

use super::arena::Fit;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Criterion {
    CrossValidation,
    Aic,
    Bic,
    Cp,
    AdjustedR2,
    /// With the p-value under which a term belongs.
    P(f64),
}

/// What all subsets of one search share.
pub struct Baseline {
    pub n: f64,
    pub tss: f64,
    pub intercept: bool,
    /// The sum of the logarithms of the weights, which the likelihood includes.
    pub log_weights: f64,
    /// The residual variance with every term, for Mallows's Cp.
    pub full_variance: f64,
}

impl Criterion {
    pub fn label(self) -> &'static str {
        match self {
            Self::CrossValidation => "CV MSE",
            Self::Aic => "AIC",
            Self::Bic => "BIC",
            Self::Cp => "Cp",
            Self::AdjustedR2 => "adjusted R²",
            Self::P(_) => "p",
        }
    }

    /// Lower is better.
    pub fn badness(self, value: f64) -> f64 {
        if self == Self::AdjustedR2 {
            -value
        } else {
            value
        }
    }
}

impl Baseline {
    pub fn r2(&self, fit: Fit) -> f64 {
        if self.tss > 0.0 {
            (1.0 - fit.rss / self.tss).max(0.0)
        } else {
            f64::NAN
        }
    }

    /// The same figures as a model's own fields. Missing for criteria that need more than a fit.
    pub fn value(&self, criterion: Criterion, fit: Fit) -> f64 {
        let (n, rank) = (self.n, fit.rank as f64);
        let deviance = n * ((std::f64::consts::TAU * fit.rss / n).ln() + 1.0) - self.log_weights;
        match criterion {
            Criterion::Aic => deviance + 2.0 * rank,
            Criterion::Bic => deviance + n.ln() * rank,
            Criterion::Cp => fit.rss / self.full_variance + 2.0 * rank - n,
            Criterion::AdjustedR2 => {
                1.0 - (1.0 - self.r2(fit)) * (n - f64::from(self.intercept)) / (n - rank)
            }
            Criterion::CrossValidation | Criterion::P(_) => f64::NAN,
        }
    }
}
