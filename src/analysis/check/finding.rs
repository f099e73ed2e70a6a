//! What is found of one assumption, and the rule by which a test leads to it.

use super::measures::Measure;
use crate::numeric::normality::Test;
use crate::words::p_clause;

/// Stricter than the customary 0.05, since several tests are made at once.
const SIGNIFICANT: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assumption {
    Linearity,
    Normality,
    Collinearity,
    Independence,
    ConstantVariance,
}

impl Assumption {
    /// In the table of tests.
    pub fn name(self) -> &'static str {
        match self {
            Self::Linearity => "linearity",
            Self::Normality => "normality",
            Self::Collinearity => "collinearity",
            Self::Independence => "independence",
            Self::ConstantVariance => "variance",
        }
    }

    /// In the report.
    pub fn label(self) -> &'static str {
        match self {
            Self::Linearity => "Linearity",
            Self::Normality => "Normal errors",
            Self::Collinearity => "Collinearity",
            Self::Independence => "Independence",
            Self::ConstantVariance => "Constant variance",
        }
    }
}

pub struct Finding {
    pub assumption: Assumption,
    pub test: Test,
    /// `None` where the data cannot tell.
    pub ok: Option<bool>,
    /// A few words.
    pub verdict: &'static str,
    pub text: String,
    /// A statement to try next.
    pub next: String,
}

/// An assumption with the outcome of its test, from which a finding is made.
pub struct Trial {
    pub assumption: Assumption,
    pub test_name: &'static str,
    pub measure: Measure,
    /// The size of departure from which it matters.
    pub matters_from: f64,
}

impl Trial {
    pub fn is_untestable(&self) -> bool {
        self.measure.test.p.is_nan()
    }

    pub fn fails(&self) -> bool {
        let is_trifle = self.measure.size < self.matters_from;
        self.is_significant() && !is_trifle
    }

    pub fn is_significant(&self) -> bool {
        self.measure.test.p < SIGNIFICANT
    }

    /// "(RESET, p = 0.012)".
    pub fn evidence(&self) -> String {
        format!("({}, {})", self.test_name, p_clause(self.measure.test.p))
    }

    pub fn finding(
        &self,
        ok: Option<bool>,
        verdict: &'static str,
        text: impl Into<String>,
        next: String,
    ) -> Finding {
        Finding {
            assumption: self.assumption,
            test: self.measure.test,
            ok,
            verdict,
            text: text.into(),
            next,
        }
    }

    pub fn cannot_tell(&self, next: String) -> Finding {
        let text = "The fit leaves too little in its residuals to test this.";
        self.finding(None, "cannot tell", text, next)
    }

    /// For a trial that does not fail. `verdict` and `clause` serve if the test found nothing.
    pub fn without_failure(&self, verdict: &'static str, clause: &str, next: String) -> Finding {
        let evidence = self.evidence();
        if self.is_untestable() {
            self.cannot_tell(next)
        } else if self.is_significant() {
            let text = format!(
                "There is a detectable departure {evidence}, but it is too small to matter."
            );
            self.finding(Some(true), "near enough", text, next)
        } else {
            self.finding(Some(true), verdict, format!("{clause} {evidence}."), next)
        }
    }
}
