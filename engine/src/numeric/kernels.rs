//! Inner loops, on the widest vector instructions that the processor has.

use pulp::{Arch, Simd, WithSimd};
use std::ops::Range;

/// Columns given to [`add_gram`] are padded with zeros to a multiple of this many rows, which the
/// widest vector holds.
pub const LANES: usize = 8;

/// Tiles of 4 × 3 sums fill the sixteen registers of AVX2 exactly.
pub const TILE_ROWS: usize = 4;
pub const TILE_COLUMNS: usize = 3;

pub type Tile<T> = [[T; TILE_COLUMNS]; TILE_ROWS];

/// Runs `work`, which must be `#[inline(always)]`, with the processor's vector instructions.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}

/// Values that start on a line of the cache, so that no vector of them has to be read from two.
#[derive(Default)]
pub struct AlignedBuffer {
    room: Vec<f64>,
    used: Range<usize>,
}

impl AlignedBuffer {
    /// Its values are then to be written afresh.
    pub fn resized(&mut self, length: usize) -> &mut [f64] {
        self.room.resize(length + LANES, 0.0);
        let start = self
            .room
            .as_ptr()
            .align_offset(size_of::<[f64; LANES]>())
            .min(LANES);
        self.used = start..start + length;
        &mut self.room[self.used.clone()]
    }

    pub fn values(&self) -> &[f64] {
        &self.room[self.used.clone()]
    }
}

/// Adds the products of all pairs of `columns` (each `rows` long) to the lower triangle of the
/// square `out`.
pub fn add_gram(columns: &[f64], rows: usize, out: &mut [f64]) {
    Arch::new().dispatch(Gram { columns, rows, out });
}

struct Gram<'a> {
    columns: &'a [f64],
    rows: usize,
    out: &'a mut [f64],
}

impl WithSimd for Gram<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let width = self.columns.len() / self.rows;
        let steps = S::as_simd_f64s(&self.columns[..self.rows]).0.len();
        // A tile that overhangs the edge repeats the last column, and those sums are not stored.
        let column =
            |j: usize| &S::as_simd_f64s(&self.columns[j.min(width - 1) * self.rows..]).0[..steps];
        for i in (0..width).step_by(TILE_ROWS) {
            let left = [column(i), column(i + 1), column(i + 2), column(i + 3)];
            for j in (0..width.min(i + TILE_ROWS)).step_by(TILE_COLUMNS) {
                let right = [column(j), column(j + 1), column(j + 2)];
                let tile = tile_products(simd, left, right, steps);
                for (a, sums) in tile.into_iter().enumerate() {
                    for (b, sum) in sums.into_iter().enumerate() {
                        if i + a < width && j + b <= i + a {
                            self.out[(i + a) * width + j + b] += simd.reduce_sum_f64s(sum);
                        }
                    }
                }
            }
        }
    }
}

/// The product of each left column with each right one, lane by lane.
#[inline(always)]
pub(super) fn tile_products<S: Simd, const LEFT: usize, const RIGHT: usize>(
    simd: S,
    left: [&[S::f64s]; LEFT],
    right: [&[S::f64s]; RIGHT],
    steps: usize,
) -> [[S::f64s; RIGHT]; LEFT] {
    let mut tile = [[simd.splat_f64s(0.0); RIGHT]; LEFT];
    for step in 0..steps {
        let mut others = [simd.splat_f64s(0.0); RIGHT];
        for (other, values) in others.iter_mut().zip(right) {
            *other = values[step];
        }
        for (sums, values) in tile.iter_mut().zip(left) {
            for (sum, other) in sums.iter_mut().zip(others) {
                *sum = simd.mul_add_e_f64s(values[step], other, *sum);
            }
        }
    }
    tile
}

/// The product of each left vector with each right one. All have one length.
pub fn dots<const LEFT: usize, const RIGHT: usize>(
    left: [&[f64]; LEFT],
    right: [&[f64]; RIGHT],
) -> [[f64; RIGHT]; LEFT] {
    Arch::new().dispatch(Dots { left, right })
}

/// Of each of `count` vectors with one more. Several sums at once keep the processor from waiting.
pub fn dots_with<'a>(count: usize, each: impl Fn(usize) -> &'a [f64], other: &[f64]) -> Vec<f64> {
    let mut products = Vec::with_capacity(count + LANES);
    for first in (0..count).step_by(LANES) {
        let left: [_; LANES] = std::array::from_fn(|at| each((first + at).min(count - 1)));
        products.extend_from_slice(dots(left, [other]).as_flattened());
    }
    products.truncate(count);
    products
}

struct Dots<'a, const LEFT: usize, const RIGHT: usize> {
    left: [&'a [f64]; LEFT],
    right: [&'a [f64]; RIGHT],
}

impl<const LEFT: usize, const RIGHT: usize> WithSimd for Dots<'_, LEFT, RIGHT> {
    type Output = [[f64; RIGHT]; LEFT];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { left, right } = self;
        let (whole, rest) = S::as_simd_f64s(left[0]);
        let (steps, done) = (whole.len(), left[0].len() - rest.len());
        let lanes = (
            as_lanes::<S, _>(left, steps),
            as_lanes::<S, _>(right, steps),
        );
        let tile = tile_products(simd, lanes.0, lanes.1, steps);
        let mut sums = [[0.0; RIGHT]; LEFT];
        for a in 0..LEFT {
            for b in 0..RIGHT {
                let rest = left[a][done..].iter().zip(&right[b][done..]);
                sums[a][b] = rest.fold(simd.reduce_sum_f64s(tile[a][b]), |sum, (x, y)| sum + x * y);
            }
        }
        sums
    }
}

#[inline(always)]
fn as_lanes<S: Simd, const COUNT: usize>(
    vectors: [&[f64]; COUNT],
    steps: usize,
) -> [&[S::f64s]; COUNT] {
    let mut all = [&[][..]; COUNT];
    for (lanes, vector) in all.iter_mut().zip(vectors) {
        *lanes = &S::as_simd_f64s(vector).0[..steps];
    }
    all
}

/// Over the length of the shorter. Each lane has a sum of its own, so that the loop vectorises.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let (a, a_rest) = a[..length].as_chunks::<LANES>();
    let (b, b_rest) = b[..length].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (x, y) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += x[lane] * y[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(x, y)| x * y).sum::<f64>()
}

pub fn sum_of_squares(values: &[f64], weights: Option<&[f64]>) -> f64 {
    match weights {
        Some(weights) => values.iter().zip(weights).map(|(x, w)| w * x * x).sum(),
        None => dot(values, values),
    }
}

/// `out += factor * values`.
#[inline]
pub fn add_scaled(out: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in out.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

pub fn all_finite(values: &[f64]) -> bool {
    // No early exit, so that the loop vectorises.
    vectorised(
        #[inline(always)]
        || {
            values
                .iter()
                .fold(true, |finite, value| finite & (value.abs() < f64::INFINITY))
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tiled_gram_equals_plain_products_at_every_width() {
        for width in 1..10 {
            let columns: Vec<f64> = (0..16 * width).map(|k| (k * k % 7) as f64).collect();
            let mut gram = vec![0.0; width * width];
            add_gram(&columns, 16, &mut gram);
            for (i, j) in (0..width).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                assert_eq!(
                    gram[i * width + j],
                    dot(&columns[16 * i..][..16], &columns[16 * j..][..16])
                );
            }
        }
    }
}
