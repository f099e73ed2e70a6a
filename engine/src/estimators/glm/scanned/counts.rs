//! The likelihood of the negative binomial's θ, at a pass for each value.

use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::scores::eta_at;
use crate::estimators::glm::theta::{Counts, LoadedCounts, Spread};
use crate::model::scanned::Sampler;
use crate::model::{Family, Sample};
use crate::numeric::linear::Linear;
use crate::scan::{ColumnSet, Statistic};
use crate::table::Rows;
use serde::{Deserialize, Serialize};

pub struct ScannedCounts<'a> {
    pub sample: &'a Sample,
    pub context: &'a Context,
    pub family: Family,
    /// They give the means.
    pub estimates: Linear,
    pub spread: Spread,
}

impl ScannedCounts<'_> {
    fn pass(&self, wanted: Wanted, theta: f64) -> Result<Vec<f64>> {
        let counting = Counting {
            sampler: self.sample.sampler(),
            family: self.family,
            estimates: self.estimates.clone(),
            wanted,
            theta,
        };
        self.sample.rows.pass(&counting, self.context)
    }
}

impl Counts for ScannedCounts<'_> {
    fn spread(&self) -> Spread {
        self.spread
    }

    fn derivatives(&self, theta: f64) -> Result<[f64; 2]> {
        let totals = self.pass(Wanted::Derivatives, theta)?;
        Ok([totals[0], totals[1]])
    }

    fn loglik(&self, theta: f64) -> Result<f64> {
        Ok(self.pass(Wanted::Loglik, theta)?[0])
    }
}

#[derive(Serialize, Deserialize)]
enum Wanted {
    Derivatives,
    Loglik,
}

#[derive(Serialize, Deserialize)]
pub struct Counting {
    sampler: Sampler,
    family: Family,
    estimates: Linear,
    wanted: Wanted,
    theta: f64,
}

impl Statistic for Counting {
    type State = Vec<f64>;

    const LABEL: &'static str = "estimating theta";

    fn columns(&self) -> ColumnSet {
        self.sampler.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Vec<f64>> {
        let batch = self.sampler.sample(rows, context)?;
        let eta = eta_at(&self.estimates, &batch, &batch.design(context)?)?;
        let counts = LoadedCounts::new(&batch, self.family, &eta);
        Ok(match self.wanted {
            Wanted::Derivatives => counts.derivatives(self.theta)?.to_vec(),
            Wanted::Loglik => vec![counts.loglik(self.theta)?],
        })
    }
}
