//! The search for the covariances.
//!
//! A step of Fisher's scoring costs one evaluation, and its projection decides which variances are
//! zero. With many levels it is all that is needed. Where it is slow, it alternates with Newton's.

use super::chart::Chart;
use super::criterion::{Criterion, Point, no_residual_variance};
use super::curvature::Curvature;
use crate::error::Result;
use crate::numeric::matrix::Matrix;

/// The promised fall in the criterion at which to stop. The variances are then within its root, in
/// standard errors, of the optimum.
const TOLERANCE: f64 = 1e-11;
/// Scoring goes on alone while each step promises under this share of what the last did.
const QUICK: f64 = 0.1;
/// It also does for this many first steps while they are long, since Newton's can at best double a
/// variance that is far too small.
const OPENING_STEPS: usize = 10;
const LONG_STEP: f64 = 0.5;
/// Most searches take under twenty.
const MAX_STEPS: usize = 200;
const MAX_HALVINGS: usize = 30;
/// With more rounding the residual's deviation is under a millionth of the groups'.
const MAX_ROUNDING: f64 = 0.02;

pub struct Optimum {
    pub point: Point,
    pub charts: Vec<Chart>,
    pub curvature: Curvature,
    pub is_converged: bool,
}

pub fn minimise(criterion: &Criterion) -> Result<Optimum> {
    let sizes = criterion.design.blocks.iter().map(|b| b.columns.len());
    let start = sizes.map(|k| Matrix::identity(k, k)).collect();
    descend(criterion, criterion.at_or_refuse(start)?)
}

fn descend(criterion: &Criterion, mut point: Point) -> Result<Optimum> {
    let mut last_promise = f64::INFINITY;
    let mut steps = 0;
    loop {
        steps += 1;
        if point.rounding > MAX_ROUNDING {
            return Err(no_residual_variance());
        }
        let charts = Chart::all_at(&point);
        let levels: f64 = charts.iter().map(|chart| chart.unit.powi(2)).sum();
        let tolerance = TOLERANCE + levels * point.rounding.powi(2);
        let scoring = Scoring::new(&charts);
        let is_quick = scoring.promise < QUICK * last_promise;
        let is_opening = scoring.is_long && steps <= OPENING_STEPS;
        if scoring.promise > tolerance
            && steps < MAX_STEPS
            && (is_quick || is_opening)
            && let Some(next) = search(criterion, &point, &charts, &scoring.steps, 1.0)?
        {
            (point, last_promise) = (next, scoring.promise);
            continue;
        }

        let curvature = Curvature::at(criterion, &point, &charts)?;
        let (newton, promise) = curvature.newton_step(&charts);
        let is_converged = promise.max(scoring.promise) <= tolerance;
        if !is_converged && steps < MAX_STEPS {
            let rooms = charts.iter().zip(&newton).map(|(c, step)| c.room_for(step));
            let share = rooms.fold(1.0, f64::min);
            if let Some(next) = search(criterion, &point, &charts, &newton, share)? {
                (point, last_promise) = (next, f64::INFINITY);
                continue;
            }
        }
        return Ok(Optimum {
            point,
            charts,
            curvature,
            is_converged,
        });
    }
}

/// In a chart, Fisher's scoring is steepest descent.
struct Scoring {
    steps: Vec<Matrix>,
    /// The squared length of the projected step, which is zero only at an optimum.
    promise: f64,
    is_long: bool,
}

impl Scoring {
    fn new(charts: &[Chart]) -> Self {
        let steps: Vec<Matrix> = charts.iter().map(|chart| -&chart.gradient).collect();
        let (mut promise, mut is_long) = (0.0, false);
        for (chart, step) in charts.iter().zip(&steps) {
            let length = (chart.projected(step) - chart.origin()).norm();
            promise += length * length;
            is_long |= length > LONG_STEP * chart.unit;
        }
        Self {
            steps,
            promise,
            is_long,
        }
    }
}

/// The first point that is no higher, as `share` of the steps is halved.
fn search(
    criterion: &Criterion,
    from: &Point,
    charts: &[Chart],
    steps: &[Matrix],
    mut share: f64,
) -> Result<Option<Point>> {
    let ceiling = from.value + from.rounding * criterion.df;
    for _ in 0..MAX_HALVINGS {
        let moved = charts.iter().zip(steps);
        let covariances =
            moved.map(|(chart, step)| chart.unscaled(&chart.projected(&(step * share))));
        if let Some(point) = criterion.at(covariances.collect())?
            && point.value <= ceiling
        {
            return Ok(Some(point));
        }
        share /= 2.0;
    }
    Ok(None)
}
