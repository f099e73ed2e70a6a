//! A quadratic form that is never negative, such as a covariance or a projection.

use super::bordered::{Bordered, BorderedVector, LevelVector};
use super::kernels::{add_scaled, dot, dots_with};
use super::matrix::{
    Matrix, column_of, product, product_in_steps, row_squares, side_by_side, square_in_steps,
    to_columns,
};
use crate::context::Context;
use crate::error::Result;
use serde::{Deserialize, Serialize};

/// Its matrix is `root` times its transpose, plus `sparse`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Form {
    /// A row for each axis.
    pub root: Matrix,
    /// Only beside eliminated levels, where a root would be too wide.
    pub sparse: Option<Bordered>,
}

impl From<Matrix> for Form {
    fn from(root: Matrix) -> Self {
        Self { root, sparse: None }
    }
}

impl From<Bordered> for Form {
    fn from(sparse: Bordered) -> Self {
        Self {
            root: Matrix::zeros(sparse.border.ncols(), 0),
            sparse: Some(sparse),
        }
    }
}

impl Form {
    /// Whether it has neither part, which is how a form of no directions is held.
    pub fn is_empty(&self) -> bool {
        self.root.ncols() == 0 && self.sparse.is_none()
    }

    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = match &self.sparse {
            Some(sparse) => sparse.times(vector),
            None => vec![0.0; vector.len()],
        };
        let column = |index: usize| column_of(&self.root, index);
        for (index, along) in dots_with(self.root.ncols(), column, vector)
            .iter()
            .enumerate()
        {
            add_scaled(&mut product, *along, column(index));
        }
        product
    }

    pub fn diagonal(&self) -> Vec<f64> {
        let mut diagonal = row_squares(&self.root);
        if let Some(sparse) = &self.sparse {
            add_scaled(&mut diagonal, 1.0, &sparse.diagonal());
        }
        diagonal
    }

    /// Its value at each row.
    pub fn at_rows(&self, rows: &Matrix) -> Vec<f64> {
        let mut values = row_squares(&product(rows, &self.root));
        if let Some(sparse) = &self.sparse {
            for (value, row) in values.iter_mut().zip(to_columns(&rows.transpose())) {
                *value += dot(&row, &sparse.times(&row));
            }
        }
        values
    }

    /// Its value at a vector that lies within one level.
    pub fn at_level(&self, vector: &LevelVector) -> f64 {
        let along = (0..self.root.ncols()).map(|index| vector.dot(column_of(&self.root, index)));
        let of_sparse = self
            .sparse
            .as_ref()
            .map(|it| it.quadratic_form(vector, &[]));
        along.map(|it| it * it).sum::<f64>() + of_sparse.unwrap_or(0.0)
    }

    /// Its value at a vector that lies within few levels and the border.
    pub fn at_bordered(&self, vector: &BorderedVector) -> f64 {
        let along = (0..self.root.ncols()).map(|index| vector.dot(column_of(&self.root, index)));
        let of_sparse = self
            .sparse
            .as_ref()
            .map(|it| it.quadratic_form_across(vector));
        along.map(|it| it * it).sum::<f64>() + of_sparse.unwrap_or(0.0)
    }

    /// Each row times its matrix times each row.
    pub fn between_rows(&self, rows: &Matrix, context: &Context) -> Result<Matrix> {
        let mut products = square_in_steps(&product(rows, &self.root), context)?;
        if let Some(sparse) = &self.sparse {
            let mut columns = rows.transpose();
            for mut column in columns.column_iter_mut() {
                context.checkpoint()?;
                let product = sparse.times(column.as_slice());
                column.copy_from_slice(&product);
            }
            products += product_in_steps(rows, &columns, context)?;
        }
        Ok(products)
    }

    pub fn scale(&mut self, factor: f64) {
        self.root *= factor.sqrt();
        if let Some(sparse) = &mut self.sparse {
            sparse.scale(factor);
        }
    }

    pub fn add(&mut self, other: Self) {
        self.root = side_by_side(&self.root, &other.root);
        match (&mut self.sparse, other.sparse) {
            (Some(own), Some(other)) => own.add(&other),
            (None, other) => self.sparse = other,
            (Some(_), None) => {}
        }
    }

    /// Written out.
    pub fn matrix(&self, context: &Context) -> Result<Matrix> {
        let mut matrix = square_in_steps(&self.root, context)?;
        if let Some(sparse) = &self.sparse {
            matrix += sparse.matrix();
        }
        Ok(matrix)
    }
}
