//! The same fit with another choice of which dependent columns are left out.
//!
//! No row is read again.

use super::level_products::LevelProducts;
use super::rung::keeping;
use super::solution::{QR_ROUNDING, Solution};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::householder::{Reflector, reflect};
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::linear::Linear;
use crate::numeric::matrix::{Matrix, column_of};
use crate::numeric::triangular::Triangle;
use std::sync::Arc;

/// Kept columns can cancel by eleven digits, which lifts their rounding to this share of the
/// result's length. A larger remainder is real, and is spared a back-substitution.
const CLEAR_REMAINDER: f64 = 1e-3;

impl Solution {
    /// The same fit, as if the columns had been offered in order but with the `reluctant` slots
    /// after all others, so that those are the first to be left out. Their order in the list does
    /// not matter. The rank stays, and so does the constant, in or out.
    pub fn leaving_out_first(&self, reluctant: &[usize], context: &Context) -> Result<Solution> {
        let mut is_reluctant = vec![false; self.slots()];
        for &slot in reluctant {
            is_reluctant[slot] = slot != 0;
        }
        let first = usize::from(!self.is_kept(0));
        let mut order: Vec<usize> = (first..self.slots()).collect();
        if order.len() == self.rank() || !self.kept.iter().any(|&slot| is_reluctant[slot]) {
            return Ok(self.clone());
        }
        order.sort_by_key(|&slot| is_reluctant[slot]);
        if let Some(products) = self.coordinates.level_products() {
            let kept = self.estimates_of(products, &order, context)?.kept;
            if kept.len() == self.rank() {
                return factored_again(self, products, &kept, &is_reluctant, context);
            }
        }
        self.require_room_in_full("leaving out the dependent columns")?;
        let kept = independent_slots(self, &order, context)?;
        if kept == self.kept {
            return Ok(self.clone());
        }
        on_slots(self, kept, context)
    }
}

/// As [`on_slots`], where levels are eliminated. `kept` is in any order.
fn factored_again(
    old: &Solution,
    products: &Arc<LevelProducts>,
    kept: &[usize],
    is_reluctant: &[bool],
    context: &Context,
) -> Result<Solution> {
    if kept.iter().all(|&slot| old.is_kept(slot)) {
        return Ok(old.clone());
    }
    let floors = keeping(kept.iter().copied(), old.slots());
    let is_late =
        |&slot: &usize| is_reluctant[slot] && floors[slot] > 0.0 && old.lengths[slot] > 0.0;
    let late = Vec::from_iter((0..old.slots()).filter(is_late));
    let mut new = Solution::compact(products, &floors, &late, old.totals(), context)?;
    let mut linear = old.linear.clone();
    for slot in late {
        context.checkpoint()?;
        let estimate = linear.weights[slot];
        for (other, weight) in new.dependence(slot).entries() {
            linear.weights[other] += estimate * weight;
        }
    }
    (new.coefficients, new.linear, new.rss) = (linear.coefficients(), linear, old.rss);
    Ok(new)
}

/// As many slots as the solution's rank, taken greedily from `order`; ascending.
fn independent_slots(
    solution: &Solution,
    order: &[usize],
    context: &Context,
) -> Result<Vec<usize>> {
    let mut basis = Basis::new(solution);
    for &slot in order {
        context.checkpoint()?;
        if basis.independence(slot) > 1.0 {
            basis.push(slot);
        }
    }
    // In the new order a nearly dependent column can fall under its floor, but the rank stands.
    while basis.rank() < solution.rank() {
        context.checkpoint()?;
        basis.push(basis.most_independent_kept_slot());
    }
    let mut slots = basis.slots;
    slots.sort_unstable();
    Ok(slots)
}

