//! The penalties to try, and what trying them gives.

use crate::error::Result;
use crate::numeric::linear::Linear;
use crate::report::figure::Scale;
use crate::resample::{Choice, Curve, Folds, Measure, Rule, Score};

/// In rgs's units.
pub struct Candidates<'a> {
    pub mix: f64,
    /// Largest first. Empty until a search makes a grid from the data.
    pub lambdas: Vec<f64>,
    /// `None` for a single λ.
    pub folds: Option<&'a Folds>,
    pub rule: Rule,
}

pub struct LambdaSearch {
    /// The fit at each λ.
    pub fits: Vec<Linear>,
    pub curve: Option<Curve>,
    /// The chosen fit's degrees of freedom, its intercept aside.
    pub effective_slopes: f64,
    /// In every fold as well.
    pub has_converged: bool,
}

impl Candidates<'_> {
    pub fn curve(&self, scores: Option<Vec<Score>>, measure: Measure) -> Result<Option<Curve>> {
        let Some((scores, folds)) = scores.zip(self.folds) else {
            return Ok(None);
        };
        Ok(Some(Curve {
            setting: "lambda".into(),
            scale: Scale::Log,
            values: self.lambdas.clone(),
            choice: Choice::among(&scores, |step| step as f64, self.rule)?,
            scores,
            measure,
            folds: folds.description.clone(),
        }))
    }
}

pub fn chosen_step(curve: Option<&Curve>) -> usize {
    curve.map_or(0, |curve| curve.choice.chosen())
}
