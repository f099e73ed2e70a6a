//! A matrix whose columns go through many plane rotations.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::kernels::vectorised;
use crate::numeric::matrix::Matrix;
use rayon::prelude::*;

/// So many rows of some thousands of columns stay in the cache.
const PANEL_ROWS: usize = 16;
/// Enough to repay reading a panel, and few enough to stay in the cache beside it.
const ROTATIONS_AT_ONCE: usize = 10_000;

#[derive(Clone, Copy)]
pub struct Rotation {
    cos: f64,
    sin: f64,
}

impl Rotation {
    /// The one that moves all of `second` into `first`, and what it makes of `first`.
    pub fn clearing(first: f64, second: f64) -> (Self, f64) {
        let length = first.hypot(second);
        let (cos, sin) = match length {
            0.0 => (1.0, 0.0),
            _ => (first / length, second / length),
        };
        (Self { cos, sin }, length)
    }

    #[inline(always)]
    pub fn of(self, first: f64, second: f64) -> (f64, f64) {
        (
            self.cos * first + self.sin * second,
            self.cos * second - self.sin * first,
        )
    }
}

pub struct Rotated {
    shape: (usize, usize),
    /// Each has some rows, column by column.
    panels: Vec<Vec<[f64; PANEL_ROWS]>>,
    /// Each with its two columns.
    waiting: Vec<(Rotation, [usize; 2])>,
}

impl Rotated {
    pub fn new(matrix: &Matrix) -> Self {
        let (height, width) = matrix.shape();
        let panel = |first: usize| {
            let entry = |row: usize, column| *matrix.get((first + row, column)).unwrap_or(&0.0);
            let columns = (0..width).map(|column| std::array::from_fn(|row| entry(row, column)));
            columns.collect()
        };
        Self {
            shape: (height, width),
            panels: (0..height).step_by(PANEL_ROWS).map(panel).collect(),
            waiting: Vec::new(),
        }
    }

    pub fn rotate(
        &mut self,
        rotation: Rotation,
        columns: [usize; 2],
        context: &Context,
    ) -> Result<()> {
        self.waiting.push((rotation, columns));
        match self.waiting.len() < ROTATIONS_AT_ONCE {
            true => Ok(()),
            false => self.catch_up(context),
        }
    }

    fn catch_up(&mut self, context: &Context) -> Result<()> {
        self.panels.par_iter_mut().for_each(|panel| {
            vectorised(
                #[inline(always)]
                || {
                    for &(rotation, [a, b]) in &self.waiting {
                        let (mut first, mut second) = (panel[a], panel[b]);
                        for (first, second) in first.iter_mut().zip(&mut second) {
                            (*first, *second) = rotation.of(*first, *second);
                        }
                        (panel[a], panel[b]) = (first, second);
                    }
                },
            );
        });
        self.waiting.clear();
        context.checkpoint()
    }

    pub fn finish(mut self, context: &Context) -> Result<Matrix> {
        self.catch_up(context)?;
        let entry =
            |row: usize, column: usize| self.panels[row / PANEL_ROWS][column][row % PANEL_ROWS];
        Ok(Matrix::from_fn(self.shape.0, self.shape.1, entry))
    }
}
