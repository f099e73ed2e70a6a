//! The parameters in which the solvers work. Dependent columns are left out, the dense ones are made
//! orthonormal, and the coded ones get unit length, so that one set of tolerances suits any units.

use super::program::Program;
use crate::context::require_memory;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::columns::{Block, Columns, Picks};
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::linear::Linear;
use crate::numeric::solve::Solution;
use crate::numeric::sparse::Entry;
use crate::numeric::triangular::Triangle;
use std::collections::BTreeSet;

/// The lists that the interior-point method holds for each row.
const WORKING_LISTS: usize = 16;
/// The basis's inverse and its successor, or the normal equations and their factor.
const WORKING_SQUARES: usize = 3;
/// A band's merged rows are at every level, so it rules out eliminating them. With more rows to a
/// level than this, the band saves more.
const MOST_ROWS_PER_ELIMINATED_LEVEL: usize = 800;

pub struct Coordinates {
    /// The kept slots that are dense, the constant first.
    dense_slots: Vec<usize>,
    /// Each dense parameter's column, as a combination of the first of those slots.
    combinations: Vec<Vec<f64>>,
    /// By slot, the parameter of a kept coded column, and its scale.
    coded: Vec<Option<Entry>>,
    pub shift: Vec<f64>,
    pub width: usize,
    /// As a `Program`'s.
    pub first_level: usize,
}

impl Coordinates {
    pub fn new(design: &dyn Columns, least_squares: &Solution) -> Result<Self> {
        let is_dense = |slot: &usize| *slot == 0 || design.layout().dense.contains(slot);
        let (dense_slots, mut coded_slots): (Vec<usize>, Vec<usize>) =
            least_squares.kept.iter().copied().partition(is_dense);
        let column = |&slot: &usize| least_squares.coordinates.of_slot(slot);
        let columns = dense_slots.iter().map(column).collect();
        let floors = vec![0.0; dense_slots.len()];
        let triangle = Triangle::from_columns(columns, &floors, design.context())?;
        let mut combinations = triangle.inverse(design.context())?;
        // Householder's signs depend on the order of the rows, and the choice among equally good
        // solutions must not.
        for combination in &mut combinations {
            let sign = combination.last().map_or(1.0, |last| last.signum());
            combination.iter_mut().for_each(|value| *value *= sign);
        }
        let levels = level_slots(design, least_squares);
        coded_slots.retain(|slot| !levels.contains(slot));
        coded_slots.extend(&levels);
        let mut coded = vec![None; least_squares.slots()];
        for (parameter, &slot) in (dense_slots.len()..).zip(&coded_slots) {
            coded[slot] = Some((parameter, least_squares.lengths[slot].recip()));
        }
        Ok(Self {
            dense_slots,
            combinations,
            coded,
            shift: least_squares.linear.shift.clone(),
            width: least_squares.rank(),
            first_level: least_squares.rank() - levels.len(),
        })
    }

    /// The coded parameters, which are those of factors of more than a few levels.
    pub fn levels(&self) -> usize {
        self.width - self.dense_slots.len()
    }

    /// These rows of the design, with their responses and weights.
    pub fn program(
        &self,
        design: &dyn Columns,
        rows: &[u32],
        response: Vec<f64>,
        weights: Vec<f64>,
    ) -> Result<Program> {
        let layout = design.layout();
        let per_row = self.dense_slots.len() + 2 * layout.strips + WORKING_LISTS;
        let numbers = rows.len() * per_row + WORKING_SQUARES * self.width * self.first_level;
        require_memory(numbers as f64, "this quantile regression")?;
        let mut program = Program::new(self.dense_slots.len(), self.width);
        program.first_level = self.first_level;
        let mut block = Block::default();
        for part in rows.chunks(layout.block_rows()) {
            design.fill(&Picks::List(part), &mut block)?;
            self.append_dense(&layout.dense, &block, &mut program);
            self.append_coded(&block, &mut program);
        }
        program.response = response;
        program.weights = weights;
        Ok(program)
    }

    /// `slots` are those of the block's columns.
    fn append_dense(&self, slots: &[usize], block: &Block, program: &mut Program) {
        let mut shifted = Matrix::from_element(block.rows, self.dense_slots.len(), 1.0);
        for (index, slot) in slots.iter().enumerate() {
            if let Ok(position) = self.dense_slots.binary_search(slot) {
                let mut column = shifted.column_mut(position);
                column.copy_from_slice(block.column(index));
                column.add_scalar_mut(-self.shift[*slot]);
            }
        }
        for (column, combination) in program.dense.iter_mut().zip(&self.combinations) {
            let start = column.len();
            column.resize(start + block.rows, 0.0);
            for (source, &factor) in shifted.column_iter().zip(combination) {
                add_scaled(&mut column[start..], factor, source.as_slice());
            }
        }
    }

    fn append_coded(&self, block: &Block, program: &mut Program) {
        for row in 0..block.rows {
            for at in (row..block.strip_slots.len()).step_by(block.rows) {
                let value = block.strip_values[at];
                let coded = self.coded[block.strip_slots[at] as usize];
                if let Some((parameter, scale)) = coded.filter(|_| value != 0.0) {
                    program.entries.push((parameter, scale * value));
                }
            }
            program.starts.push(program.entries.len());
        }
    }

    /// The row of a program whose shifted slots have these values.
    pub fn row(&self, by_slot: &[f64]) -> Vec<f64> {
        let dense: Vec<f64> = self.dense_slots.iter().map(|&slot| by_slot[slot]).collect();
        let dense = self.combinations.iter().map(|factors| dot(factors, &dense));
        let mut row: Vec<f64> = dense.collect();
        row.resize(self.width, 0.0);
        for (&coded, value) in self.coded.iter().zip(by_slot) {
            if let Some((parameter, scale)) = coded {
                row[parameter] = scale * value;
            }
        }
        row
    }

    pub fn linear(&self, parameters: &[f64]) -> Linear {
        let of_coded =
            |coded: &Option<Entry>| coded.map_or(0.0, |(at, scale)| scale * parameters[at]);
        let mut weights: Vec<f64> = self.coded.iter().map(of_coded).collect();
        for (combination, parameter) in self.combinations.iter().zip(parameters) {
            for (&slot, factor) in self.dense_slots.iter().zip(combination) {
                weights[slot] += factor * parameter;
            }
        }
        Linear {
            weights,
            shift: self.shift.clone(),
        }
    }
}

/// The slots to eliminate: the first that is kept of each level.
fn level_slots(design: &dyn Columns, least_squares: &Solution) -> BTreeSet<usize> {
    let blocks = design.layout().levels.blocks();
    if design.row_count() > MOST_ROWS_PER_ELIMINATED_LEVEL * blocks.len() {
        return BTreeSet::new();
    }
    let first_kept = |block: &Vec<usize>| {
        block
            .iter()
            .copied()
            .find(|&slot| least_squares.is_kept(slot))
    };
    blocks.iter().filter_map(first_kept).collect()
}
