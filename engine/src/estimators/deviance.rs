//! Some rows' outcomes, and the deviance of predictions for them.

use crate::context::Context;
use crate::error::Result;
use crate::formula::Design;
use crate::model::scanned::Tester;
use crate::model::{Family, LEAST_MEAN, Mean, ResponseScale, Sample, Units};
use crate::numeric::linear::Linear;
use crate::resample::FoldLoss;
use crate::scan::{ColumnSet, Statistic};
use crate::table::Rows;
use serde::{Deserialize, Serialize};

/// A mean that overflows counts as this, so that its deviance is large and not infinite.
const GREATEST_MEAN: f64 = 1e100;

pub struct Observed {
    pub response: Vec<f64>,
    pub offset: Vec<f64>,
    /// What each row counts for in a fit. `None` for all 1.
    pub weights: Option<Vec<f64>>,
    /// What it counts for when it is held out: its frequency times its trials.
    pub counts: Option<Vec<f64>>,
}

impl Observed {
    pub fn of(sample: &Sample) -> Result<Self> {
        let response = sample.response.values().to_vec();
        Ok(Self {
            offset: sample
                .offset
                .clone()
                .unwrap_or_else(|| vec![0.0; response.len()]),
            response,
            weights: sample.weights().map(<[f64]>::to_vec),
            counts: sample.response_scale.scoring_counts(&sample.rows)?,
        })
    }

    /// Of the design of a test set.
    pub fn held_out(scale: &ResponseScale, test: &Design) -> Result<Self> {
        let response = scale.observed(&test.rows, Units::Model)?.values().to_vec();
        Ok(Self {
            offset: test.offset()?.unwrap_or_else(|| vec![0.0; response.len()]),
            response,
            weights: None,
            counts: scale.scoring_counts(&test.rows)?,
        })
    }

    /// `values` are a model's function on the rows, without the offset.
    pub fn held_out_deviance(&self, family: Family, values: &[f64]) -> FoldLoss {
        let mut loss = FoldLoss::default();
        for (row, (&y, value)) in self.response.iter().zip(values).enumerate() {
            let count = self.counts.as_ref().map_or(1.0, |counts| counts[row]);
            loss.add(bounded_deviance(family, y, value + self.offset[row]), count);
        }
        loss
    }
}

/// The deviance of a linear function of a sample's design, on the rows that it can be tested on.
#[derive(Serialize, Deserialize)]
pub struct TestDeviance {
    pub tester: Tester,
    pub family: Family,
    pub fit: Linear,
}

impl Statistic for TestDeviance {
    type State = FoldLoss;

    const LABEL: &'static str = "scoring";

    fn columns(&self) -> ColumnSet {
        self.tester.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<FoldLoss> {
        let design = self.tester.test_set(rows, context)?.design;
        let observed = Observed::held_out(&self.tester.response_scale, &design)?;
        Ok(observed.held_out_deviance(self.family, &self.fit.apply(&design)?))
    }
}

pub fn bounded_deviance(family: Family, y: f64, eta: f64) -> f64 {
    let deviance = family.unit_deviance(y, eta);
    if deviance.is_finite() {
        return deviance;
    }
    let mean = family.link.linkinv(eta);
    let bounded = Mean {
        value: mean.value.clamp(LEAST_MEAN, GREATEST_MEAN),
        complement: mean.complement.max(LEAST_MEAN),
    };
    family.distribution.unit_deviance(y, bounded).max(0.0)
}
