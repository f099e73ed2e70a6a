//! The estimator's declaration, and its stored form.

use super::details::QuantregDetails;
use super::geometry::Geometry;
use super::solver::Solver;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Coding;
use crate::model::stored::Restorer;
use crate::model::{
    Coefficients, Estimate, Estimator, Loss, Profile, Sample, SeSupport, with_baselines_left_out,
};
use crate::numeric::solve::least_squares;
use crate::stored::{Number, Remarks, Store, Tagged, require};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

pub struct Quantreg {
    /// Strictly between 0 and 1.
    pub tau: f64,
}

impl Estimator for Quantreg {
    fn profile(&self) -> Profile {
        Profile {
            se_support: SeSupport::OwnOrClustered,
            loss: Some(Loss::Check { tau: self.tau }),
            ..Profile::without_errors(KIND, Coding::Contrasts)
        }
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        let design = sample.design(context)?;
        let target = sample.target();
        let problem = sample.problem(&design, &target);
        let start = with_baselines_left_out(least_squares(&problem)?, &sample.recipe, context)?;
        let geometry = Geometry::new(&problem, &start)?;
        let solver = Solver {
            problem,
            geometry: &geometry,
        };
        let vertex = solver.solve(self.tau, &start.linear)?;
        let coefficients = Coefficients::of_solution(&start, &sample.recipe);
        let coefficients = coefficients.moved_to(vertex.linear.clone());
        let details = QuantregDetails {
            tau: self.tau,
            geometry,
            vertex,
            crossed: OnceLock::new(),
        };
        Ok(Estimate::linear(coefficients, start.rank() as f64, details))
    }
}

const KIND: &str = "quantreg";

pub const RESTORERS: &[Restorer] = &[Restorer::Estimator(KIND, restore)];

#[derive(Serialize, Deserialize)]
struct StoredQuantreg {
    tau: Number,
}

impl Store for Quantreg {
    fn store(&self, _: &mut Remarks) -> Result<Tagged> {
        let tau = Number(self.tau);
        Tagged::new(KIND, StoredQuantreg { tau })
    }
}

fn restore(stored: &Tagged) -> Result<Arc<dyn Estimator>> {
    let StoredQuantreg { tau: Number(tau) } = stored.fields()?;
    require(tau > 0.0 && tau < 1.0, "the quantile")?;
    Ok(Arc::new(Quantreg { tau }))
}
