//! The dense matrix, which is stored by columns.

use crate::context::Context;
use crate::error::Result;
use rayon::prelude::*;

pub type Matrix = nalgebra::DMatrix<f64>;

/// Fewer entries take less time than waking other threads.
const MOST_SERIAL_ENTRIES: usize = 100_000;
/// A product goes entry by entry if only one in so many of the left matrix's is not zero.
const SPARSENESS: usize = 64;
/// A call to nalgebra cannot be interrupted. So many multiplications take it a few hundredths of a
/// second in a decomposition, and larger ones are done here, in steps.
const MOST_WORK_AT_ONCE: usize = 10_000_000;
/// Enough for a matrix product to run at full speed.
const COLUMNS_AT_ONCE: usize = 128;

/// Whether nalgebra decomposes it too quickly for anyone to interrupt.
pub(super) fn is_quick_to_decompose(matrix: &Matrix) -> bool {
    matrix.len() * matrix.nrows().min(matrix.ncols()) <= MOST_WORK_AT_ONCE
}

#[inline(always)]
pub fn column_of(matrix: &Matrix, index: usize) -> &[f64] {
    &matrix.as_slice()[index * matrix.nrows()..][..matrix.nrows()]
}

pub fn to_columns(matrix: &Matrix) -> Vec<Vec<f64>> {
    (0..matrix.ncols())
        .map(|index| column_of(matrix, index).to_vec())
        .collect()
}

/// The columns of one matrix, and then those of another.
pub fn side_by_side(left: &Matrix, right: &Matrix) -> Matrix {
    let entries = left.iter().chain(right).copied();
    Matrix::from_iterator(left.nrows(), left.ncols() + right.ncols(), entries)
}

/// A matrix of this shape, whose columns are worked out each by itself.
pub fn by_columns(
    (height, width): (usize, usize),
    column: &(dyn Fn(usize) -> Vec<f64> + Sync),
) -> Matrix {
    let mut values = vec![0.0; height * width];
    let write = |(index, out): (usize, &mut [f64])| out.copy_from_slice(&column(index));
    if values.len() <= MOST_SERIAL_ENTRIES {
        values.chunks_mut(height.max(1)).enumerate().for_each(write);
    } else {
        values.par_chunks_mut(height).enumerate().for_each(write);
    }
    Matrix::from_vec(height, width, values)
}

/// For a left matrix that may do little more than pick rows, as the hypothesis of a joint test does.
pub fn product(left: &Matrix, right: &Matrix) -> Matrix {
    let most_entries = left.len() / SPARSENESS;
    let nonzero = left.iter().enumerate().filter(|(_, value)| **value != 0.0);
    let entries: Vec<(usize, &f64)> = nonzero.take(most_entries + 1).collect();
    if entries.len() > most_entries {
        return left * right;
    }
    let height = left.nrows();
    by_columns((height, right.ncols()), &|index| {
        let mut column = vec![0.0; height];
        for &(at, value) in &entries {
            column[at % height] += value * right[(at / height, index)];
        }
        column
    })
}

/// For large matrices: in parallel, and in steps that can be interrupted.
pub fn product_in_steps(left: &Matrix, right: &Matrix, context: &Context) -> Result<Matrix> {
    if right.ncols() <= COLUMNS_AT_ONCE {
        return Ok(left * right);
    }
    let mut result = Matrix::zeros(left.nrows(), right.ncols());
    let step = COLUMNS_AT_ONCE * left.nrows().max(1);
    let parts = result.as_mut_slice().par_chunks_mut(step).enumerate();
    parts.try_for_each(|(index, out)| {
        let columns = right.columns(index * COLUMNS_AT_ONCE, out.len() / left.nrows());
        context.checkpoint()?;
        out.copy_from_slice((left * columns).as_slice());
        context.checkpoint()
    })?;
    Ok(result)
}

/// Likewise, a matrix times its transpose.
pub fn square_in_steps(root: &Matrix, context: &Context) -> Result<Matrix> {
    product_in_steps(root, &root.transpose(), context)
}

/// The sum of each row's squares.
pub fn row_squares(matrix: &Matrix) -> Vec<f64> {
    let mut squares = vec![0.0; matrix.nrows()];
    for column in matrix.column_iter() {
        for (sum, value) in squares.iter_mut().zip(&column) {
            *sum += value * value;
        }
    }
    squares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sparse_product_equals_the_dense_one() {
        let mut left = Matrix::zeros(3, 100);
        (left[(0, 7)], left[(2, 7)], left[(2, 99)]) = (2.0, -1.0, 3.0);
        let right = Matrix::from_fn(100, 2, |row, column| (row + 10 * column) as f64);
        assert_eq!(product(&left, &right), &left * &right);
    }
}
