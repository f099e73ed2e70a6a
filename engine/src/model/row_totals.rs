//! What the rows show of a sandwich's noise, for judging [its crowding](super::crowding).

use super::hat::ALONE;
use crate::context::Context;
use crate::error::Result;
use crate::scan::Merge;
use serde::{Deserialize, Serialize};

/// Sums over the observations, whose scores are taken over the roots of their weights.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RowTotals {
    count: f64,
    squares: f64,
    cubes: f64,
    /// The load on all directions. A level of m rows adds about 1 / (m − 3), which is how fast the
    /// variance of its t nears 1.
    pub load: f64,
    /// What the meat's trace would gain if each residual were that of the fit to the other rows.
    pub hidden_variance: f64,
}

impl RowTotals {
    pub fn add(&mut self, frequency: f64, score: f64, leverage: f64) {
        // What one observation decides alone has no test at all.
        if leverage >= ALONE {
            return;
        }
        let (square, rest) = (score * score, 1.0 - leverage);
        self.count += frequency;
        self.squares += frequency * square;
        self.cubes += frequency * square * score;
        self.load += frequency * leverage.powi(2) / rest.powi(3);
        self.hidden_variance += frequency * square * leverage * (rest.powi(-2) - 1.0);
    }

    pub fn squared_skewness(&self) -> f64 {
        let variance = self.squares / self.count;
        let skewness = self.cubes / self.squares / variance.sqrt();
        // With no residuals it is NaN, which this turns into zero.
        skewness.powi(2).max(0.0)
    }
}

impl Merge for RowTotals {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.count += later.count;
        self.squares += later.squares;
        self.cubes += later.cubes;
        self.load += later.load;
        self.hidden_variance += later.hidden_variance;
        Ok(())
    }
}
