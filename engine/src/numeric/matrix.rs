//! The dense matrix, which is stored by columns.

pub type Matrix = nalgebra::DMatrix<f64>;

pub(super) fn column_of(matrix: &Matrix, index: usize) -> &[f64] {
    &matrix.as_slice()[index * matrix.nrows()..][..matrix.nrows()]
}

pub(super) fn to_columns(matrix: &Matrix) -> Vec<Vec<f64>> {
    (0..matrix.ncols())
        .map(|index| column_of(matrix, index).to_vec())
        .collect()
}
