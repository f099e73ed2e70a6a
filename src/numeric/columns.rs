//! A design matrix that is never held whole, but filled one block of rows at a time.
//!
//! Columns are numbered by *slot*. Slot 0 is always the constant, whether or not a model uses it.

use super::{Matrix, Quad};
use crate::context::{checkpoint, require_memory};
use crate::error::Result;
use rayon::prelude::*;
use std::ops::Range;

/// Positions among a design's rows.
#[derive(Clone, Debug)]
pub enum Picks<'a> {
    Range(Range<usize>),
    List(&'a [u32]),
}

impl Picks<'_> {
    pub fn len(&self) -> usize {
        match self {
            Picks::Range(range) => range.len(),
            Picks::List(positions) => positions.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn gather_into(&self, values: &[f64], out: &mut [f64]) {
        match self {
            Picks::Range(range) => out[..range.len()].copy_from_slice(&values[range.clone()]),
            Picks::List(positions) => out
                .iter_mut()
                .zip(*positions)
                .for_each(|(to, &from)| *to = values[from as usize]),
        }
    }

    pub fn gather(&self, values: &[f64]) -> Vec<f64> {
        let mut out = vec![0.0; self.len()];
        self.gather_into(values, &mut out);
        out
    }
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The number of slots, the constant included.
    pub slots: usize,
    /// The slot of each dense column.
    pub dense: Vec<usize>,
    /// The number of coded strips. A strip has one entry per row, in a slot that varies by row: a factor of many levels.
    pub strips: usize,
}

impl Layout {
    /// Sized to stay in the second-level cache, and off powers of two, which alias in the first.
    pub fn block_rows(&self) -> usize {
        if self.dense.len() <= 48 { 504 } else { 248 }
    }
}

/// Some rows of a design. Each column and each strip is `rows` long.
#[derive(Default)]
pub struct Block {
    pub rows: usize,
    pub dense: Vec<f64>,
    pub strip_slots: Vec<u32>,
    pub strip_values: Vec<f64>,
}

impl Block {
    pub fn column(&self, index: usize) -> &[f64] {
        &self.dense[index * self.rows..][..self.rows]
    }

    /// The coded entries as (row, slot, value).
    pub fn coded(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        let entries = self.strip_slots.iter().zip(&self.strip_values);
        (0..self.rows)
            .cycle()
            .zip(entries)
            .map(|(row, (&slot, &value))| (row, slot as usize, value))
    }
}

pub trait Columns: Sync {
    fn row_count(&self) -> usize;

    fn layout(&self) -> &Layout;

    /// Writes into a block that is already of the right size.
    fn write(&self, picks: &Picks, block: &mut Block) -> Result<()>;

    /// The dense columns in extended precision, where that is more than [`Columns::write`] gives.
    fn extended(&self, _picks: &Picks) -> Result<Option<Vec<Quad>>> {
        Ok(None)
    }

    fn fill(&self, picks: &Picks, block: &mut Block) -> Result<()> {
        checkpoint()?;
        let (rows, layout) = (picks.len(), self.layout());
        block.rows = rows;
        block.dense.resize(rows * layout.dense.len(), 0.0);
        block.strip_slots.resize(rows * layout.strips, 0);
        block.strip_values.resize(rows * layout.strips, 0.0);
        self.write(picks, block)
    }

    /// The picked rows with one column per slot, less `shift` (empty for none).
    fn matrix(&self, picks: &Picks, shift: &[f64]) -> Result<Matrix> {
        let mut block = Block::default();
        self.fill(picks, &mut block)?;
        let mut matrix = Matrix::zeros(block.rows, self.layout().slots);
        matrix.column_mut(0).fill(1.0);
        for (index, &slot) in self.layout().dense.iter().enumerate() {
            matrix.column_mut(slot).copy_from_slice(block.column(index));
            matrix
                .column_mut(slot)
                .add_scalar_mut(-shift.get(slot).unwrap_or(&0.0));
        }
        for (row, slot, value) in block.coded() {
            matrix[(row, slot)] = value;
        }
        Ok(matrix)
    }

    /// All rows, without the constant, for the estimators that need them at once.
    fn whole(&self) -> Result<Matrix> {
        let (rows, width) = (self.row_count(), self.layout().slots - 1);
        require_memory(2.0 * rows as f64 * width as f64, "the design matrix")?;
        let mut whole = Matrix::zeros(rows, width);
        for range in blocks(0..rows, self.layout().block_rows()) {
            let part = self.matrix(&Picks::Range(range.clone()), &[])?;
            whole
                .rows_mut(range.start, range.len())
                .copy_from(&part.columns(1, width));
        }
        Ok(whole)
    }
}

pub fn blocks(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone()
        .step_by(size)
        .map(move |start| start..rows.end.min(start + size))
}

/// Cuts the rows into stretches for threads to share. The cut depends on the data alone, and results are merged in
/// order, so they are the same for any number of threads. Each stretch holds `accumulator` numbers meanwhile.
pub fn stretches(rows: usize, accumulator: usize) -> Result<Vec<Range<usize>>> {
    const SHORTEST: usize = 4032;
    const BUDGET: usize = 4_000_000;
    let count = (rows / SHORTEST).clamp(1, (BUDGET / accumulator.max(1)).clamp(2, 16));
    let count = 1 << count.ilog2();
    require_memory((count + 4) as f64 * accumulator as f64, "this fit")?;
    Ok(blocks(0..rows, rows.div_ceil(count).max(1)).collect())
}

/// Maps in parallel, in order. One item stays on this thread, so that small jobs wake no other.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync + Send,
) -> Result<Vec<R>> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    // Collected first, so that the error reported is the first in order and not the first in time.
    items
        .par_iter()
        .map(work)
        .collect::<Vec<_>>()
        .into_iter()
        .collect()
}

