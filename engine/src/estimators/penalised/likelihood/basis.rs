//! The columns that the solver works on, and the way back from its coefficients.

use crate::error::Result;
use crate::estimators::standardised::{Standardised, divided};
use crate::numeric::Matrix;
use crate::numeric::columns::{Columns, Picks};
use crate::numeric::linear::Linear;
use nalgebra::DVector;
use serde::{Deserialize, Serialize};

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
    pub fn rows(&self, columns: &dyn Columns, picks: &Picks) -> Result<Matrix> {
        let mut matrix = columns.matrix(picks, &[])?;
        let scalings = self.centres.iter().zip(&self.scales);
        let values = matrix.as_mut_slice().chunks_exact_mut(picks.len());
        for (column, (centre, &scale)) in values.skip(1).zip(scalings) {
            let factor = divided(1.0, scale);
            for value in column {
                *value = (*value - centre) * factor;
            }
        }
        if let Some(rotation) = &self.rotation {
            matrix = (matrix.columns(1, self.scales.len()) * rotation).insert_column(0, 0.0);
        }
        matrix.column_mut(0).fill(f64::from(self.has_intercept));
        Ok(matrix)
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
        let transform = Transform {
            centres: design.centres.clone(),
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
        linear
    }
}
