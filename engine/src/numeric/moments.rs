//! Weighted cross-products of a design and its response, whole or by group.

use super::columns::{Layout, Picks};
use super::cross::Cross;
use super::linear::Linear;
use super::merge::{Merge, blended};
use super::parallel::{blocks, in_parallel, stretches};
use super::product_sums::{ProductSums, Scratch};
use crate::context::Context;
use crate::error::Result;
use serde::{Deserialize, Serialize};
use std::ops::Range;

pub use super::problem::{Problem, too_large_to_square};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Moments {
    /// Of the slots and last the response, all less `shift`.
    pub cross: Cross,
    pub shift: Vec<f64>,
    pub rows: usize,
}

impl Moments {
    pub fn of(problem: &Problem) -> Result<Self> {
        Self::shifted(problem, &problem.shift()?)
    }

    pub fn shifted(problem: &Problem, shift: &[f64]) -> Result<Self> {
        Ok(accumulate(problem, shift, None, 1)?.swap_remove(0))
    }

    /// One set of moments for each of `count` groups, from a single pass. All have the same shift,
    /// so they merge.
    pub fn by_group(problem: &Problem, groups: &[u32], count: usize) -> Result<Vec<Self>> {
        accumulate(problem, &problem.shift()?, Some(groups), count)
    }

    /// The sum of one or more parts. Sets are merged and never subtracted, which would cancel digits.
    pub fn merged<'a>(parts: impl IntoIterator<Item = &'a Moments>) -> Self {
        let mut parts = parts.into_iter();
        let mut total = parts.next().expect("at least one part").clone();
        parts.for_each(|part| total.add(part));
        total
    }

    /// Parts with different shifts meet at one in between, so that it stays near the mean.
    fn add(&mut self, other: &Moments) {
        if self.shift == other.shift {
            self.cross += &other.cross;
        } else {
            let weights = [self.weight(), other.weight()];
            let pairs = self.shift.iter().zip(&other.shift);
            let shift: Vec<f64> = pairs.map(|(&a, &b)| blended([a, b], weights)).collect();
            self.cross = self.cross_about(&shift);
            self.cross += &other.cross_about(&shift);
            self.shift = shift;
        }
        self.rows += other.rows;
    }

    fn cross_about(&self, shift: &[f64]) -> Cross {
        let moves: Vec<f64> = self.shift.iter().zip(shift).map(|(a, b)| a - b).collect();
        self.cross.moved(&moves)
    }

    pub(super) fn of_no_rows(layout: &Layout, shift: &[f64]) -> Self {
        Self {
            cross: layout.no_products(),
            shift: shift.to_vec(),
            rows: 0,
        }
    }

    /// Of the constant, these other slots, which ascend, and the response.
    pub fn restricted_to(&self, slots: &[usize]) -> Self {
        let slots = [&[0], slots, &[self.response()]].concat();
        Self {
            cross: self.cross.restricted_to(&slots),
            shift: slots.iter().map(|&slot| self.shift[slot]).collect(),
            rows: self.rows,
        }
    }

    pub(super) fn require_finite(&self) -> Result<()> {
        if !self.cross.is_finite() {
            return Err(too_large_to_square());
        }
        Ok(())
    }

    /// The response's row in `cross`, which is also the number of slots.
    pub fn response(&self) -> usize {
        self.shift.len() - 1
    }

    /// The sum of the rows' weights.
    pub fn weight(&self) -> f64 {
        self.cross[(0, 0)]
    }

    pub fn mean(&self, slot: usize) -> f64 {
        self.shift[slot] + self.cross[(0, slot)] / self.weight()
    }

    /// The sum of products about the means.
    pub fn centred(&self, a: usize, b: usize) -> f64 {
        self.cross[(a, b)] - self.cross[(0, a)] * self.cross[(0, b)] / self.weight()
    }

    /// A column's length before shifting.
    pub fn length(&self, slot: usize) -> f64 {
        (self.centred(slot, slot).max(0.0) + self.weight() * self.mean(slot).powi(2)).sqrt()
    }

    /// The weighted sum of squared errors of a fit on these rows.
    pub fn squared_error(&self, fit: &Linear) -> f64 {
        // The error as a combination of the slots and the response, about this shift.
        let mut error = [&fit.weights[..], &[-1.0]].concat();
        let change_of_shift: f64 = (1..self.response())
            .map(|slot| fit.weights[slot] * (self.shift[slot] - fit.shift[slot]))
            .sum();
        error[0] += change_of_shift - self.shift[self.response()];
        self.cross.quadratic_form(&error).max(0.0)
    }
}

