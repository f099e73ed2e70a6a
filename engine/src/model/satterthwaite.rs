//! Degrees of freedom where a variance is a function of several estimated ones, as in a mixed
//! model: Satterthwaite's (1946) for one quantity, and Fai and Cornelius's (1996) for a joint test.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::blocks;
use crate::numeric::matrix::{Matrix, product_in_steps, square_in_steps};
use crate::numeric::spectrum::symmetric_eigen;

/// Fewer would put the limits of an interval beyond any number. The approximation gives them only
/// where the data say next to nothing of a variance.
const LEAST_DF: f64 = 0.1;
/// With no more degrees of freedom than this, F has no mean to match.
const DF_WITHOUT_MEAN: f64 = 2.0;
/// In a balanced design the degrees of freedom differ by less than this error of the optimiser.
const SAME_DF: f64 = 1e-4;
/// Eigenvalues are found to some tens of rounding errors in the largest.
const EIGENVALUE_ROUNDING: f64 = 1e-13;
/// Few enough to be interrupted between.
const COMPONENTS_AT_ONCE: usize = 128;

#[derive(Clone, Debug)]
pub struct Satterthwaite {
    /// How the covariance of the whitened coefficients, taken as the identity, changes with one
    /// standard error of each of some uncorrelated combinations of the variance parameters.
    pub slopes: Vec<Matrix>,
}

impl Satterthwaite {
    /// For each whitened gradient: twice the square of its variance, over the variance of that.
    /// `most` is what least squares would have, and stands for a quantity that does not vary.
    pub(super) fn df_of(&self, whitened: &Matrix, most: f64) -> Vec<f64> {
        let variances = whitened.component_mul(whitened).column_sum();
        let mut relative_variances = vec![0.0; whitened.nrows()];
        for slope in &self.slopes {
            let changes = (whitened * slope).component_mul(whitened).column_sum();
            for (row, total) in relative_variances.iter_mut().enumerate() {
                *total += (changes[row] / variances[row]).powi(2);
            }
        }
        let df = |relative_variance: f64| match 2.0 / relative_variance {
            df if df.is_finite() => df.max(LEAST_DF),
            _ => most,
        };
        relative_variances.into_iter().map(df).collect()
    }

    /// For F, the mean square of the t's of the gradients' `rank` principal components.
    pub(super) fn joint_df(
        &self,
        whitened: &Matrix,
        rank: usize,
        most: f64,
        context: &Context,
    ) -> Result<f64> {
        if rank == 0 || whitened.iter().any(|value| !value.is_finite()) {
            return Ok(most);
        }
        let components = principal_components(whitened, rank, context)?;
        let mut each = Vec::new();
        for some in blocks(0..components.nrows(), COMPONENTS_AT_ONCE) {
            context.checkpoint()?;
            each.extend(self.df_of(&components.rows_range(some).into(), most));
        }
        let least = each.iter().copied().fold(f64::INFINITY, f64::min);
        if each.iter().all(|df| df - least < SAME_DF) {
            return Ok(least);
        }
        if least <= DF_WITHOUT_MEAN {
            return Ok(DF_WITHOUT_MEAN);
        }
        // Each squared t has a mean of 1 + 2 / (df − 2), and so has F.
        let excess: f64 = each.iter().map(|df| (df - DF_WITHOUT_MEAN).recip()).sum();
        Ok(DF_WITHOUT_MEAN + each.len() as f64 / excess)
    }
}

/// Up to `count` uncorrelated combinations of the rows, which leave out the least of their variance.
fn principal_components(rows: &Matrix, count: usize, context: &Context) -> Result<Matrix> {
    // In units of very different sizes, the small components would be lost in rounding.
    let mut components = leading_components(rows, count, context)?;
    if components.nrows() < count {
        let mut scaled = rows.clone();
        for mut row in scaled.row_iter_mut() {
            row.try_normalize_mut(0.0);
        }
        components = leading_components(&scaled, count, context)?;
    }
    Ok(components)
}

fn leading_components(rows: &Matrix, count: usize, context: &Context) -> Result<Matrix> {
    let eigen = symmetric_eigen(square_in_steps(rows, context)?, context)?;
    let values = &eigen.eigenvalues;
    let floor = EIGENVALUE_ROUNDING * values.max();
    let mut leading: Vec<usize> = (0..values.len()).filter(|&at| values[at] > floor).collect();
    leading.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    leading.truncate(count);
    product_in_steps(
        &eigen.eigenvectors.select_columns(&leading).transpose(),
        rows,
        context,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two independent means, whose variances have 4 and 10 degrees of freedom.
    fn two_samples() -> Satterthwaite {
        let slope = |at: usize, df: f64| {
            let mut slope = Matrix::zeros(2, 2);
            slope[(at, at)] = (2.0 / df).sqrt();
            slope
        };
        Satterthwaite {
            slopes: vec![slope(0, 4.0), slope(1, 10.0)],
        }
    }

    #[test]
    fn a_difference_of_two_means_has_welchs_degrees_of_freedom() {
        let gradients = Matrix::from_row_slice(3, 2, &[3.0, 0.0, 1.0, -2.0, 0.0, 0.0]);
        let df = two_samples().df_of(&gradients, 14.0);
        let welch = 25.0 / (1.0 / 4.0 + 16.0 / 10.0);
        assert!((df[0] - 4.0).abs() < 1e-12 && (df[1] - welch).abs() < 1e-12);
        assert_eq!(df[2], 14.0);
    }

    #[test]
    fn a_joint_test_matches_the_mean_of_f_in_any_units() {
        for unit in [2.0, 1e12] {
            let gradients = Matrix::from_row_slice(3, 2, &[1.0, 0.0, 0.0, unit, 1.0, 0.0]);
            let df = two_samples()
                .joint_df(&gradients, 2, 14.0, &Context::default())
                .unwrap();
            assert!((df / (df - 2.0) - (2.0 + 1.25) / 2.0).abs() < 1e-12);
        }
    }
}
