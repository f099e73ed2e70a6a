//! Wald tests along thousands of directions, beside eliminated levels.
//!
//! The whitened coefficients' part c in a [`Subspace`] has the test's sum of squares. Under a sandwich
//! the statistic is cᵀM⁻¹c for the meat M within that subspace, which conjugate gradients give with
//! no factor of M.

use super::covariance::{Covariance, LONE_SHARE, Meat, Sandwich};
use super::null_space::NotEstimable;
use super::subspace::{Equation, Subspace};
use super::wald::{LEAST_VARIANCE_SHARE, Wald};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::random::{DEFAULT_SEED, Random};
use crate::numeric::solve::LevelsEliminated;
use crate::numeric::stats::mean;

/// The share of the first squared residual at which the statistic has more digits than are shown.
const SETTLED: f64 = 1e-14;
/// An axis counts as having at least this share of the mean variance, since its own may be rounding.
const LEAST_AXIS_VARIANCE: f64 = 1e-6;
/// Without rounding, one for each direction would do.
const MOST_STEPS_PER_DIRECTION: usize = 5;

/// The directions of a test: those of `within` that are orthogonal to `beyond`, which lies in it.
pub(super) struct Tested<'a> {
    pub within: &'a Subspace,
    pub beyond: Option<&'a Subspace>,
}

impl<'a> Tested<'a> {
    pub fn within(subspace: &'a Subspace) -> Self {
        Self {
            within: subspace,
            beyond: None,
        }
    }

    fn dimension(&self) -> usize {
        let beyond = self.beyond.map_or(0, |it| it.dimension);
        self.within.dimension.saturating_sub(beyond)
    }

    /// A vector's part along them.
    fn project(&self, vector: &[f64]) -> Vec<f64> {
        let mut part = self.within.project(vector);
        if let Some(beyond) = self.beyond {
            add_scaled(&mut part, -1.0, &beyond.project(vector));
        }
        part
    }
}

impl Covariance {
    /// Tests that these slots' coefficients, which have these values, are all zero.
    pub(super) fn wald_of_slots(
        &self,
        slots: &[usize],
        values: &[f64],
        context: &Context,
    ) -> Result<Wald> {
        let basis = self.whitener.eliminated();
        let Some(basis) = basis.filter(|basis| slots.len() > basis.border_axes()) else {
            return self.wald_whitened(values, &self.whitened_coefficients(slots), context);
        };
        let values = slots.iter().copied().zip(values.iter().copied());
        let (subspace, point) = self.subspace_of(values, basis, context)?;
        self.wald_along(&Tested::within(&subspace), &point, context)
    }

    /// Of these slots' gradients, with whitened coefficients that give them these values.
    pub(super) fn subspace_of(
        &self,
        values: impl Iterator<Item = (usize, f64)>,
        basis: &LevelsEliminated,
        context: &Context,
    ) -> Result<(Subspace, Vec<f64>)> {
        let equations = values.map(|(slot, value)| Equation {
            level: basis.own[slot].clone(),
            border: self.border_row(basis, slot).to_vec(),
            value,
        });
        Subspace::of_equations(equations, basis, context)
    }

    /// Tests that these whitened coefficients have no part along some directions.
    pub(super) fn wald_along(
        &self,
        tested: &Tested,
        coefficients: &[f64],
        context: &Context,
    ) -> Result<Wald> {
        if tested.dimension() == 0 {
            return Ok(self.wald_from(Ok(0.0), 0, self.df, 0.0));
        }
        let part = tested.project(coefficients);
        let ss = dot(&part, &part);
        let chi_square = match &self.meat {
            Meat::Spherical(sd) => Ok(ss / (sd * sd)),
            Meat::Sandwich(sandwich) => self.chi_square(sandwich, tested, &part, context)?,
        };
        let wald = self.wald_from(chi_square, tested.dimension(), self.df, ss);
        let project = |vector: &[f64]| tested.project(vector);
        let share = wald.df / self.whitener.rank() as f64;
        self.unless_crowded(wald, share, || Ok(project), context)
    }