/// The solution on `kept`, which spans what the old kept slots do.
///
/// The estimates and the whitener are moved along null vectors and not solved for again, because
/// they may have more correct digits than the rounded coordinates could give.
fn on_slots(old: &Solution, kept: Vec<usize>, context: &Context) -> Result<Solution> {
    let mut basis = Basis::new(old);
    for &slot in &kept {
        context.checkpoint()?;
        basis.push(slot);
    }
    let mut coordinates = basis.rotate_columns(old.coordinates.matrix().into_owned(), context)?;
    let by_slot = old.whitener.matrix().transpose();
    let mut whitener = basis.rotate_columns(by_slot, context)?.transpose();
    let mut new = Solution {
        kept,
        intercept_row: basis.rotate(&old.intercept_row),
        ..old.clone()
    };
    for &slot in &old.kept {
        context.checkpoint()?;
        if !new.is_kept(slot) {
            let combination = basis.triangle.solve(column_of(&coordinates, slot));
            leave_out(&mut new, &mut whitener, slot, &combination);
        }
    }
    // What lies under the diagonals is rounding.
    for (position, &slot) in new.kept.iter().enumerate() {
        coordinates.view_range_mut(position + 1.., slot).fill(0.0);
        whitener.view_range_mut(slot, ..position).fill(0.0);
    }
    Ok(Solution {
        coordinates: coordinates.into(),
        whitener: whitener.into(),
        ..new
    })
}

/// Hands a slot's estimate and its row of the whitener to the kept slots, of which it is this
/// `combination`.
fn leave_out(solution: &mut Solution, whitener: &mut Matrix, slot: usize, combination: &[f64]) {
    let mut null = Linear {
        weights: solution.by_slot(combination),
        shift: solution.linear.shift.clone(),
    };
    null.weights[slot] = -1.0;
    let unshifted = null.coefficients();

    let estimate = solution.coefficients[slot];
    add_scaled(&mut solution.linear.weights, estimate, &null.weights);
    add_scaled(&mut solution.coefficients, estimate, &unshifted);
    let columns = whitener.as_mut_slice().chunks_mut(unshifted.len());
    for (column, intercept) in columns.zip(&mut solution.intercept_row) {
        let entry = column[slot];
        add_scaled(column, entry, &null.weights);
        *intercept += entry * unshifted[0];
    }
}

/// Householder's factorisation of some of a solution's coordinates, a slot at a time.
///
/// The coordinates are nearly triangular already, so the reflectors are short. Moving k of p slots
/// then takes time in kp², not p³.
struct Basis<'a> {
    solution: &'a Solution,
    slots: Vec<usize>,
    reflectors: Vec<Reflector<f64>>,
    /// One column for each of `slots`.
    triangle: Triangle<f64>,
    /// The length of each one's coordinates.
    lengths: Vec<f64>,
}

impl<'a> Basis<'a> {
    fn new(solution: &'a Solution) -> Self {
        Self {
            solution,
            slots: Vec::new(),
            reflectors: Vec::new(),
            triangle: Triangle::default(),
            lengths: Vec::new(),
        }
    }

    fn rank(&self) -> usize {
        self.slots.len()
    }

    /// From the solution's basis to this one.
    fn rotate(&self, coordinates: &[f64]) -> Vec<f64> {
        let mut rotated = coordinates.to_vec();
        reflect(&self.reflectors, &mut rotated);
        rotated
    }

    fn rotate_columns(&self, mut matrix: Matrix, context: &Context) -> Result<Matrix> {
        for mut column in matrix.column_iter_mut() {
            context.checkpoint()?;
            let rotated = self.rotate(column.as_slice());
            column.copy_from_slice(&rotated);
        }
        Ok(matrix)
    }

    fn coordinates(&self, slot: usize) -> Vec<f64> {
        self.rotate(&self.solution.coordinates.of_slot(slot))
    }

    /// What remains of a slot after those in the basis, as a multiple of what could be rounding.
    fn independence(&self, slot: usize) -> f64 {
        let coordinates = self.coordinates(slot);
        let (spanned, remainder) = coordinates.split_at(self.rank());
        let remaining = length(remainder);
        if remaining == 0.0 {
            return 0.0;
        }
        let mut floor = self.solution.negligible(slot);
        if remaining > floor && remaining < CLEAR_REMAINDER * length(&coordinates) {
            floor = floor.max(self.inherited_rounding(spanned));
        }
        remaining / floor
    }

