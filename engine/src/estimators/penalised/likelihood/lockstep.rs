//! Fits on overlapping rows that go along the path together, and share each pass over the rows.

use super::blocks::Request;
use super::descent::{Descent, Goal, Precision, Training};
use super::passes::Passes;
use super::quadratic::Penalty;
use crate::error::Result;
use crate::estimators::penalised::path::Path;
use rayon::prelude::*;

/// For one λ. A few serve where the deviance is convex, and some dozens where it is not. A fit with
/// no minimum, or with one at the edge of the family's range, takes all.
const MOST_PASSES: usize = 300;
/// Up to this many values a pass is so quick that every λ is solved to rounding.
const SMALL_DESIGN: usize = 20_000;

pub struct Lockstep<'a> {
    passes: &'a Passes,
    /// The first trains on all the rows.
    pub fits: Vec<Descent>,
}

impl<'a> Lockstep<'a> {
    pub fn new(passes: &'a Passes, trainings: Vec<Training>, start: &[f64]) -> Result<Self> {
        let requests = trainings.iter().map(|training| Request {
            coefficients: start.to_vec(),
            groups: training.groups.clone(),
        });
        let points = passes.evaluate(&requests.collect::<Vec<_>>())?;
        if !points[0].deviance.is_finite() {
            refuse!("a penalty shrinks every slope towards zero, where this link gives a mean \
                outside the family's range";
                "keep the intercept, look at any offset, or use the family's usual link");
        }
        let fits = trainings.into_iter().zip(points);
        Ok(Self {
            passes,
            fits: fits
                .map(|(training, point)| Descent::new(training, point))
                .collect(),
        })
    }

    /// Each fit's coefficients at each λ.
    pub fn paths(&mut self, lambdas: &[f64], mix: f64) -> Result<Vec<Path>> {
        let precision = if self.passes.size <= SMALL_DESIGN {
            Precision::Full
        } else {
            Precision::Path
        };
        let empty = |_| Path {
            coefficients: Vec::new(),
            has_converged: true,
        };
        let mut paths: Vec<Path> = self.fits.iter().map(empty).collect();
        for &lambda in lambdas {
            let penalty = Penalty::new(lambda, mix);
            self.solve(Goal { penalty, precision })?;
            for (path, fit) in paths.iter_mut().zip(&self.fits) {
                path.has_converged &= fit.has_converged();
                path.coefficients.push(fit.reached().to_vec());
            }
        }
        Ok(paths)
    }

    pub fn solve(&mut self, goal: Goal) -> Result<()> {
        let passes = self.passes;
        if self.fits.len() > 1 && self.fits[0].is_stale(self.fits.len()) {
            self.share_information()?;
        }
        // A fit may take a pass of its own, and over scanned rows those go one at a time.
        let least_share = if passes.are_scanned() {
            self.fits.len()
        } else {
            1
        };
        self.fits
            .par_iter_mut()
            .with_min_len(least_share)
            .try_for_each(|fit| fit.aim(goal, passes))?;
        for _ in 0..MOST_PASSES {
            let moving: Vec<&mut Descent> =
                self.fits.iter_mut().filter(|fit| !fit.is_settled).collect();
            if moving.is_empty() {
                break;
            }
            let requests = moving.iter().map(|fit| Request {
                coefficients: fit.trial.clone(),
                groups: fit.training.groups.clone(),
            });
            let points = passes.evaluate(&requests.collect::<Vec<_>>())?;
            let tried = moving.into_par_iter().zip(points).with_min_len(least_share);
            tried.try_for_each(|(fit, point)| fit.advance(point, goal, passes))?;
        }
        Ok(())
    }

    /// The folds lie near the fit on all the rows, so its working weights serve them too.
    fn share_information(&mut self) -> Result<()> {
        let mut slots: Vec<usize> = self.fits.iter().flat_map(Descent::working_slots).collect();
        slots.sort_unstable();
        slots.dedup();
        let whole = &self.fits[0];
        let at = &whole.best_point().coefficients;
        let information = self
            .passes
            .information(at, &slots, &whole.training.groups)?;
        for fit in &mut self.fits {
            fit.adopt(
                slots.clone(),
                information.of(&fit.training.groups),
                self.passes,
            );
        }
        Ok(())
    }
}