/// One number per row, worked out block by block.
pub fn per_row(
    columns: &dyn Columns,
    work: impl Fn(Picks, &mut Block, &mut [f64]) -> Result<()> + Sync,
) -> Result<Vec<f64>> {
    let size = columns.layout().block_rows();
    let mut out = vec![0.0; columns.row_count()];
    let run = |block: &mut Block, (index, out): (usize, &mut [f64])| {
        work(
            Picks::Range(index * size..index * size + out.len()),
            block,
            out,
        )
    };
    if out.len() <= 4 * size {
        let mut block = Block::default();
        out.chunks_mut(size)
            .enumerate()
            .try_for_each(|part| run(&mut block, part))?;
    } else {
        out.par_chunks_mut(size)
            .enumerate()
            .try_for_each_init(Block::default, run)?;
    }
    Ok(out)
}

/// A design, or none, with more dense columns after it: the auxiliary regressions of diagnostic tests.
pub struct Augmented<'a> {
    base: Option<&'a dyn Columns>,
    extra: Vec<&'a [f64]>,
    layout: Layout,
}

impl<'a> Augmented<'a> {
    pub fn new(base: Option<&'a dyn Columns>, extra: Vec<&'a [f64]>) -> Self {
        let mut layout = base.map_or(
            Layout {
                slots: 1,
                ..Layout::default()
            },
            |base| base.layout().clone(),
        );
        layout
            .dense
            .extend(layout.slots..layout.slots + extra.len());
        layout.slots += extra.len();
        Self {
            base,
            extra,
            layout,
        }
    }
}

impl Columns for Augmented<'_> {
    fn row_count(&self) -> usize {
        self.base.map_or_else(
            || self.extra.first().map_or(0, |column| column.len()),
            Columns::row_count,
        )
    }

    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn write(&self, picks: &Picks, block: &mut Block) -> Result<()> {
        self.base.map_or(Ok(()), |base| base.write(picks, block))?;
        let first = self.layout.dense.len() - self.extra.len();
        for (index, column) in self.extra.iter().enumerate() {
            picks.gather_into(column, &mut block.dense[(first + index) * block.rows..]);
        }
        Ok(())
    }
}
