//! A vector as the single setting that an argument asks for.

use super::types::Kind;
use super::vector::Vector;
use crate::error::Result;
use crate::words::{counted, exact, quoted};

/// Larger counts are cut to this, which is past every limit and still leaves room to add to it.
const MAX_COUNT: f64 = 1e18;

impl Vector {
    /// "the text "a"", "a list of 3 values", for messages.
    pub fn description(&self) -> String {
        if self.len() != 1 {
            return format!("a list of {}", counted(self.len(), "value"));
        }
        match self.label(0) {
            Some(text) if self.is_text() => format!("the text {}", quoted(&text)),
            Some(label) => label,
            None => "NA".into(),
        }
    }

    pub fn as_number(&self) -> Result<f64> {
        match self.nearest_values() {
            &[value] if !self.is_categorical() && value.is_finite() => Ok(value),
            _ => refuse!("this needs one number, but got {}", self.description();
                "give a single, finite number"),
        }
    }

    /// A whole number of at least `least`.
    pub fn as_count(&self, least: usize) -> Result<usize> {
        let value = self.as_number()?;
        if value.fract() != 0.0 {
            refuse!("this needs a whole number, but got {}", exact(value);
                "give a whole number, {least} or more");
        }
        if value < least as f64 {
            refuse!("this needs {least} or more, but got {}", exact(value);
                "give a whole number, {least} or more");
        }
        Ok(value.min(MAX_COUNT) as usize)
    }

    pub fn as_flag(&self) -> Result<bool> {
        match self.values() {
            &[value] if self.kind == Kind::Bool && !value.is_nan() => Ok(value != 0.0),
            _ => refuse!("this needs true or false, but got {}", self.description();
                "give one true or false; min() or max() reduces a list of them"),
        }
    }

    pub fn label_of_scalar(&self) -> Result<String> {
        if self.len() == 1
            && let Some(label) = self.label(0)
        {
            return Ok(label);
        }
        refuse!("this needs one piece of text, but got {}", self.description(); "give it in quotes")
    }
}
