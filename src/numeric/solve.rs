//! Least squares by a ladder: the cheapest method whose measured loss of digits is harmless.

use super::columns::{Picks, blocks, in_parallel, stretches};
use super::kernels::dot;
use super::linear::Linear;
use super::moments::{Moments, Problem};
use super::triangular::{Real, Triangle, padded};
use super::{Matrix, Quad};
use crate::context::Progress;
use crate::error::Result;

/// A column is dependent when less than this share of its length remains after the earlier ones.
pub const DEPENDENCE: f64 = 1e-11;
/// The factor by which a rung may magnify rounding errors: six of sixteen digits.
pub const HARMLESS_LOSS: f64 = 1e6;
/// Up to this rows × columns², extended precision takes a fraction of a millisecond, so it is used from the start.
const TRIVIAL_WORK: f64 = 5e4;
/// Past this rows × columns², QR takes many seconds, so cross-products may lose nine digits.
const HEAVY_WORK: f64 = 2e10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rung {
    CrossProducts,
    Qr,
    ExtendedQr,
}

#[derive(Clone, Debug)]
pub struct Solution {
    pub rung: Rung,
    /// The slots that are in the fit, in order.
    pub kept: Vec<usize>,
    pub linear: Linear,
    /// By slot; zero where a slot is not kept.
    pub coefficients: Vec<f64>,
    /// The coordinates of each shifted slot, and last of the response, in an orthonormal basis of the kept slots.
    pub coordinates: Matrix,
    /// One row per slot; a shifted row of the design times this gives its coordinates in that basis.
    pub whitener: Matrix,
    /// The whitener's first row for the unshifted design. With it in place, (XᵀWX)⁻¹ = whitener · whitenerᵀ.
    pub intercept_row: Vec<f64>,
    pub rss: f64,
    /// The length of each unshifted slot, and last of the response.
    pub lengths: Vec<f64>,
    /// The weighted sum of each slot.
    pub sums: Vec<f64>,
}

pub fn least_squares(problem: &Problem) -> Result<Solution> {
    let start = if work(problem) <= TRIVIAL_WORK {
        Rung::ExtendedQr
    } else {
        Rung::CrossProducts
    };
    least_squares_from(problem, start)
}

pub fn least_squares_from(problem: &Problem, start: Rung) -> Result<Solution> {
    let moments = Moments::of(problem)?;
    if start == Rung::CrossProducts
        && let Some(solution) = by_cross_products(problem, &moments)?
    {
        return Ok(solution);
    }
    let floors = floors(&moments, problem.intercept, |slot| {
        DEPENDENCE * moments.length(slot)
    });
    if start != Rung::ExtendedQr {
        let triangle = Triangle::from_columns(reduce_by_qr(problem, &moments.shift)?, &floors)?;
        let solution = Solution::new(&triangle, &moments, Rung::Qr)?;
        if solution.inflation(&moments).sqrt() <= HARMLESS_LOSS {
            return Ok(solution);
        }
    }
    let triangle = Triangle::from_columns(reduce_extended(problem, &moments.shift)?, &floors)?;
    Solution::new(&triangle, &moments, Rung::ExtendedQr)
}

/// The solution from moments alone, if every column is clearly independent and few digits are lost.
pub fn from_moments(moments: &Moments, intercept: bool) -> Result<Option<Solution>> {
    let (triangle, solution) = factor_moments(moments, intercept)?;
    let complete = triangle.kept.len() == moments.response() - usize::from(!intercept);
    Ok((complete && solution.inflation(moments) <= HARMLESS_LOSS).then_some(solution))
}

fn work(problem: &Problem) -> f64 {
    problem.columns.row_count() as f64 * (problem.columns.layout().slots as f64 + 1.0).powi(2)
}

