//! A vector as the single setting that an argument asks for.

use super::{Kind, Vector};
use crate::error::Result;
use crate::words::{counted, exact, quoted};

impl Vector {
    /// "the text "a"", "a list of 3 values", for messages.
    pub fn description(&self) -> String {
        match (self.len(), self.is_text()) {
            (1, true) => self
                .label(0)
                .map_or("NA".into(), |text| format!("the text {}", quoted(&text))),
            (1, false) => self.label(0).unwrap_or("NA".into()),
            (length, _) => format!("a list of {}", counted(length, "value")),
        }
    }

    pub fn as_number(&self) -> Result<f64> {
        match self.values() {
            &[value] if !self.is_categorical() && value.is_finite() => Ok(value),
            _ => {
                refuse!("this needs one number, but got {}", self.description(); "give a single, finite number")
            }
        }
    }

    /// A whole number of at least `least`.
    pub fn as_count(&self, least: usize) -> Result<usize> {
        match self.as_number()? {
            value if value.fract() == 0.0 && value >= least as f64 => Ok(value.min(1e18) as usize),
            value => {
                refuse!("this needs a whole number, but got {}", exact(value); "give a whole number, {least} or more")
            }
        }
    }

    pub fn as_flag(&self) -> Result<bool> {
        match self.values() {
            &[value] if self.kind == Kind::Bool && !value.is_nan() => Ok(value != 0.0),
            _ => {
                refuse!("this needs true or false, but got {}", self.description();
                    "give one true or false; min() or max() reduces a list of them")
            }
        }
    }

    pub fn label_of_scalar(&self) -> Result<String> {
        let label = (self.len() == 1).then(|| self.label(0)).flatten();
        label.ok_or_else(|| error!("this needs one piece of text, but got {}", self.description(); "give it in quotes"))
    }
}
