//! Products of one block of columns with many vectors, which reads the block from memory once.

use super::kernels::{TILE_COLUMNS, TILE_ROWS, add_scaled, dot, tile_products};
use pulp::{Arch, Simd, WithSimd};

/// Columns are padded to a multiple of this many rows: a tile's height in the widest vectors.
pub const ROW_MULTIPLE: usize = 32;

/// Adds to each `rows` of `out` the combination of `columns` that one of `weights` gives.
pub fn add_combinations(columns: &[f64], rows: usize, weights: &[&[f64]], out: &mut [f64]) {
    Arch::new().dispatch(Combinations {
        columns,
        rows,
        weights,
        out,
    });
}

/// Adds to `out` the first of `vectors`' products with all the `columns`, then the second's, and so
/// on. Columns and vectors are `rows` long.
pub fn add_products(columns: &[f64], rows: usize, vectors: &[f64], out: &mut [f64]) {
    Arch::new().dispatch(Products {
        columns,
        rows,
        vectors,
        out,
    });
}

struct Combinations<'a> {
    columns: &'a [f64],
    rows: usize,
    weights: &'a [&'a [f64]],
    out: &'a mut [f64],
}

impl WithSimd for Combinations<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (tiles, rest) = self.weights.as_chunks::<TILE_COLUMNS>();
        let tile_length = TILE_COLUMNS * self.rows;
        let (tiled_out, rest_out) = self.out.split_at_mut(tiles.len() * tile_length);
        // These go first, since they read the block in order, as the cache fetches it best.
        for (weights, out) in rest.iter().zip(rest_out.chunks_exact_mut(self.rows)) {
            for (column, &weight) in self.columns.chunks_exact(self.rows).zip(*weights) {
                if weight != 0.0 {
                    add_scaled(out, weight, column);
                }
            }
        }
        let mut used = Vec::new();
        for (tile, out) in tiles.iter().zip(tiled_out.chunks_exact_mut(tile_length)) {
            used.clear();
            for (index, column) in self.columns.chunks_exact(self.rows).enumerate() {
                let weights = [tile[0][index], tile[1][index], tile[2][index]];
                if weights != [0.0; TILE_COLUMNS] {
                    used.push((S::as_simd_f64s(column).0.as_chunks().0, weights));
                }
            }
            add_tile::<S>(simd, &used, S::as_mut_simd_f64s(out).0.as_chunks_mut().0);
        }
    }
}

/// A column in pieces of a tile's height, with its weight in each of the tile's combinations.
type Weighted<'a, V> = (&'a [[V; TILE_ROWS]], [f64; TILE_COLUMNS]);

#[inline(always)]
fn add_tile<S: Simd>(simd: S, columns: &[Weighted<S::f64s>], out: &mut [[S::f64s; TILE_ROWS]]) {
    let pieces = out.len() / TILE_COLUMNS;
    for piece in 0..pieces {
        let mut tile = [out[piece], out[pieces + piece], out[2 * pieces + piece]];
        for (column, weights) in columns {
            let weights = [0, 1, 2].map(|k| simd.splat_f64s(weights[k]));
            for (row, &value) in column[piece].iter().enumerate() {
                for (sums, weight) in tile.iter_mut().zip(weights) {
                    sums[row] = simd.mul_add_e_f64s(value, weight, sums[row]);
                }
            }
        }
        [out[piece], out[pieces + piece], out[2 * pieces + piece]] = tile;
    }
}

struct Products<'a> {
    columns: &'a [f64],
    rows: usize,
    vectors: &'a [f64],
    out: &'a mut [f64],
}

impl WithSimd for Products<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let rows = self.rows;
        let width = self.columns.len() / rows;
        let count = self.vectors.len() / rows;
        let tiled = count - count % TILE_COLUMNS;
        let steps = S::as_simd_f64s(&self.columns[..rows]).0.len();
        // A tile that overhangs the edge repeats the last column, and those sums are not stored.
        let column =
            |j: usize| &S::as_simd_f64s(&self.columns[j.min(width - 1) * rows..]).0[..steps];
        let vector = |k: usize| &S::as_simd_f64s(&self.vectors[k * rows..]).0[..steps];
        for k in (0..tiled).step_by(TILE_COLUMNS) {
            let right = [vector(k), vector(k + 1), vector(k + 2)];
            for j in (0..width).step_by(TILE_ROWS) {
                let left = [column(j), column(j + 1), column(j + 2), column(j + 3)];
                let tile = tile_products(simd, left, right, steps);
                for (a, sums) in tile.into_iter().enumerate() {
                    for (b, sum) in sums.into_iter().enumerate() {
                        if j + a < width {
                            self.out[(k + b) * width + j + a] += simd.reduce_sum_f64s(sum);
                        }
                    }
                }
            }
        }
        for k in tiled..count {
            for (j, column) in self.columns.chunks_exact(rows).enumerate() {
                self.out[k * width + j] += dot(column, &self.vectors[k * rows..]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROWS: usize = 2 * ROW_MULTIPLE;

    fn whole_numbers(count: usize, modulus: usize) -> Vec<f64> {
        (0..count).map(|k| (k * k % modulus) as f64).collect()
    }

    #[test]
    fn tiles_equal_plain_sums_at_every_width_and_count() {
        for (width, count) in (1..7).flat_map(|width| (1..8).map(move |count| (width, count))) {
            let columns = whole_numbers(ROWS * width, 7);
            let weights = whole_numbers(width * count, 5);
            let weights: Vec<&[f64]> = weights.chunks(width).collect();
            let mut combinations = vec![1.0; ROWS * count];
            add_combinations(&columns, ROWS, &weights, &mut combinations);
            let mut products = vec![0.0; width * count];
            add_products(&columns, ROWS, &combinations, &mut products);
            for (k, combination) in combinations.chunks(ROWS).enumerate() {
                let mut expected = vec![1.0; ROWS];
                for (j, column) in columns.chunks(ROWS).enumerate() {
                    add_scaled(&mut expected, weights[k][j], column);
                    assert_eq!(products[k * width + j], dot(column, combination));
                }
                assert_eq!(combination, expected);
            }
        }
    }
}