    /// The sum of the variances along orthonormal directions that span it; missing if one is in doubt.
    pub(super) fn total_variance_in(&self, subspace: &Subspace) -> f64 {
        match &self.meat {
            Meat::Spherical(sd) => subspace.dimension as f64 * sd * sd,
            Meat::Sandwich(sandwich) if sandwich.has_lone_part(&Tested::within(subspace)) => {
                f64::NAN
            }
            Meat::Sandwich(sandwich) => subspace.trace_of(&sandwich.spread),
        }
    }

    fn chi_square(
        &self,
        sandwich: &Sandwich,
        tested: &Tested,
        part: &[f64],
        context: &Context,
    ) -> Result<Result<f64, NotEstimable>> {
        if sandwich.has_lone_part(tested) {
            return Ok(Err(self.lone_cause()));
        }
        if tested.dimension() > sandwich.most_rank {
            return Ok(Err(self.too_few_variances()));
        }
        let form = |vector: &[f64]| inverse_form(sandwich, tested, vector, context);
        // Where rows are fitted exactly, `part` may miss the very direction that has no variance.
        let probe = || tested.project(&sandwich.probe(&mut Random::new(DEFAULT_SEED)));
        let is_singular = !sandwich.exact.is_empty() && form(&probe())?.is_none();
        let chi_square = if is_singular { None } else { form(part)? };
        Ok(chi_square.ok_or_else(|| match sandwich.exact.is_empty() {
            true => self.too_few_variances(),
            false => self.lone_cause(),
        }))
    }
}

/// vᵀM⁻¹v, for a vector along the tested directions; `None` if M has no variance along some of it.
fn inverse_form(
    sandwich: &Sandwich,
    tested: &Tested,
    vector: &[f64],
    context: &Context,
) -> Result<Option<f64>> {
    let mut variances = sandwich.spread.diagonal();
    let least = LEAST_AXIS_VARIANCE * mean(&variances);
    variances.iter_mut().for_each(|it| *it = it.max(least));
    let preconditioned = |residual: &[f64]| {
        let divided = residual
            .iter()
            .zip(&variances)
            .map(|(it, variance)| it / variance);
        tested.project(&Vec::from_iter(divided))
    };

    let mut residual = vector.to_vec();
    let mut direction = preconditioned(&residual);
    let mut size = dot(&residual, &direction);
    let (enough, mut form) = (SETTLED * size, 0.0);
    for _ in 0..=MOST_STEPS_PER_DIRECTION * tested.dimension() {
        context.checkpoint()?;
        if size <= enough {
            return Ok(Some(form));
        }
        let moved = sandwich.times_without_rounding(&direction);
        let variance = dot(&direction, &moved);
        let of_axes = direction
            .iter()
            .zip(&variances)
            .map(|(it, variance)| it * it * variance);
        if variance.is_nan() || variance <= LEAST_VARIANCE_SHARE * of_axes.sum::<f64>() {
            break;
        }
        form += size * size / variance;
        add_scaled(&mut residual, -size / variance, &moved);
        residual = tested.project(&residual);
        let mut next = preconditioned(&residual);
        let earlier = std::mem::replace(&mut size, dot(&residual, &next));
        add_scaled(&mut next, size / earlier, &direction);
        direction = next;
    }
    Ok(None)
}

impl Sandwich {
    fn has_lone_part(&self, tested: &Tested) -> bool {
        let probe = self.probe(&mut Random::new(DEFAULT_SEED));
        let lone = tested.project(&self.lone.times(&probe));
        dot(&lone, &lone) > LONE_SHARE
    }

    /// The meat times a vector. What it has along the exact directions is only rounding.
    fn times_without_rounding(&self, vector: &[f64]) -> Vec<f64> {
        let inexact = |mut vector: Vec<f64>| {
            let exact = self.exact.times(&vector);
            add_scaled(&mut vector, -1.0, &exact);
            vector
        };
        inexact(self.spread.times(&inexact(vector.to_vec())))
    }
}
