//! Minus twice the profiled (restricted) log-likelihood, and its gradient in G.

use super::cross_products::cross_products;
use super::elimination::Factor;
use super::level::Level;
use super::pattern::Pattern;
use super::problem::MixedProblem;
use super::random_design::RandomDesign;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::numeric::kernels::all_finite;
use crate::numeric::matrix::{Matrix, square_in_steps};
use crate::numeric::moments::Problem;
use crate::numeric::solve::{Solution, least_squares};
use crate::numeric::triangular::{Triangle, padded};
use nalgebra::DVector;
use std::f64::consts::TAU;

/// The relative error of a long sum, before any cancellation.
const SUM_ROUNDING: f64 = 100.0 * f64::EPSILON;
/// The fixed columns can take all of a grouping's information. This share of what it had before
/// then still gives its variances a scale.
const RESERVED_INFORMATION: f64 = 1e-3;

pub struct Criterion<'a> {
    pub design: RandomDesign<'a>,
    /// The fit without random effects, in whose basis the fixed effects are found.
    pub ordinary: Solution,
    /// What divides the penalised sum of squares to give σ².
    pub df: f64,
    pub context: &'a Context,
    pattern: Pattern,
    cross_products: Vec<f64>,
    is_reml: bool,
    /// The part that does not depend on G.
    constant: f64,
}

/// Generalised least squares for one G, in the basis of the ordinary fit.
pub struct FixedPart {
    /// The upper triangular R with RᵀR = XᵀV⁻¹X, and its inverse.
    pub root: Matrix,
    pub inverse_root: Matrix,
    /// The estimates less the ordinary ones.
    pub change: DVector<f64>,
    /// The penalised residual sum of squares.
    pub rss: f64,
}

/// The criterion at one G. Each list is by block.
pub struct Point {
    pub covariances: Vec<Matrix>,
    pub value: f64,
    pub gradients: Vec<Matrix>,
    /// The information of one level after another.
    pub informations: Vec<Vec<f64>>,
    pub fixed: FixedPart,
    /// The relative error of all these. It grows as the groups explain more of X and y.
    pub rounding: f64,
}

impl<'a> Criterion<'a> {
    pub fn new(mixed: &MixedProblem<'a>) -> Result<Self> {
        let context = mixed.columns.context();
        let weights = mixed.weights();
        let is_weighted = mixed.precisions.is_some() || mixed.frequencies.is_some();
        let problem = Problem {
            columns: mixed.columns,
            response: mixed.response,
            weights: is_weighted.then_some(&weights),
            intercept: mixed.intercept,
        };
        let ordinary = least_squares(&problem)?;
        let (observations, rank) = (mixed.observations(), ordinary.rank() as f64);
        if observations <= rank || ordinary.is_exact() {
            refuse!("the fixed terms fit the response exactly, so there is no variance to divide";
                "use fewer terms or more rows");
        }
        ordinary.require_room_in_full("this fit")?;
        let design = RandomDesign::new(mixed, &weights)?;
        let pattern = Pattern::new(&design.groupings, ordinary.rank() + 1, context)?;
        let cross_products = cross_products(&problem, &ordinary, &design.groupings, &pattern)?;

        let (mut df, mut constant) = (observations, -mixed.log_precision());
        if mixed.is_reml {
            df -= rank;
            for (position, &slot) in ordinary.kept.iter().enumerate() {
                constant += 2.0 * ordinary.coordinates.of_slot(slot)[position].abs().ln();
            }
        }
        Ok(Self {
            design,
            ordinary,
            df,
            context,
            pattern,
            cross_products,
            is_reml: mixed.is_reml,
            constant,
        })
    }

