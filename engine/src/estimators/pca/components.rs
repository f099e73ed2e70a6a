//! The components, their scores, and the columns rebuilt from them.

use crate::context::Context;
use crate::error::Result;
use crate::estimators::standardised::{Scaling, Standardised};
use crate::formula::{Coding, Dropped, Formula, Recipe, Unseen};
use crate::numeric::Matrix;
use crate::numeric::columns::Columns;
use crate::table::{Rows, Table, Vector};
use crate::words::counted;

/// Loadings within this factor of the largest differ from it only by rounding.
const TIED_LOADING: f64 = 1.0 - 1e-9;

pub struct Pca {
    recipe: Recipe,
    pub(super) rows: Rows,
    pub(super) dropped: Dropped,
    pub is_scaled: bool,
    centres: Vec<f64>,
    scales: Vec<f64>,
    /// One column for each component.
    pub loadings: Matrix,
    pub singular_values: Vec<f64>,
}

/// A table as the first components give it, and what that loses.
pub(super) struct Reconstruction {
    pub table: Table,
    /// For each column, in its own units.
    pub rmse: Vec<f64>,
    /// For each column, the percentage of its variance.
    pub percent_lost: Vec<f64>,
    /// Of all the variance.
    pub share_lost: f64,
}

pub fn component_name(index: usize) -> String {
    format!("PC{}", index + 1)
}

/// Makes each column's largest entry positive. Of entries of equal size, as with two scaled
/// columns, the first decides, so that the sign is not left to rounding.
fn with_fixed_signs(mut loadings: Matrix) -> Matrix {
    for mut column in loadings.column_iter_mut() {
        let threshold = column.amax() * TIED_LOADING;
        let largest = column.iter().find(|entry| entry.abs() >= threshold);
        let sign = largest.map_or(1.0, |entry| entry.signum());
        column *= sign;
    }
    loadings
}

impl Pca {
    /// Each of the formula's terms is one numeric column.
    pub fn new(
        formula: &Formula,
        table: &Table,
        is_scaled: bool,
        context: &Context,
    ) -> Result<Self> {
        let (rows, dropped) = formula.complete_rows(&Rows::all(table), context)?;
        if rows.len() < 2 {
            refuse!("components need at least two complete rows";
                "leave out the columns with many missing values");
        }
        let recipe = Recipe::learn(formula, &rows, Coding::Contrasts, context)?;
        let scaling = Scaling {
            centre: true,
            scale: is_scaled,
        };
        let no_response = vec![0.0; rows.len()];
        let trust = |design: &Standardised| design.is_well_conditioned(0.0);
        let design = Standardised::new(
            &recipe.apply(&rows, context)?,
            &no_response,
            None,
            scaling,
            trust,
        )?;

        let mut scales = vec![1.0; design.width()];
        let mut correction = 1.0;
        if is_scaled {
            if let Some(constant) = design.scales.iter().position(|scale| *scale == 0.0) {
                refuse!("{} is constant, so it cannot be scaled", recipe.labels[constant + 1];
                    "leave it out, or add scale=false");
            }
            // prcomp divides by the standard deviation with divisor n - 1.
            correction = (rows.len() as f64 / (rows.len() - 1) as f64).sqrt();
            scales = design.scales.iter().map(|sd| sd * correction).collect();
        }
        let spectrum = design.spectrum()?;
        let singular_value = |eigenvalue: &f64| eigenvalue.sqrt() / correction;
        Ok(Self {
            recipe,
            rows,
            dropped,
            is_scaled,
            loadings: with_fixed_signs(spectrum.vectors.clone()),
            singular_values: spectrum.values.iter().map(singular_value).collect(),
            centres: design.centres,
            scales,
        })
    }

    pub fn labels(&self) -> &[String] {
        &self.recipe.labels[1..]
    }

    /// Of each component's scores.
    pub(super) fn standard_deviations(&self) -> Vec<f64> {
        let root_df = (self.rows.len() as f64 - 1.0).sqrt();
        let values = self.singular_values.iter();
        values.map(|value| value / root_df).collect()
    }

    /// Each component's share of the variance.
    pub fn ratios(&self) -> Vec<f64> {
        let squares = self.singular_values.iter().map(|value| value * value);
        let total: f64 = squares.clone().sum();
        squares.map(|square| square / total).collect()
    }

    pub fn cumulative(&self) -> Vec<f64> {
        let mut shares = self.ratios();
        for component in 1..shares.len() {
            shares[component] += shares[component - 1];
        }
        shares
    }

    /// The complete rows of a table, or of the one that was analysed, centred and scaled.
    fn standardised(&self, table: Option<&Table>, context: &Context) -> Result<(Rows, Matrix)> {
        let all = Rows::all(table.unwrap_or(&self.rows.table));
        let usable = self.recipe.usable(&all, Unseen::Error, context)?;
        let rows = all.filter(|row| usable[row]);
        let mut matrix = self.recipe.apply(&rows, context)?.whole()?;
        for (index, mut column) in matrix.column_iter_mut().enumerate() {
            column.apply(|value| *value = (*value - self.centres[index]) / self.scales[index]);
        }
        Ok((rows, matrix))
    }

    /// One row for each row of the table.
    pub fn scores(&self, table: Option<&Table>, context: &Context) -> Result<Table> {
        let (rows, matrix) = self.standardised(table, context)?;
        let scores = matrix * &self.loadings;
        let mut columns = Vec::new();
        for (index, column) in scores.column_iter().enumerate() {
            let values = Vector::numbers(rows.padded(column.as_slice()));
            columns.push((component_name(index), values));
        }
        Table::new(columns)
    }

    pub(super) fn reconstruction(
        &self,
        components: usize,
        table: Option<&Table>,
        context: &Context,
    ) -> Result<Reconstruction> {
        if components > self.loadings.ncols() {
            refuse!("there are only {}", counted(self.loadings.ncols(), "component");
                "ask for fewer");
        }
        let (rows, matrix) = self.standardised(table, context)?;
        let kept = self.loadings.columns(0, components);
        let mut rebuilt = &matrix * kept * kept.transpose();
        let residuals = &matrix - &rebuilt;

        let mut columns = Vec::new();
        let mut rmse = Vec::new();
        let mut percent_lost = Vec::new();
        for (index, mut column) in rebuilt.column_iter_mut().enumerate() {
            column.apply(|value| *value = *value * self.scales[index] + self.centres[index]);
            let values = Vector::numbers(rows.padded(column.as_slice()));
            columns.push((&self.labels()[index], values));
            let lost = residuals.column(index).norm_squared();
            rmse.push((lost / rows.len() as f64).sqrt() * self.scales[index]);
            percent_lost.push(100.0 * lost / matrix.column(index).norm_squared());
        }
        Ok(Reconstruction {
            table: Table::new(columns)?,
            rmse,
            percent_lost,
            share_lost: residuals.norm_squared() / matrix.norm_squared(),
        })
    }
}
