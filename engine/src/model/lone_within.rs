//! The directions that one unit decides alone, in a fit with absorbed effects.
//!
//! Taking out the effects spreads such a unit's column over other rows, as the time effects do that
//! of the only treated state. So the effects are taken out again without the unit, and what then
//! vanishes rested on it.

use super::sample::Sample;
use crate::context::require_memory;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::absorb::Absorber;
use crate::numeric::columns::{Augmented, Columns, Picks};
use crate::numeric::linear::Linear;
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::solve::Solution;
use crate::numeric::spectrum::symmetric_eigen;
use nalgebra::DVector;

/// Of a direction that it decides alone, a unit keeps at least this share in the demeaned design,
/// unless it makes up most of its groups. One of two treated units has under a half.
pub const LEAST_SHARE_KEPT: f64 = 0.3;
/// The share of a direction's squared length that rounding may leave on the other rows.
const VANISHED: f64 = 1e-7;

/// The directions of the demeaned `design` that only these rows inform. `weights` include the
/// frequencies.
pub fn of_unit(
    design: &dyn Columns,
    bread: &Solution,
    weights: &[f64],
    rows: &[u32],
    sample: &Sample,
) -> Result<Vec<DVector<f64>>> {
    // The first direction is the constant, which the effects take out.
    let width = bread.rank() - 1;
    let whitener = bread.whitener.matrix().columns(1, width).into_owned();
    let shift = &bread.linear.shift;
    if width == 0 || largest_share(design, shift, &whitener, weights, rows)? < LEAST_SHARE_KEPT {
        return Ok(Vec::new());
    }
    let context = design.context();
    require_memory(weights.len() as f64 * width as f64, "these robust errors")?;
    let mut columns = Vec::new();
    for direction in whitener.column_iter() {
        let weights = direction.iter().copied().collect();
        let shift = shift.clone();
        columns.push(Linear { weights, shift }.apply(design)?);
    }
    let mut of_others = weights.to_vec();
    for &row in rows {
        of_others[row as usize] = 0.0;
    }
    Absorber::new(&sample.absorbed_codes(), Some(&of_others), context)?.demean(&mut columns)?;
    let problem = Problem {
        columns: &Augmented::new(None, columns.iter().map(Vec::as_slice).collect(), context),
        response: &of_others,
        weights: Some(&of_others),
        intercept: false,
    };
    let cross = Moments::shifted(&problem, &vec![0.0; width + 2])?.cross;
    let remaining = cross.matrix().view((1, 1), (width, width)).into_owned();
    if !remaining.norm().is_finite() {
        return Ok(Vec::new());
    }
    let eigen = symmetric_eigen(remaining, context)?;
    let lone = (0..width).filter(|&index| eigen.eigenvalues[index] < VANISHED);
    let direction = |index: usize| eigen.eigenvectors.column(index).insert_row(0, 0.0);
    Ok(lone.map(direction).collect())
}

/// A bound on the share of any direction's squared length that lies on these rows.
fn largest_share(
    design: &dyn Columns,
    shift: &[f64],
    whitener: &Matrix,
    weights: &[f64],
    rows: &[u32],
) -> Result<f64> {
    let mut hat = Matrix::zeros(whitener.ncols(), whitener.ncols());
    for part in rows.chunks(design.layout().block_rows()) {
        let mut whitened = design.matrix(&Picks::List(part), shift)? * whitener;
        for (mut values, &row) in whitened.row_iter_mut().zip(part) {
            values *= weights[row as usize].sqrt();
        }
        hat += whitened.tr_mul(&whitened);
    }
    Ok(hat.norm())
}
