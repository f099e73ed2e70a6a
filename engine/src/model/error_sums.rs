//! The measures of error, and the sums behind them.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::sums::Sums;
use crate::scan::Merge;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug)]
pub struct Metrics {
    pub n: f64,
    pub mae: f64,
    pub mse: f64,
    /// The fraction of variance unexplained, 1 − R².
    pub fvu: f64,
    pub loss: f64,
}

/// Over the observations that have a response and a prediction.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ErrorSums {
    pub actual: Sums,
    pub absolute: f64,
    pub squared: f64,
    pub loss: f64,
}

impl ErrorSums {
    pub fn metrics(&self) -> Metrics {
        let (n, tss) = (self.actual.count, self.actual.squares);
        Metrics {
            n,
            mae: self.absolute / n,
            mse: self.squared / n,
            fvu: if tss > 0.0 {
                self.squared / tss
            } else {
                f64::NAN
            },
            loss: self.loss / n,
        }
    }
}

impl Merge for ErrorSums {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.absolute += later.absolute;
        self.squared += later.squared;
        self.loss += later.loss;
        self.actual.merge(later.actual, context)
    }
}
