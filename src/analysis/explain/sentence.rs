//! The parts of an explanation: what is said, and what is left unsaid.

use super::contrast::Effect;
use super::scale::EffectScale;
use crate::words::{counted, num};

pub struct Sentence {
    /// The predictor or term that it is about.
    pub subject: String,
    /// "Student is Yes", where the effect depends on that.
    pub condition: Option<String>,
    pub change: Change,
    pub effect: Effect,
}

/// What differs between the two cases that a sentence compares.
pub enum Change {
    /// A step of this size in a quantity or a date.
    Step {
        size: f64,
        name: String,
        is_date: bool,
    },
    /// A rise of 10% in the named quantity.
    TenPercent(String),
    /// One case rather than another: "Student = Yes" and "No".
    Instead { case: String, other: String },
}

impl Sentence {
    pub fn text(&self, scale: &EffectScale) -> String {
        let effect = scale.words(&self.effect);
        match &self.condition {
            Some(condition) => format!("Where {condition}, {} {effect}.", self.change.words(false)),
            None => format!("{} {effect}.", self.change.words(true)),
        }
    }
}

impl Change {
    /// A name keeps its own letter case; only rgs's words get a capital.
    fn words(&self, opens_sentence: bool) -> String {
        match self {
            Self::Step {
                size,
                name,
                is_date,
            } => {
                let each = if opens_sentence { "Each" } else { "each" };
                let unit = if *is_date { "day " } else { "" };
                format!("{each} {} more {unit}in {name}", num(*size))
            }
            Self::TenPercent(name) => {
                let article = if opens_sentence { "A" } else { "a" };
                format!("{article} 10% higher {name}")
            }
            Self::Instead { case, other } => format!("{case} rather than {other}"),
        }
    }
}

pub enum Omission {
    /// So many predictors, past the most that are explained.
    Predictors(usize),
    /// Likewise, levels of one predictor.
    Levels { predictor: String, count: usize },
    /// A term that is no plain main effect, in a model that depends on the order of its rows.
    Term(String),
}

impl Omission {
    pub fn note(&self) -> String {
        match self {
            Self::Predictors(count) => {
                format!(
                    "{} not explained here.",
                    counted(*count, "further predictor")
                )
            }
            Self::Levels { predictor, count } => {
                let levels = counted(*count, "further level");
                format!("{predictor} has {levels} not explained here.")
            }
            Self::Term(term) => format!(
                "{term} is not explained here: derive the lagged columns first, and fit on those."
            ),
        }
    }
}

/// What either way of explaining gives.
#[derive(Default)]
pub struct Account {
    pub sentences: Vec<Sentence>,
    pub omissions: Vec<Omission>,
    /// "Radio = 22.9 and Student = No", if some sentence depends on where the others stand.
    pub typical_values: Option<String>,
}