/// The response, and the constant where there is no intercept, are never kept.
fn floors(moments: &Moments, intercept: bool, floor: impl Fn(usize) -> f64) -> Vec<f64> {
    let excluded = |slot| slot == moments.response() || (slot == 0 && !intercept);
    (0..=moments.response())
        .map(|slot| {
            if excluded(slot) {
                f64::INFINITY
            } else {
                floor(slot)
            }
        })
        .collect()
}

fn factor_moments(moments: &Moments, intercept: bool) -> Result<(Triangle<f64>, Solution)> {
    // Cross-products cannot see a remainder much under the square root of the rounding error.
    let floor =
        |slot| (1e-5 * moments.cross[(slot, slot)].sqrt()).max(DEPENDENCE * moments.length(slot));
    let triangle =
        Triangle::from_cross_products(&moments.cross, &floors(moments, intercept, floor))?;
    let solution = Solution::new(&triangle, moments, Rung::CrossProducts)?;
    Ok((triangle, solution))
}

fn by_cross_products(problem: &Problem, moments: &Moments) -> Result<Option<Solution>> {
    let (triangle, mut solution) = factor_moments(moments, problem.intercept)?;
    let allowed = if work(problem) > HEAVY_WORK {
        1e3 * HARMLESS_LOSS
    } else {
        HARMLESS_LOSS
    };
    if solution.inflation(moments) > allowed {
        return Ok(None);
    }
    // A column that looks dependent is checked against the rows themselves.
    let suspects = (1..moments.response())
        .filter(|slot| !solution.is_kept(*slot) && moments.cross[(*slot, *slot)] > 0.0);
    for slot in suspects {
        let mut weights = solution.by_slot(&triangle.solve(&triangle.columns[slot]));
        weights[slot] = -1.0;
        let left = Linear {
            weights,
            shift: moments.shift.clone(),
        }
        .apply(problem.columns)?;
        if sum_of_squares(&left, problem.weights).sqrt() > DEPENDENCE * moments.length(slot) {
            return Ok(None);
        }
    }
    let total = moments.cross[(moments.response(), moments.response())];
    if solution.rss * HARMLESS_LOSS < total {
        // The residual sum has cancelled away, so fit the residuals, which also refines the estimates.
        let mut residuals = solution.linear.apply(problem.columns)?;
        residuals
            .iter_mut()
            .zip(problem.response)
            .for_each(|(value, actual)| *value = actual - *value);
        let mut shift = moments.shift.clone();
        shift[moments.response()] = 0.0;
        let again = Moments::shifted(
            &Problem {
                response: &residuals,
                ..*problem
            },
            &shift,
        )?;
        let (_, correction) = factor_moments(&again, problem.intercept)?;
        solution
            .linear
            .weights
            .iter_mut()
            .zip(&correction.linear.weights)
            .for_each(|(weight, step)| *weight += step);
        solution.coefficients = solution.linear.coefficients();
        solution.rss = correction.rss;
    }
    Ok(Some(solution))
}

pub fn sum_of_squares(values: &[f64], weights: Option<&[f64]>) -> f64 {
    weights.map_or_else(
        || dot(values, values),
        |weights| values.iter().zip(weights).map(|(x, w)| w * x * x).sum(),
    )
}

/// Reduces the rows to a few with the same cross-products, by QR of one block after another.
fn reduce<Part: Send>(
    problem: &Problem,
    block: impl Fn(&Picks) -> Result<Part> + Sync,
    merge: impl Fn(Part, Part) -> Result<Part> + Sync,
) -> Result<Part> {
    let (rows, size) = (
        problem.columns.row_count(),
        problem.columns.layout().slots + 1,
    );
    let block_rows = problem.columns.layout().block_rows().max(2 * size);
    let progress = Progress::start("fitting", rows.div_ceil(block_rows));
    let merge_all = |mut parts: &mut dyn Iterator<Item = Result<Part>>| {
        let first = parts.next().unwrap_or_else(|| block(&Picks::Range(0..0)))?;
        Iterator::try_fold(&mut parts, first, |merged, part| merge(merged, part?))
    };
    let parts = in_parallel(&stretches(rows, 6 * size * size.min(rows))?, |stretch| {
        merge_all(
            &mut blocks(stretch.clone(), block_rows)
                .map(|range| progress.step().and(block(&Picks::Range(range)))),
        )
    })?;
    merge_all(&mut parts.into_iter().map(Ok))
}

