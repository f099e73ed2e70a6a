//! The effects' part of each row's leverage, from a dense inverse of the Schur complement.

use super::schur::{Schur, merge_equal};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::triangular::{Triangle, padded};
use std::ops::Range;

/// The levels that the factors beside the largest may have in all. The work grows with the cube of
/// this, and here takes a few seconds.
pub const MAX_LEVERAGE_LEVELS: usize = 2000;
/// A node repeats earlier ones if less than this share of its dummy's length remains. Cross-products
/// cannot see much under it, and one row in a thousand million that sets it apart leaves more.
const REPEATED: f64 = 1e-5;

/// Each node's share of the weight of a group's rows, and that weight.
fn shares(schur: &Schur, rows: Range<usize>) -> (Vec<(u32, f64)>, f64) {
    let total: f64 = rows.clone().map(|row| schur.weight(row)).sum();
    let mut shares = Vec::new();
    for row in rows {
        let share = schur.weight(row) / total;
        shares.extend(schur.nodes_of(row).iter().map(|&node| (node, share)));
    }
    merge_equal(&mut shares);
    (shares, total)
}

fn generalised_inverse(schur: &Schur, context: &Context) -> Result<Matrix> {
    let mut matrix = Matrix::zeros(schur.size(), schur.size());
    for rows in schur.groups() {
        context.checkpoint()?;
        for row in rows.clone() {
            for &a in schur.nodes_of(row) {
                for &b in schur.nodes_of(row) {
                    matrix[(b as usize, a as usize)] += schur.weight(row);
                }
            }
        }
        let (shares, total) = shares(schur, rows);
        for &(a, of_a) in &shares {
            for &(b, of_b) in &shares {
                matrix[(b as usize, a as usize)] -= total * of_a * of_b;
            }
        }
    }
    let floor = |weight: &f64| REPEATED * weight.sqrt();
    let floors: Vec<f64> = schur.node_weights.iter().map(floor).collect();
    let triangle = Triangle::from_cross_products(&matrix, &floors, context)?;
    let root = padded(&triangle.inverse(context)?, triangle.kept.len());
    let of_kept = &root * root.transpose();
    matrix.fill(0.0);
    for (column, &a) in triangle.kept.iter().enumerate() {
        for (row, &b) in triangle.kept.iter().enumerate() {
            matrix[(b, a)] = of_kept[(row, column)];
        }
    }
    Ok(matrix)
}

/// For each sorted row, its leverage per unit of its weight.
pub fn unit_leverages(schur: &Schur, context: &Context) -> Result<Vec<f64>> {
    let inverse = generalised_inverse(schur, context)?;
    let entry = |a: u32, b: u32| inverse[(b as usize, a as usize)];
    let mut with_mean = vec![0.0; schur.size()];
    let mut leverages = Vec::with_capacity(schur.row_count());
    for rows in schur.groups() {
        context.checkpoint()?;
        let (shares, total) = shares(schur, rows.clone());
        let mut of_mean = 0.0;
        for &(a, share) in &shares {
            with_mean[a as usize] = shares.iter().map(|&(b, of_b)| of_b * entry(a, b)).sum();
            of_mean += share * with_mean[a as usize];
        }
        for row in rows {
            let nodes = schur.nodes_of(row);
            let with_row = |a: u32| nodes.iter().map(|&b| entry(a, b)).sum::<f64>();
            let of_row = nodes
                .iter()
                .map(|&a| with_row(a) - 2.0 * with_mean[a as usize]);
            leverages.push(1.0 / total + (of_row.sum::<f64>() + of_mean).max(0.0));
        }
    }
    Ok(leverages)
}
