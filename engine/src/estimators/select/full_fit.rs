//! The least-squares fit of every term to some scanned rows. The fit of any subset follows from it
//! with no further pass, even where dependent columns stop a sweep.

use crate::context::Context;
use crate::error::Result;
use crate::model::scanned::SampleProblem;
use crate::model::{Sample, cached};
use crate::numeric::moments::Moments;
use crate::numeric::solve::{Restricted, Solution, least_squares_given};
use crate::scan::Posed;
use crate::table::Rows;
use std::sync::OnceLock;

pub struct FullFit {
    poser: SampleProblem,
    rows: Rows,
    moments: Moments,
    solution: OnceLock<Solution>,
}

impl FullFit {
    /// Of the sample's design on `rows`, which have these moments. `None` if they are in memory.
    pub fn new(sample: &Sample, rows: &Rows, moments: &Moments, context: &Context) -> Option<Self> {
        rows.is_scanned().then(|| Self {
            poser: sample.posed(context).poser,
            rows: rows.clone(),
            moments: moments.clone(),
            solution: OnceLock::new(),
        })
    }

    pub fn of_slots(&self, slots: &[usize], context: &Context) -> Result<Restricted> {
        self.solution(context)?.fit_of(slots, context)
    }

    /// It may take passes the first time.
    pub fn solution(&self, context: &Context) -> Result<&Solution> {
        cached(&self.solution, || {
            let problem = Posed {
                poser: self.poser.clone(),
                rows: &self.rows,
                context,
            };
            let mut solution = least_squares_given(&problem, &self.moments)?;
            if solution.is_exact() {
                solution.rss = 0.0;
            }
            Ok(solution)
        })
    }
}