fn root_weights(problem: &Problem, picks: &Picks) -> Vec<f64> {
    problem.weights.map_or_else(
        || vec![1.0; picks.len()],
        |weights| picks.gather(weights).into_iter().map(f64::sqrt).collect(),
    )
}

fn reduce_by_qr(problem: &Problem, shift: &[f64]) -> Result<Vec<Vec<f64>>> {
    let slots = shift.len() - 1;
    let block = |picks: &Picks| {
        let mut matrix = problem
            .columns
            .matrix(picks, shift)?
            .insert_column(slots, 0.0);
        matrix
            .column_mut(slots)
            .copy_from_slice(&picks.gather(problem.response));
        matrix.column_mut(slots).add_scalar_mut(-shift[slots]);
        let roots = nalgebra::DVector::from_vec(root_weights(problem, picks));
        matrix
            .column_iter_mut()
            .for_each(|mut column| column.component_mul_assign(&roots));
        Ok(matrix)
    };
    let merge = |top: Matrix, bottom: Matrix| {
        let height = top.nrows();
        let mut stacked = top.insert_rows(height, bottom.nrows(), 0.0);
        stacked.rows_mut(height, bottom.nrows()).copy_from(&bottom);
        Ok(stacked.qr().unpack_r())
    };
    Ok(reduce(problem, block, merge)?
        .column_iter()
        .map(|column| column.iter().copied().collect())
        .collect())
}

fn reduce_extended(problem: &Problem, shift: &[f64]) -> Result<Vec<Vec<Quad>>> {
    let widen = |values: &[f64]| {
        values
            .iter()
            .map(|&value| Quad::from(value))
            .collect::<Vec<Quad>>()
    };
    let block = |picks: &Picks| {
        let plain = problem.columns.matrix(picks, &[])?;
        let mut columns: Vec<Vec<Quad>> = plain
            .column_iter()
            .map(|column| widen(column.as_slice()))
            .collect();
        columns.push(widen(&picks.gather(problem.response)));
        if let Some(dense) = problem.columns.extended(picks)? {
            for (values, &slot) in dense
                .chunks(picks.len().max(1))
                .zip(&problem.columns.layout().dense)
            {
                columns[slot].copy_from_slice(values);
            }
        }
        let roots = widen(&root_weights(problem, picks));
        for (column, &shift) in columns.iter_mut().zip(shift) {
            column
                .iter_mut()
                .zip(&roots)
                .for_each(|(value, &root)| *value = value.sub_accurate(shift.into()) * root);
        }
        Ok(columns)
    };
    let merge = |mut top: Vec<Vec<Quad>>, bottom: Vec<Vec<Quad>>| {
        top.iter_mut()
            .zip(bottom)
            .for_each(|(column, more)| column.extend(more));
        let negligible: Vec<f64> = top
            .iter()
            .map(|column| 1e-28 * Quad::dot(column, column).root().0)
            .collect();
        let Triangle {
            mut columns, kept, ..
        } = Triangle::from_columns(top, &negligible)?;
        columns
            .iter_mut()
            .for_each(|column| column.resize(kept.len(), Quad::ZERO));
        Ok(columns)
    };
    reduce(problem, block, merge)
}

