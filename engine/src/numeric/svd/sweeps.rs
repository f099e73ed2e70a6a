//! Rotates a bidiagonal matrix until it is diagonal, by sweeps of the implicitly shifted QR method
//! (Golub and Van Loan, Matrix Computations, section 8.6).

use super::rotations::{Rotated, Rotation};
use crate::context::Context;
use crate::error::Result;

/// Two are usual.
const MOST_SWEEPS_PER_VALUE: usize = 100;

pub struct Bidiagonal {
    pub diagonal: Vec<f64>,
    pub above: Vec<f64>,
}

impl Bidiagonal {
    /// Gives the singular values, each with either sign, and rotates the two bases to match.
    pub fn diagonalise(
        mut self,
        [left, right]: [&mut Rotated; 2],
        context: &Context,
    ) -> Result<Vec<f64>> {
        let sizes = self.diagonal.iter().chain(&self.above).map(|it| it.abs());
        let rounding = f64::EPSILON * sizes.fold(0.0, f64::max);
        let mut last = self.above.len();
        for _ in 0..MOST_SWEEPS_PER_VALUE * self.diagonal.len() {
            let is_linked = |at: usize| self.above[at].abs() > rounding;
            while last > 0 && !is_linked(last - 1) {
                last -= 1;
            }
            if last == 0 {
                return Ok(self.diagonal);
            }
            let gap = (0..last).rfind(|&at| !is_linked(at));
            let first = gap.map_or(0, |at| at + 1);
            match (first..last).rfind(|&at| self.diagonal[at].abs() <= rounding) {
                Some(row) => self.clear_row(row, last, left, context)?,
                None => self.sweep(first, last, [left, right], context)?,
            }
        }
        refuse!("the decomposition of the columns did not converge";
            "look for extreme values, or standardise the columns")
    }

    /// A sweep cannot pass a zero on the diagonal, so the rest of its row goes into the later ones.
    fn clear_row(
        &mut self,
        row: usize,
        last: usize,
        left: &mut Rotated,
        context: &Context,
    ) -> Result<()> {
        self.diagonal[row] = 0.0;
        let mut stray = std::mem::take(&mut self.above[row]);
        for at in row + 1..=last {
            let rotation;
            (rotation, self.diagonal[at]) = Rotation::clearing(self.diagonal[at], stray);
            left.rotate(rotation, [at, row], context)?;
            if at < last {
                (self.above[at], stray) = rotation.of(self.above[at], 0.0);
            }
        }
        Ok(())
    }

    /// Chases a stray entry from the top of these rows to their bottom.
    fn sweep(
        &mut self,
        first: usize,
        last: usize,
        [left, right]: [&mut Rotated; 2],
        context: &Context,
    ) -> Result<()> {
        let shift = self.shift(first, last);
        let Self { diagonal, above } = self;
        let mut lead = diagonal[first] * diagonal[first] - shift;
        let mut stray = diagonal[first] * above[first];
        for at in first..last {
            let (rotation, length) = Rotation::clearing(lead, stray);
            right.rotate(rotation, [at, at + 1], context)?;
            if at > first {
                above[at - 1] = length;
            }
            (diagonal[at], above[at]) = rotation.of(diagonal[at], above[at]);
            (stray, diagonal[at + 1]) = rotation.of(0.0, diagonal[at + 1]);

            let (rotation, length) = Rotation::clearing(diagonal[at], stray);
            left.rotate(rotation, [at, at + 1], context)?;
            diagonal[at] = length;
            (above[at], diagonal[at + 1]) = rotation.of(above[at], diagonal[at + 1]);
            if at + 1 < last {
                (stray, above[at + 1]) = rotation.of(0.0, above[at + 1]);
            }
            lead = above[at];
        }
        Ok(())
    }

    /// Wilkinson's: of the last two rows of the matrix's square, the eigenvalue nearer to its corner.
    fn shift(&self, first: usize, last: usize) -> f64 {
        let square = |at: usize| {
            let above = if at > first { self.above[at - 1] } else { 0.0 };
            self.diagonal[at] * self.diagonal[at] + above * above
        };
        let between = self.diagonal[last - 1] * self.above[last - 1];
        let half_gap = (square(last - 1) - square(last)) / 2.0;
        square(last) - between * between / (half_gap + half_gap.hypot(between).copysign(half_gap))
    }
}
