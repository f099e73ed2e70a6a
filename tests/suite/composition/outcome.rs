//! What a statement gives, in a form that can be set against another's.

use crate::support::Desk;
use serde_json::Value as Json;

/// The solvers stop within about 10⁻⁹, and a fit's rounding can differ by as much.
const RELATIVE: f64 = 1e-6;
/// The data are of size 1, so a number under this is a zero with rounding.
const NOISE: f64 = 1e-9;

#[derive(Debug)]
pub enum Outcome {
    Value(Json),
    Refusal(String),
}

impl Outcome {
    pub fn of(desk: &mut Desk, statement: &str) -> Self {
        match desk.attempt(&format!("answer = {statement}")) {
            Ok(_) => Self::Value(serde_json::from_str(&desk.json("answer")).unwrap()),
            Err(error) => {
                assert!(
                    !error.message.contains("internal fault"),
                    "{statement}: {error}"
                );
                Self::Refusal(format!(
                    "{error}; {}",
                    error.hint.as_deref().unwrap_or_default()
                ))
            }
        }
    }

    pub fn refuses_naming(&self, words: &str) -> bool {
        matches!(self, Self::Refusal(text) if text.contains(words))
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Value(a), Self::Value(b)) => are_close(a, b),
            (Self::Refusal(a), Self::Refusal(b)) => a == b,
            _ => false,
        }
    }

    pub fn is_identical_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Value(a), Self::Value(b)) => a == b,
            // A hint may list the fields, of which a model without its rows has fewer.
            (Self::Refusal(a), Self::Refusal(b)) => a.split(';').next() == b.split(';').next(),
            _ => false,
        }
    }
}

fn numbers_are_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= RELATIVE * b.abs() + NOISE
}

/// An equation is text with numbers in it.
fn words_are_close(a: &str, b: &str) -> bool {
    match (a.parse(), b.parse()) {
        (Ok(a), Ok(b)) => numbers_are_close(a, b),
        _ => a == b,
    }
}

fn all_pairs<T>(a: Vec<T>, b: Vec<T>, agree: fn(T, T) -> bool) -> bool {
    a.len() == b.len() && a.into_iter().zip(b).all(|(a, b)| agree(a, b))
}

fn are_close(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) => {
            numbers_are_close(a.as_f64().unwrap(), b.as_f64().unwrap())
        }
        (Json::String(a), Json::String(b)) => all_pairs(
            a.split(' ').collect(),
            b.split(' ').collect(),
            words_are_close,
        ),
        (Json::Array(a), Json::Array(b)) => {
            all_pairs(a.iter().collect(), b.iter().collect(), are_close)
        }
        (Json::Object(a), Json::Object(b)) => {
            let same_fields = a.keys().eq(b.keys());
            same_fields && all_pairs(a.values().collect(), b.values().collect(), are_close)
        }
        _ => a == b,
    }
}
