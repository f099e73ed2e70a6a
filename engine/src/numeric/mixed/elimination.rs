//! The blocked LDLᵀ factor of the mixed model's equations, and the entries of its inverse.

use super::level::{Level, Workspace};
use super::pattern::{Panel, Pattern};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::kernels::vectorised;
use crate::numeric::matrix::Matrix;

/// The equations with all the random effects eliminated.
pub struct Factor<'a> {
    pattern: &'a Pattern,
    covariances: Vec<Matrix>,
    values: Vec<f64>,
    /// log |I + ZᵀWZ G|; not finite if rounding has spoilt the factor.
    pub log_determinant: f64,
}

impl<'a> Factor<'a> {
    /// `covariances` has G for each grouping.
    pub fn new(
        pattern: &'a Pattern,
        cross_products: &[f64],
        covariances: Vec<Matrix>,
        context: &Context,
    ) -> Result<Self> {
        let mut values = cross_products.to_vec();
        let mut log_determinant = 0.0;
        for (grouping, covariance) in covariances.iter().enumerate() {
            let mut work = Workspace::new(pattern, covariance);
            for panel in pattern.levels(grouping) {
                context.checkpoint()?;
                log_determinant += vectorised(
                    #[inline(always)]
                    || work.eliminate(panel, &mut values),
                );
            }
        }
        Ok(Self {
            pattern,
            covariances,
            values,
            log_determinant,
        })
    }

    /// [X y]ᵀV⁻¹[X y].
    pub fn remainder(&self) -> Matrix {
        let Panel { width, offset, .. } = *self.pattern.trailing();
        let mut remainder = Matrix::from_column_slice(width, width, &self.values[offset..]);
        remainder.fill_upper_triangle_with_lower_triangle();
        remainder
    }

    /// Visits each level with its grouping and its number, from the last. `fixed_covariance` is
    /// that of `fixed` over σ², or zero to treat them as known.
    pub fn solve(
        mut self,
        fixed: &[f64],
        fixed_covariance: &Matrix,
        context: &Context,
        mut visit: impl FnMut(usize, usize, Level),
    ) -> Result<()> {
        let Panel { width, offset, .. } = *self.pattern.trailing();
        let corner = fixed_covariance.clone().resize(width, width, 0.0);
        self.values[offset..].copy_from_slice(corner.as_slice());
        // The residual as a combination of [Z X y].
        let mut residual = vec![0.0; self.pattern.effects()];
        residual.extend(fixed.iter().map(|estimate| -estimate).chain([1.0]));

        for (grouping, covariance) in self.covariances.iter().enumerate().rev() {
            let mut work = Workspace::new(self.pattern, covariance);
            for (level, panel) in self.pattern.levels(grouping).iter().enumerate().rev() {
                context.checkpoint()?;
                vectorised(
                    #[inline(always)]
                    || {
                        work.read(panel, &self.values);
                        work.substitute(panel, &mut residual);
                        // No level before the first grouping's needs their part of the inverse.
                        if grouping == 0 {
                            work.inherit::<false>(panel, &self.values);
                            work.assess();
                        } else {
                            work.inherit::<true>(panel, &self.values);
                            work.assess();
                            work.write_inverse(panel, &mut self.values);
                        }
                    },
                );
                visit(grouping, level, work.level());
            }
        }
        Ok(())
    }
}
