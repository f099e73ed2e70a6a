//! Iteratively reweighted least squares: Fisher's scoring, with its steps halved where they overshoot.

use crate::context::Context;
use crate::error::Result;
use crate::formula::Design;
use crate::model::{Family, Sample};
use crate::numeric::kernels::add_scaled;
use crate::numeric::moments::Problem;
use crate::numeric::solve::{Solution, least_squares};
use crate::numeric::stats::sum_by;

/// A far-out row moves by about 1 a round on the link's scale until it stops mattering, which for
/// any finite data is within this many.
pub const MOST_ROUNDS: usize = 100;
/// After this many a step is under 10⁻⁹ of Newton's.
const MOST_HALVINGS: usize = 30;
/// Convergence is quadratic, so after a relative step this small only rounding is left.
const SETTLED_STEP: f64 = 1e-7;
/// Relative changes of the deviance under this are within the rounding of its sum.
const DEVIANCE_ROUNDING: f64 = 1e-10;
/// A step may raise the deviance by this share, which rounding alone can do.
const ALLOWED_RISE: f64 = 1e-9;
/// The working residual of a row that is predicted wrongly and with certainty is kept under this, by
/// raising its weight. The gradient, and so the maximum, stays the same.
const LARGEST_WORKING_RESIDUAL: f64 = 1e6;

/// One observation's part in a round.
#[derive(Clone, Copy, Debug)]
pub struct Linearised {
    /// The derivative of its log-likelihood with respect to the linear predictor.
    pub score: f64,
    /// Minus the expected second derivative.
    pub weight: f64,
}

impl Linearised {
    pub fn at(family: Family, y: f64, eta: f64) -> Self {
        let mean = family.link.linkinv(eta);
        let slope = family.link.mu_eta(eta, mean);
        let variance = family.distribution.variance(mean);
        // Both vanish together where the mean underflows.
        let ratio = if variance > 0.0 {
            slope / variance
        } else {
            1.0
        };
        let score = family.distribution.residual(y, mean) * ratio;
        let weight = (slope * ratio).max(score.abs() / LARGEST_WORKING_RESIDUAL);
        Self { score, weight }
    }

    fn working_residual(self) -> f64 {
        if self.weight > 0.0 {
            self.score / self.weight
        } else {
            0.0
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Improving,
    /// The deviance has stopped falling while some predictions still move.
    Stalled,
    Converged,
}

pub struct Irls<'a> {
    family: Family,
    pub sample: &'a Sample,
    pub design: Design<'a>,
    /// The last weighted problem's solution, with the present estimates in it.
    pub solution: Solution,
    /// The linear predictor, offset included, before the last round and after it.
    pub previous_eta: Vec<f64>,
    pub eta: Vec<f64>,
    pub deviance: f64,
    pub progress: Progress,
    rounds: usize,
}

impl<'a> Irls<'a> {
    /// Makes the first round.
    pub fn start(family: Family, sample: &'a Sample, context: &'a Context) -> Result<Self> {
        let design = sample.design(context)?;
        let start = |&y: &f64| family.link.linkfun(family.distribution.starting_mean(y));
        let previous_eta: Vec<f64> = sample.response.values().iter().map(start).collect();
        let solution = newton_step(family, sample, &design, &previous_eta)?;
        let eta = linear_predictor(&solution, sample, &design)?;
        let deviance = deviance(family, sample, &eta);
        require_finite(deviance)?;
        Ok(Self {
            family,
            sample,
            design,
            solution,
            previous_eta,
            eta,
            deviance,
            progress: Progress::Improving,
            rounds: 1,
        })
    }

    /// Goes on until the deviance stops falling, or the rounds run out.
    pub fn run_while_improving(&mut self) -> Result<()> {
        while self.progress == Progress::Improving && self.rounds < MOST_ROUNDS {
            self.round()?;
        }
        Ok(())
    }

    /// For a fit that is known to have a maximum, however flat the way there.
    pub fn run_to_convergence(&mut self) -> Result<()> {
        while self.progress != Progress::Converged && self.rounds < MOST_ROUNDS {
            self.round()?;
        }
        Ok(())
    }

