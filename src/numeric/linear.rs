//! Linear and quadratic functions of a design's rows.

use super::Matrix;
use super::columns::{Columns, per_row};
use super::kernels::dot;
use crate::error::Result;

/// `weights[0] + Σ weights[slot] · (x[slot] − shift[slot])`. Working about the shift keeps large means from cancelling.
#[derive(Clone, Debug)]
pub struct Linear {
    pub weights: Vec<f64>,
    pub shift: Vec<f64>,
}

impl Linear {
    /// The coefficients of the unshifted columns, the intercept first.
    pub fn coefficients(&self) -> Vec<f64> {
        let mut coefficients = self.weights.clone();
        coefficients[0] -= dot(&self.weights[1..], &self.shift[1..]);
        coefficients
    }

    pub fn apply(&self, columns: &dyn Columns) -> Result<Vec<f64>> {
        let layout = columns.layout();
        let mut is_coded = vec![true; layout.slots];
        layout.dense.iter().for_each(|&slot| is_coded[slot] = false);
        let coded_slots = (1..layout.slots).filter(|&slot| is_coded[slot]);
        let level = self.weights[0]
            - coded_slots
                .map(|slot| self.weights[slot] * self.shift[slot])
                .sum::<f64>();
        per_row(columns, |picks, block, out| {
            columns.fill(&picks, block)?;
            out.fill(level);
            for (index, &slot) in layout.dense.iter().enumerate() {
                let (weight, shift) = (self.weights[slot], self.shift[slot]);
                out.iter_mut()
                    .zip(block.column(index))
                    .for_each(|(sum, value)| *sum += weight * (value - shift));
            }
            block
                .coded()
                .for_each(|(row, slot, value)| out[row] += self.weights[slot] * value);
            Ok(())
        })
    }
}

/// ‖(x − shift)ᵀ root‖² for each row x: leverages and the variances of predictions. `root` has one row per slot.
pub fn squared_lengths(columns: &dyn Columns, shift: &[f64], root: &Matrix) -> Result<Vec<f64>> {
    let layout = columns.layout();
    if layout.strips == 0 {
        return per_row(columns, |picks, _, out| {
            for column in (columns.matrix(&picks, shift)? * root).column_iter() {
                out.iter_mut()
                    .zip(&column)
                    .for_each(|(sum, value)| *sum += value * value);
            }
            Ok(())
        });
    }
    // With coded columns a row has few entries, and only their pairs matter.
    let square = root * root.transpose();
    per_row(columns, |picks, block, out| {
        columns.fill(&picks, block)?;
        let mut entries: Vec<(usize, f64)> = Vec::new();
        for (row, sum) in out.iter_mut().enumerate() {
            let dense = layout
                .dense
                .iter()
                .enumerate()
                .map(|(index, &slot)| (slot, block.column(index)[row] - shift[slot]));
            let coded = (row..block.strip_slots.len()).step_by(block.rows);
            entries.clear();
            entries.push((0, 1.0));
            entries.extend(
                dense.chain(
                    coded.map(|at| (block.strip_slots[at] as usize, block.strip_values[at])),
                ),
            );
            let against = |a: usize| {
                entries
                    .iter()
                    .map(|&(b, value)| square[(b, a)] * value)
                    .sum::<f64>()
            };
            *sum = entries.iter().map(|&(a, value)| value * against(a)).sum();
        }
        Ok(())
    })
}
