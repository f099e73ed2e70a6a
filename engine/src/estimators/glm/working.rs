//! The weighted regression that stands for a likelihood near some estimates, with all else that a
//! round needs to know there, from one pass over the rows.

use super::linearised::{Curvature, LARGEST_WORKING_RESIDUAL, Linearised};
use crate::error::Result;
use crate::formula::Design;
use crate::model::{Family, Link, Sample};
use crate::numeric::columns::Columns;
use crate::numeric::elementary::{exp, ln_1p_of_share};
use crate::numeric::kernels::{add_scaled, dot, vectorised};
use crate::numeric::linear::Linear;
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::reweighted::{RowsMut, reweigh};
use crate::numeric::solve::{Solution, least_squares_given};

/// Rows are weighed this many at a time, so that their terms stay on the stack.
const BATCH: usize = 128;
/// A column with less than this share of its squares about its mean is a hundred deviations off.
const FAR_SHIFT: f64 = 1e-4;

/// What is being maximised, and how.
#[derive(Clone, Copy)]
pub struct Objective {
    pub family: Family,
    pub curvature: Curvature,
    /// A response on an edge that its mean can reach is moved in by this much. That adds a
    /// logarithmic barrier to the likelihood, which keeps the mean inside.
    pub margin: f64,
    /// The size of a typical linear predictor.
    pub unit: f64,
}

impl Objective {
    pub fn response(&self, y: f64) -> f64 {
        if self.margin == 0.0 {
            return y;
        }
        let edge = self.family.reachable_edge(y);
        edge.map_or(y, |edge| y - edge.sign() * self.margin)
    }

    pub fn linearised(&self, y: f64, eta: f64) -> Linearised {
        Linearised::with(self.curvature, self.family, self.response(y), eta)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Totals {
    /// Not finite if some row could not have its mean.
    pub deviance: f64,
    pub pearson: f64,
}

/// Each row's part in the totals, before its weight.
struct Terms {
    deviances: [f64; BATCH],
    pearsons: [f64; BATCH],
}

pub struct Working<'a> {
    pub sample: &'a Sample,
    pub design: Design<'a>,
    /// Of the design's columns, and last of the working response.
    shift: Vec<f64>,
    weights: Vec<f64>,
    response: Vec<f64>,
    /// Of the last pass.
    moments: Option<Moments>,
}

impl<'a> Working<'a> {
    pub fn new(sample: &'a Sample, design: Design<'a>) -> Result<Self> {
        let rows = sample.rows.len();
        Ok(Self {
            shift: sample.problem(&design, sample.response.values()).shift()?,
            sample,
            design,
            weights: vec![0.0; rows],
            response: vec![0.0; rows],
            moments: None,
        })
    }

    /// The same function about this design's shift.
    pub fn shifted(&self, linear: &Linear) -> Linear {
        linear.about(&self.shift[..linear.shift.len()])
    }

    /// Writes the linear predictor of these estimates, offset included, and linearises there.
    pub fn at(
        &mut self,
        objective: &Objective,
        linear: &Linear,
        eta: &mut [f64],
    ) -> Result<Totals> {
        let sample = self.sample;
        self.pass(objective, linear, eta, |rows| {
            if let Some(offset) = &sample.offset {
                add_scaled(rows.values, 1.0, &offset[rows.range.clone()]);
            }
        })
    }

    /// Linearises where each row's mean is near its own response, which no estimates need give.
    pub fn at_response(&mut self, objective: &Objective, eta: &mut [f64]) -> Result<Totals> {
        let Family { distribution, link } = objective.family;
        let start = |y: f64| link.linkfun(distribution.starting_mean(y));
        let response = self.sample.response.values();
        let mut constant = Linear {
            weights: vec![0.0; self.shift.len() - 1],
            shift: vec![0.0; self.shift.len() - 1],
        };
        if self.sample.formula.intercept {
            constant.weights[0] = start(response[0]);
        }
        self.pass(objective, &constant, eta, |rows| {
            for (eta, &y) in rows.values.iter_mut().zip(&response[rows.range.clone()]) {
                *eta = start(y);
            }
        })
    }

    /// `finish` turns the values of `linear` into the linear predictor.
    fn pass(
        &mut self,
        objective: &Objective,
        linear: &Linear,
        eta: &mut [f64],
        finish: impl Fn(&mut RowsMut) + Sync,
    ) -> Result<Totals> {
        let sample = self.sample;
        self.shift[linear.weights.len()] = linear.weights[0];
        let all = RowsMut {
            range: 0..eta.len(),
            values: eta,
            weights: &mut self.weights,
            response: &mut self.response,
        };
        let (moments, parts) = reweigh(&self.design, linear, &self.shift, all, |rows| {
            finish(rows);
            weigh(objective, sample, rows)
        })?;
        self.moments = Some(moments);
        Ok(Totals {
            deviance: parts.iter().map(|part| part.deviance).sum(),
            pearson: parts.iter().map(|part| part.pearson).sum(),
        })
    }

