//! The smoothing parameters that maximise a mixed model's restricted likelihood, by Newton's method
//! on their logarithms (Wood 2011).

use super::mixed::MixedModel;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::stats::{mean, range};
use crate::numeric::triangular::{Triangle, padded};
use nalgebra::DVector;

/// This far, in log λ, beyond where any column's penalty matches its data, a smooth is within 10⁻⁷
/// of a degree of freedom of being straight, or of having no penalty.
const MARGIN: f64 = 16.0;
/// Towards a straight line log λ gains about 1 a step, so the margin is crossed well within these.
const MOST_STEPS: usize = 200;
/// In log λ. Further off, the quadratic model means nothing.
const LONGEST_STEP: f64 = 5.0;
const MOST_HALVINGS: usize = 25;
/// The gradient is in degrees of freedom, so this settles them to more digits than are shown.
const FLAT_GRADIENT: f64 = 1e-7;
/// A smaller curvature is taken as this, which keeps the step finite on a plateau.
const LEAST_CURVATURE: f64 = 1e-8;
/// The share of the criterion by which rounding alone can raise it.
const ROUNDING: f64 = 1e-13;
/// Every pivot of the identity plus a Gram matrix is at least 1, unless rounding has taken over.
const LEAST_PIVOT: f64 = 0.5;

#[derive(Clone, Copy)]
pub enum Scale {
    Known(f64),
    /// Estimated from this many observations.
    Profiled(f64),
}

struct Criterion<'a> {
    model: &'a MixedModel<'a>,
    scale: Scale,
    gram: Matrix,
    products: DVector<f64>,
    context: &'a Context,
}

/// The model at some λ. Coefficients are multiplied by the root of their penalty, which makes that
/// the identity.
struct Point {
    log_lambdas: Vec<f64>,
    /// Minus twice the restricted log-likelihood, up to a constant.
    value: f64,
    /// The first derivative of `value` in the penalised sum of squares, and the second.
    slopes: [f64; 2],
    /// The inverse of the Gram matrix plus the identity.
    inverse: Matrix,
    coefficients: DVector<f64>,
    /// The inverse times the tilt.
    pull: DVector<f64>,
}

impl Criterion<'_> {
    /// `None` where the penalties are too slight to determine the fit.
    fn at(&self, log_lambdas: Vec<f64>) -> Result<Option<Point>> {
        let scales = self
            .model
            .penalties
            .at(&log_lambdas)
            .map(|it| it.sqrt().recip());
        let width = scales.len();
        let matrix = Matrix::from_fn(width, width, |i, j| {
            self.gram[(i, j)] * scales[i] * scales[j] + f64::from(i == j)
        });
        let factor =
            Triangle::from_cross_products(&matrix, &vec![LEAST_PIVOT; width], self.context)?;
        if factor.kept.len() < width {
            return Ok(None);
        }
        let root = padded(&factor.inverse(self.context)?, width);
        let solve = |right: &DVector<f64>| &root * root.tr_mul(&right.component_mul(&scales));
        let coefficients = solve(&self.products);
        let unscaled = coefficients.component_mul(&scales);
        let (misfit, slopes) =
            self.misfit(self.model.excess_rss(&unscaled) + coefficients.norm_squared());
        let log_determinant: f64 = factor.remaining.iter().map(|it| 2.0 * it.ln()).sum();
        Ok(Some(Point {
            log_lambdas,
            value: misfit + log_determinant + self.model.tilt.dot(&unscaled),
            slopes,
            pull: solve(&self.model.tilt),
            inverse: &root * root.transpose(),
            coefficients,
        }))
    }

    /// The criterion's term in what the penalty adds to the least sum of squares, with its slopes.
    fn misfit(&self, excess: f64) -> (f64, [f64; 2]) {
        match self.scale {
            Scale::Known(dispersion) => (excess / dispersion, [1.0 / dispersion, 0.0]),
            Scale::Profiled(n) => {
                let df = n - self.model.fixed.len() as f64;
                let total = self.model.solution.rss + excess;
                (df * total.ln(), [df / total, -df / total / total])
            }
        }
    }

    /// The gradient and the Hessian in log λ.
    fn derivatives(&self, point: &Point) -> (DVector<f64>, Matrix) {
        let blocks = &self.model.penalties.blocks;
        let (u, pull, inverse) = (&point.coefficients, &point.pull, &point.inverse);
        let [first, second] = point.slopes;
        let over = |block: usize, term: &dyn Fn(usize) -> f64| -> f64 {
            blocks[block].clone().map(term).sum()
        };
        let penalty = DVector::from_fn(blocks.len(), |j, _| over(j, &|a| u[a] * u[a]));
        let own = DVector::from_fn(blocks.len(), |j, _| {
            first * penalty[j] + over(j, &|a| inverse[(a, a)] - pull[a] * u[a])
        });
        let hessian = Matrix::from_fn(blocks.len(), blocks.len(), |j, k| {
            let pair = |a: usize, b: usize| {
                let tilted = pull[a] * u[b] + u[a] * pull[b];
                inverse[(b, a)] * (tilted - 2.0 * first * u[a] * u[b] - inverse[(b, a)])
            };
            over(j, &|a| over(k, &|b| pair(a, b)))
                + second * penalty[j] * penalty[k]
                + f64::from(j == k) * own[j]
        });
        let gradient = DVector::from_fn(blocks.len(), |j, _| own[j] - blocks[j].len() as f64);
        (gradient, hessian)
    }

    /// The point after Newton's step, halved until it gains; `None` at the minimum.
    fn improve(&self, point: &Point, ranges: &[Interval]) -> Result<Option<Point>> {
        let (gradient, hessian) = self.derivatives(point);
        let is_free = |&j: &usize| !ranges[j].blocks(point.log_lambdas[j], -gradient[j]);
        let free: Vec<usize> = (0..ranges.len()).filter(is_free).collect();
        let is_steep = |&j: &usize| gradient[j].abs() > FLAT_GRADIENT;
        if !free.iter().any(is_steep) || !hessian.sum().is_finite() {
            return Ok(None);
        }
        let hessian = hessian.select_rows(&free).select_columns(&free);
        let mut step = descent(&gradient.select_rows(&free), hessian);
        for _ in 0..MOST_HALVINGS {
            let mut moved = point.log_lambdas.clone();
            for (&j, change) in free.iter().zip(&step) {
                moved[j] = (moved[j] + change).clamp(ranges[j].low, ranges[j].high);
            }
            let allowed = point.value + ROUNDING * (point.value.abs() + self.gram.nrows() as f64);
            if let Some(next) = self.at(moved)?.filter(|next| next.value <= allowed) {
                return Ok(Some(next));
            }
            step /= 2.0;
        }
        Ok(None)
    }
}

