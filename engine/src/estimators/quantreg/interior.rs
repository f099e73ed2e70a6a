//! The Frisch–Newton interior-point method (Portnoy and Koenker 1997), with Mehrotra's corrector.
//!
//! It works on the dual program: maximise yᵀa subject to Xᵀa = (1 − τ) Xᵀw and 0 ≤ a ≤ w. It need
//! only come near the optimum, since the simplex method finishes from wherever it stops.

use super::normal_equations::NormalEquations;
use super::program::Program;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, all_finite, dot};

/// It usually takes 10 to 25.
const MOST_ITERATIONS: usize = 60;
/// At this share of the first duality gap, the rows of the optimal vertex mostly have the smallest
/// residuals.
const GAP_SHARE: f64 = 1e-9;
/// A step stops this share of the way to the boundary, as in Portnoy and Koenker.
const STEP_SHARE: f64 = 0.99995;

/// One value for each row in each list, all positive.
struct Point {
    /// The dual variables a, which end at w above the fit and at 0 below it.
    dual: Vec<f64>,
    /// w − a.
    slack: Vec<f64>,
    /// The residual is this less `negative`.
    positive: Vec<f64>,
    negative: Vec<f64>,
}

/// The slack moves against the dual variable.
struct Step {
    dual: Vec<f64>,
    positive: Vec<f64>,
    negative: Vec<f64>,
}

/// The normal equations at a point.
struct Newton<'a> {
    program: &'a Program,
    point: &'a Point,
    weights: Vec<f64>,
    equations: NormalEquations,
}

/// From the residuals of any fit to those of a nearly optimal one.
pub fn approach(
    program: &Program,
    tau: f64,
    residuals: &[f64],
    context: &Context,
) -> Result<Vec<f64>> {
    let mut point = Point::new(&program.weights, tau, residuals);
    let enough = GAP_SHARE * point.gap();
    for _ in 0..MOST_ITERATIONS {
        if point.gap() <= enough {
            break;
        }
        let Some(newton) = Newton::at(program, &point, context)? else {
            break;
        };
        let step = newton.corrected_step();
        if !all_finite(&step.dual) {
            break;
        }
        point.advance(&step);
    }
    let parts = point.positive.iter().zip(&point.negative);
    Ok(parts.map(|(up, down)| up - down).collect())
}

impl Point {
    fn new(weights: &[f64], tau: f64, residuals: &[f64]) -> Self {
        let margin = residuals.iter().map(|r| r.abs()).sum::<f64>() / residuals.len() as f64;
        Self {
            dual: weights.iter().map(|w| (1.0 - tau) * w).collect(),
            slack: weights.iter().map(|w| tau * w).collect(),
            positive: residuals.iter().map(|r| r.max(0.0) + margin).collect(),
            negative: residuals.iter().map(|r| margin - r.min(0.0)).collect(),
        }
    }

    fn gap(&self) -> f64 {
        dot(&self.dual, &self.negative) + dot(&self.slack, &self.positive)
    }

    /// How much of a step the dual variables can take, and how much the residuals.
    fn lengths(&self, step: &Step) -> (f64, f64) {
        let dual = room(&self.dual, &step.dual, 1.0).min(room(&self.slack, &step.dual, -1.0));
        let positive = room(&self.positive, &step.positive, 1.0);
        let negative = room(&self.negative, &step.negative, 1.0);
        (dual, positive.min(negative))
    }

    fn gap_after(&self, step: &Step) -> f64 {
        let (dual, primal) = self.lengths(step);
        let by_dual = dot(&step.dual, &self.negative) - dot(&step.dual, &self.positive);
        let by_primal = dot(&self.dual, &step.negative) + dot(&self.slack, &step.positive);
        let by_both = dot(&step.dual, &step.negative) - dot(&step.dual, &step.positive);
        self.gap() + dual * by_dual + primal * by_primal + dual * primal * by_both
    }

    fn advance(&mut self, step: &Step) {
        let (dual, primal) = self.lengths(step);
        add_scaled(&mut self.dual, dual, &step.dual);
        add_scaled(&mut self.slack, -dual, &step.dual);
        add_scaled(&mut self.positive, primal, &step.positive);
        add_scaled(&mut self.negative, primal, &step.negative);
    }
}

/// The share of `sign · changes`, at most all, that leaves the values positive.
fn room(values: &[f64], changes: &[f64], sign: f64) -> f64 {
    let mut length = STEP_SHARE.recip();
    for (value, change) in values.iter().zip(changes) {
        if value + length * sign * change < 0.0 {
            length = -value / (sign * change);
        }
    }
    STEP_SHARE * length
}

impl<'a> Newton<'a> {
    /// `None` where the equations are singular.
    fn at(program: &'a Program, point: &'a Point, context: &Context) -> Result<Option<Self>> {
        let upper = point.positive.iter().zip(&point.slack);
        let lower = point.negative.iter().zip(&point.dual);
        let weights: Vec<f64> = upper
            .zip(lower)
            .map(|((up, slack), (down, dual))| slack * dual / (up * dual + down * slack))
            .collect();
        let equations = NormalEquations::factor(program.gram(&weights, context)?, context)?;
        Ok(equations.map(|equations| Self {
            program,
            point,
            weights,
            equations,
        }))
    }

    /// The step in which the residuals' two parts would change by these amounts, if the dual
    /// variables stood still.
    fn step(&self, mut positive: Vec<f64>, mut negative: Vec<f64>) -> Step {
        let changes = negative.iter().zip(&positive).zip(&self.weights);
        let mut dual: Vec<f64> = changes.map(|((down, up), w)| w * (down - up)).collect();
        let fitted = self
            .program
            .times(&self.equations.solve(self.program.totals(&dual)));
        for ((change, fitted), weight) in dual.iter_mut().zip(&fitted).zip(&self.weights) {
            *change -= weight * fitted;
        }
        let point = self.point;
        let upper = point.positive.iter().zip(&point.slack);
        for ((change, dual), (up, slack)) in positive.iter_mut().zip(&dual).zip(upper) {
            *change += dual * up / slack;
        }
        let lower = point.negative.iter().zip(&point.dual);
        for ((change, dual), (down, value)) in negative.iter_mut().zip(&dual).zip(lower) {
            *change -= dual * down / value;
        }
        Step {
            dual,
            positive,
            negative,
        }
    }

    /// A step straight for the optimum shows how far the barrier can be lowered, and how the path
    /// bends.
    fn corrected_step(&self) -> Step {
        let point = self.point;
        let negated = |values: &[f64]| values.iter().map(|value| -value).collect();
        let mut affine = self.step(negated(&point.positive), negated(&point.negative));
        let gap = point.gap();
        let centring = (point.gap_after(&affine) / gap).powi(3);
        let barrier = centring * gap / (2 * self.program.rows()) as f64;
        let upper = point.positive.iter().zip(&point.slack);
        for ((change, dual), (up, slack)) in affine.positive.iter_mut().zip(&affine.dual).zip(upper)
        {
            *change = (barrier + dual * *change) / slack - up;
        }
        let lower = point.negative.iter().zip(&point.dual);
        for ((change, dual), (down, value)) in
            affine.negative.iter_mut().zip(&affine.dual).zip(lower)
        {
            *change = (barrier - dual * *change) / value - down;
        }
        self.step(affine.positive, affine.negative)
    }
}
