//! The first estimates, at which every row has a mean that it can have.

use super::irls::Irls;
use super::linearised::Curvature;
use super::working::{Objective, Working};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::{Distribution, Family, Link, Sample};
use crate::numeric::columns::Columns;
use crate::numeric::linear::Linear;
use crate::numeric::solve::least_squares;

/// A pilot fit takes a run of this many rows, which lie together in memory, from every stride.
const PILOT_RUN: usize = 256;
const PILOT_STRIDE: usize = 4096;
/// With fewer rows than these, in all or for each column, a pilot is too rough to save a round.
const LEAST_PILOT_ROWS: usize = 4000;
const LEAST_PILOT_ROWS_PER_SLOT: usize = 100;
/// A pilot that needs more is no guide.
const MOST_PILOT_ROUNDS: usize = 12;
/// If all the rows' mean deviance is this many times the pilot's, it missed some that matter.
const MOST_PILOT_SURPRISE: f64 = 1.25;
/// The first barrier's height, as a share of a typical mean.
const FIRST_MARGIN: f64 = 1e-2;

/// A fit of some of the rows.
struct Pilot {
    estimates: Linear,
    mean_deviance: f64,
}

pub fn start<'a>(family: Family, sample: &'a Sample, context: &'a Context) -> Result<Irls<'a>> {
    let objective = objective(family, sample);
    let mut working = Working::new(sample, sample.design(context)?)?;
    let mut eta = vec![0.0; sample.rows.len()];
    if let Some(pilot) = pilot(&objective, &working) {
        let estimates = working.shifted(&pilot.estimates);
        let totals = working.at(&objective, &estimates, &mut eta)?;
        if totals.deviance <= MOST_PILOT_SURPRISE * pilot.mean_deviance * sample.total(|_| 1.0) {
            return Irls::new(objective, working, estimates, eta, totals);
        }
    }
    let scoring = Objective {
        curvature: Curvature::Expected,
        ..objective
    };
    let is_in_range = |y: &f64| {
        family
            .link
            .linkfun(family.distribution.starting_mean(*y))
            .is_finite()
    };
    if family.distribution != Distribution::Gaussian
        || sample.response.values().iter().all(is_in_range)
    {
        working.at_response(&scoring, &mut eta)?;
        let estimates = working.solve()?.linear;
        let totals = working.at(&objective, &estimates, &mut eta)?;
        if totals.deviance.is_finite() {
            return Irls::new(objective, working, estimates, eta, totals);
        }
    }
    let estimates = working.shifted(&level(family, &working)?);
    let totals = working.at(&objective, &estimates, &mut eta)?;
    if !totals.deviance.is_finite() {
        return Err(no_start(family));
    }
    Irls::new(objective, working, estimates, eta, totals)
}

fn objective(family: Family, sample: &Sample) -> Objective {
    let mut objective = Objective {
        family,
        curvature: Curvature::best_for(family),
        margin: 0.0,
        unit: 1.0,
    };
    if matches!(family.link, Link::Identity | Link::Inverse) {
        objective.unit = family.link.linkfun(typical_mean(sample));
    }
    if [0.0, 1.0]
        .iter()
        .any(|&y| family.reachable_edge(y).is_some())
    {
        objective.margin = FIRST_MARGIN * objective.unit;
    }
    objective
}

/// The mean size of the response, unless that is zero.
fn typical_mean(sample: &Sample) -> f64 {
    match sample.total(f64::abs) / sample.total(|_| 1.0) {
        0.0 => 1.0,
        mean => mean,
    }
}

/// Whatever goes wrong in a pilot is left for the fit of all the rows to find.
fn pilot(objective: &Objective, working: &Working) -> Option<Pilot> {
    let sample = working.sample;
    let slots = working.design.layout().slots;
    let runs = sample.rows.len() / PILOT_STRIDE;
    let is_large = runs * PILOT_RUN >= LEAST_PILOT_ROWS.max(LEAST_PILOT_ROWS_PER_SLOT * slots);
    if !is_large || objective.margin > 0.0 {
        return None;
    }
    let positions = (0..runs).flat_map(|run| run * PILOT_STRIDE..run * PILOT_STRIDE + PILOT_RUN);
    let rows = sample.rows.at(positions.clone());
    let part = sample.subset(&positions.map(|at| at as u32).collect::<Vec<_>>(), rows);
    let mut irls = start(objective.family, &part, working.design.context()).ok()?;
    let count = part.total(|_| 1.0);
    for _ in 0..MOST_PILOT_ROUNDS {
        if irls.next.rank() < sample.recipe.coefficient_slots().len() {
            return None;
        }
        let mean_deviance = irls.totals.deviance / count;
        // The next step then ends far within the pilot's own sampling error.
        if irls.next_gain() < slots as f64 * mean_deviance {
            return Some(Pilot {
                estimates: irls.next.linear,
                mean_deviance,
            });
        }
        irls.round().ok()?;
    }
    None
}

/// Estimates that give every row about the typical mean, or one that the offset moves away from
/// where the link gives out.
fn level(family: Family, working: &Working) -> Result<Linear> {
    let sample = working.sample;
    let offsets = sample.offset.iter().flatten().copied();
    let offset = offsets.reduce(if family.link == Link::Log {
        f64::max
    } else {
        f64::min
    });
    let mut mean = typical_mean(sample);
    if family.link == Link::Inverse {
        mean = mean.copysign(sample.total(|y| y));
    }
    let constant = vec![family.link.linkfun(mean) - offset.unwrap_or(0.0); sample.rows.len()];
    Ok(least_squares(&sample.problem(&working.design, &constant))?.linear)
}

fn no_start(family: Family) -> Error {
    let usual = family.distribution.links()[0];
    if family.link == usual {
        return error!("the fit did not converge: its predictions overflowed";
            "look for extreme values, and take the log of an offset");
    }
    error!("with link={}, no estimates were found that give every row a possible mean",
        family.link.word();
        "keep the intercept and look at any offset, or use link={}", usual.word())
}