/// Newton's step, with the curvature made positive in every direction.
fn descent(gradient: &DVector<f64>, hessian: Matrix) -> DVector<f64> {
    let eigen = hessian.symmetric_eigen();
    let curvatures = eigen.eigenvalues.map(|it| it.abs().max(LEAST_CURVATURE));
    let along = eigen
        .eigenvectors
        .tr_mul(gradient)
        .component_div(&curvatures);
    eigen.eigenvectors * along.map(|length| -length.clamp(-LONGEST_STEP, LONGEST_STEP))
}

/// Where one log λ is sought.
struct Interval {
    low: f64,
    /// Here about half of the columns are shrunk away.
    middle: f64,
    high: f64,
}

impl Interval {
    fn of_each_smooth(model: &MixedModel) -> Vec<Self> {
        let penalties = model.penalties;
        let balance = |at: usize| {
            2.0 * model.solution.lengths[penalties.slots[at]].ln() - penalties.roughness[at].ln()
        };
        let mut intervals = Vec::new();
        for block in &penalties.blocks {
            let mut balances: Vec<f64> = block.clone().map(balance).collect();
            balances.retain(|it| it.is_finite());
            if balances.is_empty() {
                // No row informs this smooth, so any λ will do.
                balances.push(0.0);
            }
            let (low, high) = range(&balances);
            intervals.push(Self {
                low: low - MARGIN,
                middle: mean(&balances),
                high: high + MARGIN,
            });
        }
        intervals
    }

    fn blocks(&self, place: f64, direction: f64) -> bool {
        (place <= self.low && direction < 0.0) || (place >= self.high && direction > 0.0)
    }
}

/// Each smooth's log λ, from `start` or else from a middling smoothness.
pub fn choose(
    model: &MixedModel,
    scale: Scale,
    start: Option<&[f64]>,
    context: &Context,
) -> Result<Vec<f64>> {
    let ranges = Interval::of_each_smooth(model);
    let straight = || Ok(ranges.iter().map(|it| it.high).collect());
    let has_no_df = matches!(scale, Scale::Profiled(n) if n <= model.fixed.len() as f64);
    if ranges.is_empty() || has_no_df || model.is_exact_without_curves() {
        return straight();
    }
    let criterion = Criterion {
        model,
        scale,
        gram: model.columns.transpose() * &model.columns,
        products: model.columns.tr_mul(&model.response),
        context,
    };
    let middle = || ranges.iter().map(|it| it.middle).collect();
    let Some(mut point) = criterion.at(start.map_or_else(middle, <[f64]>::to_vec))? else {
        return straight();
    };
    for _ in 0..MOST_STEPS {
        match criterion.improve(&point, &ranges)? {
            Some(next) => point = next,
            None => break,
        }
    }
    Ok(point.log_lambdas)
}
