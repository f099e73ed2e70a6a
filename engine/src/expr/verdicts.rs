//! Which rows meet some conditions.

use crate::error::Result;
use crate::table::{Kind, Vector};

/// For each row 1, 0 or missing, as in a true/false column.
pub struct Verdicts(Vec<f64>);

impl Verdicts {
    /// Before any condition.
    pub fn new(height: usize) -> Self {
        Self(vec![1.0; height])
    }

    pub fn require(&mut self, condition: &Vector) -> Result<()> {
        if condition.kind != Kind::Bool && !condition.is_all_missing() {
            refuse!("filter needs true or false, but got {}", condition.column_type().name();
                "write a comparison, such as x > 0");
        }
        for (verdict, &holds) in self.0.iter_mut().zip(condition.values()) {
            *verdict = both(*verdict, holds);
        }
        Ok(())
    }

    pub fn holds_in(&self, row: usize) -> bool {
        self.0[row] == 1.0
    }

    pub fn undecided_count(&self) -> usize {
        self.0.iter().filter(|verdict| verdict.is_nan()).count()
    }
}

/// A false side settles it, even if the other is missing.
fn both(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}
