//! A least-squares problem whose weights and response follow from a linear function of its own
//! columns. One pass over the rows gives the function, the problem and its moments.

use super::columns::{Columns, Picks};
use super::kernels::vectorised;
use super::linear::Linear;
use super::moments::Moments;
use super::parallel::{blocks, stretches};
use super::product_sums::{ProductSums, Scratch};
use crate::error::Result;
use rayon::prelude::*;
use std::ops::Range;

/// Some consecutive rows' parts of three lists.
pub struct RowsMut<'a> {
    pub range: Range<usize>,
    /// Of the linear function.
    pub values: &'a mut [f64],
    pub weights: &'a mut [f64],
    pub response: &'a mut [f64],
}

impl RowsMut<'_> {
    pub fn chunks(&mut self, size: usize) -> impl Iterator<Item = RowsMut<'_>> {
        let lists = self
            .weights
            .chunks_mut(size)
            .zip(self.response.chunks_mut(size));
        let ranges = blocks(self.range.clone(), size).zip(self.values.chunks_mut(size));
        ranges
            .zip(lists)
            .map(|((range, values), (weights, response))| RowsMut {
                range,
                values,
                weights,
                response,
            })
    }
}

/// For each block of `all` the rows, writes the values of `linear`, has `weigh` write the weights
/// and the response, and sums their products about `shift`. What `weigh` gives is kept, in order.
pub fn reweigh<T: Send>(
    columns: &dyn Columns,
    linear: &Linear,
    shift: &[f64],
    mut all: RowsMut,
    weigh: impl Fn(&mut RowsMut) -> T + Sync,
) -> Result<(Moments, Vec<T>)> {
    let layout = columns.layout();
    let constant = linear.constant_term(layout);
    let sum_stretch = |stretch: &mut RowsMut| {
        let mut sums = ProductSums::new(layout);
        let mut scratch = Scratch::default();
        let mut results = Vec::new();
        for mut rows in stretch.chunks(layout.block_rows()) {
            columns.fill(&Picks::Range(rows.range.clone()), &mut scratch.block)?;
            rows.values.fill(constant);
            vectorised(
                #[inline(always)]
                || linear.add_terms(layout, &scratch.block, rows.values),
            );
            results.push(weigh(&mut rows));
            let whole = Picks::Range(0..rows.range.len());
            scratch.weigh(layout, shift, rows.response, Some(rows.weights), &whole);
            sums.add_weighed(layout, &mut scratch);
        }
        Ok((sums, results))
    };
    let cuts = stretches(columns.row_count(), layout.product_count())?;
    let mut stretches: Vec<RowsMut> = all.chunks(cuts.first().map_or(1, Range::len)).collect();
    let parts: Vec<Result<_>> = match &mut stretches[..] {
        [only] => vec![sum_stretch(only)],
        several => several.par_iter_mut().map(sum_stretch).collect(),
    };
    let mut moments = Moments::of_no_rows(layout, shift);
    let mut results = Vec::new();
    for part in parts {
        let (sums, own) = part?;
        sums.add_to(layout, &mut moments.cross);
        moments.rows += sums.rows;
        results.extend(own);
    }
    Ok((moments, results))
}
