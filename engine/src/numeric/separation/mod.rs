//! Which rows a logistic or Poisson fit separates, so that their predictions have no finite value.
//!
//! Each row of data is a vector zᵢ, signed so that zᵢ·b > 0 improves its fit. A *separating
//! direction* is a b with every *margin* zᵢ·b ≥ 0.
//!
//! Minimise ‖b‖ for b = Σ(1 + uᵢ)zᵢ over u ≥ 0. At the optimum no margin is negative, and the
//! margins add up to ‖b‖². So either b separates some rows, or b = 0, and then no direction does:
//! its margins, with positive weights, would add up to zero.

mod nnls;
mod parts;
mod unit_rows;
mod updated_qr;

pub use parts::require_room;

use super::matrix::Matrix;
use super::sparse::SparseVector;
use crate::context::Context;
use crate::error::Result;
use nnls::Nnls;
use unit_rows::UnitRows;

/// Marks the largest set of rows to which one separating direction gives a positive margin.
///
/// Entries may be wrong by 1e-12 of themselves, and rows that tie to within that are not
/// separable. The units of a coordinate and the length of a row do not matter, so a row or a
/// coordinate that should be all zeros must be so exactly. A mean that dwarfs a coordinate's range
/// thins every margin, and should be taken off first.
pub fn separable_rows(signed_rows: &[SparseVector], context: &Context) -> Result<Vec<bool>> {
    let entries = signed_rows.iter().flat_map(SparseVector::entries);
    let dimension = entries.map(|entry| entry.0 + 1).max().unwrap_or(0);
    let mut is_separable = vec![false; signed_rows.len()];
    // A direction in the rare coordinates alone also separates the whole rows. Those that it separates
    // can be set aside, as after any round.
    let simpler = parts::without_common_coordinates(signed_rows, dimension);
    for rows in simpler.as_deref().into_iter().chain([signed_rows]) {
        let undecided = Vec::from_iter((0..rows.len()).filter(|&row| !is_separable[row]));
        for part in parts::unlinked(rows, &undecided, dimension) {
            let verdicts = separable_columns(&parts::written_out(rows, &part)?, context)?;
            for (row, verdict) in part.into_iter().zip(verdicts) {
                is_separable[row] = verdict;
            }
        }
    }
    Ok(is_separable)
}

