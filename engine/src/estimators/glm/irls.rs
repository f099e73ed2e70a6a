//! Iteratively reweighted least squares, with its steps halved where they overshoot or would give
//! a row a mean that it cannot have.

use super::linearised::Curvature;
use super::objective::{Objective, Totals};
use super::outline::total_squares;
use super::working::Working;
use crate::error::Result;
use crate::model::Distribution;
use crate::numeric::kernels::{add_scaled, sum_of_squares};
use crate::numeric::linear::Linear;
use crate::numeric::solve::Solution;

/// A far-out row moves by about 1 a round on the link's scale until it stops mattering, which for
/// any finite data is within this many.
pub const MOST_ROUNDS: usize = 100;
/// After this many a step is under 10⁻⁹ of Newton's.
const MOST_HALVINGS: usize = 30;
/// With this many rows, a fit under a canonical link also ends if the last step moved no row by more
/// than a short step, and the next would move a typical row too little to reach a standard error's
/// seventh digit. The estimates take that step too.
const LEAST_ROWS_TO_SAVE_A_PASS: usize = 50_000;
const SETTLED_NEXT_STEP: f64 = 2e-7;
/// Relative changes of the deviance under this are within the rounding of its sum.
const DEVIANCE_ROUNDING: f64 = 1e-10;
/// A step may raise the deviance by this share, which rounding alone can do.
const ALLOWED_RISE: f64 = 1e-9;
/// What gives a deviance near zero a scale, as in R.
const LEAST_DEVIANCE: f64 = 0.1;
/// The Gaussian deviance has the response's units, so it takes this share of its squares instead.
const LEAST_SHARE_OF_SQUARES: f64 = 1e-12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Improving,
    /// The deviance has stopped falling while some predictions still move.
    Stalled,
    /// No part of the step lowers the deviance.
    Stuck,
    Converged,
}

pub struct Irls<W> {
    pub objective: Objective,
    pub working: W,
    pub estimates: Linear,
    /// The weighted problem's solution at the estimates, which is the next step.
    pub next: Solution,
    pub totals: Totals,
    pub progress: Progress,
    /// How many more it may make.
    pub rounds_left: usize,
    least_deviance: f64,
}

impl<'a, W: Working<'a>> Irls<W> {
    /// From estimates at which `working` has just been linearised.
    pub fn new(
        objective: Objective,
        mut working: W,
        estimates: Linear,
        totals: Totals,
    ) -> Result<Self> {
        let least_deviance = match objective.family.distribution {
            Distribution::Gaussian => LEAST_SHARE_OF_SQUARES * total_squares(working.sample()),
            _ => LEAST_DEVIANCE,
        };
        Ok(Self {
            objective,
            next: working.solve()?,
            working,
            estimates,
            totals,
            progress: Progress::Improving,
            rounds_left: MOST_ROUNDS,
            least_deviance,
        })
    }

    /// Goes on until the deviance stops falling, or the rounds run out.
    pub fn run_while_improving(&mut self) -> Result<()> {
        while self.progress == Progress::Improving && self.rounds_left > 0 {
            self.round()?;
        }
        Ok(())
    }

    /// For a fit that is known to have a maximum, however flat the way there.
    pub fn run_to_convergence(&mut self) -> Result<()> {
        while !self.has_ended() && self.rounds_left > 0 {
            self.round()?;
        }
        Ok(())
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.progress, Progress::Converged | Progress::Stuck)
    }

    /// Stays at the estimates, and goes by another objective from there.
    pub fn turn_to(&mut self, objective: Objective) -> Result<()> {
        self.objective = objective;
        self.totals = self.working.at(&objective, &self.estimates)?;
        self.next = self.working.solve()?;
        self.progress = Progress::Improving;
        Ok(())
    }

    pub fn round(&mut self) -> Result<()> {
        self.rounds_left -= 1;
        self.working.begin_step();
        let before = self.totals.deviance;
        let scale = before.abs() + self.least_deviance;
        let mut trial = self.next.linear.clone();
        let earlier = self.estimates.about(&trial.shift);
        for halvings in 0..MOST_HALVINGS {
            let totals = self.working.at(&self.objective, &trial)?;
            if totals.deviance <= before + ALLOWED_RISE * scale {
                (self.estimates, self.totals) = (trial, totals);
                self.next = self.working.solve()?;
                self.progress =
                    if halvings == 0 && (self.is_about_to_settle() || self.has_settled()) {
                        Progress::Converged
                    } else if (before - totals.deviance).abs() <= DEVIANCE_ROUNDING * scale {
                        Progress::Stalled
                    } else {
                        Progress::Improving
                    };
                return Ok(());
            }
            if self.objective.curvature == Curvature::Expected && !self.objective.is_quadratic() {
                self.objective.curvature = Curvature::Cautious;
            }
            for (weight, &earlier) in trial.weights.iter_mut().zip(&earlier.weights) {
                *weight = weight.midpoint(earlier);
            }
        }
        self.turn_to(self.objective)?;
        self.progress = Progress::Stuck;
        Ok(())
    }

    /// What the next step is expected to take off the deviance.
    pub fn next_gain(&self) -> f64 {
        let now = self.estimates.about(&self.next.linear.shift);
        let mut step = self.next.linear.weights.clone();
        add_scaled(&mut step, -1.0, &now.weights);
        sum_of_squares(&self.next.coordinates.of_combination(&step), None)
    }

    /// Saves a large fit the pass that would only show that the next step is too short to matter.
    fn is_about_to_settle(&self) -> bool {
        self.objective.is_quadratic()
            && self.working.sample().row_count() >= LEAST_ROWS_TO_SAVE_A_PASS
            && self.next_gain().sqrt() < SETTLED_NEXT_STEP * self.next.lengths[0]
            && self.working.is_step_short()
    }

    fn has_settled(&self) -> bool {
        self.working.has_settled(&self.objective)
    }

    /// The estimates, in the solution under the expected weights, and the totals there.
    pub fn finish(mut self) -> Result<(Solution, Totals)> {
        let can_step = self.progress == Progress::Converged && self.objective.margin == 0.0;
        if self.objective.curvature != Curvature::Expected || self.objective.margin > 0.0 {
            self.turn_to(Objective {
                curvature: Curvature::Expected,
                margin: 0.0,
                ..self.objective
            })?;
        }
        if !can_step {
            self.next.coefficients = self.estimates.coefficients();
            self.next.linear = self.estimates.about(&self.next.linear.shift);
        }
        Ok((self.next, self.totals))
    }
}
