//! The fit and its smoothness, found together.
//!
//! Each round takes the likelihood as a least-squares problem, and chooses the smoothness of that.
//! Near the end the choice also allows, to first order, for how the weights move with the fit. The
//! rounds then settle where Laplace's approximation to the restricted likelihood is stationary.

use super::curvature::LogDetGradient;
use super::mixed::{MixedModel, Penalties};
use super::reml::{Scale, choose};
use super::smoothed::Smoothed;
use super::variance::{next_dispersion, next_theta};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::features::weight_of;
use crate::estimators::glm::{Curvature, Linearised, linear_predictor};
use crate::formula::Design;
use crate::model::{Distribution, Family, Sample};
use crate::numeric::kernels::add_scaled;
use crate::numeric::linear::Linear;
use crate::numeric::moments::Problem;
use crate::numeric::solve::{Solution, least_squares};
use crate::numeric::stats::{range, sum_by, weighted_mean};

/// A separated row needs about 30 to stop mattering.
pub const MOST_ROUNDS: usize = 150;
/// Rounds that go on past this may be cycling between two choices of smoothness, so each then moves
/// only half way from the last.
const DAMPED_FROM: usize = 25;
const MOST_HALVINGS: usize = 30;
/// The squared length of a step in standard errors, from which the weights are nearly right.
const NEAR: f64 = 1.0;
/// The same, from which nothing that is shown would change.
const SETTLED: f64 = 1e-9;
/// A relative change of the linear predictor, or of the deviance, that may be rounding alone.
const ROUNDING: f64 = 1e-11;
/// A row that still moves this far on the link's scale, when the rest have settled, has no limit.
const DRIFT: f64 = 0.01;
/// A θ this many times the largest count adds nothing that could be seen to any variance.
const AS_GOOD_AS_POISSON: f64 = 1e5;
/// A relative change of any row's variance under which θ has settled.
const SETTLED_VARIANCE: f64 = 1e-6;

/// A finite θ is taken as known.
pub fn smooth(family: Family, sample: &Sample, context: &Context) -> Result<Smoothed> {
    let recipe = &sample.recipe;
    let penalties = Penalties::of(&recipe.smooth_curves(), recipe.layout.slots);
    if family == Family::GAUSSIAN {
        return Smoothed::by_least_squares(&penalties, sample, context);
    }
    let mut iteration = Iteration::start(family, &penalties, sample, context)?;
    let mut has_converged = false;
    while !has_converged && iteration.rounds < MOST_ROUNDS {
        has_converged = iteration.round()?;
    }
    iteration.finish(has_converged)
}

struct Iteration<'a> {
    family: Family,
    estimates_theta: bool,
    penalties: &'a Penalties,
    sample: &'a Sample,
    design: Design<'a>,
    context: &'a Context,
    linear: Linear,
    /// The linear predictor, offset included, before the last round and after it.
    previous_eta: Vec<f64>,
    eta: Vec<f64>,
    log_lambdas: Vec<f64>,
    /// NaN until there is an estimate.
    dispersion: f64,
    is_near: bool,
    rounds: usize,
}

impl<'a> Iteration<'a> {
    /// From a constant, which a first step that leaves the family's range can fall back towards.
    fn start(
        family: Family,
        penalties: &'a Penalties,
        sample: &'a Sample,
        context: &'a Context,
    ) -> Result<Self> {
        let estimates_theta = family.distribution == Distribution::NEGBIN;
        let slots = sample.recipe.layout.slots;
        let mut linear = Linear {
            weights: vec![0.0; slots],
            shift: vec![0.0; slots],
        };
        let mut eta = (sample.offset.clone()).unwrap_or_else(|| vec![0.0; sample.rows.len()]);
        let mean = weighted_mean(sample.response.values(), sample.weights());
        let constant = family.link.linkfun(mean) - weighted_mean(&eta, sample.weights());
        if sample.formula.intercept && constant.is_finite() {
            linear.weights[0] = constant;
            eta.iter_mut().for_each(|value| *value += constant);
        }
        Ok(Self {
            family: if estimates_theta {
                family.with_theta(1.0)
            } else {
                family
            },
            estimates_theta,
            penalties,
            sample,
            design: sample.design(context)?,
            context,
            linear,
            previous_eta: Vec::new(),
            eta,
            log_lambdas: Vec::new(),
            dispersion: match family.distribution.has_dispersion() {
                true => f64::NAN,
                false => 1.0,
            },
            is_near: false,
            rounds: 0,
        })
    }

