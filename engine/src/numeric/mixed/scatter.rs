//! The inner loops of the elimination, between a level's panel and one later column.
//!
//! The panel's matrices have `m` rows and are stored by columns. The later column is that of its row
//! `j`, and holds rows `j..m` at `places`. Scattered entries serve two effects at each visit.

use super::pattern::Places;
use crate::numeric::kernels::{add_scaled, dot};
use std::array::from_fn;

/// Takes column `j` of `left · rightᵀ` from the values.
#[inline(always)]
pub fn subtract_column(
    places: &Places,
    j: usize,
    m: usize,
    left: &[f64],
    right: &[f64],
    values: &mut [f64],
) {
    let mut at = j;
    while at < left.len() {
        let (left, right) = (&left[at..], &right[at..]);
        at += match *places {
            Places::Run(start) => {
                add_scaled(&mut values[start..], -right[0], &left[..m - j]);
                m
            }
            Places::Scattered(origin, rows) if left.len() > m => {
                subtract_scattered::<2>(rows, m, left, right, &mut values[origin..]);
                2 * m
            }
            Places::Scattered(origin, rows) => {
                subtract_scattered::<1>(rows, m, left, right, &mut values[origin..]);
                m
            }
        };
    }
}

#[inline(always)]
fn subtract_scattered<const N: usize>(
    rows: &[u32],
    m: usize,
    left: &[f64],
    right: &[f64],
    values: &mut [f64],
) {
    let columns: [&[f64]; N] = from_fn(|a| &left[a * m..][..rows.len()]);
    let factors: [f64; N] = from_fn(|a| right[a * m]);
    for (i, &row) in rows.iter().enumerate() {
        let mut sum = columns[0][i] * factors[0];
        for a in 1..N {
            sum += columns[a][i] * factors[a];
        }
        values[row as usize] -= sum;
    }
}

/// Adds to `out` what column `j` of the symmetric values contributes to their product with `right`.
/// Unless `MIRRORED`, that is the product with their upper triangle, its diagonal halved.
#[inline(always)]
pub fn multiply_column<const MIRRORED: bool>(
    places: &Places,
    j: usize,
    m: usize,
    right: &[f64],
    values: &[f64],
    out: &mut [f64],
) {
    let mut at = j;
    while at < right.len() {
        let (right, out) = (&right[at..], &mut out[at..]);
        at += match *places {
            Places::Run(start) => {
                let column = &values[start..][..m - j];
                out[0] += dot(column, right);
                if MIRRORED {
                    add_scaled(&mut out[1..], right[0], &column[1..]);
                } else {
                    out[0] -= 0.5 * column[0] * right[0];
                }
                m
            }
            Places::Scattered(origin, rows) if right.len() > m => {
                multiply_scattered::<2, MIRRORED>(rows, m, right, &values[origin..], out);
                2 * m
            }
            Places::Scattered(origin, rows) => {
                multiply_scattered::<1, MIRRORED>(rows, m, right, &values[origin..], out);
                m
            }
        };
    }
}

#[inline(always)]
fn multiply_scattered<const N: usize, const MIRRORED: bool>(
    rows: &[u32],
    m: usize,
    right: &[f64],
    values: &[f64],
    out: &mut [f64],
) {
    let columns: [&[f64]; N] = from_fn(|a| &right[a * m..][..rows.len()]);
    let factors: [f64; N] = from_fn(|a| columns[a][0]);
    let diagonal = values[rows[0] as usize] * if MIRRORED { 1.0 } else { 0.5 };
    let mut sums: [f64; N] = from_fn(|a| diagonal * factors[a]);
    for i in 1..rows.len() {
        let value = values[rows[i] as usize];
        for a in 0..N {
            sums[a] += value * columns[a][i];
            if MIRRORED {
                out[a * m + i] += value * factors[a];
            }
        }
    }
    for a in 0..N {
        out[a * m] += sums[a];
    }
}
