//! The columns that the solver works on, and the way back from its coefficients.

use crate::error::Result;
use crate::estimators::standardised::{Standardised, divided};
use crate::numeric::Matrix;
use crate::numeric::columns::{Block, Columns, Picks};
use crate::numeric::level_blocks::{LevelBlocks, Place};
use crate::numeric::linear::Linear;
use nalgebra::DVector;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub struct Basis<'a> {
    design: &'a Standardised,
    pub transform: Transform,
}

/// Turns a design's columns into the solver's.
#[derive(Clone, Serialize, Deserialize)]
pub struct Transform {
    centres: Vec<f64>,
    scales: Vec<f64>,
    has_intercept: bool,
    /// Ridge's estimates lie in the span of the rows, and turning the columns leaves its penalty as
    /// it is. So these few directions stand in for more columns than there are rows.
    rotation: Option<Matrix>,
    /// Their slots are scaled and not centred, and so stay zero in most rows.
    pub levels: Arc<LevelBlocks>,
}

/// Some rows of the solver's columns.
pub struct SolverRows {
    /// A column for each slot that is not an eliminated level's.
    pub border: Matrix,
    /// The others, as (row, slot, value), in the order of the rows.
    pub entries: Vec<(usize, usize, f64)>,
}

impl Transform {
    /// The number of columns, the constant included.
    pub fn slots(&self) -> usize {
        1 + self
            .rotation
            .as_ref()
            .map_or(self.scales.len(), Matrix::ncols)
    }

    /// With no intercept, the constant is zero.
    pub fn rows(&self, columns: &dyn Columns, picks: &Picks) -> Result<SolverRows> {
        let mut block = Block::default();
        columns.fill(picks, &mut block)?;
        let slots = Vec::from_iter(self.levels.border(1 + self.scales.len()));
        let mut border = Matrix::zeros(block.rows, slots.len());
        let mut entries = Vec::new();
        for (index, &slot) in columns.layout().dense.iter().enumerate() {
            let position = slots.partition_point(|&other| other < slot);
            border
                .column_mut(position)
                .copy_from_slice(block.column(index));
        }
        for row in 0..block.rows {
            for (slot, value) in block.coded_in(row).filter(|entry| entry.1 != 0.0) {
                match self.levels.place(slot) {
                    Place::Border { position } => border[(row, position)] = value,
                    Place::Block { .. } => {
                        entries.push((row, slot, divided(value, self.scales[slot - 1])))
                    }
                }
            }
        }
        for (column, slot) in border
            .as_mut_slice()
            .chunks_exact_mut(block.rows)
            .zip(slots)
            .skip(1)
        {
            let (centre, factor) = (self.centres[slot - 1], divided(1.0, self.scales[slot - 1]));
            column
                .iter_mut()
                .for_each(|value| *value = (*value - centre) * factor);
        }
        if let Some(rotation) = &self.rotation {
            border = (border.columns(1, self.scales.len()) * rotation).insert_column(0, 0.0);
        }
        border.column_mut(0).fill(f64::from(self.has_intercept));
        Ok(SolverRows { border, entries })
    }
}

impl<'a> Basis<'a> {
    pub fn new(
        design: &'a Standardised,
        rows: usize,
        has_intercept: bool,
        mix: f64,
    ) -> Result<Self> {
        let mut rotation = None;
        if mix == 0.0 && design.width() > rows {
            let spectrum = design.spectrum()?;
            rotation = Some(spectrum.vectors.columns(0, spectrum.rank).into_owned());
        }
        let gram = design.level_gram().filter(|_| rotation.is_none());
        let levels = gram.map_or_else(Arc::default, |gram| gram.levels().clone());
        let mut centres = design.centres.clone();
        for slot in levels.blocks().iter().flatten() {
            centres[slot - 1] = 0.0;
        }
        let transform = Transform {
            centres,
            levels,
            scales: design.scales.clone(),
            has_intercept,
            rotation,
        };
        Ok(Self { design, transform })
    }

    pub fn slots(&self) -> usize {
        self.transform.slots()
    }

    /// What the penalty multiplies each coefficient by, in a fit that standardises as `training` does.
    pub fn scales_for(&self, training: &Standardised) -> Vec<f64> {
        let mut scales = vec![0.0];
        if self.transform.rotation.is_some() {
            scales.resize(self.slots(), 1.0);
        } else {
            let pairs = training.scales.iter().zip(&self.design.scales);
            scales.extend(pairs.map(|(&own, &shared)| divided(own, shared)));
        }
        scales
    }

    pub fn linear(&self, coefficients: &[f64]) -> Linear {
        let slopes = DVector::from_column_slice(&coefficients[1..]);
        let slopes = match &self.transform.rotation {
            Some(rotation) => rotation * slopes,
            None => slopes,
        };
        let mut linear = self.design.linear(slopes.as_slice());
        linear.weights[0] = coefficients[0];
        linear.shift[1..].copy_from_slice(&self.transform.centres);
        linear
    }
}