    /// The sum of a function of each row's position and response, under the sample's weights.
    fn total(&self, term: impl Fn(usize, f64) -> f64) -> f64 {
        let response = self.sample.response.values();
        let prior = self.sample.weights();
        let weighted = |row: usize| weight_of(prior, row) * term(row, response[row]);
        sum_by(response.len(), &weighted)
    }

    fn deviance(&self, eta: &[f64]) -> f64 {
        self.total(|row, y| self.family.unit_deviance(y, eta[row]))
    }

    fn penalised_deviance(&self, linear: &Linear, eta: &[f64]) -> f64 {
        let penalties = self.penalties.by_slot(&self.log_lambdas);
        let pairs = penalties.iter().zip(&linear.weights);
        self.deviance(eta) + pairs.map(|(penalty, b)| penalty * b * b).sum::<f64>()
    }

    /// Where the first round looks from: near each response, if the link allows.
    fn first_eta(&self, row: usize, y: f64) -> f64 {
        let Family { distribution, link } = self.family;
        let near = link.linkfun(distribution.starting_mean(y));
        if near.is_finite() {
            near
        } else {
            self.eta[row]
        }
    }

    /// The regression of the working response on the design with no penalty, and its weights.
    fn regression(&self, curvature: Curvature) -> Result<(Solution, Vec<f64>)> {
        let prior = self.sample.weights();
        let mut weights = Vec::with_capacity(self.eta.len());
        let mut working = Vec::with_capacity(self.eta.len());
        for (row, &y) in self.sample.response.values().iter().enumerate() {
            let eta = match self.rounds {
                0 => self.first_eta(row, y),
                _ => self.eta[row],
            };
            let own = Linearised::with(curvature, self.family, y, eta);
            weights.push(own.weight * weight_of(prior, row));
            working.push(eta + own.working_residual());
        }
        if let Some(offset) = &self.sample.offset {
            add_scaled(&mut working, -1.0, offset);
        }
        let solution = least_squares(&Problem {
            weights: Some(&weights),
            ..self.sample.problem(&self.design, &working)
        })?;
        Ok((solution, weights))
    }

    /// At the present smoothness.
    fn penalised(&self, free: &Solution) -> Result<Solution> {
        let model = MixedModel::new(self.penalties, free, None, self.context)?;
        model.solve(&self.log_lambdas, self.context)
    }

    /// Gives whether the fit has converged.
    fn round(&mut self) -> Result<bool> {
        let (free, weights) = self.regression(Curvature::best_for(self.family))?;
        let log_det = self.log_det(&free)?;
        let tilt = log_det.as_ref().map(|it| &it.by_slot);
        let model = MixedModel::new(self.penalties, &free, tilt, self.context)?;
        self.choose_smoothness(&model)?;
        let solution = model.solve(&self.log_lambdas, self.context)?;
        let eta = linear_predictor(&solution, self.sample, &self.design)?;
        let length = self.squared_length_of_step(&eta, &weights);
        let deviance = self.step_towards(solution.linear, eta)?;
        if self.family.distribution.has_dispersion() {
            let fixed = model.fixed.len();
            self.dispersion = next_dispersion(self.family, self.sample, deviance, fixed);
        }
        let has_settled = self.step_theta(log_det.as_ref())? && length <= SETTLED;
        self.is_near |= self.rounds > 0 && (length <= NEAR || self.rounds >= DAMPED_FROM);
        self.rounds += 1;
        Ok(has_settled && log_det.is_some())
    }

    fn log_det(&self, free: &Solution) -> Result<Option<LogDetGradient>> {
        if !self.is_near {
            return Ok(None);
        }
        let bread = self.penalised(free)?;
        LogDetGradient::at(self.family, self.sample, &self.design, &self.eta, &bread).map(Some)
    }

