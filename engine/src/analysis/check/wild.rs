//! Which outliers are faults of their own, and which only the largest of generally irregular
//! residuals.

use super::distribution::{Normality, dispersion};
use super::evidence::THRESHOLD;
use super::outliers::{MOST_ROWS, Suspect, suspect};
use super::residuals::Residuals;
use super::variance;
use crate::error::Result;

/// Among irregular residuals, a row is wild only if it is this many times as far out as the next.
const GAP: f64 = 3.0;
/// Setting the largest residuals aside hides much of an unequal variance, so a hint of one counts.
const HINT_OF_UNEQUAL_VARIANCE: f64 = 0.1;
/// Rows matter if they move a coefficient by this many standard errors,
const SHIFT_MATTERS_FROM: f64 = 0.5;
/// or if they raise the residuals' variance by this factor.
const INFLATION_MATTERS_FROM: f64 = 1.1;

pub struct WildRows<'a> {
    /// The row that fits worst, wild or not; `None` where there are too few residuals.
    pub worst: Option<Suspect>,
    pub rows: Vec<Suspect>,
    /// The fit without them, if there are any.
    pub rest: Option<Residuals<'a>>,
}

/// What leaving some rows out does to a fit.
pub struct Effect {
    /// The coefficient that moves by the most standard errors, if that is enough to matter.
    pub shift: Option<Shift>,
    /// The residuals' standard deviation with the rows, and without.
    pub sds: [f64; 2],
}

pub struct Shift {
    pub label: String,
    pub with: f64,
    pub without: f64,
}

impl<'a> WildRows<'a> {
    /// A model that `is_approximate` has had a curve patched, and may fit poorly at its ends.
    pub fn of(model: &Residuals<'a>, is_approximate: bool) -> Result<Self> {
        let worst = suspect(model);
        let mut rows = Vec::new();
        let mut fits: Vec<Residuals<'a>> = Vec::new();
        let mut next = worst.clone();
        while rows.len() < MOST_ROWS
            && let Some(outlier) = next.clone().filter(is_outlier)
            && let Some(rest) = fits.last().unwrap_or(model).without(outlier.position)?
        {
            rows.push(outlier);
            next = suspect(&rest);
            fits.push(rest);
        }
        if let Some(rest) = fits.last()
            && (is_approximate || next.as_ref().is_some_and(is_outlier) || is_irregular(rest)?)
        {
            let count = standing_apart(&rows, next.as_ref(), is_approximate);
            rows.truncate(count);
            fits.truncate(count);
        }
        Ok(Self {
            worst,
            rows,
            rest: fits.pop(),
        })
    }

    pub fn effect(&self, model: &Residuals) -> Option<Effect> {
        let rest = self.rest.as_ref()?;
        Some(Effect {
            shift: largest_shift(model, rest),
            sds: [model, rest].map(|fit| fit.dispersion().sqrt()),
        })
    }
}

impl Effect {
    pub fn matters(&self) -> bool {
        let [with, without] = self.sds;
        self.shift.is_some() || with.powi(2) >= INFLATION_MATTERS_FROM * without.powi(2)
    }
}

pub fn is_outlier(suspect: &Suspect) -> bool {
    match &suspect.isolation {
        Some(isolation) => !isolation.is_total,
        None => suspect.test.p < THRESHOLD,
    }
}

/// Whether the residuals as a whole, and not just a few, depart from the model's distribution.
pub fn is_irregular(model: &Residuals) -> Result<bool> {
    if !model.has_normal_errors() {
        return Ok(dispersion(model).is_some_and(|evidence| evidence.fails()));
    }
    if Normality::of_standardised(model).is_some_and(|found| found.evidence.fails()) {
        return Ok(true);
    }
    let evidence = variance::search(model, None)?.map(|found| found.evidence);
    Ok(evidence.is_some_and(|found| found.matters && found.test.p < HINT_OF_UNEQUAL_VARIANCE))
}

/// How many of the rows come before the last wide gap.
fn standing_apart(rows: &[Suspect], next: Option<&Suspect>, is_approximate: bool) -> usize {
    // The distance from the other rows' fit, which studentising discounts for a far-out row. A
    // patched curve earns that discount.
    let size = |suspect: &Suspect| {
        let freedom = if is_approximate {
            1.0
        } else {
            1.0 - suspect.leverage
        };
        suspect.test.statistic.abs() / freedom.sqrt()
    };
    let stands_apart = |index: &usize| {
        let following = rows.get(index + 1).or(next).map_or(0.0, size);
        rows[*index].isolation.is_some() || size(&rows[*index]) >= GAP * following
    };
    (0..rows.len())
        .rfind(stands_apart)
        .map_or(0, |last| last + 1)
}

fn largest_shift(model: &Residuals, rest: &Residuals) -> Option<Shift> {
    let with = model.bread();
    let without = rest.bread();
    let scale = if rest.has_known_dispersion() {
        1.0
    } else {
        rest.dispersion()
    };
    let variances = without.unscaled_variances();
    let in_ses = |slot: usize| {
        let change = with.coefficients[slot] - without.coefficients[slot];
        change.abs() / (variances[slot] * scale).sqrt()
    };
    let moves = |slot: &usize| with.is_kept(*slot) && in_ses(*slot) >= SHIFT_MATTERS_FROM;
    // The intercept follows the slopes, so it is named only if none of them moves.
    let slot = without
        .kept
        .iter()
        .copied()
        .filter(moves)
        .max_by(|&a, &b| {
            let by_kind = (a != 0).cmp(&(b != 0));
            by_kind.then(in_ses(a).total_cmp(&in_ses(b)))
        })?;
    Some(Shift {
        label: model.fit.recipe().labels[slot].clone(),
        with: with.coefficients[slot],
        without: without.coefficients[slot],
    })
}