    pub fn family(&self) -> Family {
        self.family
    }

    fn round(&mut self) -> Result<()> {
        let mut solution = newton_step(self.family, self.sample, &self.design, &self.eta)?;
        let mut eta = linear_predictor(&solution, self.sample, &self.design)?;
        let mut next_deviance = deviance(self.family, self.sample, &eta);
        // The 0.1 gives a deviance near zero a scale, as in R.
        let scale = self.deviance + 0.1;
        for _ in 0..MOST_HALVINGS {
            if next_deviance <= self.deviance + ALLOWED_RISE * scale {
                break;
            }
            halve_towards(&mut eta, &self.eta);
            halve_towards(&mut solution.linear.weights, &self.solution.linear.weights);
            solution.coefficients = solution.linear.coefficients();
            next_deviance = deviance(self.family, self.sample, &eta);
        }
        require_finite(next_deviance)?;

        let is_settled =
            |(new, old): (&f64, &f64)| (new - old).abs() < SETTLED_STEP * old.abs().max(1.0);
        self.progress = if eta.iter().zip(&self.eta).all(is_settled) {
            Progress::Converged
        } else if (self.deviance - next_deviance).abs() <= DEVIANCE_ROUNDING * scale {
            Progress::Stalled
        } else {
            Progress::Improving
        };
        self.previous_eta = std::mem::replace(&mut self.eta, eta);
        self.solution = solution;
        self.deviance = next_deviance.max(0.0);
        self.rounds += 1;
        Ok(())
    }

    /// Pearson's chi-square.
    pub fn pearson(&self) -> f64 {
        let distribution = self.family.distribution;
        weighted_sum(self.sample, &self.eta, |y, eta| {
            let mean = self.family.link.linkinv(eta);
            let residual = distribution.residual(y, mean);
            if residual == 0.0 {
                return 0.0;
            }
            residual * residual / distribution.variance(mean)
        })
    }
}

fn require_finite(deviance: f64) -> Result<()> {
    if !deviance.is_finite() {
        refuse!("the fit did not converge: its predictions overflowed";
            "look for extreme values, and take the log of an offset");
    }
    Ok(())
}

fn halve_towards(values: &mut [f64], earlier: &[f64]) {
    for (value, &earlier) in values.iter_mut().zip(earlier) {
        *value = value.midpoint(earlier);
    }
}

/// The sum of a function of each row's response and linear predictor, under the sample's weights.
fn weighted_sum(sample: &Sample, eta: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let response = sample.response.values();
    let weights = sample.weights();
    let weighted = |row: usize| weights.map_or(1.0, |all| all[row]) * term(response[row], eta[row]);
    sum_by(eta.len(), &weighted)
}

fn deviance(family: Family, sample: &Sample, eta: &[f64]) -> f64 {
    weighted_sum(sample, eta, |y, eta| {
        let mean = family.link.linkinv(eta);
        family.distribution.unit_deviance(y, mean)
    })
}

pub fn linear_predictor(solution: &Solution, sample: &Sample, design: &Design) -> Result<Vec<f64>> {
    let mut eta = solution.linear.apply(design)?;
    if let Some(offset) = &sample.offset {
        add_scaled(&mut eta, 1.0, offset);
    }
    Ok(eta)
}

/// Regresses the working response at `eta` on the design, under the working weights.
fn newton_step(family: Family, sample: &Sample, design: &Design, eta: &[f64]) -> Result<Solution> {
    let prior = sample.weights();
    let mut weights = Vec::with_capacity(eta.len());
    let mut working = Vec::with_capacity(eta.len());
    for (row, (&y, &eta)) in sample.response.values().iter().zip(eta).enumerate() {
        let linearised = Linearised::at(family, y, eta);
        weights.push(linearised.weight * prior.map_or(1.0, |prior| prior[row]));
        working.push(eta + linearised.working_residual());
    }
    if let Some(offset) = &sample.offset {
        add_scaled(&mut working, -1.0, offset);
    }
    least_squares(&Problem {
        weights: Some(&weights),
        ..sample.problem(design, &working)
    })
}
