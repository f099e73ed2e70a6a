//! How a model's function becomes a mean, and how an error is measured.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Gaussian,
    Binomial,
    Poisson,
}

impl Family {
    pub fn mean(self, linear: f64) -> f64 {
        match self {
            Self::Gaussian => linear,
            Self::Binomial => 1.0 / (1.0 + (-linear).exp()),
            Self::Poisson => linear.exp(),
        }
    }

    /// One row's deviance.
    pub fn deviance(self, actual: f64, mean: f64) -> f64 {
        // A certain but wrong prediction gets a large loss, not an infinite one.
        let part = |actual: f64, mean: f64| {
            if actual > 0.0 {
                actual * (actual / mean.max(1e-16)).ln()
            } else {
                0.0
            }
        };
        match self {
            Self::Gaussian => (actual - mean).powi(2),
            Self::Binomial => 2.0 * (part(actual, mean) + part(1.0 - actual, 1.0 - mean)),
            Self::Poisson => 2.0 * (part(actual, mean) - (actual - mean)),
        }
    }

    /// What models of this family are ranked by, averaged over rows.
    pub fn loss(self, actual: f64, mean: f64) -> f64 {
        self.deviance(actual, mean) / if self == Self::Binomial { 2.0 } else { 1.0 }
    }

    /// The loss's field name, and its name in a summary.
    pub fn loss_names(self) -> (&'static str, &'static str) {
        match self {
            Self::Gaussian => ("mse", "MSE"),
            Self::Binomial => ("log_loss", "Log loss"),
            Self::Poisson => ("deviance", "Mean deviance"),
        }
    }
}