impl Solution {
    fn new<T: Real>(triangle: &Triangle<T>, moments: &Moments, rung: Rung) -> Result<Self> {
        let (slots, rank, kept) = (moments.response(), triangle.kept.len(), &triangle.kept);
        // Moving the intercept back from the shift cancels digits, so it is done before rounding.
        let unshifted_intercept = |values: &[T], level: f64| {
            let moved = kept.iter().zip(values).map(|(&slot, &value)| match slot {
                0 => value,
                _ => value * T::from(-moments.shift[slot]),
            });
            moved.fold(T::from(level), |sum, part| sum + part).rounded()
        };
        let estimates = triangle.solve(&triangle.columns[slots]);
        let inverse = triangle.inverse()?;
        let mut whitener = Matrix::zeros(slots, rank);
        let mut weights = vec![0.0; slots];
        for (position, column) in inverse.iter().enumerate() {
            weights[kept[position]] = estimates[position].rounded();
            kept.iter()
                .zip(column)
                .for_each(|(&slot, value)| whitener[(slot, position)] = value.rounded());
        }
        let mut coefficients = weights.clone();
        coefficients[0] = unshifted_intercept(&estimates, moments.shift[slots]);
        weights[0] += moments.shift[slots];
        Ok(Self {
            rung,
            kept: kept.clone(),
            linear: Linear {
                weights,
                shift: moments.shift[..slots].to_vec(),
            },
            coefficients,
            coordinates: padded(&triangle.columns, rank),
            whitener,
            intercept_row: inverse
                .iter()
                .map(|column| unshifted_intercept(column, 0.0))
                .collect(),
            rss: triangle.remaining[slots].powi(2),
            lengths: (0..=slots).map(|slot| moments.length(slot)).collect(),
            sums: (0..slots)
                .map(|slot| moments.mean(slot) * moments.weight())
                .collect(),
        })
    }

    /// The sum of the variance inflation factors: about the squared condition number of the scaled columns.
    fn inflation(&self, moments: &Moments) -> f64 {
        let squares: Vec<f64> = (0..moments.response())
            .map(|slot| moments.cross[(slot, slot)])
            .collect();
        self.whitener
            .column_iter()
            .map(|column| sum_of_squares(column.as_slice(), Some(&squares)))
            .sum()
    }

    pub fn rank(&self) -> usize {
        self.kept.len()
    }

    pub fn slots(&self) -> usize {
        self.coefficients.len()
    }

    pub fn is_kept(&self, slot: usize) -> bool {
        self.kept.binary_search(&slot).is_ok()
    }

    /// Spreads values for the first kept slots over all slots.
    pub fn by_slot(&self, values: &[f64]) -> Vec<f64> {
        let mut spread = vec![0.0; self.slots()];
        self.kept
            .iter()
            .zip(values)
            .for_each(|(&slot, &value)| spread[slot] = value);
        spread
    }

    /// A square root of (XᵀWX)⁻¹ for the unshifted design.
    pub fn root(&self) -> Matrix {
        let mut root = self.whitener.clone();
        root.row_mut(0).copy_from_slice(&self.intercept_row);
        root
    }

    /// The coordinates of the constant's projection on the kept columns.
    pub fn constant_direction(&self) -> nalgebra::DVector<f64> {
        match self.kept.first() {
            Some(0) => self.coordinates.column(0).into_owned(),
            _ => self
                .whitener
                .tr_mul(&nalgebra::DVector::from_column_slice(&self.sums)),
        }
    }

    /// Whether the residuals are no more than the rounding of the data.
    pub fn is_exact(&self) -> bool {
        let parts: f64 = self
            .coefficients
            .iter()
            .zip(&self.lengths)
            .map(|(value, length)| value.abs() * length)
            .sum();
        self.rss.sqrt() <= 2.0 * f64::EPSILON * (parts + self.lengths[self.slots()])
    }

    /// The function of the other slots that a dependent slot equals, less the slot itself: zero on every fitted row.
    pub fn dependence(&self, slot: usize) -> Linear {
        let mut weights: Vec<f64> = (&self.whitener * self.coordinates.column(slot))
            .iter()
            .copied()
            .collect();
        weights[slot] = -1.0;
        Linear {
            weights,
            shift: self.linear.shift.clone(),
        }
    }

