//! Figures of a least-squares fit that take another pass or a decomposition, computed when first asked for.

use super::OlsFit;
use crate::error::Result;
use crate::model::cached;
use crate::numeric::linear::squared_lengths;
use crate::numeric::moments::Problem;
use crate::numeric::normality::Shape;
use crate::numeric::solve::{Solution, least_squares, sum_of_squares};
use crate::numeric::spectrum::spectral_norm;
use std::borrow::Cow;

#[derive(Clone, Copy)]
pub struct ResidualShape {
    pub durbin_watson: f64,
    pub shape: Shape,
}

impl OlsFit {
    /// Residuals times the root of their precision, which the model takes to have one variance.
    pub fn weighted_residuals(&self) -> Result<Vec<f64>> {
        let mut residuals = self.model().residuals()?;
        residuals
            .iter_mut()
            .zip(self.precisions.iter().flatten())
            .for_each(|(residual, precision)| *residual *= precision.sqrt());
        Ok(residuals)
    }

    pub fn residual_shape(&self) -> Result<ResidualShape> {
        let compute = || {
            let residuals = if self.can_test() {
                self.weighted_residuals()?
            } else {
                Vec::new()
            };
            let steps: f64 = residuals
                .windows(2)
                .map(|pair| (pair[1] - pair[0]).powi(2))
                .sum();
            let frequencies = self
                .frequencies
                .as_deref()
                .map(|counts| &counts[..residuals.len()]);
            Ok(ResidualShape {
                durbin_watson: steps / sum_of_squares(&residuals, frequencies),
                shape: Shape::of(&residuals, frequencies),
            })
        };
        cached(&self.shape, compute).copied()
    }

    /// Of one observation in each row. Within rounding of 1, it is 1.
    pub fn leverages(&self) -> Result<Vec<f64>> {
        let mut leverages = squared_lengths(
            &self.training.design()?,
            &self.solution.linear.shift,
            &self.solution.whitener,
        )?;
        leverages
            .iter_mut()
            .zip(self.precisions.iter().flatten())
            .for_each(|(leverage, precision)| *leverage *= precision);
        Ok(leverages
            .into_iter()
            .map(|leverage| if leverage > 1.0 - 1e-9 { 1.0 } else { leverage })
            .collect())
    }

    pub fn condition(&self) -> Result<f64> {
        let Solution {
            kept,
            coordinates,
            linear,
            ..
        } = &self.solution;
        let mut unshifted = coordinates.select_columns(kept);
        kept.iter().enumerate().for_each(|(position, &slot)| {
            unshifted[(0, position)] += coordinates[(0, 0)] * linear.shift[slot]
        });
        Ok(spectral_norm(&unshifted)? * spectral_norm(&self.solution.root())?)
    }

    /// The solution with an intercept, in which all rows of the coordinates but the first are of centred columns.
    pub fn centred_solution(&self) -> Result<Cow<'_, Solution>> {
        if self.training.recipe.formula.intercept {
            return Ok(Cow::Borrowed(&self.solution));
        }
        let (design, target) = (self.training.design()?, self.training.target());
        least_squares(&Problem {
            columns: &design,
            response: &target,
            weights: self.weights.as_deref(),
            intercept: true,
        })
        .map(Cow::Owned)
    }

    pub fn scaled_condition(&self) -> Result<f64> {
        let compute = || {
            let solution = self.centred_solution()?;
            let predictors = &solution.kept[1..];
            let mut columns = solution
                .coordinates
                .select_columns(predictors)
                .remove_row(0);
            let mut inverse = solution.whitener.select_rows(predictors).remove_column(0);
            for (mut column, mut row) in columns.column_iter_mut().zip(inverse.row_iter_mut()) {
                row *= column.normalize_mut();
            }
            Ok(spectral_norm(&columns)? * spectral_norm(&inverse)?)
        };
        cached(&self.scaled_condition, compute).copied()
    }
}
