//! A design from which absorbed effects have been taken out.

use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::numeric::absorb::Projection;
use crate::numeric::columns::{Block, Columns, Layout, Picks, blocks, stretches};
use rayon::prelude::*;
use std::ops::Range;

/// Each column keeps its mean, so that the constant of a fit to them is the average group's.
pub struct Demeaned {
    /// For each slot after the constant, without its mean.
    pub(super) residuals: Vec<Vec<f64>>,
    means: Vec<f64>,
    rows: usize,
    layout: Layout,
}

struct View<'a> {
    demeaned: &'a Demeaned,
    context: &'a Context,
}

impl Demeaned {
    pub(super) fn new(residuals: Vec<Vec<f64>>, projections: &[Projection], rows: usize) -> Self {
        let slots = residuals.len() + 1;
        Self {
            residuals,
            means: projections.iter().map(|it| it.mean).collect(),
            rows,
            layout: Layout {
                slots,
                dense: (1..slots).collect(),
                ..Layout::default()
            },
        }
    }

    pub fn columns<'a>(&'a self, context: &'a Context) -> impl Columns + 'a {
        View {
            demeaned: self,
            context,
        }
    }
}

impl Columns for View<'_> {
    fn row_count(&self) -> usize {
        self.demeaned.rows
    }

    fn layout(&self) -> &Layout {
        &self.demeaned.layout
    }

    fn context(&self) -> &Context {
        self.context
    }

    fn write(&self, picks: &Picks, block: &mut Block) -> Result<()> {
        let columns = self.demeaned.residuals.iter().zip(&self.demeaned.means);
        for (out, (residuals, mean)) in block.dense.chunks_mut(block.rows.max(1)).zip(columns) {
            picks.gather_into(residuals, out);
            for value in out {
                *value += mean;
            }
        }
        Ok(())
    }
}

/// Each slot after the constant, whole.
pub(super) fn held_whole(design: &dyn Columns) -> Result<Vec<Vec<f64>>> {
    let rows = design.row_count();
    let slots = design.layout().slots;
    // The effects that are taken out of a column can be half as many as its rows.
    let numbers = 1.5 * rows as f64 * slots as f64;
    require_memory(numbers, "holding the columns before the |")?;
    let mut columns: Vec<Vec<f64>> = (1..slots).map(|_| vec![0.0; rows]).collect();
    let cuts = stretches(rows, 1)?;
    let mut parts: Vec<Vec<&mut [f64]>> = cuts.iter().map(|_| Vec::new()).collect();
    for column in &mut columns {
        for (part, piece) in parts.iter_mut().zip(column.chunks_mut(cuts[0].len())) {
            part.push(piece);
        }
    }
    let written: Vec<Result<()>> = match &mut parts[..] {
        [only] => vec![write_rows(design, &cuts[0], only)],
        several => (several.par_iter_mut().zip(&cuts))
            .map(|(part, rows)| write_rows(design, rows, part))
            .collect(),
    };
    written.into_iter().collect::<Result<()>>()?;
    Ok(columns)
}

fn write_rows(design: &dyn Columns, rows: &Range<usize>, out: &mut [&mut [f64]]) -> Result<()> {
    let layout = design.layout();
    let mut block = Block::default();
    for range in blocks(rows.clone(), layout.block_rows()) {
        let start = range.start - rows.start;
        design.fill(&Picks::Range(range), &mut block)?;
        for (index, &slot) in layout.dense.iter().enumerate() {
            out[slot - 1][start..][..block.rows].copy_from_slice(block.column(index));
        }
        for (row, slot, value) in block.coded().filter(|entry| entry.1 > 0) {
            out[slot - 1][start + row] += value;
        }
    }
    Ok(())
}
