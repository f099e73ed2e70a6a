//! Standard errors from the covariance of the estimates.

use super::covariance::{Covariance, Meat};
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::bordered::BorderedVector;
use crate::numeric::columns::{Columns, per_row};
use crate::numeric::form::Form;
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::linear::squared_lengths;
use crate::numeric::matrix::row_squares;
use crate::numeric::solve::LevelsEliminated;
use crate::numeric::sparse::SparseVector;
use crate::numeric::triangular::Real;
use std::convert::Infallible;

impl Covariance {
    /// For each of some whitened gradients, whether too much of it is along a doubtful direction.
    fn rests_on_one<E>(&self, count: usize, squares: &impl Squares<E>) -> Result<Vec<bool>, E> {
        let mut is_lone = vec![false; count];
        for (directions, share) in self.doubtful_directions() {
            let pairs = squares(Some(directions))?.into_iter().zip(squares(None)?);
            for ((along, whole), is_lone) in pairs.zip(&mut is_lone) {
                *is_lone |= along > share * whole;
            }
        }
        Ok(is_lone)
    }

    pub(super) fn any_rests_on_one(&self, whitened: &Matrix) -> bool {
        let Ok(is_lone) = self.rests_on_one(whitened.nrows(), &squares_of(whitened));
        is_lone.contains(&true)
    }

    fn errors_by<E>(&self, squares: impl Squares<E>) -> Result<Vec<Option<f64>>, E> {
        let (variances, scale) = match &self.meat {
            Meat::Spherical(sd) => (squares(None)?, *sd),
            Meat::Sandwich(sandwich) => (squares(Some(&sandwich.spread))?, 1.0),
        };
        let is_lone = self.rests_on_one(variances.len(), &squares)?;
        // Summing products of a factor's coded entries can leave a variance of zero just below it.
        let errors = variances.into_iter().map(|it| scale * it.root());
        let pairs = errors.zip(is_lone);
        Ok(pairs
            .map(|(se, is_lone)| (!is_lone).then_some(se))
            .collect())
    }

    /// For each whitened gradient; `None` where it would rest on one row or one cluster.
    pub(super) fn standard_errors(&self, whitened: &Matrix) -> Vec<Option<f64>> {
        let Ok(errors) = self.errors_by(squares_of(whitened));
        errors
    }

    /// As [`Self::standard_errors`], for each slot's coefficient.
    pub(super) fn standard_errors_of_coefficients(&self) -> Vec<Option<f64>> {
        let Ok(errors) = self.errors_by(|form: Option<&Form>| -> Result<_, Infallible> {
            let Some(form) = form else {
                let mut squares = self.whitener.row_squares();
                squares[0] = dot(&self.intercept_row, &self.intercept_row);
                return Ok(squares);
            };
            let mut squares = row_squares(&self.whitener.combinations(&form.root));
            if let Some((sparse, basis)) = form.sparse.as_ref().zip(self.whitener.eliminated()) {
                for (slot, square) in squares.iter_mut().enumerate() {
                    *square += sparse.quadratic_form(&basis.own[slot], basis.border_row(slot));
                }
            }
            let intercept_row = Matrix::from_row_slice(1, form.root.nrows(), &self.intercept_row);
            squares[0] = form.at_rows(&intercept_row)[0];
            Ok(squares)
        });
        errors
    }

    /// As [`Self::standard_errors`], for gradients by slot, in time that does not grow with the
    /// eliminated levels that they leave alone.
    pub(super) fn standard_errors_beside(
        &self,
        basis: &LevelsEliminated,
        gradients: &[&SparseVector],
    ) -> Vec<Option<f64>> {
        let whitened = gradients.iter().map(|it| self.whiten_beside(basis, it));
        let whitened: Vec<BorderedVector> = whitened.collect();
        let Ok(errors) = self.errors_by(|form: Option<&Form>| -> Result<_, Infallible> {
            let square = |vector: &BorderedVector| match form {
                Some(form) => form.at_bordered(vector),
                None => vector.squared_length(),
            };
            Ok(whitened.iter().map(square).collect())
        });
        errors
    }

    fn whiten_beside(&self, basis: &LevelsEliminated, gradient: &SparseVector) -> BorderedVector {
        let mut levels = Vec::new();
        let mut border = vec![0.0; basis.border_axes()];
        for (slot, value) in gradient.entries() {
            let own = basis.own[slot].entries();
            levels.extend(own.map(|(axis, it)| (axis, value * it)));
            add_scaled(&mut border, value, self.border_row(basis, slot));
        }
        BorderedVector {
            levels: levels.into_iter().collect(),
            border,
        }
    }

    /// As [`Self::standard_errors`], for the linear predictor of each row of a design.
    pub(super) fn standard_errors_of_rows(&self, design: &dyn Columns) -> Result<Vec<Option<f64>>> {
        self.errors_by(|form: Option<&Form>| match form {
            Some(form) => self.form_at_rows(form, design),
            None => self.whitener.squared_lengths(design, &self.shift),
        })
    }

    fn form_at_rows(&self, form: &Form, design: &dyn Columns) -> Result<Vec<f64>> {
        let root = self.whitener.combinations(&form.root);
        let mut values = squared_lengths(design, &self.shift, &root)?;
        if let Some((sparse, basis)) = form.sparse.as_ref().zip(self.whitener.eliminated()) {
            let of_sparse = per_row(design, |picks, _, out| {
                basis.visit_rows(design, &self.shift, &picks, |row, level, border| {
                    out[row] = sparse.quadratic_form(level, border);
                })
            })?;
            add_scaled(&mut values, 1.0, &of_sparse);
        }
        Ok(values)
    }
}

/// Gives a form's value at each of some whitened gradients or, given `None`, its squared length.
/// Only gradients that are read from rows can fail.
trait Squares<E>: Fn(Option<&Form>) -> Result<Vec<f64>, E> {}

impl<E, F: Fn(Option<&Form>) -> Result<Vec<f64>, E>> Squares<E> for F {}

fn squares_of(whitened: &Matrix) -> impl Squares<Infallible> {
    move |form: Option<&Form>| {
        Ok(form.map_or_else(|| row_squares(whitened), |form| form.at_rows(whitened)))
    }
}
