//! The first estimates, at which every row has a mean that it can have.

use super::irls::Irls;
use super::linearised::Curvature;
use super::loaded::Loaded;
use super::objective::Objective;
use super::outline::{offset_extent, response_extent, total_response, total_weight, typical_mean};
use super::working::Working;
use crate::error::{Error, Result};
use crate::model::{Distribution, Family, Link, Sample};
use crate::numeric::linear::Linear;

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

pub fn start<'a, W: Working<'a>>(family: Family, mut working: W) -> Result<Irls<W>> {
    let sample = working.sample();
    let objective = objective(family, sample);
    if let Some(pilot) = pilot(&objective, &working) {
        let estimates = working.shifted(&pilot.estimates);
        let totals = working.at(&objective, &estimates)?;
        if totals.deviance <= MOST_PILOT_SURPRISE * pilot.mean_deviance * total_weight(sample) {
            return Irls::new(objective, working, estimates, totals);
        }
    }
    if can_start_at_response(family, sample) {
        working.at_response(&Objective {
            curvature: Curvature::Expected,
            ..objective
        })?;
        let estimates = working.solve()?.linear;
        let totals = working.at(&objective, &estimates)?;
        if totals.deviance.is_finite() {
            return Irls::new(objective, working, estimates, totals);
        }
    }
    let estimates = working.shifted(&working.constant(level(family, sample))?);
    let totals = working.at(&objective, &estimates)?;
    if !totals.deviance.is_finite() {
        return Err(no_start(family));
    }
    Irls::new(objective, working, estimates, totals)
}

/// Only a Gaussian response can be where its link gives out, which is at zero or under it.
fn can_start_at_response(family: Family, sample: &Sample) -> bool {
    if family.distribution != Distribution::Gaussian {
        return true;
    }
    let extent = response_extent(sample);
    let is_in_range = |y: f64| family.link.linkfun(y).is_finite();
    is_in_range(extent.least) && (!extent.has_zero || is_in_range(0.0))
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

/// Whatever goes wrong in a pilot is left for the fit of all the rows to find.
fn pilot<'a>(objective: &Objective, working: &impl Working<'a>) -> Option<Pilot> {
    if objective.margin > 0.0 {
        return None;
    }
    let sample = working.sample();
    let slots = sample.recipe.layout.slots;
    let part = working.pilot_sample(LEAST_PILOT_ROWS.max(LEAST_PILOT_ROWS_PER_SLOT * slots))?;
    let loaded = Loaded::new(&part, None, working.context()).ok()?;
    let mut irls = start(objective.family, loaded).ok()?;
    let count = total_weight(&part);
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

/// The constant that gives every row about the typical mean, or one that the offset moves away from
/// where the link gives out.
fn level(family: Family, sample: &Sample) -> f64 {
    let offset = offset_extent(sample).map_or(0.0, |extent| match family.link {
        Link::Log => extent.greatest,
        _ => extent.least,
    });
    let mut mean = typical_mean(sample);
    if family.link == Link::Inverse {
        mean = mean.copysign(total_response(sample));
    }
    family.link.linkfun(mean) - offset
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