    /// `None` where the variances are so large that rounding leaves nothing.
    pub fn at(&self, covariances: Vec<Matrix>) -> Result<Option<Point>> {
        let factor = self.factor(&covariances)?;
        let remainder = factor.remainder();
        let Some(fixed) = FixedPart::new(&remainder, self.context)? else {
            return Ok(None);
        };
        let mut value = self.constant + factor.log_determinant;
        value += self.df * (1.0 + (TAU * fixed.rss / self.df).ln());
        let mut fixed_covariance = Matrix::zeros(0, 0);
        if self.is_reml {
            value += 2.0 * fixed.root.diagonal().map(f64::ln).sum();
            fixed_covariance = square_in_steps(&fixed.inverse_root, self.context)?;
        }

        let ordinary_rss = self.cross_products[self.cross_products.len() - 1];
        let least_left = fixed
            .root
            .diagonal()
            .fold(fixed.rss / ordinary_rss, |least, root| {
                least.min(root * root)
            });
        let mut point = Point {
            gradients: covariances.iter().map(|block| block * 0.0).collect(),
            informations: vec![Vec::new(); covariances.len()],
            covariances,
            value,
            fixed,
            rounding: SUM_ROUNDING / least_left,
        };
        self.differentiate(factor, &fixed_covariance, &mut point)?;
        let is_finite = |gradient: &Matrix| all_finite(gradient.as_slice());
        Ok((value.is_finite() && point.gradients.iter().all(is_finite)).then_some(point))
    }

    pub fn at_or_refuse(&self, covariances: Vec<Matrix>) -> Result<Point> {
        self.at(covariances)?.ok_or_else(no_residual_variance)
    }

    /// The gradient is the sum over levels of the score's variance less its observed square.
    fn differentiate(
        &self,
        factor: Factor,
        fixed_covariance: &Matrix,
        point: &mut Point,
    ) -> Result<()> {
        let precision = self.df / point.fixed.rss;
        let add = |grouping, _, level: Level| {
            let blocks = self.design.blocks.iter().enumerate();
            for (index, block) in blocks.filter(|(_, block)| block.grouping == grouping) {
                let mut sums = point.gradients[index].as_mut_slice().iter_mut();
                for a in block.columns.clone() {
                    for (b, sum) in block.columns.clone().zip(&mut sums) {
                        let entry = a * level.score.len() + b;
                        let information = level.information[entry];
                        *sum += information - precision * level.score[a] * level.score[b];
                        let reserve = RESERVED_INFORMATION * level.own_information[entry];
                        point.informations[index].push(information + reserve);
                    }
                }
            }
        };
        let change = point.fixed.change.as_slice();
        factor.solve(change, fixed_covariance, self.context, add)
    }

    /// Visits each level with its grouping and its number, taking the fixed effects as known.
    pub fn predict(&self, point: &Point, visit: impl FnMut(usize, usize, Level)) -> Result<()> {
        let change = point.fixed.change.as_slice();
        let factor = self.factor(&point.covariances)?;
        factor.solve(change, &Matrix::zeros(0, 0), self.context, visit)
    }

    fn factor(&self, covariances: &[Matrix]) -> Result<Factor<'_>> {
        let covariances = self.design.by_grouping(covariances);
        Factor::new(
            &self.pattern,
            &self.cross_products,
            covariances,
            self.context,
        )
    }
}

pub fn no_residual_variance() -> Error {
    error!("the groups explain the response exactly, so no residual variance is left";
        "if the response is constant within groups, keep one row of each and use ols")
}

impl FixedPart {
    /// From [X y]ᵀV⁻¹[X y], if that is positive definite.
    fn new(remainder: &Matrix, context: &Context) -> Result<Option<Self>> {
        let rank = remainder.nrows() - 1;
        let mut triangle = Triangle::from_cross_products(remainder, &vec![0.0; rank + 1], context)?;
        if triangle.kept.len() <= rank {
            return Ok(None);
        }
        let whole = padded(&triangle.columns, rank + 1);
        let root = whole.view((0, 0), (rank, rank)).into_owned();
        triangle.kept.pop();
        let inverse_root = padded(&triangle.inverse(context)?, rank);
        Ok(Some(Self {
            change: &inverse_root * whole.column(rank).rows(0, rank),
            rss: whole[(rank, rank)].powi(2),
            root,
            inverse_root,
        }))
    }
}