/// The same, with one column for each row of data.
fn separable_columns(signed_rows: &Matrix, context: &Context) -> Result<Vec<bool>> {
    let rows = UnitRows::new(signed_rows)?;
    let mut is_separable = vec![false; signed_rows.ncols()];
    let mut undecided = rows.nonzero();
    // A long enough step in one round's direction outweighs what later ones do to its rows. The
    // others are orthogonal to it, so there are no more rounds than dimensions.
    while !undecided.is_empty() {
        let optimum = Nnls::solve(&rows, &undecided, context)?;
        let separated = optimum.separated(&undecided, context)?;
        if separated.is_empty() {
            break;
        }
        for row in separated {
            is_separable[row] = true;
        }
        undecided.retain(|&row| !is_separable[row]);
    }
    Ok(is_separable)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::matrix::to_columns;
    use crate::numeric::random::Random;
    use nalgebra::Vector3;

    fn separable<const D: usize>(rows: &[[f64; D]]) -> Vec<bool> {
        of_matrix(&Matrix::from_column_slice(
            D,
            rows.len(),
            rows.as_flattened(),
        ))
    }

    fn of_matrix(signed_rows: &Matrix) -> Vec<bool> {
        let columns = to_columns(signed_rows);
        let rows = Vec::from_iter(columns.iter().map(|it| SparseVector::of_dense(it)));
        separable_rows(&rows, &Context::default()).unwrap()
    }

    /// The signed row of a logistic fit on a constant and `x`.
    fn logistic(x: f64, is_success: bool) -> [f64; 2] {
        if is_success { [1.0, x] } else { [-1.0, -x] }
    }

    #[test]
    fn separation_is_complete_partial_or_absent() {
        let outcomes = [false, false, true, true];
        let at = |x: [f64; 4]| separable(&[0, 1, 2, 3].map(|row| logistic(x[row], outcomes[row])));
        assert_eq!(at([1.0, 2.0, 3.0, 4.0]), [true; 4]);
        assert_eq!(at([1.0, 2.0, 2.0, 4.0]), [true, false, false, true]);
        assert_eq!(at([1.0, 3.0, 2.0, 4.0]), [false; 4]);
        assert_eq!(at([1e20, 2e20, 3e20, 4e20]), [true; 4]);
    }

    #[test]
    fn nothing_and_zeros_are_not_separable() {
        assert_eq!(separable(&[[0.0, 0.0], [0.0, 2.0]]), [false, true]);
        assert_eq!(separable::<0>(&[[], []]), [false, false]);
        assert!(separable::<2>(&[]).is_empty());
    }

    #[test]
    fn values_that_are_not_finite_are_refused() {
        let signed_rows = [SparseVector::of_dense(&[f64::NAN])];
        assert!(separable_rows(&signed_rows, &Context::default()).is_err());
    }

    #[test]
    fn a_tie_stands_whichever_way_it_is_rounded() {
        for rounding in [-2e-12, 2e-12] {
            let rows = [[1.0, 1.0], [-1.0, -1.0 + rounding], [1.0, 2.0]];
            assert_eq!(separable(&rows), [false, false, true]);
        }
    }

    #[test]
    fn a_thin_margin_is_told_from_a_thin_overlap() {
        let x = |row: usize| match row {
            0..1500 => row as f64 / 3000.0,
            _ => (row - 1) as f64 / 3000.0 + 1e-7,
        };
        let mut rows: Vec<_> = (0..3000).map(|row| logistic(x(row), row >= 1500)).collect();
        assert!(!separable(&rows).contains(&false));
        rows[1499] = logistic(x(1499), true);
        rows[1500] = logistic(x(1500), false);
        assert!(!separable(&rows).contains(&true));
    }

    #[test]
    fn the_levels_with_one_outcome_are_separable() {
        const LEVELS: usize = 30;
        let is_all_zero = |row: usize| (row % LEVELS).is_multiple_of(3);
        let mut signed_rows = Matrix::zeros(LEVELS, 50 * LEVELS);
        for (row, mut column) in signed_rows.column_iter_mut().enumerate() {
            let is_success = row < 7 * LEVELS && !is_all_zero(row);
            let sign = if is_success { 1.0 } else { -1.0 };
            column[0] = sign;
            column[row % LEVELS] = sign;
        }
        let expected: Vec<bool> = (0..50 * LEVELS).map(is_all_zero).collect();
        assert_eq!(of_matrix(&signed_rows), expected);
    }

    /// Within an octant the separating directions are sums of edges, and each edge is orthogonal
    /// to two of the rows and axes. Small integers make all of it exact.
    fn by_brute_force(rows: &[Vector3<f64>]) -> Vec<bool> {
        let normals = [rows, &[Vector3::x(), Vector3::y(), Vector3::z()]].concat();
        let edges: Vec<Vector3<f64>> = normals
            .iter()
            .flat_map(|a| normals.iter().map(|b| a.cross(b)))
            .filter(|edge| rows.iter().all(|row| row.dot(edge) >= 0.0))
            .collect();
        rows.iter()
            .map(|row| edges.iter().any(|edge| row.dot(edge) > 0.0))
            .collect()
    }

    #[test]
    fn small_integer_cases_agree_with_brute_force() {
        let mut random = Random::new(1);
        for _ in 0..2000 {
            let dimension = 1 + random.below(3);
            let limit = 1 + random.below(3);
            let mut rows = vec![Vector3::zeros(); 1 + random.below(8)];
            for row in &mut rows {
                for entry in row.iter_mut().take(dimension) {
                    *entry = random.below(2 * limit + 1) as f64 - limit as f64;
                }
            }
            let expected = by_brute_force(&rows);
            let exact = Matrix::from_fn(dimension, rows.len(), |i, row| rows[row][i]);
            assert_eq!(of_matrix(&exact), expected, "{exact}");
            let rounded = exact.map(|entry| entry * (1.0 + 1e-12 * random.normal()));
            assert_eq!(of_matrix(&rounded), expected, "{rounded}");
        }
    }
}
