//! One fit's way down the penalised deviance: which point to try next, and when to stop.

use super::blocks::Groups;
use super::passes::Passes;
use super::quadratic::{Penalty, Point, Quadratic};
use crate::error::Result;
use crate::estimators::standardised::divided;
use crate::numeric::cross::Cross;
use crate::numeric::stats::order;

// A step's *size* is the root of the share of the objective that it stands to gain.

/// All that rounding lets a fit reach.
const FULL_TOLERANCE: f64 = 1e-11;
/// About a thirtieth of what glmnet's threshold leaves.
const PATH_TOLERANCE: f64 = 1e-5;
/// A smaller step that is no shorter than the last is the rounding of nearly dependent columns.
const ROUNDING_STEP: f64 = 1e-7;
/// A smaller step changes the gradient by too little to judge the quadratic by.
const TELLING_STEP: f64 = 1e-9;
/// A smaller step changes the objective by less than the rounding of its sum.
const VISIBLE_STEP: f64 = 1e-5;
/// This share of the first deviance gives an objective near zero a scale.
const LEAST_OBJECTIVE: f64 = 1e-8;

/// The quadratic takes in at least this many columns besides those in use, the likeliest to enter.
const SPARE_COLUMNS: usize = 48;
/// Cross-products cost more passes the more columns they have, so for each column they may err by
/// this share before they are made again.
const ERROR_PER_COLUMN: f64 = 0.003;
/// With a larger error, a pass gains too little at any price.
const MOST_ERROR: f64 = 0.2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Full,
    /// For drawing and scoring a path on many rows.
    Path,
}

#[derive(Clone, Copy)]
pub struct Goal {
    pub penalty: Penalty,
    pub precision: Precision,
}

/// The rows that a fit learns from.
pub struct Training {
    pub groups: Groups,
    /// For each slot, what the penalty multiplies its coefficient by. 0 for the constant, and for a
    /// column that is constant in these rows.
    pub scales: Vec<f64>,
}

pub struct Descent {
    pub training: Training,
    /// The best point that has been evaluated.
    best: Point,
    quadratic: Option<Quadratic>,
    /// The quadratic's relative error over the last step. It outlives the quadratic, since a new
    /// one is not known to be better until it has been tried.
    error: f64,
    is_error_of_this_quadratic: bool,
    least_objective: f64,
    /// The point to evaluate next or, once settled, the solution.
    pub trial: Vec<f64>,
    step_size: f64,
    pub is_settled: bool,
    is_solver_satisfied: bool,
}

impl Descent {
    pub fn new(training: Training, start: Point) -> Self {
        Self {
            training,
            quadratic: None,
            error: 1.0,
            is_error_of_this_quadratic: true,
            least_objective: LEAST_OBJECTIVE * start.deviance,
            trial: start.coefficients.clone(),
            best: start,
            step_size: f64::INFINITY,
            is_settled: false,
            is_solver_satisfied: true,
        }
    }

    pub fn best_point(&self) -> &Point {
        &self.best
    }

    pub fn has_converged(&self) -> bool {
        self.is_settled && self.is_solver_satisfied
    }

    /// The solution or, short of it, the best point.
    pub fn reached(&self) -> &[f64] {
        if self.is_settled {
            &self.trial
        } else {
            &self.best.coefficients
        }
    }

    /// Makes the first trial for a new penalty.
    pub fn aim(&mut self, goal: Goal, passes: &Passes) -> Result<()> {
        self.step_size = f64::INFINITY;
        self.propose(goal, passes)
    }

    /// Takes in the trial's evaluation, and makes the next.
    pub fn advance(&mut self, tried: Point, goal: Goal, passes: &Passes) -> Result<()> {
        let objective = self.objective(&tried, goal.penalty);
        let has_risen = objective > self.objective(&self.best, goal.penalty);
        if !objective.is_finite() || (has_risen && self.step_size > VISIBLE_STEP) {
            for (trial, &best) in self.trial.iter_mut().zip(&self.best.coefficients) {
                *trial = trial.midpoint(best);
            }
            self.step_size /= 2.0;
            return Ok(());
        }
        if let Some(quadratic) = &self.quadratic
            && self.step_size > TELLING_STEP
        {
            self.error = quadratic.error_between(&self.best, &tried).min(1.0);
            self.is_error_of_this_quadratic = true;
        }
        self.best = tried;
        self.propose(goal, passes)
    }