impl Merge for Moments {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.add(&later);
        self.require_finite()
    }
}

/// The moments of each of `count` groups; without `groups`, all rows are in one.
fn accumulate(
    problem: &Problem,
    shift: &[f64],
    groups: Option<&[u32]>,
    count: usize,
) -> Result<Vec<Moments>> {
    let layout = problem.columns.layout();
    let stretches = stretches(problem.columns.row_count(), count * layout.product_count())?;
    let parts = in_parallel(&stretches, |stretch| match groups {
        Some(groups) => sum_by_group(problem, shift, stretch.clone(), groups, count),
        None => Ok(vec![sum_all(problem, shift, stretch.clone())?]),
    })?;
    let mut totals: Vec<Moments> = vec![Moments::of_no_rows(layout, shift); count];
    for part in parts {
        for (sums, total) in part.into_iter().zip(&mut totals) {
            sums.add_to(layout, &mut total.cross);
            total.rows += sums.rows;
        }
    }
    for total in &totals {
        total.require_finite()?;
    }
    Ok(totals)
}

fn sum_all(problem: &Problem, shift: &[f64], stretch: Range<usize>) -> Result<ProductSums> {
    let layout = problem.columns.layout();
    let mut sums = ProductSums::new(layout);
    let mut scratch = Scratch::default();
    for range in blocks(stretch, layout.block_rows()) {
        sums.add_rows(problem, shift, &Picks::Range(range), &mut scratch)?;
    }
    Ok(sums)
}

fn sum_by_group(
    problem: &Problem,
    shift: &[f64],
    stretch: Range<usize>,
    groups: &[u32],
    count: usize,
) -> Result<Vec<ProductSums>> {
    let layout = problem.columns.layout();
    // A window holds about a block per group, so its rows stay cached while the groups take turns.
    let window_rows = layout.block_rows() * count;
    // A group with a little more than its share of a window still goes in one block.
    let max_block_rows = layout.block_rows() * 3 / 2;
    let mut by_group: Vec<ProductSums> = (0..count).map(|_| ProductSums::new(layout)).collect();
    let mut members = vec![Vec::new(); count];
    let mut scratch = Scratch::default();
    for window in blocks(stretch, window_rows) {
        for row in window {
            members[groups[row] as usize].push(row as u32);
        }
        for (sums, rows) in by_group.iter_mut().zip(&mut members) {
            for part in rows.chunks(max_block_rows) {
                sums.add_rows(problem, shift, &Picks::List(part), &mut scratch)?;
            }
            rows.clear();
        }
    }
    Ok(by_group)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::columns::Augmented;

    fn moments(x: &[f64], y: &[f64]) -> Moments {
        let context = Context::default();
        let columns = Augmented::new(None, vec![x], &context);
        let problem = Problem {
            columns: &columns,
            response: y,
            weights: None,
            intercept: true,
        };
        Moments::of(&problem).unwrap()
    }

    #[test]
    fn parts_about_different_shifts_merge_without_losing_digits() {
        let x = [1.0, 2.0, 6.0, 11.0].map(|value| value + 1e12);
        let y = [7.0; 4];
        let merged = Moments::merged(&[moments(&x[..2], &y[..2]), moments(&x[2..], &y[2..])]);
        assert_eq!((merged.rows, merged.mean(1)), (4, 1e12 + 5.0));
        assert_eq!((merged.centred(1, 1), merged.cross[(2, 2)]), (62.0, 0.0));
    }
}
