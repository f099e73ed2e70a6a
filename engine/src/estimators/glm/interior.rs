//! The maximum of a likelihood, on rows that have one.

use super::irls::{Irls, MOST_ROUNDS, Progress};
use super::objective::{Objective, Totals};
use super::start::start;
use super::theta::{estimate_theta, theta_standard_error};
use super::working::Working;
use crate::error::Result;
use crate::model::{Distribution, Family, Link};
use crate::numeric::solve::Solution;

/// Each barrier is this share of the one before, and the fourth moves no digit that is shown.
const MARGIN_SHRINKAGE: f64 = 1e-2;
const LOWER_BARRIERS: usize = 4;
/// A relative change in θ that is within the rounding of its likelihood's slope.
const SETTLED_THETA: f64 = 1e-7;
/// Residuals under this share of the linear predictor are its rounding.
const EXACT_FIT: f64 = 1e-14;

pub struct Interior {
    /// With θ as it was estimated.
    pub family: Family,
    pub solution: Solution,
    pub totals: Totals,
    pub findings: Findings,
}

/// What the iteration came upon.
#[derive(Clone, Copy)]
pub struct Findings {
    pub has_converged: bool,
    /// The number of rows whose mean is as low, or as high, as a mean can be.
    pub rows_on_edge: usize,
    /// Missing unless θ was estimated and is finite.
    pub theta_se: f64,
}

impl Findings {
    pub const NONE: Self = Self {
        has_converged: true,
        rows_on_edge: 0,
        theta_se: f64::NAN,
    };
}

pub enum Outcome<S> {
    Interior(Box<Interior>),
    /// With what tells the rows that are.
    Separated(S),
}

/// A fitted family such that θ is not estimated again.
pub fn held(mut family: Family) -> Family {
    if family.distribution == Distribution::NEGBIN {
        family.distribution = Distribution::Poisson;
    }
    family
}

pub fn iterate<'a, W: Working<'a>>(family: Family, working: W) -> Result<Outcome<W::Separated>> {
    let estimates_theta = family.distribution == Distribution::NEGBIN;
    let mut irls = start(family, working)?;
    let first_rank = irls.next.rank();
    irls.run_while_improving()?;
    if let Some(separated) = irls.working.separated(&irls.objective)? {
        return Ok(Outcome::Separated(separated));
    }
    lower_barrier(&mut irls)?;
    let mut findings = Findings::NONE;
    if estimates_theta {
        findings = fit_theta(&mut irls)?;
    }
    irls.run_to_convergence()?;
    findings.has_converged &= has_converged(&irls, first_rank);
    findings.rows_on_edge = irls.working.rows_on_edge(&irls.objective);
    let Objective { family, unit, .. } = irls.objective;
    let (solution, mut totals) = irls.finish()?;
    let size = solution.lengths[solution.slots()] + unit * solution.lengths[0];
    if family.distribution.has_dispersion() && totals.pearson.sqrt() <= EXACT_FIT * size {
        totals = Totals::default();
    }
    totals.deviance = totals.deviance.max(0.0);
    Ok(Outcome::Interior(Box::new(Interior {
        family,
        solution,
        totals,
        findings,
    })))
}

/// On nearly dependent columns, rounding alone can keep the predictions moving, so a deviance that
/// has stopped falling is enough. But a Gaussian mean can run off to where its link gives out, and
/// no test for separation finds that.
fn has_converged<W>(irls: &Irls<W>, first_rank: usize) -> bool {
    let Family { distribution, link } = irls.objective.family;
    if distribution == Distribution::Gaussian && link != Link::Identity {
        return irls.progress == Progress::Converged && irls.next.rank() == first_rank;
    }
    irls.progress != Progress::Improving
}

/// Follows the maximum as the barrier falls, since steps that are only halved can jam at an edge.
fn lower_barrier<'a>(irls: &mut Irls<impl Working<'a>>) -> Result<()> {
    if irls.objective.margin == 0.0 {
        return Ok(());
    }
    for _ in 0..LOWER_BARRIERS {
        irls.turn_to(Objective {
            margin: irls.objective.margin * MARGIN_SHRINKAGE,
            ..irls.objective
        })?;
        irls.rounds_left = MOST_ROUNDS;
        irls.run_while_improving()?;
    }
    Ok(())
}

/// θ and the coefficients by turns. Their estimates are nearly independent, so few turns are needed.
fn fit_theta<'a>(irls: &mut Irls<impl Working<'a>>) -> Result<Findings> {
    let context = irls.working.context();
    let mut findings = Findings::NONE;
    let mut theta = f64::INFINITY;
    for _ in 0..MOST_ROUNDS {
        let family = irls.objective.family;
        let counts = irls.working.counts(family);
        let earlier = theta;
        theta = estimate_theta(&*counts, earlier, context)?;
        irls.turn_to(Objective {
            family: family.with_theta(theta),
            ..irls.objective
        })?;
        irls.rounds_left = MOST_ROUNDS;
        irls.run_while_improving()?;
        if theta == earlier || (theta / earlier - 1.0).abs() < SETTLED_THETA {
            if theta.is_finite() {
                findings.theta_se = theta_standard_error(&*counts, theta)?;
            }
            return Ok(findings);
        }
    }
    findings.has_converged = false;
    Ok(findings)
}
