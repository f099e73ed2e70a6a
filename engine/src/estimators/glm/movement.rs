//! How far a step has moved the rows.

use super::objective::Objective;

/// Under a canonical link, what a relative step this small leaves is about its square, and the
/// estimates take one step more.
const SETTLED_QUADRATIC_STEP: f64 = 1e-5;
/// Under another, convergence may be only linear.
const SETTLED_STEP: f64 = 1e-9;
/// Over so short a step the likelihood is as good as quadratic.
const SHORT_STEP: f64 = 1e-2;

/// Each row's linear predictor, offset included, before a step and after it.
#[derive(Clone, Copy)]
pub struct Movement<'a> {
    pub before: &'a [f64],
    pub after: &'a [f64],
}

impl Movement<'_> {
    /// Whether no row moved far.
    pub fn is_short(&self) -> bool {
        let is_short = |(new, old): (&f64, &f64)| (new - old).abs() < SHORT_STEP;
        self.after.iter().zip(self.before).all(is_short)
    }

    /// Whether no row moved enough to matter.
    pub fn has_settled(&self, objective: &Objective) -> bool {
        let share = if objective.is_quadratic() {
            SETTLED_QUADRATIC_STEP
        } else {
            SETTLED_STEP
        };
        let unit = objective.unit;
        let is_settled = |(new, old): (&f64, &f64)| (new - old).abs() < share * old.abs().max(unit);
        self.after.iter().zip(self.before).all(is_settled)
    }
}
