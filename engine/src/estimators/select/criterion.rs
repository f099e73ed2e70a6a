//! What a search judges a subset by.

use crate::model::gaussian_loglik;
use crate::resample::FoldLoss;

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
            Self::CrossValidation => "CV",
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

/// All that the criteria need of one subset's fit.
#[derive(Clone, Copy, Debug)]
pub struct SubsetFit {
    /// What no further term can raise: RSS, the deviance or, where each fit has a θ of its own,
    /// minus twice the log-likelihood.
    pub misfit: f64,
    pub rank: usize,
    /// `None` for least squares.
    pub likelihood: Option<Likelihood>,
}

#[derive(Clone, Copy, Debug)]
pub struct Likelihood {
    pub deviance: f64,
    pub aic: f64,
    pub bic: f64,
    /// Where it is estimated.
    pub dispersion: Option<f64>,
}

/// A subset's fit, and its loss on the test rows if there are any.
pub struct Evaluation {
    pub fit: SubsetFit,
    pub test_loss: FoldLoss,
}

impl SubsetFit {
    pub fn by_least_squares(rss: f64, rank: usize) -> Self {
        Self {
            misfit: rss,
            rank,
            likelihood: None,
        }
    }

    /// RSS, for least squares.
    pub fn deviance(self) -> f64 {
        self.likelihood.map_or(self.misfit, |it| it.deviance)
    }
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
            (1.0 - fit.misfit / self.tss).max(0.0)
        } else {
            f64::NAN
        }
    }

    /// The same figures as a model's own fields. Missing for criteria that need more than a fit.
    pub fn value(&self, criterion: Criterion, fit: SubsetFit) -> f64 {
        let n = self.n;
        let rank = fit.rank as f64;
        match criterion {
            Criterion::Aic => match fit.likelihood {
                Some(likelihood) => likelihood.aic,
                None => self.minus_twice_loglik(fit) + 2.0 * rank,
            },
            Criterion::Bic => match fit.likelihood {
                Some(likelihood) => likelihood.bic,
                None => self.minus_twice_loglik(fit) + n.ln() * rank,
            },
            Criterion::Cp => fit.misfit / self.full_variance + 2.0 * rank - n,
            Criterion::AdjustedR2 => {
                let df_total = n - f64::from(self.intercept);
                1.0 - (1.0 - self.r2(fit)) * df_total / self.df_resid(fit)
            }
            Criterion::CrossValidation | Criterion::P(_) => f64::NAN,
        }
    }

    fn minus_twice_loglik(&self, fit: SubsetFit) -> f64 {
        -2.0 * gaussian_loglik(fit.misfit, self.n, self.log_precisions)
    }
}