    /// The estimates after a full step from those of the last pass.
    pub fn solve(&mut self) -> Result<Solution> {
        let problem = Problem {
            weights: Some(&self.weights),
            ..self.sample.problem(&self.design, &self.response)
        };
        let moments = self
            .moments
            .take()
            .expect("a pass comes before each solution");
        let solution = least_squares_given(&problem, &moments)?;
        if problem.intercept {
            self.follow_means(&moments);
        }
        Ok(solution)
    }

    /// A far-out row can draw a shift away from all the rows that keep any weight.
    fn follow_means(&mut self, moments: &Moments) {
        for &slot in &self.design.layout().dense {
            if moments.centred(slot, slot) < FAR_SHIFT * moments.cross[(slot, slot)] {
                self.shift[slot] = moments.mean(slot);
            }
        }
    }
}

/// Writes the working weights and response of rows that have their linear predictor.
fn weigh(objective: &Objective, sample: &Sample, rows: &mut RowsMut) -> Totals {
    let is_plain_logistic =
        objective.family.link == Link::Logit && sample.response_scale.trials.is_none();
    let mut totals = Totals::default();
    let mut terms = Terms {
        deviances: [0.0; BATCH],
        pearsons: [0.0; BATCH],
    };
    for mut batch in rows.chunks(BATCH) {
        let range = batch.range.clone();
        let response = &sample.response.values()[range.clone()];
        if is_plain_logistic {
            vectorised(
                #[inline(always)]
                || weigh_logistic(response, &mut batch, &mut terms),
            );
        } else {
            weigh_any(objective, response, &mut batch, &mut terms);
        }
        let prior = match sample.weights() {
            Some(weights) => &weights[range.clone()],
            None => &[1.0; BATCH][..range.len()],
        };
        for (weight, prior) in batch.weights.iter_mut().zip(prior) {
            *weight *= prior;
        }
        totals.deviance += dot(&terms.deviances, prior);
        totals.pearson += dot(&terms.pearsons, prior);
        if let Some(offset) = &sample.offset {
            add_scaled(batch.response, -1.0, &offset[range]);
        }
    }
    totals
}

fn weigh_any(objective: &Objective, response: &[f64], rows: &mut RowsMut, terms: &mut Terms) {
    let family = objective.family;
    for (row, &y) in response.iter().enumerate() {
        let (y, eta) = (objective.response(y), rows.values[row]);
        let mean = family.link.linkinv(eta);
        let linearised = Linearised::at_mean(objective.curvature, family, y, eta, mean);
        rows.weights[row] = linearised.weight;
        rows.response[row] = eta + linearised.working_residual();
        terms.deviances[row] = family.deviance_at_mean(y, eta, mean);
        terms.pearsons[row] = match family.distribution.residual(y, mean) {
            0.0 => 0.0,
            residual => residual * residual / family.distribution.variance(mean),
        };
    }
}

/// The same for the logit of 0 and 1, with no calls, so that it vectorises.
#[inline(always)]
fn weigh_logistic(response: &[f64], rows: &mut RowsMut, terms: &mut Terms) {
    let count = response.len();
    let (etas, weights) = (&rows.values[..count], &mut rows.weights[..count]);
    let working = &mut rows.response[..count];
    let (deviances, pearsons) = (&mut terms.deviances[..count], &mut terms.pearsons[..count]);
    for row in 0..count {
        let sign = 2.0 * response[row] - 1.0;
        let margin = sign * etas[row];
        let odds_of_rarer = exp(-margin.abs());
        let likelier = 1.0 / (1.0 + odds_of_rarer);
        let rarer = odds_of_rarer * likelier;
        let (seen, unseen) = if margin >= 0.0 {
            (likelier, rarer)
        } else {
            (rarer, likelier)
        };
        let inverse = 1.0 / seen;
        let residual = inverse.min(LARGEST_WORKING_RESIDUAL);
        weights[row] = unseen * seen.max(1.0 / LARGEST_WORKING_RESIDUAL);
        working[row] = etas[row] + sign * residual;
        deviances[row] = 2.0 * (ln_1p_of_share(odds_of_rarer) + (-margin).max(0.0));
        pearsons[row] = unseen * inverse;
    }
}
