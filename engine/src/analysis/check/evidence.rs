//! The outcome of a test, and the rule by which it fails an assumption.

use crate::numeric::normality::Test;
use crate::words::p_clause;

/// Five tests at this level fail under 5% of correct models between them.
pub const THRESHOLD: f64 = 0.01;
/// The customary level. A test that passes with a p-value below it is said to come close.
pub const SUGGESTIVE: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    pub name: &'static str,
    pub test: Test,
    /// Whether the p-value allows for a number of predictors, lags or rows that were tried.
    pub is_adjusted: bool,
    /// Whether the departure is large enough to change a conclusion, were it real.
    pub matters: bool,
}

impl Evidence {
    pub fn is_significant(&self) -> bool {
        self.test.p < THRESHOLD
    }

    pub fn is_suggestive(&self) -> bool {
        self.test.p < SUGGESTIVE
    }

    pub fn fails(&self) -> bool {
        self.is_significant() && self.matters
    }

    /// "Shapiro-Wilk test, p = 0.4 (threshold 0.01)."
    pub fn sentence(&self) -> String {
        let p = p_clause(self.test.p);
        let kind = if self.is_adjusted { "Bonferroni " } else { "" };
        format!("{}, {kind}{p} (threshold {THRESHOLD}).", self.name)
    }
}

/// The p-value of the most extreme of so many tests, by Bonferroni's inequality.
pub fn bonferroni(p: f64, tests: f64) -> f64 {
    if p.is_nan() {
        return 1.0;
    }
    (p * tests).min(1.0)
}

/// The normal deviate that matches a standardised sum of this skewness, by Wilson and Hilferty's
/// cube root. In the sum's short tail it is left as it is, which errs on the safe side.
pub fn without_skew(z: f64, skew: f64) -> f64 {
    if z * skew <= 0.0 {
        return z;
    }
    let deviate = 6.0 / skew * (((skew * z / 2.0).ln_1p() / 3.0).exp_m1()) + skew / 6.0;
    deviate.abs().min(z.abs()).copysign(z)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skewed_sum_is_brought_to_its_normal_deviate() {
        // R: qchisq(0.999, 8) is 26.124, and qnorm(0.999) is 3.090.
        let standardised = (26.124 - 8.0) / 4.0;
        assert!((without_skew(standardised, 1.0) - 3.09).abs() < 0.03);
        assert_eq!(without_skew(-2.0, 1.0), -2.0);
    }
}