    fn objective(&self, point: &Point, penalty: Penalty) -> f64 {
        let pairs = point.coefficients.iter().zip(&self.training.scales);
        let penalties = pairs.map(|(coefficient, scale)| penalty.of(coefficient * scale));
        point.deviance / 2.0 + penalties.sum::<f64>()
    }

    fn propose(&mut self, goal: Goal, passes: &Passes) -> Result<()> {
        let lacks_a_column = self
            .left_out()
            .any(|slot| self.pull(slot) > goal.penalty.l1);
        let mut quadratic = match (self.is_stale(1) || lacks_a_column, self.quadratic.take()) {
            (false, Some(quadratic)) => quadratic,
            _ => self.quadratic_on(self.working_slots(), passes)?,
        };
        (self.trial, self.is_solver_satisfied) = quadratic.minimum(&self.best, goal.penalty)?;
        let gain = quadratic.squared_distance(&self.best.coefficients, &self.trial);
        self.quadratic = Some(quadratic);

        let objective = self.objective(&self.best, goal.penalty).max(0.0) + self.least_objective;
        let size = divided(gain, objective).sqrt();
        let is_rounding = size < ROUNDING_STEP && size >= self.step_size;
        self.is_settled = is_rounding || self.is_last_step(size, goal.precision);
        self.step_size = size;
        Ok(())
    }

    /// Whether a step of this size lands near enough to need no check.
    fn is_last_step(&self, size: f64, precision: Precision) -> bool {
        match precision {
            Precision::Full => size <= FULL_TOLERANCE,
            // Only a pass can tell whether a column that was left out should enter.
            Precision::Path if self.left_out().next().is_some() => size <= PATH_TOLERANCE,
            // Even an exact quadratic errs by about the size of the step.
            Precision::Path => size * self.error.max(size) <= PATH_TOLERANCE,
        }
    }

    /// Whether new cross-products are worth their cost, if so many fits share it.
    pub fn is_stale(&self, fits: usize) -> bool {
        let in_use = self
            .best
            .coefficients
            .iter()
            .filter(|value| **value != 0.0)
            .count();
        let columns = (in_use + in_use.max(SPARE_COLUMNS)).min(self.trial.len());
        let bearable = (ERROR_PER_COLUMN * columns as f64 / fits as f64).min(MOST_ERROR);
        self.is_error_of_this_quadratic && self.error > bearable
    }

    /// The slots that vary, and that the quadratic holds at zero.
    fn left_out(&self) -> impl Iterator<Item = usize> {
        let is_moved = |slot| self.quadratic.as_ref().is_some_and(|it| it.moves(slot));
        (1..self.trial.len())
            .filter(move |&slot| self.training.scales[slot] > 0.0 && !is_moved(slot))
    }

    /// A coefficient stays at zero while this is no more than l1.
    pub fn pull(&self, slot: usize) -> f64 {
        divided(self.best.gradient[slot].abs(), self.training.scales[slot])
    }

    /// The constant, the slots in use and the likeliest to enter, ascending.
    pub fn working_slots(&self) -> Vec<usize> {
        let is_in_use = |slot: &usize| *slot == 0 || self.best.coefficients[*slot] != 0.0;
        let (mut slots, unused): (Vec<usize>, Vec<usize>) =
            (0..self.trial.len()).partition(is_in_use);
        let pulls: Vec<f64> = unused.iter().map(|&slot| self.pull(slot)).collect();
        let spare = slots.len().max(SPARE_COLUMNS);
        slots.extend(
            order(&pulls)
                .into_iter()
                .rev()
                .take(spare)
                .map(|index| unused[index]),
        );
        slots.sort_unstable();
        slots
    }

    /// Adopts cross-products that were made for several fits.
    pub fn adopt(&mut self, slots: Vec<usize>, information: Cross, passes: &Passes) {
        self.quadratic = Some(self.quadratic_of(slots, information, passes));
    }

    /// At the best point.
    pub fn quadratic_on(&mut self, slots: Vec<usize>, passes: &Passes) -> Result<Quadratic> {
        let groups = &self.training.groups;
        let information = passes
            .information(&self.best.coefficients, &slots, groups)?
            .of(groups);
        Ok(self.quadratic_of(slots, information, passes))
    }

    fn quadratic_of(
        &mut self,
        slots: Vec<usize>,
        information: Cross,
        passes: &Passes,
    ) -> Quadratic {
        self.is_error_of_this_quadratic = false;
        let scales = &self.training.scales;
        Quadratic::new(
            slots,
            information,
            scales,
            &self.best.coefficients,
            &passes.context,
        )
    }
}
