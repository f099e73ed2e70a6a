//! A design matrix that is never held whole, but filled one block of rows at a time.
//!
//! Columns are numbered by *slot*. Slot 0 is always the constant, whether or not a model uses it.

use super::cross::Cross;
use super::kernels::vectorised;
use super::level_blocks::LevelBlocks;
use super::matrix::Matrix;
use crate::context::{Context, require_memory};
use crate::error::Result;
use qd::Quad;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;

pub use super::parallel::{blocks, count_where, in_parallel, in_turn_if, stretches};

/// Blocks are sized to stay in the second-level cache, and off powers of two, which alias in the
/// first.
pub(super) const NARROW_BLOCK_ROWS: usize = 504;
const WIDE_BLOCK_ROWS: usize = 248;
/// With this many dense columns, the taller block takes about 200 kB.
const MAX_NARROW_COLUMNS: usize = 48;
/// So few blocks take less time than waking other threads.
const MAX_SERIAL_BLOCKS: usize = 4;

/// Where the slots of a range lie in a list of slots that ascend.
pub fn places_among(slots: &[usize], range: &Range<usize>) -> Range<usize> {
    let place = |slot: usize| slots.partition_point(|&other| other < slot);
    place(range.start)..place(range.end)
}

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

    /// Copies the picked values to the start of `out`.
    #[inline]
    pub fn gather_into(&self, values: &[f64], out: &mut [f64]) {
        match self {
            Picks::Range(range) => out[..range.len()].copy_from_slice(&values[range.clone()]),
            Picks::List(positions) => {
                for (picked, &position) in out.iter_mut().zip(*positions) {
                    *picked = values[position as usize];
                }
            }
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
    /// The number of coded strips. A strip has one entry per row, in a slot that varies by row: a
    /// factor of many levels.
    pub strips: usize,
    /// Those of a wide factor, where eliminating them saves time.
    pub levels: Arc<LevelBlocks>,
}

impl Layout {
    /// The cross-products of no rows, with a last slot for the response.
    pub fn no_products(&self) -> Cross {
        Cross::zeros(self.slots + 1, self.levels.clone())
    }

    /// About the numbers that those take.
    pub fn product_count(&self) -> usize {
        let border = self.slots + 1 - self.levels.slot_count();
        (self.slots + 1) * (border + self.levels.widest())
    }

    pub fn block_rows(&self) -> usize {
        if self.dense.len() <= MAX_NARROW_COLUMNS {
            NARROW_BLOCK_ROWS
        } else {
            WIDE_BLOCK_ROWS
        }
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

    /// Shifts the dense columns, which have these slots. `shift` is by slot, or empty for none.
    pub fn take_off(&mut self, slots: &[usize], shift: &[f64]) {
        vectorised(
            #[inline(always)]
            || {
                for (column, &slot) in self.dense.chunks_mut(self.rows).zip(slots) {
                    let shift = *shift.get(slot).unwrap_or(&0.0);
                    column.iter_mut().for_each(|value| *value -= shift);
                }
            },
        );
    }

    /// The coded entries as (row, slot, value).
    pub fn coded(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        let entries = self.strip_slots.iter().zip(&self.strip_values);
        (0..self.rows)
            .cycle()
            .zip(entries)
            .map(|(row, (&slot, &value))| (row, slot as usize, value))
    }

    /// One row's, as (slot, value).
    pub fn coded_in(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        let places = (row..self.strip_slots.len()).step_by(self.rows);
        places.map(|at| (self.strip_slots[at] as usize, self.strip_values[at]))
    }
}

pub trait Columns: Sync {
    fn row_count(&self) -> usize;

    fn layout(&self) -> &Layout;

    /// What work on these columns reports its progress to, and is interrupted by.
    fn context(&self) -> &Context;

    /// Writes into a block that is already of the right size.
    fn write(&self, picks: &Picks, block: &mut Block) -> Result<()>;

    /// The dense columns in extended precision, where that is more than [`Columns::write`] gives.
    fn extended(&self, _picks: &Picks) -> Result<Option<Vec<Quad>>> {
        Ok(None)
    }

    /// Sizes the block for the picked rows, and writes them.
    fn fill(&self, picks: &Picks, block: &mut Block) -> Result<()> {
        self.context().checkpoint()?;
        let rows = picks.len();
        let layout = self.layout();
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
            let mut column = matrix.column_mut(slot);
            column.copy_from_slice(block.column(index));
            column.add_scalar_mut(-shift.get(slot).unwrap_or(&0.0));
        }
        for (row, slot, value) in block.coded() {
            matrix[(row, slot)] = value;
        }
        Ok(matrix)
    }

    /// All rows, without the constant, for the estimators that need them at once.
    fn whole(&self) -> Result<Matrix> {
        let rows = self.row_count();
        let width = self.layout().slots - 1;
        require_memory(2.0 * rows as f64 * width as f64, "the design matrix")?;
        let mut whole = Matrix::zeros(rows, width);
        let mut block = Block::default();
        for range in blocks(0..rows, self.layout().block_rows()) {
            self.fill(&Picks::Range(range.clone()), &mut block)?;
            for (index, &slot) in self.layout().dense.iter().enumerate() {
                let column = &mut whole.as_mut_slice()[(slot - 1) * rows..];
                column[range.clone()].copy_from_slice(block.column(index));
            }
            for (row, slot, value) in block.coded() {
                whole[(range.start + row, slot - 1)] = value;
            }
        }
        Ok(whole)
    }
}

/// One number per row. `work` gets a block's rows, a block to fill, and their part of the result.
pub fn per_row(
    columns: &dyn Columns,
    work: impl Fn(Picks, &mut Block, &mut [f64]) -> Result<()> + Sync,
) -> Result<Vec<f64>> {
    let block_rows = columns.layout().block_rows();
    let run = |block: &mut Block, (index, part): (usize, &mut [f64])| {
        let start = index * block_rows;
        work(Picks::Range(start..start + part.len()), block, part)
    };
    let mut out = vec![0.0; columns.row_count()];
    if out.len() <= MAX_SERIAL_BLOCKS * block_rows {
        let mut block = Block::default();
        for part in out.chunks_mut(block_rows).enumerate() {
            run(&mut block, part)?;
        }
    } else {
        out.par_chunks_mut(block_rows)
            .enumerate()
            .try_for_each_init(Block::default, run)?;
    }
    Ok(out)
}

/// A design, or none, with more dense columns after it: the auxiliary regressions of diagnostic
/// tests.
pub struct Augmented<'a> {
    base: Option<&'a dyn Columns>,
    extra: Vec<&'a [f64]>,
    layout: Layout,
    context: &'a Context,
}

impl<'a> Augmented<'a> {
    pub fn new(base: Option<&'a dyn Columns>, extra: Vec<&'a [f64]>, context: &'a Context) -> Self {
        let mut layout = match base {
            Some(base) => base.layout().clone(),
            None => Layout {
                slots: 1,
                ..Layout::default()
            },
        };
        let extra_slots = layout.slots..layout.slots + extra.len();
        layout.slots = extra_slots.end;
        layout.dense.extend(extra_slots);
        Self {
            base,
            extra,
            layout,
            context,
        }
    }
}

impl Columns for Augmented<'_> {
    fn row_count(&self) -> usize {
        match self.base {
            Some(base) => base.row_count(),
            None => self.extra.first().map_or(0, |column| column.len()),
        }
    }

    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn context(&self) -> &Context {
        self.context
    }

    fn write(&self, picks: &Picks, block: &mut Block) -> Result<()> {
        if let Some(base) = self.base {
            base.write(picks, block)?;
        }
        let first = self.layout.dense.len() - self.extra.len();
        for (index, column) in self.extra.iter().enumerate() {
            picks.gather_into(column, &mut block.dense[(first + index) * block.rows..]);
        }
        Ok(())
    }
}
