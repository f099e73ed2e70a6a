//! A solved least-squares problem, with an orthonormal basis of its columns.

use super::coordinates::Coordinates;
use super::rung::{DEPENDENCE, Rung};
use super::whitener::Whitener;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::numeric::kernels::dot;
use crate::numeric::linear::Linear;
use crate::numeric::matrix::Matrix;
use crate::numeric::moments::Moments;
use crate::numeric::real::Real;
use crate::numeric::sparse::SparseVector;
use crate::numeric::triangular::{Triangle, padded};
use nalgebra::DVector;
use serde::{Deserialize, Serialize};

/// Coordinates from cross-products can be trusted to half the digits.
const CROSS_PRODUCTS_ROUNDING: f64 = 1e-8;
/// Coordinates from QR are good to some tens of rounding errors.
pub(super) const QR_ROUNDING: f64 = 1e-14;
/// A rounding of each term of the fitted values, and as much again for adding them up.
const EXACT_FIT_ROUNDING: f64 = 2.0 * f64::EPSILON;
/// Work on a solution's matrices in full holds about so many of their size at once.
const FULL_MATRICES_HELD: f64 = 6.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Solution {
    pub rung: Rung,
    /// The slots that are in the fit, in order.
    pub kept: Vec<usize>,
    pub linear: Linear,
    /// By slot; zero where a slot is not kept.
    pub coefficients: Vec<f64>,
    pub coordinates: Coordinates,
    pub whitener: Whitener,
    /// The whitener's first row for the unshifted design. With it in place,
    /// (XᵀWX)⁻¹ = whitener · whitenerᵀ.
    pub intercept_row: Vec<f64>,
    pub rss: f64,
    /// The length of each unshifted slot, and last of the response.
    pub lengths: Vec<f64>,
    /// The weighted sum of each slot.
    pub sums: Vec<f64>,
    /// What was taken off the response before its coordinates were found.
    pub(super) response_shift: f64,
}

/// The parts of a solution that do not depend on which slots it keeps.
pub(super) struct SlotTotals {
    /// Of each slot, and last of the response.
    pub shift: Vec<f64>,
    pub lengths: Vec<f64>,
    sums: Vec<f64>,
}

impl SlotTotals {
    pub fn of(moments: &Moments) -> Self {
        let slots = moments.response();
        let sum = |slot| moments.mean(slot) * moments.weight();
        Self {
            shift: moments.shift.clone(),
            lengths: (0..=slots).map(|slot| moments.length(slot)).collect(),
            sums: (0..slots).map(sum).collect(),
        }
    }
}

/// The parts of a solution that depend on how its factor is held.
pub(super) struct Factored {
    pub rung: Rung,
    pub coordinates: Coordinates,
    pub whitener: Whitener,
    pub intercept_row: Vec<f64>,
    /// The length of what is left of the response.
    pub remaining: f64,
}

impl Solution {
    /// From the factor of the shifted slots and the response.
    pub(super) fn new<T: Real>(
        triangle: &Triangle<T>,
        totals: SlotTotals,
        rung: Rung,
        context: &Context,
    ) -> Result<Self> {
        let slots = totals.sums.len();
        let kept = &triangle.kept;
        let mut whitener = Matrix::zeros(slots, kept.len());
        let mut intercept_row = Vec::with_capacity(kept.len());
        for (position, column) in triangle.inverse(context)?.iter().enumerate() {
            for (&slot, value) in kept.iter().zip(column) {
                whitener[(slot, position)] = value.rounded();
            }
            intercept_row.push(unshifted_intercept(kept, column, &totals.shift, 0.0));
        }
        let factored = Factored {
            rung,
            coordinates: padded(&triangle.columns, kept.len()).into(),
            whitener: whitener.into(),
            intercept_row,
            remaining: triangle.remaining[slots],
        };
        let estimates = triangle.solve(&triangle.columns[slots]);
        Ok(Self::assemble(kept, &estimates, factored, totals))
    }

    pub(super) fn assemble<T: Real>(
        kept: &[usize],
        estimates: &[T],
        factored: Factored,
        totals: SlotTotals,
    ) -> Self {
        let slots = totals.sums.len();
        let shift = &totals.shift[..slots];
        let response_shift = totals.shift[slots];
        let mut weights = scatter(kept, estimates, slots);
        let mut coefficients = weights.clone();
        coefficients[0] = unshifted_intercept(kept, estimates, shift, response_shift);
        weights[0] += response_shift;
        Self {
            rung: factored.rung,
            kept: kept.to_vec(),
            linear: Linear {
                weights,
                shift: shift.to_vec(),
            },
            coefficients,
            coordinates: factored.coordinates,
            whitener: factored.whitener,
            intercept_row: factored.intercept_row,
            rss: factored.remaining.powi(2),
            lengths: totals.lengths,
            sums: totals.sums,
            response_shift,
        }
    }

    pub(super) fn totals(&self) -> SlotTotals {
        SlotTotals {
            shift: [&self.linear.shift[..], &[self.response_shift]].concat(),
            lengths: self.lengths.clone(),
            sums: self.sums.clone(),
        }
    }

