//! What a search judges a subset by.

use crate::model::gaussian_loglik;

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

    /// A value of the criterion, signed so that lower is better.
    pub fn objective(self, value: f64) -> f64 {
        if self == Self::AdjustedR2 {
            -value
        } else {
            value
        }
    }
}

/// All that the criteria need of one subset's least-squares fit.
#[derive(Clone, Copy, Debug)]
pub struct SubsetFit {
    pub rss: f64,
    pub rank: usize,
}

/// What the criteria need that is the same for every subset.
pub struct SampleStatistics {
    pub n: f64,
    pub tss: f64,
    pub intercept: bool,
    /// The likelihood includes it.
    pub log_precisions: f64,
    /// The residual variance with every term, for Mallows's Cp.
    pub full_variance: f64,
}

impl SampleStatistics {
    pub fn df_resid(&self, fit: SubsetFit) -> f64 {
        self.n - fit.rank as f64
    }

    pub fn r2(&self, fit: SubsetFit) -> f64 {
        if self.tss > 0.0 {
            (1.0 - fit.rss / self.tss).max(0.0)
        } else {
            f64::NAN
        }
    }

    /// The same figures as a model's own fields. Missing for criteria that need more than a fit.
    pub fn value(&self, criterion: Criterion, fit: SubsetFit) -> f64 {
        let n = self.n;
        let rank = fit.rank as f64;
        match criterion {
            Criterion::Aic => self.minus_twice_loglik(fit) + 2.0 * rank,
            Criterion::Bic => self.minus_twice_loglik(fit) + n.ln() * rank,
            Criterion::Cp => fit.rss / self.full_variance + 2.0 * rank - n,
            Criterion::AdjustedR2 => {
                let df_total = n - f64::from(self.intercept);
                1.0 - (1.0 - self.r2(fit)) * df_total / self.df_resid(fit)
            }
            Criterion::CrossValidation | Criterion::P(_) => f64::NAN,
        }
    }

    fn minus_twice_loglik(&self, fit: SubsetFit) -> f64 {
        -2.0 * gaussian_loglik(fit.rss, self.n, self.log_precisions)
    }
}
