//! The weighted cross-products of [Z X y], after which no row is read again.
//!
//! X is in the orthonormal basis of its least-squares fit and y is that fit's residual, so neither
//! collinearity nor a large mean costs digits later.

use super::pattern::Pattern;
use super::random_design::Grouping;
use crate::context::require_memory;
use crate::error::Result;
use crate::numeric::columns::{Block, Picks, blocks};
use crate::numeric::kernels::sum_of_squares;
use crate::numeric::linear::SparseRow;
use crate::numeric::matrix::{Matrix, column_of, product_in_steps};
use crate::numeric::moments::Problem;
use crate::numeric::solve::Solution;

/// The values of the pattern's panels.
pub fn cross_products(
    problem: &Problem,
    ordinary: &Solution,
    groupings: &[Grouping],
    pattern: &Pattern,
) -> Result<Vec<f64>> {
    let trailing = pattern.trailing();
    let with_fixed = 2.0 * pattern.effects() as f64 * (ordinary.slots() + 1) as f64;
    // The criterion is evaluated on a copy, and by several threads at once.
    let copies = (rayon::current_num_threads() + 1) as f64;
    let numbers = copies * trailing.end() as f64 + with_fixed;
    require_memory(numbers, "the random effects")?;

    let mut values = vec![0.0; trailing.end()];
    for first in 0..groupings.len() {
        for second in first..groupings.len() {
            problem.columns.context().checkpoint()?;
            add_pair(problem, groupings, (first, second), pattern, &mut values);
        }
    }

    let mut residuals = ordinary.linear.apply(problem.columns)?;
    for (fitted, response) in residuals.iter_mut().zip(problem.response) {
        *fitted = response - *fitted;
    }
    let products = trailing_products(problem, ordinary, &residuals, groupings, pattern)?;
    for panel in (0..groupings.len()).flat_map(|grouping| pattern.levels(grouping)) {
        let stored = values[panel.offset..panel.end()].chunks_mut(panel.height());
        for (column, stored) in panel.columns().zip(stored) {
            stored[panel.height() - trailing.width..].copy_from_slice(column_of(&products, column));
        }
    }

    let rank = ordinary.rank();
    let mut corner = Matrix::identity(rank + 1, rank + 1);
    corner
        .row_mut(rank)
        .tr_copy_from(&products.column(pattern.effects()));
    corner[(rank, rank)] = sum_of_squares(&residuals, problem.weights);
    values[trailing.offset..].copy_from_slice(corner.as_slice());
    Ok(values)
}

/// Adds the products of one grouping's columns with its own, or with a later one's.
fn add_pair(
    problem: &Problem,
    groupings: &[Grouping],
    (first, second): (usize, usize),
    pattern: &Pattern,
    values: &mut [f64],
) {
    let (panels, others) = (pattern.levels(first), pattern.levels(second));
    let codes = groupings[first].codes.iter().zip(groupings[second].codes);
    for (row, (&level, &other)) in codes.enumerate() {
        let panel = &panels[level as usize];
        let mut place = panel.offset;
        if second != first {
            place += pattern.position(panel, others[other as usize].first_column);
        }
        let weight = problem.weights.map_or(1.0, |weights| weights[row]);
        for left in &groupings[first].columns {
            for (sum, right) in values[place..].iter_mut().zip(&groupings[second].columns) {
                *sum += weight * left[row] * right[row];
            }
            place += panel.height();
        }
    }
}

/// [X y]ᵀW times each column of Z, and last times y, which rounding leaves not quite orthogonal to X.
fn trailing_products(
    problem: &Problem,
    ordinary: &Solution,
    residuals: &[f64],
    groupings: &[Grouping],
    pattern: &Pattern,
) -> Result<Matrix> {
    let slots = ordinary.slots();
    let height = slots + 1;
    let mut sums = vec![0.0; height * (pattern.effects() + 1)];
    let layout = problem.columns.layout();
    let (mut block, mut fixed) = (Block::default(), SparseRow::default());
    for range in blocks(0..residuals.len(), layout.block_rows()) {
        problem
            .columns
            .fill(&Picks::Range(range.clone()), &mut block)?;
        for (place, row) in range.enumerate() {
            fixed.read(layout, &block, &ordinary.linear.shift, place);
            let weight = problem.weights.map_or(1.0, |weights| weights[row]);
            let mut add = |column: usize, value: f64| {
                let sums = &mut sums[column * height..][..height];
                for &(slot, entry) in fixed.entries.iter().chain(&[(slots, residuals[row])]) {
                    sums[slot] += weight * value * entry;
                }
            };
            for (position, grouping) in groupings.iter().enumerate() {
                let panel = &pattern.levels(position)[grouping.codes[row] as usize];
                for (column, values) in panel.columns().zip(&grouping.columns) {
                    add(column, values[row]);
                }
            }
            add(pattern.effects(), residuals[row]);
        }
    }
    let rank = ordinary.rank();
    let mut whitener = ordinary
        .whitener
        .matrix()
        .transpose()
        .resize(rank + 1, height, 0.0);
    whitener[(rank, slots)] = 1.0;
    let sums = Matrix::from_vec(height, pattern.effects() + 1, sums);
    product_in_steps(&whitener, &sums, problem.columns.context())
}
