//! How far some values reach.

use super::merge::Merge;
use crate::context::Context;
use crate::error::Result;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Extent {
    pub least: f64,
    pub greatest: f64,
    pub has_zero: bool,
}

impl Extent {
    pub fn of(values: &[f64]) -> Self {
        Self {
            least: values.iter().copied().fold(f64::INFINITY, f64::min),
            greatest: values.iter().copied().fold(f64::NEG_INFINITY, f64::max),
            has_zero: values.contains(&0.0),
        }
    }
}

impl Merge for Extent {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.least = self.least.min(later.least);
        self.greatest = self.greatest.max(later.greatest);
        self.has_zero |= later.has_zero;
        Ok(())
    }
}
