//! How one predictor is changed, to measure its effect.

use super::average::Average;
use super::question::Question;
use crate::analysis::typical::{Categories, equal_to};
use crate::error::Result;
use crate::model::{Fit, InputSummary, rows_are_needed};
use crate::table::{Kind, Type};
use crate::words::{exponent, listed, trimmed};

/// A secant reaches this share of the interquartile range to each side: far enough for many rows
/// to cross a step, and near enough to follow a curve.
const SECANT_REACH: f64 = 0.25;
/// A reach is rounded to the digits that its note shows.
const REACH_DIGITS: usize = 2;

pub(super) enum Change {
    Slope,
    /// Where the prediction moves in steps, its derivative is zero or undefined. This is how far
    /// the secant that takes its place reaches to each side.
    Secant(f64),
    Levels(Categories),
}

pub(super) struct Target<'a> {
    pub input: &'a InputSummary,
    pub change: Change,
}

impl<'a> Target<'a> {
    pub fn of(fit: &Fit, input: &'a InputSummary) -> Result<Self> {
        let is_smooth = || fit.coefficients().is_some() && !fit.recipe().jumps_with(&input.name);
        let change = match Categories::of(fit, input) {
            Some(_) if input.unlisted > 0 => return Err(rows_are_needed()),
            Some(categories) => Change::Levels(categories),
            None if is_smooth() => Change::Slope,
            None => Change::Secant(secant_reach(input)),
        };
        Ok(Self { input, change })
    }

    /// The label of each effect, with its level if it has one.
    pub fn terms(&self) -> Vec<(String, Option<f64>)> {
        let InputSummary { name, values, .. } = self.input;
        let Change::Levels(categories) = &self.change else {
            return vec![(name.clone(), None)];
        };
        let label = |level: f64| match values.spell(level) {
            Some(level) if self.input.is_categorical => format!("{name}[{level}]"),
            _ => name.clone(),
        };
        let others = categories.others();
        others.map(|level| (label(level), Some(level))).collect()
    }

    /// A baseline comes before the other levels.
    pub fn questions(&self) -> Vec<Question<'a>> {
        let input = self.input;
        match &self.change {
            Change::Slope => vec![Question::Slope(input)],
            Change::Secant(reach) => vec![Question::Secant(input, *reach)],
            Change::Levels(categories) => {
                let baseline = categories.values[categories.baseline];
                let levels = std::iter::once(baseline).chain(categories.others());
                let setting = |level| (input.name.clone(), input.values.with_values(vec![level]));
                let question = |level| Question::Prediction(vec![setting(level)]);
                levels.map(question).collect()
            }
        }
    }

    /// Takes the answers to its questions, and gives each term's effect in each group.
    pub fn take_effects(&self, answers: &mut impl Iterator<Item = Vec<Average>>) -> Vec<Average> {
        let first = answers.next().unwrap_or_default();
        let Change::Levels(categories) = &self.change else {
            return first;
        };
        let mut effects = Vec::new();
        for level in answers.take(categories.values.len() - 1) {
            let pairs = level.into_iter().zip(&first);
            effects.extend(pairs.map(|(level, baseline)| level.less(baseline)));
        }
        effects
    }

    /// "Student = No".
    pub fn baseline(&self) -> Option<String> {
        let Change::Levels(categories) = &self.change else {
            return None;
        };
        Some(equal_to(self.input, categories.values[categories.baseline]))
    }

    pub fn is_date(&self) -> bool {
        self.input.values.kind == Kind::Date
    }
}

/// Whole numbers and dates move by whole steps, so that `x == 3` and `weekday(d)` keep a meaning.
fn secant_reach(input: &InputSummary) -> f64 {
    let (low, high) = input.range();
    let width = match input.quartiles() {
        Some(&[first, _, third]) if third > first => third - first,
        _ => high - low,
    };
    let reach = SECANT_REACH * width;
    let is_whole = low.fract() == 0.0 && high.fract() == 0.0 && high - low > 1.0;
    let unit = 10f64.powi(exponent(reach, REACH_DIGITS) + 1 - REACH_DIGITS as i32);
    let rounded = (reach / unit).round() * unit;
    if is_whole && input.values.column_type() != Type::DateTime {
        rounded.round().max(1.0)
    } else {
        rounded
    }
}

/// Says what was done for the predictors that have no slope, if there are any.
pub(super) fn secant_note(targets: &[Target]) -> Option<String> {
    let mut windows = Vec::new();
    for target in targets {
        if let Change::Secant(reach) = target.change {
            let reach = trimmed(reach, REACH_DIGITS);
            windows.push(format!("{} ± {reach}", target.input.name));
        }
    }
    (!windows.is_empty()).then(|| {
        format!(
            "Where predictions may move in steps, the slope is the change per unit across a window \
             about each row's value, within the fitted range: {}.",
            listed(windows)
        )
    })
}
