//! The function that dual coefficients define.

use super::kernel::{Kernel, Tiles};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::features::point;
use crate::numeric::Matrix;
use crate::numeric::columns::{blocks, in_parallel};
use crate::numeric::kernels::{add_scaled, dot};

/// Enough points to repay handing them to a thread.
const BATCH: usize = 256;

/// Σ β · kernel(support vector, x), without the bias.
pub enum Expansion {
    /// Linear kernels sum to one product, with this normal.
    Plane(Vec<f64>),
    Kernels {
        kernel: Kernel,
        support_vectors: Tiles,
        coefficients: Vec<f64>,
    },
}

impl Expansion {
    pub fn new(kernel: Kernel, points: &Matrix, coefficients: &[f64]) -> Self {
        let support: Vec<usize> = (0..coefficients.len())
            .filter(|&index| coefficients[index] != 0.0)
            .collect();
        if kernel != Kernel::Linear {
            return Self::Kernels {
                kernel,
                support_vectors: Tiles::new(points, &support),
                coefficients: support.iter().map(|&index| coefficients[index]).collect(),
            };
        }
        let mut normal = vec![0.0; points.nrows()];
        for index in support {
            add_scaled(&mut normal, coefficients[index], point(points, index));
        }
        Self::Plane(normal)
    }

    pub fn at(&self, points: &Matrix, context: &Context) -> Result<Vec<f64>> {
        let value = |index: usize| self.at_point(point(points, index));
        let batches: Vec<_> = blocks(0..points.ncols(), BATCH).collect();
        let values: Vec<Vec<f64>> = in_parallel(&batches, |batch| {
            context.checkpoint()?;
            Ok(batch.clone().map(value).collect())
        })?;
        Ok(values.concat())
    }

    fn at_point(&self, point: &[f64]) -> f64 {
        match self {
            Self::Plane(normal) => dot(normal, point),
            Self::Kernels {
                kernel,
                support_vectors,
                coefficients,
            } => kernel.combination(point, support_vectors, coefficients),
        }
    }
}