    /// Each early round starts afresh, since Newton's method cannot come back from a straight line.
    fn choose_smoothness(&mut self, model: &MixedModel) -> Result<()> {
        let scale = match self.dispersion > 0.0 {
            true => Scale::Known(self.dispersion),
            false => Scale::Profiled(self.sample.n()),
        };
        let last = (self.rounds > DAMPED_FROM).then_some(&self.log_lambdas[..]);
        let mut chosen = choose(model, scale, last, self.context)?;
        if let Some(last) = last {
            halve_towards(&mut chosen, last);
        }
        self.log_lambdas = chosen;
        Ok(())
    }

    /// In standard errors, or in what they would be under prior weights of 1 if that is more.
    fn squared_length_of_step(&self, eta: &[f64], weights: &[f64]) -> f64 {
        let square = |row: usize| {
            let step = (eta[row] - self.eta[row]).abs() - ROUNDING * eta[row].abs();
            weights[row] * step.max(0.0).powi(2)
        };
        let unit = match self.family.distribution.has_dispersion() {
            true => self.dispersion.max(f64::MIN_POSITIVE),
            false => (self.sample.total(|_| 1.0) / self.sample.n()).min(1.0),
        };
        sum_by(eta.len(), &square) / unit
    }

    /// Halves the step until the penalised deviance falls, and gives that.
    fn step_towards(&mut self, mut linear: Linear, mut eta: Vec<f64>) -> Result<f64> {
        let before = self.penalised_deviance(&self.linear, &self.eta);
        let mut after = self.penalised_deviance(&linear, &eta);
        for _ in 0..MOST_HALVINGS {
            if after.is_finite() && after <= before + ROUNDING * (before + 1.0) {
                break;
            }
            // Every round has the same shift, since the rows' weights do not move it.
            halve_towards(&mut linear.weights, &self.linear.weights);
            halve_towards(&mut eta, &self.eta);
            after = self.penalised_deviance(&linear, &eta);
        }
        if !after.is_finite() {
            refuse!("the fit did not converge: its means left the range that {} allows",
                self.family.options(); "look for extreme values, or try the family's usual link");
        }
        self.linear = linear;
        self.previous_eta = std::mem::replace(&mut self.eta, eta);
        Ok(after)
    }

    /// Gives whether θ has settled, if there is one.
    fn step_theta(&mut self, log_det: Option<&LogDetGradient>) -> Result<bool> {
        let theta = self.family.distribution.theta();
        let Some(theta) = theta.filter(|_| self.estimates_theta) else {
            return Ok(true);
        };
        let next = next_theta(
            self.family,
            theta,
            self.sample,
            &self.design,
            &self.eta,
            log_det,
        )?;
        let next = next.min(self.largest_theta());
        self.family = self.family.with_theta(next);
        let count = self.largest_count();
        Ok((next / theta).ln().abs() * count / (count + theta) < SETTLED_VARIANCE)
    }

    fn largest_count(&self) -> f64 {
        range(self.sample.response.values()).1
    }

    fn largest_theta(&self) -> f64 {
        AS_GOOD_AS_POISSON * self.largest_count()
    }

    fn finish(mut self, has_converged: bool) -> Result<Smoothed> {
        if self.family.distribution.theta() == Some(self.largest_theta()) {
            self.family = self.family.with_theta(f64::INFINITY);
        }
        let Family { distribution, link } = self.family;
        let (free, _) = self.regression(Curvature::Expected)?;
        let mut solution = self.penalised(&free)?;
        solution.linear = self.linear.clone();
        solution.coefficients = solution.linear.coefficients();
        let pearson = self.total(|row, y| {
            let mean = link.linkinv(self.eta[row]);
            let square = distribution.residual(y, mean).powi(2);
            square / distribution.variance(mean).max(f64::MIN_POSITIVE)
        });
        let response = self.sample.response.values();
        let is_drifting = |&row: &usize| {
            let step = self.eta[row] - self.previous_eta[row];
            has_converged && step.abs() > DRIFT && distribution.boundary(response[row]).is_some()
        };
        Ok(Smoothed {
            family: self.family,
            solution,
            penalties: self.penalties.by_slot(&self.log_lambdas),
            deviance: self.deviance(&self.eta).max(0.0),
            pearson,
            has_converged,
            drifting: (0..response.len()).filter(is_drifting).collect(),
        })
    }
}

fn halve_towards(values: &mut [f64], earlier: &[f64]) {
    for (value, &earlier) in values.iter_mut().zip(earlier) {
        *value = value.midpoint(earlier);
    }
}
