//! Joint tests from the covariance of the estimates.

use super::covariance::{Covariance, CovarianceKind, Meat};
use super::meat_root::meat_root;
use super::null_space::NotEstimable;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::distributions::f_tail;
use crate::numeric::form::Form;
use crate::numeric::matrix::{product, product_in_steps, row_squares};
use crate::numeric::qr::OrthonormalBasis;
use crate::numeric::triangular::whitened_length;

/// A combination has no variance but for rounding, if it has under this share of what its parts have.
pub(super) const LEAST_VARIANCE_SHARE: f64 = 1e-12;
/// A gradient involves the eliminated levels if more than this share of its square lies along them.
const LEAST_LEVEL_PART: f64 = 0.01;

/// A joint test that some quantities are all zero.
#[derive(Clone, Copy, Debug)]
pub struct Wald {
    /// The chi-square over `df`.
    pub f: f64,
    pub df: f64,
    /// Infinite for a chi-square test.
    pub df_denominator: f64,
    pub p: f64,
    /// In least squares, the rise in the residual sum of squares under the restrictions.
    pub ss: f64,
    /// Why there is no test, if there is none.
    pub obstacle: Option<NotEstimable>,
    /// Whether it is [crowded](super::crowding) and shows no clear effect, be it withheld or not.
    pub may_be_noise: bool,
}

impl Wald {
    /// Without its figures, if there is an obstacle.
    pub(super) fn unless(self, obstacle: Option<NotEstimable>) -> Self {
        let Some(cause) = obstacle else {
            return self;
        };
        Self {
            f: f64::NAN,
            p: f64::NAN,
            ss: if cause.hides_estimate() {
                f64::NAN
            } else {
                self.ss
            },
            obstacle,
            ..self
        }
    }
}

impl Covariance {
    /// Tests quantities with these values and whitened gradients, one to a row. Those that follow
    /// from the others are passed over.
    pub(super) fn wald_whitened(
        &self,
        values: &[f64],
        whitened: &Matrix,
        context: &Context,
    ) -> Result<Wald> {
        let (df, ss, _) = whitened_length(&whitened.transpose(), values, context)?;
        let chi_square = match &self.meat {
            Meat::Spherical(sd) => Ok(ss / (sd * sd)),
            Meat::Sandwich(_) if self.any_rests_on_one(whitened) => Err(self.lone_cause()),
            Meat::Sandwich(sandwich) if df > sandwich.most_rank => Err(self.too_few_variances()),
            Meat::Sandwich(sandwich) => {
                let root = covariance_root(&sandwich.spread, whitened, context)?;
                match whitened_length(&root, values, context)? {
                    (rank, chi_square, _)
                        if rank == df && ss >= chi_square * least_variance(&root, whitened) =>
                    {
                        Ok(chi_square)
                    }
                    _ => Err(self.too_few_variances()),
                }
            }
        };
        let df_denominator = match &self.satterthwaite {
            Some(satterthwaite) => satterthwaite.joint_df(whitened, df, self.df, context)?,
            None => self.df,
        };
        let wald = self.wald_from(chi_square, df, df_denominator, ss);
        let share = self.leverage_share(whitened, df);
        self.unless_crowded(wald, share, || projection_on(whitened, context), context)
    }

    /// Roughly, the part of the rows' leverage that lies along `df` directions with these gradients.
    /// Beside eliminated levels nearly all of it is theirs.
    fn leverage_share(&self, whitened: &Matrix, df: usize) -> f64 {
        let Some(basis) = self.whitener.eliminated() else {
            return df as f64 / self.whitener.rank() as f64;
        };
        let of_levels = row_squares(&whitened.columns(0, basis.level_axes).into());
        let squares = of_levels.into_iter().zip(row_squares(whitened));
        let involved = squares.filter(|(part, whole)| *part > LEAST_LEVEL_PART * whole);
        involved.count().min(df) as f64 / basis.rank() as f64
    }

    /// Tests a sum of squares with so many degrees of freedom; `None` under a sandwich.
    pub fn wald_of_squares(&self, ss: f64, df: usize) -> Option<Wald> {
        let Meat::Spherical(sd) = self.meat else {
            return None;
        };
        Some(self.wald_from(Ok(ss / (sd * sd)), df, self.df, ss))
    }

    /// Why a sandwich of lower rank than a hypothesis gives no test.
    pub(super) fn too_few_variances(&self) -> NotEstimable {
        match self.vcov {
            CovarianceKind::Clustered { .. } => NotEstimable::FewClusters,
            _ if !self.doubtful_directions().is_empty() => self.lone_cause(),
            _ => NotEstimable::NoResiduals,
        }
    }

    pub(super) fn wald_from(
        &self,
        mut chi_square: Result<f64, NotEstimable>,
        df: usize,
        df_denominator: f64,
        ss: f64,
    ) -> Wald {
        if self.df == 0.0 {
            chi_square = Err(NotEstimable::NoResiduals);
        }
        let df = df as f64;
        let f = chi_square.map_or(f64::NAN, |chi_square| chi_square / df);
        Wald {
            f,
            df,
            df_denominator,
            p: f_tail(f, df, df_denominator),
            ss,
            obstacle: chi_square.err(),
            may_be_noise: false,
        }
    }
}

/// Gives a vector's part in the span of these gradients.
fn projection_on(whitened: &Matrix, context: &Context) -> Result<impl Fn(&[f64]) -> Vec<f64>> {
    let axes = OrthonormalBasis::of(&whitened.transpose(), context)?.axes(context)?;
    let projection = Form::from(axes);
    Ok(move |vector: &[f64]| projection.times(vector))
}

/// Columns whose products with each other are the covariances of these whitened gradients.
fn covariance_root(spread: &Form, whitened: &Matrix, context: &Context) -> Result<Matrix> {
    if spread.sparse.is_none() {
        return Ok(product(whitened, &spread.root).transpose());
    }
    // Along orthonormal axes, gradients that are nearly alike lose no digits.
    let basis = OrthonormalBasis::of(&whitened.transpose(), context)?;
    let along_axes = spread.between_rows(&basis.axes(context)?.transpose(), context)?;
    let root = meat_root(&along_axes, context)?;
    product_in_steps(&root.transpose(), &basis.coordinates(), context)
}

/// For each unit of squared length, the least variance that a combination of these gradients can have
/// beyond rounding. `root` is as [`covariance_root`] gives it.
fn least_variance(root: &Matrix, whitened: &Matrix) -> f64 {
    let pairs = root.column_iter().zip(row_squares(whitened));
    let variances = pairs.map(|(column, square)| column.norm_squared() / square);
    let least = variances.filter(|it| it.is_finite()).reduce(f64::min);
    LEAST_VARIANCE_SHARE * least.unwrap_or(0.0)
}
