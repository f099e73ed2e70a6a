//! A design times its coefficients, and weighted sums of its rows, a block at a time.

use crate::error::Result;
use crate::formula::Design;
use crate::numeric::columns::{Block, Columns, Picks, blocks, in_parallel, stretches};
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::linear::Linear;
use crate::numeric::sparse::SparseVector;
use std::ops::Range;

/// What an excerpt's columns and offsets add to each row's linear predictor.
pub(super) fn contribution(excerpt: &Design, coefficients: &Linear) -> Result<Vec<f64>> {
    let mut without_constant = Linear {
        weights: coefficients.weights.clone(),
        shift: vec![0.0; coefficients.weights.len()],
    };
    without_constant.weights[0] = 0.0;
    let mut values = without_constant.apply(excerpt)?;
    if let Some(offset) = excerpt.offset()? {
        add_scaled(&mut values, 1.0, &offset);
    }
    Ok(values)
}

/// For each list of weights, the weighted sum of the design's rows in `range`, by slot.
pub(super) fn weighted_rows(
    design: &Design,
    range: &Range<usize>,
    weights: &[&[f64]],
) -> Result<Vec<SparseVector>> {
    let slots = design.layout().slots;
    let parts = stretches(range.len(), weights.len() * slots)?;
    let sums = in_parallel(&parts, |part| {
        let rows = range.start + part.start..range.start + part.end;
        sum_stretch(design, rows, weights)
    })?;
    let total = |index: usize| {
        sums.iter()
            .flat_map(move |it| it[index].entries())
            .collect()
    };
    Ok((0..weights.len()).map(total).collect())
}

fn sum_stretch(
    design: &Design,
    rows: Range<usize>,
    weights: &[&[f64]],
) -> Result<Vec<SparseVector>> {
    let layout = design.layout();
    let mut sums = vec![vec![0.0; layout.slots]; weights.len()];
    let mut block = Block::default();
    let ones = vec![1.0; layout.block_rows().min(rows.len())];
    for range in blocks(rows, layout.block_rows()) {
        design.fill(&Picks::Range(range.clone()), &mut block)?;
        for (sum, weights) in sums.iter_mut().zip(weights) {
            let weights = &weights[range.clone()];
            sum[0] += dot(&ones, weights);
            for (index, &slot) in layout.dense.iter().enumerate() {
                sum[slot] += dot(block.column(index), weights);
            }
            for (row, slot, value) in block.coded() {
                sum[slot] += weights[row] * value;
            }
        }
    }
    Ok(sums.iter().map(|it| SparseVector::of_dense(it)).collect())
}
