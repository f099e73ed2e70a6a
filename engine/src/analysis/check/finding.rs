//! What is found of one assumption, in words.

use super::evidence::Evidence;
use crate::numeric::normality::Test;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assumption {
    Linearity,
    Normality,
    Dispersion,
    Collinearity,
    Independence,
    ConstantVariance,
    Influence,
    /// Of a mixed model.
    NormalEffects,
}

impl Assumption {
    /// In the table of tests.
    pub fn name(self) -> &'static str {
        match self {
            Self::Linearity => "linearity",
            Self::Normality => "normality",
            Self::Dispersion => "dispersion",
            Self::Collinearity => "collinearity",
            Self::Independence => "independence",
            Self::ConstantVariance => "variance",
            Self::Influence => "influence",
            Self::NormalEffects => "effects",
        }
    }

    /// In the report.
    pub fn label(self) -> &'static str {
        match self {
            Self::Linearity => "Linearity",
            Self::Normality => "Normal errors",
            Self::Dispersion => "Dispersion",
            Self::Collinearity => "Collinearity",
            Self::Independence => "Independence",
            Self::ConstantVariance => "Constant variance",
            Self::Influence => "Influence",
            Self::NormalEffects => "Normal effects",
        }
    }
}

pub struct Finding {
    pub test: Test,
    /// `None` where the data cannot tell.
    pub ok: Option<bool>,
    /// A few words.
    pub verdict: String,
    pub text: String,
    /// A statement that mends the fault, or that would let it be judged.
    pub advice: Option<String>,
    /// Another that would serve.
    pub alternative: Option<String>,
}

impl Finding {
    pub fn untested(ok: Option<bool>, verdict: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            test: Test::UNAVAILABLE,
            ok,
            verdict: verdict.into(),
            text: text.into(),
            advice: None,
            alternative: None,
        }
    }

    /// The test's name, p-value and threshold follow the text.
    pub fn tested(
        evidence: &Evidence,
        ok: Option<bool>,
        verdict: impl Into<String>,
        text: &str,
    ) -> Self {
        let text = format!("{text} {}", evidence.sentence());
        Self {
            test: evidence.test,
            ..Self::untested(ok, verdict, text.trim_start())
        }
    }

    pub fn too_few_residuals() -> Self {
        let text = "The fit leaves too little in its residuals to test this.";
        Self::untested(None, "cannot be judged", text)
    }

    /// For evidence that does not fail. `fault` is what was sought, and `nearest` what came closest.
    pub fn passed(evidence: &Evidence, fault: &str, nearest: &str) -> Self {
        if evidence.is_significant() {
            let text = format!("There is {nearest}.");
            return Self::tested(
                evidence,
                Some(true),
                "significant, but too small to matter",
                &text,
            );
        }
        let mut finding = Self::tested(evidence, Some(true), format!("no evidence of {fault}"), "");
        if evidence.is_suggestive() {
            finding.verdict += " at the threshold";
            finding.text += &format!(" It comes close, for {nearest}.");
        }
        finding
    }

    /// For evidence that fails, but that `cause` may account for.
    pub fn deferred(evidence: &Evidence, cause: &str) -> Self {
        let text = format!("What the test finds may come from {cause}.");
        Self::tested(evidence, None, "cannot be judged yet", &text)
    }

    pub fn advising(self, statement: String) -> Self {
        Self {
            advice: Some(statement),
            ..self
        }
    }
}