    /// The length under which what remains of a slot's coordinates is dependence or rounding.
    pub fn negligible(&self, slot: usize) -> f64 {
        let rounding = if self.rung == Rung::CrossProducts {
            1e-8
        } else {
            1e-14
        };
        (DEPENDENCE * self.lengths[slot]).max(rounding * self.coordinates.column(slot).norm())
    }

    /// The rank and residual sum of squares of the fit on only these slots.
    pub fn restricted_to(&self, slots: &[usize]) -> Result<(usize, f64)> {
        let column = |slot: usize| {
            self.coordinates
                .column(slot)
                .iter()
                .copied()
                .collect::<Vec<f64>>()
        };
        let columns = slots
            .iter()
            .copied()
            .chain([self.slots()])
            .map(column)
            .collect();
        let floors: Vec<f64> = slots
            .iter()
            .map(|&slot| self.negligible(slot))
            .chain([f64::INFINITY])
            .collect();
        let triangle = Triangle::from_columns(columns, &floors)?;
        Ok((
            triangle.kept.len(),
            self.rss + triangle.remaining[slots.len()].powi(2),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::columns::Augmented;

    const RUNGS: [Rung; 3] = [Rung::CrossProducts, Rung::Qr, Rung::ExtendedQr];

    fn fit(columns: &[&[f64]], response: &[f64], start: Rung) -> Solution {
        let columns = Augmented::new(None, columns.to_vec());
        least_squares_from(
            &Problem {
                columns: &columns,
                response,
                weights: None,
                intercept: true,
            },
            start,
        )
        .unwrap()
    }

    fn wave(frequency: f64) -> Vec<f64> {
        (0..9000)
            .map(|row| (frequency * f64::from(row)).sin())
            .collect()
    }

    #[test]
    fn every_rung_fits_a_line_through_three_points() {
        for rung in RUNGS {
            let solution = fit(&[&[0.0, 1.0, 2.0]], &[0.0, 2.0, 1.0], rung);
            assert_eq!(solution.rung, rung);
            assert!(
                solution
                    .coefficients
                    .iter()
                    .all(|value| (value - 0.5).abs() < 1e-14)
            );
            assert!((solution.rss - 1.5).abs() < 1e-14);
        }
    }

    #[test]
    fn the_rungs_agree_across_blocks_and_on_a_dependent_column() {
        let (a, b, response) = (wave(1.0), wave(0.37), wave(0.3701));
        let sum: Vec<f64> = a.iter().zip(&b).map(|(a, b)| a + b + 7.0).collect();
        let solutions = RUNGS.map(|rung| fit(&[&a, &b, &sum], &response, rung));
        for (solution, rung) in solutions.iter().zip(RUNGS) {
            assert_eq!((solution.rung, &solution.kept[..]), (rung, &[0, 1, 2][..]));
            assert!((solution.rss / solutions[2].rss - 1.0).abs() < 1e-12);
            assert!((solution.coefficients[2] - solutions[2].coefficients[2]).abs() < 1e-12);
        }
    }

    #[test]
    fn the_ladder_climbs_as_columns_draw_together() {
        let (a, b) = (wave(1.0), wave(0.37));
        for (gap, expected) in [1.0, 1e-4, 1e-9].into_iter().zip(RUNGS) {
            let near: Vec<f64> = a.iter().zip(&b).map(|(a, b)| a + gap * b).collect();
            let solution = fit(&[&a, &near], &wave(2.0), Rung::CrossProducts);
            assert_eq!((solution.rung, solution.rank()), (expected, 3));
        }
    }

    #[test]
    fn cross_products_recognise_an_exact_fit() {
        let a = wave(1.0);
        let response: Vec<f64> = a.iter().map(|a| 0.1 + 0.3 * a).collect();
        assert!(fit(&[&a], &response, Rung::CrossProducts).is_exact());
    }
}
