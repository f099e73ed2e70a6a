//! A least-squares problem with smooths, seen as a mixed model: the penalised coefficients are
//! random effects, and the others are projected out once, so that choosing the smoothness costs the
//! same for any number of rows and of parametric columns.

use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::formula::SmoothCurve;
use crate::numeric::Matrix;
use crate::numeric::matrix::to_columns;
use crate::numeric::solve::Solution;
use crate::numeric::triangular::Triangle;
use nalgebra::DVector;
use std::ops::Range;

/// The penalised columns, those of each smooth together.
pub struct Penalties {
    pub slots: Vec<usize>,
    /// One for each of `slots`.
    pub roughness: Vec<f64>,
    /// Each smooth's places among `slots`.
    pub blocks: Vec<Range<usize>>,
    slot_count: usize,
}

impl Penalties {
    pub fn of(curves: &[SmoothCurve], slot_count: usize) -> Self {
        let mut all = Self {
            slots: Vec::new(),
            roughness: Vec::new(),
            blocks: Vec::new(),
            slot_count,
        };
        // The first column is the line, which is all that a smooth of two knots has.
        for curve in curves.iter().filter(|curve| curve.slots.len() > 1) {
            let start = all.slots.len();
            all.slots.extend(&curve.slots[1..]);
            all.roughness.extend(&curve.basis.roughness()[1..]);
            all.blocks.push(start..all.slots.len());
        }
        all
    }

    /// The penalty on each of `slots`, given the logarithm of each smooth's λ.
    pub fn at(&self, log_lambdas: &[f64]) -> DVector<f64> {
        let mut penalties = DVector::from_column_slice(&self.roughness);
        for (block, log_lambda) in self.blocks.iter().zip(log_lambdas) {
            penalties
                .rows_range_mut(block.clone())
                .scale_mut(log_lambda.exp());
        }
        penalties
    }

    /// The same for all the design's slots.
    pub fn by_slot(&self, log_lambdas: &[f64]) -> Vec<f64> {
        let mut by_slot = vec![0.0; self.slot_count];
        for (&slot, &penalty) in self.slots.iter().zip(&self.at(log_lambdas)) {
            by_slot[slot] = penalty;
        }
        by_slot
    }
}

pub struct MixedModel<'a> {
    pub penalties: &'a Penalties,
    /// With no penalty.
    pub solution: &'a Solution,
    /// The slots with no penalty that do not depend on earlier ones.
    pub fixed: Vec<usize>,
    /// What the fixed columns leave of the penalised ones, and of the response, in the coordinates
    /// of an orthonormal basis.
    pub columns: Matrix,
    pub response: DVector<f64>,
    /// The gradient, in the penalised coefficients, of a linear term that is added to the criterion.
    pub tilt: DVector<f64>,
}

impl<'a> MixedModel<'a> {
    /// `tilt` is a gradient by shifted slot, as the solution's whitener takes it.
    pub fn new(
        penalties: &'a Penalties,
        solution: &'a Solution,
        tilt: Option<&DVector<f64>>,
        context: &Context,
    ) -> Result<Self> {
        let first = usize::from(!solution.is_kept(0));
        let mut candidates: Vec<usize> = (first..solution.slots()).collect();
        candidates.retain(|slot| !penalties.slots.contains(slot));
        let mut fixed = fixed_levels(penalties, solution);
        candidates.retain(|slot| fixed.binary_search(slot).is_err());
        require_memory(solution.rank() as f64 * candidates.len() as f64, "this fit")?;
        let response = solution.slots();
        let in_order = candidates.iter().chain(&penalties.slots).chain([&response]);
        let coordinates = |&slot: &usize| solution.coordinates.of_slot(slot);
        let mut columns: Vec<Vec<f64>> = in_order.map(coordinates).collect();
        columns.push(match tilt {
            Some(tilt) => solution.whitener.whiten(tilt.as_slice()),
            None => vec![0.0; solution.rank()],
        });
        if !fixed.is_empty() {
            columns = beyond(&fixed, columns, solution, context)?;
        }

        let floors: Vec<f64> = candidates
            .iter()
            .map(|&it| solution.negligible(it))
            .collect();
        let triangle = Triangle::from_columns(columns, &floors, context)?;
        let rank = triangle.kept.len();
        let rest = &triangle.columns[candidates.len()..];
        let height = solution.rank() - fixed.len() - rank;
        fixed.extend(triangle.kept.iter().map(|&at| candidates[at]));
        let left = Matrix::from_fn(height, rest.len(), |row, column| rest[column][rank + row]);
        let width = penalties.slots.len();
        let columns = left.columns(0, width).into_owned();
        Ok(Self {
            penalties,
            solution,
            fixed,
            response: left.column(width).into_owned(),
            tilt: columns.tr_mul(&left.column(width + 1)),
            columns,
        })
    }

    /// Whether the fixed columns alone leave no residual.
    pub fn is_exact_without_curves(&self) -> bool {
        let solution = self.solution;
        solution.is_exact() && self.response.norm() <= solution.negligible(solution.slots())
    }

    /// The residual sum of squares at these penalised coefficients, beyond that with no penalty.
    pub fn excess_rss(&self, coefficients: &DVector<f64>) -> f64 {
        (&self.response - &self.columns * coefficients).norm_squared()
    }

    pub fn solve(&self, log_lambdas: &[f64], context: &Context) -> Result<Solution> {
        let penalties = self.penalties.by_slot(log_lambdas);
        self.solution.penalised(&penalties, &self.fixed, context)
    }
}

/// The kept slots of eliminated levels, ascending. None count if the levels have smooths of their own.
fn fixed_levels(penalties: &Penalties, solution: &Solution) -> Vec<usize> {
    let is_level = |slot: &usize| solution.is_level(*slot);
    match penalties.slots.iter().any(is_level) {
        true => Vec::new(),
        false => solution.kept.iter().copied().filter(is_level).collect(),
    }
}

/// What these kept slots leave of some coordinates, in an orthonormal basis. The whitener's rows for
/// the other kept slots span all that they can leave.
fn beyond(
    slots: &[usize],
    coordinates: Vec<Vec<f64>>,
    solution: &Solution,
    context: &Context,
) -> Result<Vec<Vec<f64>>> {
    let mut others = solution.kept.clone();
    others.retain(|slot| slots.binary_search(slot).is_err());
    let columns = [
        to_columns(&solution.whitener.rows(&others).transpose()),
        coordinates,
    ]
    .concat();
    let mut triangle = Triangle::from_columns(columns, &vec![0.0; others.len()], context)?;
    let mut left = triangle.columns.split_off(others.len());
    left.iter_mut()
        .for_each(|column| column.truncate(others.len()));
    Ok(left)
}