    /// If so, no matrix of its full width is held.
    pub fn has_eliminated_levels(&self) -> bool {
        self.coordinates.level_products().is_some()
    }

    /// Whether a slot is an eliminated level's.
    pub fn is_level(&self, slot: usize) -> bool {
        let products = self.coordinates.level_products();
        products.is_some_and(|it| it.levels().level_of(slot).is_some())
    }

    /// For work that has to write such matrices out.
    pub fn require_room_in_full(&self, what: &str) -> Result<()> {
        match self.has_eliminated_levels() {
            true => require_memory(FULL_MATRICES_HELD * (self.slots() as f64).powi(2), what),
            false => Ok(()),
        }
    }

    pub fn rank(&self) -> usize {
        self.kept.len()
    }

    pub fn slots(&self) -> usize {
        self.coefficients.len()
    }

    pub fn is_kept(&self, slot: usize) -> bool {
        self.kept.binary_search(&slot).is_ok()
    }

    /// Puts values for the first kept slots in their places among all slots.
    pub fn by_slot(&self, values: &[f64]) -> Vec<f64> {
        scatter(&self.kept, values, self.slots())
    }

    /// A square root of (XᵀWX)⁻¹ for the unshifted design.
    pub fn root(&self) -> Matrix {
        let mut root = self.whitener.matrix().into_owned();
        root.row_mut(0).copy_from_slice(&self.intercept_row);
        root
    }

    /// The diagonal of that inverse.
    pub fn unscaled_variances(&self) -> Vec<f64> {
        let mut variances = self.whitener.row_squares();
        variances[0] = dot(&self.intercept_row, &self.intercept_row);
        variances
    }

    /// A slot's length about its mean, in a fit that has the constant.
    pub fn centred_length(&self, slot: usize) -> f64 {
        if self.is_level(slot) {
            // A level is zero in most rows, so little cancels.
            return (self.lengths[slot].powi(2) - self.sums[slot].powi(2) / self.sums[0]).root();
        }
        self.coordinates.column(slot).rows_range(1..).norm()
    }

    /// The coordinates of the shifted response.
    pub fn response(&self) -> DVector<f64> {
        self.coordinates.column(self.slots())
    }

    /// The coordinates of the constant's projection on the kept columns.
    pub fn constant_direction(&self) -> DVector<f64> {
        if self.is_kept(0) {
            return self.coordinates.column(0);
        }
        self.whitener.whiten(&self.sums).into()
    }

    /// Whether the residuals are no more than the rounding of the data.
    pub fn is_exact(&self) -> bool {
        let term_lengths: f64 = self
            .coefficients
            .iter()
            .zip(&self.lengths)
            .map(|(coefficient, length)| coefficient.abs() * length)
            .sum();
        let response_length = self.lengths[self.slots()];
        self.rss.sqrt() <= EXACT_FIT_ROUNDING * (term_lengths + response_length)
    }

    /// The combination of the other shifted slots that a dependent slot equals, less the slot itself:
    /// zero on every fitted row.
    pub fn dependence(&self, slot: usize) -> SparseVector {
        let within_level = match &self.coordinates {
            Coordinates::Compact(triangle, _) => triangle.within_level(slot, self.lengths[slot]),
            Coordinates::Full(_) => None,
        };
        let sources = within_level.unwrap_or_else(|| {
            SparseVector::of_dense(&self.whitener.combination(&self.coordinates.of_slot(slot)))
        });
        sources.entries().chain([(slot, -1.0)]).collect()
    }

    /// The same of the unshifted slots.
    pub fn unshifted_dependence(&self, slot: usize) -> SparseVector {
        let weights = self.dependence(slot);
        let of_shift = weights.only(|other| other > 0).dot(&self.linear.shift);
        weights.entries().chain([(0, -of_shift)]).collect()
    }

    /// The length under which what remains of a slot's coordinates is dependence or rounding.
    pub fn negligible(&self, slot: usize) -> f64 {
        let rounding = match self.rung {
            Rung::CrossProducts => CROSS_PRODUCTS_ROUNDING,
            Rung::Qr | Rung::ExtendedQr | Rung::ExtendedProducts => QR_ROUNDING,
        };
        (DEPENDENCE * self.lengths[slot]).max(rounding * self.coordinates.length(slot))
    }
}

/// One number per slot: `values` for the first kept ones, and zero for the others.
pub(super) fn scatter<T: Real>(kept: &[usize], values: &[T], slots: usize) -> Vec<f64> {
    let mut by_slot = vec![0.0; slots];
    for (&slot, value) in kept.iter().zip(values) {
        by_slot[slot] = value.rounded();
    }
    by_slot
}

/// The intercept of `constant` plus a combination of the shifted kept slots. Moving it back from
/// the shift cancels digits, so it is done before rounding.
fn unshifted_intercept<T: Real>(kept: &[usize], values: &[T], shift: &[f64], constant: f64) -> f64 {
    let mut intercept = T::from(constant);
    for (&slot, &value) in kept.iter().zip(values) {
        let term = match slot {
            0 => value,
            _ => value * T::from(-shift[slot]),
        };
        intercept = intercept + term;
    }
    intercept.rounded()
}
