//! Weighted cross-products of a design and its response, whole or by group.

use super::columns::Picks;
use super::kernels::{all_finite, dot, vectorised};
use super::linear::Linear;
use super::matrix::Matrix;
use super::parallel::{blocks, in_parallel, stretches};
use super::product_sums::{ProductSums, Scratch};
use crate::error::Result;
use std::ops::Range;

pub use super::problem::Problem;

#[derive(Clone, Debug)]
pub struct Moments {
    /// Symmetric, one row per slot and a last one for the response, all less `shift`.
    pub cross: Matrix,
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

    /// The sum of one or more parts, which must have the same shift. Sets are merged and never
    /// subtracted, which would cancel digits.
    pub fn merged<'a>(parts: impl IntoIterator<Item = &'a Moments>) -> Self {
        let mut parts = parts.into_iter();
        let mut total = parts.next().expect("at least one part").clone();
        for part in parts {
            assert_eq!(part.shift, total.shift, "moments about different shifts");
            total.cross += &part.cross;
            total.rows += part.rows;
        }
        total
    }

    pub(super) fn of_no_rows(shift: &[f64]) -> Self {
        Self {
            cross: Matrix::zeros(shift.len(), shift.len()),
            shift: shift.to_vec(),
            rows: 0,
        }
    }

    pub(super) fn require_finite(&self) -> Result<()> {
        if !all_finite(self.cross.as_slice()) {
            refuse!("a column's values are too large to square (over 1e150)"; "change its units");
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
        let columns = self.cross.as_slice().chunks(error.len());
        vectorised(
            #[inline(always)]
            || {
                let mut total = 0.0;
                for (column, &weight) in columns.zip(&error) {
                    if weight != 0.0 {
                        total += weight * dot(column, &error);
                    }
                }
                total.max(0.0)
            },
        )
    }
}

/// The moments of each of `count` groups; without `groups`, all rows are in one.
fn accumulate(
    problem: &Problem,
    shift: &[f64],
    groups: Option<&[u32]>,
    count: usize,
) -> Result<Vec<Moments>> {
    let stretches = stretches(problem.columns.row_count(), count * shift.len().pow(2))?;
    let parts = in_parallel(&stretches, |stretch| match groups {
        Some(groups) => sum_by_group(problem, shift, stretch.clone(), groups, count),
        None => Ok(vec![sum_all(problem, shift, stretch.clone())?]),
    })?;
    let mut totals: Vec<Moments> = (0..count).map(|_| Moments::of_no_rows(shift)).collect();
    for part in parts {
        for (sums, total) in part.into_iter().zip(&mut totals) {
            sums.add_to(problem.columns.layout(), &mut total.cross);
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

    #[test]
    #[should_panic(expected = "different shifts")]
    fn moments_about_different_shifts_do_not_merge() {
        let parts = [[0.0, 1.0], [0.0, 2.0]].map(|shift| Moments::of_no_rows(&shift));
        Moments::merged(&parts);
    }
}
