//! What a least-squares fit would predict for some of its rows without them, from the fit of all.

use crate::error::Result;
use crate::model::Sample;
use crate::numeric::Matrix;
use crate::numeric::columns::{Columns, Picks};
use crate::numeric::solve::Solution;
use nalgebra::DVector;

/// Dividing a residual by less than this would magnify its rounding, so that fold is fitted.
pub const LEAST_REMAINDER: f64 = 1e-4;
/// A group with more coordinates than this is fitted too, which takes no such room.
const MOST_COORDINATES: usize = 10_000_000;

pub struct WholeFit<'a> {
    pub sample: &'a Sample,
    pub design: &'a dyn Columns,
    pub solution: &'a Solution,
    pub residuals: &'a [f64],
}

impl WholeFit<'_> {
    /// The residuals of these rows from a fit of all the others. With Z their weighted coordinates, the
    /// weighted ones are stretched by (I − ZZᵀ)⁻¹. `None` where the others barely determine that fit.
    pub fn residuals_without(&self, positions: &[u32]) -> Result<Option<Vec<f64>>> {
        let Self { solution, .. } = *self;
        if positions.len() * solution.slots() > MOST_COORDINATES {
            return Ok(None);
        }
        let picks = Picks::List(positions);
        let rows = self.design.matrix(&picks, &solution.linear.shift)?;
        let coordinates = solution.whitener.whiten_rows(&rows);
        let roots = match self.sample.weights() {
            Some(weights) => DVector::from_vec(picks.gather(weights)).map(f64::sqrt),
            None => DVector::repeat(positions.len(), 1.0),
        };
        let mut weighted = coordinates.clone();
        for mut column in weighted.column_iter_mut() {
            column.component_mul_assign(&roots);
        }
        let residuals = DVector::from_vec(picks.gather(self.residuals));
        let errors = residuals.component_mul(&roots);
        let transposed = weighted.transpose();
        // Zᵀ(I − ZZᵀ)⁻¹ is also (I − ZᵀZ)⁻¹Zᵀ, and the smaller inverse serves.
        let change = match positions.len() < solution.rank() {
            true => stretched(&weighted * &transposed, errors).map(|it| transposed * it),
            false => stretched(&transposed * &weighted, transposed * errors),
        };
        Ok(change.map(|change| (residuals + coordinates * change).data.into()))
    }
}

/// (I − `hat`)⁻¹ times the vector, unless that could magnify its rounding.
fn stretched(hat: Matrix, vector: DVector<f64>) -> Option<DVector<f64>> {
    let identity = Matrix::identity(hat.nrows(), hat.nrows());
    // No eigenvalue is above the trace.
    if hat.trace() > 1.0 - LEAST_REMAINDER {
        (&identity * (1.0 - LEAST_REMAINDER) - &hat).cholesky()?;
    }
    Some((identity - hat).cholesky()?.solve(&vector))
}
