//! Householder's reflections.

use super::kernels::vectorised;
use super::matrix::Matrix;
use super::parallel::{blocks, in_parallel};
use super::real::Real;
use crate::context::Context;
use crate::error::Result;
use std::ops::Range;

/// So many axes stay in the cache while every reflector passes over them.
const AXES_AT_ONCE: usize = 16;

/// The reflection that turns a vector into `diagonal` times the first axis.
pub(super) struct Reflector<T> {
    pub diagonal: T,
    pub normal: Vec<T>,
    /// −‖normal‖² / 2.
    pub scale: T,
}

impl<T: Real> Reflector<T> {
    /// `length` is that of `vector`, and is not zero.
    pub fn new(vector: Vec<T>, length: T) -> Self {
        // The sign is chosen so that the subtraction does not cancel.
        let diagonal = if vector[0].rounded() > 0.0 {
            T::from(0.0) - length
        } else {
            length
        };
        let mut normal = vector;
        // Ending at the last entry that counts, it is short where the columns are nearly triangular.
        let last = normal.iter().rposition(|value| value.rounded() != 0.0);
        normal.truncate(last.unwrap_or(0) + 1);
        normal[0] = normal[0] - diagonal;
        Self {
            diagonal,
            scale: normal[0] * diagonal,
            normal,
        }
    }

    #[inline(always)]
    pub fn apply(&self, values: &mut [T]) {
        let factor = T::dot(&self.normal, values) / self.scale;
        T::add_scaled(values, factor, &self.normal);
    }
}

/// Applies each reflector one axis further on than the one before.
pub(super) fn reflect<T: Real>(reflectors: &[Reflector<T>], values: &mut [T]) {
    vectorised(
        #[inline(always)]
        || {
            for (axis, reflector) in reflectors.iter().enumerate() {
                reflector.apply(&mut values[axis..]);
            }
        },
    );
}

/// As columns, the vectors of this length that [`reflect`] turns into these axes.
pub(super) fn reflected_onto(
    reflectors: &[Reflector<f64>],
    axes: Range<usize>,
    length: usize,
    context: &Context,
) -> Result<Matrix> {
    let jobs = Vec::from_iter(blocks(axes.clone(), AXES_AT_ONCE));
    let parts = in_parallel(&jobs, |job| {
        context.checkpoint()?;
        let mut vectors = Vec::from_iter(job.clone().map(|axis| f64::unit(axis, length)));
        vectorised(
            #[inline(always)]
            || {
                for (axis, reflector) in reflectors.iter().enumerate().take(job.end).rev() {
                    for vector in &mut vectors {
                        reflector.apply(&mut vector[axis..]);
                    }
                }
            },
        );
        Ok(vectors.concat())
    })?;
    Ok(Matrix::from_vec(length, axes.len(), parts.concat()))
}
