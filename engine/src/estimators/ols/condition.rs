//! Condition numbers of a least-squares design.

use crate::error::Result;
use crate::model::LeastSquares;
use crate::numeric::spectrum::spectral_norm;

/// Of the columns as they are.
pub fn unscaled(view: &LeastSquares) -> Result<f64> {
    let solution = view.solution();
    if solution.rank() == 0 {
        return Ok(f64::NAN);
    }
    let constant = solution.coordinates[(0, 0)];
    let mut columns = solution.coordinates.select_columns(&solution.kept);
    for (position, &slot) in solution.kept.iter().enumerate() {
        columns[(0, position)] += constant * solution.linear.shift[slot];
    }
    let largest = spectral_norm(&columns, view.context)?;
    Ok(largest * spectral_norm(&solution.root(), view.context)?)
}

/// Of the predictors, centred and of unit length.
pub fn scaled(view: &LeastSquares) -> Result<f64> {
    let solution = view.centred_solution()?;
    let predictors = &solution.kept[1..];
    let mut columns = solution
        .coordinates
        .select_columns(predictors)
        .remove_row(0);
    let mut inverse = solution.whitener.select_rows(predictors).remove_column(0);
    for (mut column, mut row) in columns.column_iter_mut().zip(inverse.row_iter_mut()) {
        row *= column.normalize_mut();
    }
    let largest = spectral_norm(&columns, view.context)?;
    Ok(largest * spectral_norm(&inverse, view.context)?)
}