    /// A short column that is the difference of long ones, as a duration is of two times, is known
    /// only to within their rounding.
    fn inherited_rounding(&self, spanned: &[f64]) -> f64 {
        let combination = self.triangle.solve(spanned);
        let term_lengths: f64 = combination
            .iter()
            .zip(&self.lengths)
            .map(|(weight, length)| weight.abs() * length)
            .sum();
        QR_ROUNDING * term_lengths
    }

    fn most_independent_kept_slot(&self) -> usize {
        let (slot, _) = (self.solution.kept.iter())
            .filter(|slot| !self.slots.contains(slot))
            .map(|&slot| (slot, self.independence(slot)))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .expect("the basis is short of the rank");
        slot
    }

    fn push(&mut self, slot: usize) {
        let position = self.rank();
        let mut column = self.coordinates(slot);
        self.lengths.push(length(&column));
        let remainder = column.split_off(position);
        let remaining = length(&remainder);
        let reflector = Reflector::new(remainder, remaining);
        column.push(reflector.diagonal);

        self.slots.push(slot);
        self.reflectors.push(reflector);
        self.triangle.columns.push(column);
        self.triangle.kept.push(position);
        self.triangle.remaining.push(remaining);
    }
}

fn length(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::columns::Augmented;
    use crate::numeric::moments::Problem;
    use crate::numeric::solve::{Rung, least_squares_from};

    const RUNGS: [Rung; 3] = [Rung::CrossProducts, Rung::Qr, Rung::ExtendedQr];
    const A: [f64; 6] = [1.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    const B: [f64; 6] = [0.0, 0.0, 1.0, 1.0, 0.0, 0.0];
    const C: [f64; 6] = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0];
    const X: [f64; 6] = [3.0, 1.0, 4.0, 1.0, 5.0, 9.0];
    const Y: [f64; 6] = [2.0, 7.0, 1.0, 8.0, 2.0, 8.0];

    fn fit(columns: &[&[f64]], intercept: bool, start: Rung) -> Solution {
        let context = Context::default();
        let columns = Augmented::new(None, columns.to_vec(), &context);
        let problem = Problem {
            columns: &columns,
            response: &Y,
            weights: None,
            intercept,
        };
        least_squares_from(&problem, start).unwrap()
    }

    fn reordered(solution: &Solution, reluctant: &[usize]) -> Solution {
        solution
            .leaving_out_first(reluctant, &Context::default())
            .unwrap()
    }

    #[track_caller]
    fn assert_close(actual: &[f64], expected: &[f64]) {
        assert_eq!(actual.len(), expected.len());
        let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-12 * (1.0 + b.abs());
        assert!(
            actual.iter().zip(expected).all(is_close),
            "{actual:?} is not {expected:?}"
        );
    }

    /// An axis of the basis may point either way, so products are compared.
    fn covariance(root: &Matrix) -> Vec<f64> {
        (root * root.transpose()).as_slice().to_vec()
    }

    #[test]
    fn the_result_is_the_fit_without_the_reluctant_column() {
        for rung in RUNGS {
            let old = fit(&[&A, &X, &B, &C], true, rung);
            assert_eq!(old.kept, [0, 1, 2, 3]);
            let new = reordered(&old, &[1]);
            let direct = fit(&[&[0.0; 6], &X, &B, &C], true, rung);
            assert_eq!(new.kept, [0, 2, 3, 4]);
            assert_eq!((new.rss, new.coefficients[1]), (old.rss, 0.0));
            assert_close(&new.coefficients, &direct.coefficients);
            assert_close(&new.linear.coefficients(), &direct.coefficients);
            assert_close(
                &covariance(&new.whitener.matrix()),
                &covariance(&direct.whitener.matrix()),
            );
            assert_close(&covariance(&new.root()), &covariance(&direct.root()));
            let null = [0, 1, 2, 3, 4].map(|slot| new.unshifted_dependence(1).at(slot));
            assert_close(&null, &[1.0, -1.0, 0.0, -1.0, -1.0]);
        }
    }

    #[test]
    fn the_new_basis_is_triangular_and_holds_every_column() {
        let old = fit(&[&A, &X, &B, &C, &X], true, Rung::Qr);
        let new = reordered(&old, &[1]);
        let triangle = new.coordinates.columns(&new.kept);
        let inverse = new.whitener.rows(&new.kept);
        assert_eq!(triangle, triangle.upper_triangle());
        assert_eq!(inverse, inverse.upper_triangle());
        assert!((triangle * inverse).is_identity(1e-14));
        assert_close(
            &covariance(&new.coordinates.matrix().transpose()),
            &covariance(&old.coordinates.matrix().transpose()),
        );
        let null = [0, 1, 2, 3, 4, 5].map(|slot| new.unshifted_dependence(5).at(slot));
        assert_close(&null, &[0.0, 0.0, 1.0, 0.0, 0.0, -1.0]);
    }

    #[test]
    fn only_as_many_reluctant_slots_go_as_must_and_the_last_first() {
        let old = fit(&[&A, &X, &B, &C], true, Rung::Qr);
        assert_eq!(reordered(&old, &[3, 2, 1]).kept, [0, 1, 2, 4]);
        assert_eq!(reordered(&old, &[2]).coefficients, old.coefficients);
        assert_eq!(reordered(&old, &[4]).coefficients, old.coefficients);
        assert_eq!(reordered(&reordered(&old, &[1]), &[3]).kept, [0, 1, 2, 4]);
    }

    #[test]
    fn the_constant_stays_in_or_out() {
        let with = fit(&[&A, &B, &C], true, Rung::Qr);
        assert_eq!(reordered(&with, &[0, 1]).kept, [0, 2, 3]);
        let without = reordered(&fit(&[&A, &B, &C, &[1.0; 6]], false, Rung::Qr), &[1]);
        assert_eq!(without.kept, [2, 3, 4]);
        assert_close(&without.coefficients, &[0.0, 0.0, 0.0, 0.5, 4.5]);
    }

    #[test]
    fn the_rank_stays_when_a_column_falls_under_its_floor() {
        // After the first and third columns, 1e-12 of the second remains.
        let first = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        let second = [1.0, 1e-6, 0.0, 0.0, 0.0, 0.0];
        let third = [0.0, 1.0, 1e-6, 0.0, 0.0, 0.0];
        let old = fit(&[&first, &second, &third, &C, &C], false, Rung::ExtendedQr);
        assert_eq!(reordered(&old, &[2, 4]).kept, [1, 2, 3, 5]);
    }

    #[test]
    fn the_rounding_of_long_columns_does_not_make_their_difference_independent() {
        let start = [3e8, 1e8, 7e8, 2e8, 9e8, 4e8];
        let end: Vec<f64> = start.iter().zip(X).map(|(start, x)| start + x).collect();
        let old = fit(&[&A, &start, &end, &X], true, Rung::ExtendedQr);
        assert_eq!(old.kept, [0, 1, 2, 3]);
        assert_eq!(reordered(&old, &[1]).kept, old.kept);
    }

    #[test]
    fn estimates_outside_the_dependence_keep_their_digits() {
        let near: Vec<f64> = X.iter().zip(B).map(|(x, b)| x + 1e-9 * b).collect();
        let old = fit(&[&C, &C, &X, &near], true, Rung::ExtendedQr);
        let new = reordered(&old, &[1]);
        assert_eq!(new.kept, [0, 2, 3, 4]);
        assert_close(&new.coefficients[3..], &old.coefficients[3..]);
    }
}
