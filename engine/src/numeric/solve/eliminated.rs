//! The orthonormal basis in which a wide factor's levels come first.
//!
//! Each level has axes that span its block of slots, and the border axes span what all the levels
//! leave of the other slots. A row then has coordinates only along its own level's axes and the
//! border's, so a leverage or a variance takes a few products.

use super::compact::CompactTriangle;
use super::compact_factoring::Product;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::bordered::LevelVector;
use crate::numeric::columns::{Block, Columns, Picks, per_row};
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::level_blocks::LevelBlocks;
use crate::numeric::linear::{SparseRow, squared_lengths};
use crate::numeric::matrix::{Matrix, column_of};
use crate::numeric::parallel::in_parallel;
use crate::numeric::real::Real;
use crate::numeric::triangular::{Triangle, padded};
use serde::{Deserialize, Serialize};

/// The whitener of that basis.
#[derive(Debug, Serialize, Deserialize)]
pub struct LevelsEliminated {
    pub level_axes: usize,
    /// By slot, its row along the level axes; empty unless it is a level's, and kept.
    pub own: Vec<LevelVector>,
    /// Each slot's row along the border axes, as a column.
    pub border: Matrix,
}

impl LevelsEliminated {
    /// Along the border, a level's row is minus its means of the other slots times their rows.
    pub(super) fn new<T: Real>(
        triangle: &CompactTriangle<T>,
        slots: usize,
        levels: &LevelBlocks,
        product: &impl Product<T>,
        context: &Context,
    ) -> Result<Self> {
        let zero = T::from(0.0);
        let of_border = rows_of_border(triangle, context)?;
        let mut own = vec![LevelVector::default(); slots];
        let mut border = vec![Vec::new(); slots];
        let mut first_axis = 0;
        for block in levels.blocks() {
            context.checkpoint()?;
            let is_kept = |slot: &&usize| triangle.columns[**slot].diagonal.rounded() > 0.0;
            let kept = Vec::from_iter(block.iter().filter(is_kept).copied());
            for (position, &slot) in kept.iter().enumerate() {
                let values = vec![0.0; kept.len()];
                own[slot] = LevelVector { first_axis, values };
                border[slot] = vec![zero; of_border.len()];

                let earlier = triangle.columns[slot].earlier();
                let with = |other| triangle.own_product((slot, earlier), other, product);
                let square = with(slot);
                let mut row = vec![zero; of_border.len()];
                for (other, others_row) in &of_border {
                    T::add_scaled(&mut row, zero - with(*other) / square, others_row);
                }
                let multiples = earlier.iter().map(|it| it.1).chain([T::from(1.0)]);
                for (&member, multiple) in kept.iter().zip(multiples) {
                    own[member].values[position] = (multiple / square.root()).rounded();
                    T::add_scaled(&mut border[member], multiple, &row);
                }
            }
            first_axis += kept.len();
        }
        let border_axes = of_border.len();
        for (slot, row) in of_border {
            border[slot] = row;
        }
        Ok(Self {
            level_axes: first_axis,
            own,
            border: padded(&border, border_axes),
        })
    }

    pub fn border_axes(&self) -> usize {
        self.border.nrows()
    }

    pub fn rank(&self) -> usize {
        self.level_axes + self.border_axes()
    }

    /// A slot's row along the border axes.
    pub fn border_row(&self, slot: usize) -> &[f64] {
        column_of(&self.border, slot)
    }

    /// As `Whitener::whiten`.
    pub fn whiten(&self, row: &[f64]) -> Vec<f64> {
        let mut coordinates = vec![0.0; self.rank()];
        let values = row.iter().zip(&self.own).enumerate();
        for (slot, (&value, own)) in values.filter(|(_, (value, _))| **value != 0.0) {
            own.add_to(&mut coordinates, value);
            add_scaled(
                &mut coordinates[self.level_axes..],
                value,
                self.border_row(slot),
            );
        }
        coordinates
    }

    /// As `Whitener::combination`.
    pub fn combination(&self, coordinates: &[f64]) -> Vec<f64> {
        let border = &coordinates[self.level_axes..];
        let weight = |(slot, own): (usize, &LevelVector)| {
            own.dot(coordinates) + dot(self.border_row(slot), border)
        };
        self.own.iter().enumerate().map(weight).collect()
    }

    /// As `Whitener::row_squares`.
    pub fn row_squares(&self) -> Vec<f64> {
        let square = |(slot, own): (usize, &LevelVector)| {
            dot(&own.values, &own.values) + dot(self.border_row(slot), self.border_row(slot))
        };
        self.own.iter().enumerate().map(square).collect()
    }

    /// As `Whitener::squared_lengths`.
    pub fn squared_lengths(&self, columns: &dyn Columns, shift: &[f64]) -> Result<Vec<f64>> {
        let mut lengths = per_row(columns, |picks, block, out| {
            columns.fill(&picks, block)?;
            let mut level = LevelVector::default();
            for (row, length) in out.iter_mut().enumerate() {
                self.along_level(block, row, &mut level);
                *length = dot(&level.values, &level.values);
            }
            Ok(())
        })?;
        let of_border = squared_lengths(columns, shift, &self.border.transpose())?;
        add_scaled(&mut lengths, 1.0, &of_border);
        Ok(lengths)
    }

    /// Visits each picked row with its place among them, and its coordinates along its level's axes
    /// and the border's.
    pub fn visit_rows(
        &self,
        columns: &dyn Columns,
        shift: &[f64],
        picks: &Picks,
        mut visit: impl FnMut(usize, &LevelVector, &[f64]),
    ) -> Result<()> {
        let mut block = Block::default();
        columns.fill(picks, &mut block)?;
        let (mut level, mut entries) = (LevelVector::default(), SparseRow::default());
        for row in 0..block.rows {
            self.along_level(&block, row, &mut level);
            entries.read(columns.layout(), &block, shift, row);
            visit(row, &level, entries.coordinates(&self.border));
        }
        Ok(())
    }

    fn along_level(&self, block: &Block, row: usize, out: &mut LevelVector) {
        out.values.clear();
        for (slot, value) in block.coded_in(row) {
            let own = &self.own[slot];
            // A row at a baseline has an entry of zero in some other level's slot.
            if value != 0.0 && !own.values.is_empty() {
                out.first_axis = own.first_axis;
                out.values.resize(own.values.len(), 0.0);
                add_scaled(&mut out.values, value, &own.values);
            }
        }
    }
}

/// Each kept slot of the border, with its row of the triangle's whitener in a basis of those rows.
fn rows_of_border<T: Real>(
    triangle: &CompactTriangle<T>,
    context: &Context,
) -> Result<Vec<(usize, Vec<T>)>> {
    let rank = triangle.kept.len();
    let axes = Vec::from_iter((0..rank).filter(|&axis| triangle.column_at(axis).own.is_none()));
    let rows = in_parallel(&axes, |&axis| {
        context.checkpoint()?;
        let mut row = T::unit(axis, rank);
        triangle.substitute(&mut row);
        Ok(row)
    })?;
    let rows = Triangle::from_columns(rows, &vec![0.0; axes.len()], context)?.columns;
    Ok(axes
        .iter()
        .map(|&axis| triangle.kept[axis])
        .zip(rows)
        .collect())
}
