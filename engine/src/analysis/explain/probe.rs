//! The two values of a predictor that a sentence sets against each other.

use super::change::{Change, Step};
use super::form::FunctionalForm;
use crate::analysis::typical::{equal_to, levels, spell};
use crate::model::InputSummary;
use crate::table::Kind;

/// More values of another predictor would make too many sentences to read.
const MOST_LANDMARKS: usize = 4;
/// A quartile is rounded to a power of ten that fits this often into the range, so it barely moves.
const ROUNDING_STEPS: f64 = 30.0;
/// The half-width of a central difference, as a share of the range. Near the cube root of a
/// double's precision, it balances curvature against rounding.
const DIFFERENCE_STEP: f64 = 1e-5;

pub struct Probe {
    pub from: f64,
    pub to: f64,
    /// Scales the difference between them to that of `change`.
    pub factor: f64,
    pub change: Change,
}

impl Probe {
    pub fn of_groups(predictor: &InputSummary, baseline: f64, level: f64) -> Self {
        Self {
            from: baseline,
            to: level,
            factor: 1.0,
            change: Change::Groups {
                group: equal_to(predictor, level),
                baseline: equal_to(predictor, baseline),
            },
        }
    }

    pub fn of_range(predictor: &InputSummary) -> Self {
        let (low, high) = predictor.range();
        Self::between(predictor, low, high)
    }

    fn between(predictor: &InputSummary, from: f64, to: f64) -> Self {
        Self {
            from,
            to,
            factor: 1.0,
            change: Change::Values {
                name: predictor.name.clone(),
                to: spell(predictor, to),
                from: spell(predictor, from),
            },
        }
    }

    pub fn of_quantity(predictor: &InputSummary, form: FunctionalForm, at: f64) -> Self {
        let (low, high) = predictor.range();
        match form {
            FunctionalForm::Straight => {
                let width = (high - low).max(1.0);
                Self::slope(predictor, at, at + width, width)
            }
            FunctionalForm::Curved => {
                let step = DIFFERENCE_STEP * (high - low);
                let from = (at - step).max(low);
                let to = (at + step).min(high);
                Self {
                    change: Change::Rate(unit_step(predictor)),
                    ..Self::slope(predictor, from, to, to - from)
                }
            }
            FunctionalForm::Logarithm => Self {
                from: at,
                to: 1.1 * at,
                factor: 1.0,
                change: Change::TenPercent(predictor.name.clone()),
            },
            FunctionalForm::Stepped => match landmarks(predictor)[..] {
                [first, .., last] => Self::between(predictor, first, last),
                _ => Self::of_range(predictor),
            },
        }
    }

    /// The change for each unit, measured between two values that are `distance` apart.
    fn slope(predictor: &InputSummary, from: f64, to: f64, distance: f64) -> Self {
        Self {
            from,
            to,
            factor: step_size(predictor) / distance,
            change: Change::Step(unit_step(predictor)),
        }
    }
}

/// The rise in a quantity for which its slope is told.
pub fn unit_step(predictor: &InputSummary) -> Step {
    Step {
        name: predictor.name.clone(),
        size: step_size(predictor),
        is_date: predictor.values.kind == Kind::Date,
    }
}

pub fn step_size(predictor: &InputSummary) -> f64 {
    let (low, high) = predictor.range();
    // A unit that is wider than all the data would describe a change that nobody saw.
    if high > low && high - low < 1.0 {
        power_of_ten_below(high - low)
    } else {
        1.0
    }
}

/// A predictor's quartiles, or its first few categories.
pub fn landmarks(predictor: &InputSummary) -> Vec<f64> {
    let mut values = if predictor.is_categorical {
        levels(predictor).to_vec()
    } else {
        rounded_quartiles(predictor)
    };
    values.dedup();
    values.truncate(MOST_LANDMARKS);
    values
}

/// Round values read better, and the sentence is then about just the value that it names.
fn rounded_quartiles(predictor: &InputSummary) -> Vec<f64> {
    let mut quartiles = predictor.quartiles().unwrap_or_default().to_vec();
    let (low, high) = predictor.range();
    if high > low {
        let unit = power_of_ten_below((high - low) / ROUNDING_STEPS);
        for value in &mut quartiles {
            *value = ((*value / unit).round() * unit).clamp(low, high);
        }
    }
    quartiles
}

fn power_of_ten_below(value: f64) -> f64 {
    10f64.powf(value.log10().floor())
}
