//! The basis of a smooth: the natural cubic splines on some knots, less their mean, turned so that
//! the penalty on curvature is a weighted sum of squared coefficients (Wood 2017, 5.3.1).

use super::stored::{StoredBasis, StoredCubic};
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::kernels::dot;
use crate::stored::{Numbers, require};

/// The decompositions take the cube of this in time.
pub const MOST_KNOTS: usize = 500;
/// Roughness goes with the inverse cube of a gap between knots. With a gap under this share of the
/// range, that of the smoothest columns would be lost in rounding.
const LEAST_GAP: f64 = 1e-8;

/// The coefficients of the powers 0 to 3.
type Cubic = [f64; 4];

/// Its first column is a straight line. Distances are measured in units of the knots' range.
pub struct CubicBasis {
    knots: Vec<f64>,
    /// Each column's values at the knots.
    heights: Matrix,
    roughness: Vec<f64>,
    /// For each column: its line below the knots, its cubic in each gap, and its line above them.
    pieces: Vec<Vec<Cubic>>,
}

fn gaps(knots: &[f64]) -> Vec<f64> {
    let range = knots[knots.len() - 1] - knots[0];
    let pairs = knots.windows(2);
    pairs.map(|pair| (pair[1] - pair[0]) / range).collect()
}

/// Whether two or more knots ascend, with room between them.
pub(super) fn are_apart(knots: &[f64]) -> bool {
    knots.is_sorted() && gaps(knots).iter().all(|&gap| gap >= LEAST_GAP)
}

/// Two linear functions of a spline's values at the knots.
struct Curvature {
    /// The squared length of this one is the integral of the squared second derivative.
    root: Matrix,
    /// The second derivative at the inner knots.
    at_inner_knots: Matrix,
}

impl Curvature {
    fn new(gaps: &[f64]) -> Self {
        let inner = gaps.len() - 1;
        let mut differences = Matrix::zeros(inner, inner + 2);
        let mut overlaps = Matrix::zeros(inner, inner);
        for (knot, pair) in gaps.windows(2).enumerate() {
            differences[(knot, knot)] = 1.0 / pair[0];
            differences[(knot, knot + 1)] = -1.0 / pair[0] - 1.0 / pair[1];
            differences[(knot, knot + 2)] = 1.0 / pair[1];
            overlaps[(knot, knot)] = (pair[0] + pair[1]) / 3.0;
            if knot > 0 {
                overlaps[(knot, knot - 1)] = pair[0] / 6.0;
                overlaps[(knot - 1, knot)] = pair[0] / 6.0;
            }
        }
        let factor = overlaps.cholesky().expect("its diagonal dominates");
        Self {
            root: factor.l().solve_lower_triangular_unchecked(&differences),
            at_inner_knots: factor.solve(&differences),
        }
    }
}

/// `bends` are the second derivatives at the inner knots.
fn pieces_through(heights: &[f64], bends: &[f64], gaps: &[f64]) -> Vec<Cubic> {
    let bends = [&[0.0], bends, &[0.0]].concat();
    let chord = |at: usize| (heights[at + 1] - heights[at]) / gaps[at];
    let cubic = |at: usize| {
        let (left, right) = (bends[at], bends[at + 1]);
        let slope = chord(at) - gaps[at] * (2.0 * left + right) / 6.0;
        let third = (right - left) / (6.0 * gaps[at]);
        [heights[at], slope, left / 2.0, third]
    };
    let last = gaps.len() - 1;
    let last_slope = chord(last) + gaps[last] * bends[last] / 6.0;
    let mut pieces = vec![[heights[0], cubic(0)[1], 0.0, 0.0]];
    pieces.extend((0..=last).map(cubic));
    pieces.push([heights[last + 1], last_slope, 0.0, 0.0]);
    pieces
}

impl CubicBasis {
    /// Its columns sum to zero over `values`. The knots must be apart.
    pub(super) fn centred(knots: Vec<f64>, values: &[f64], frequencies: Option<&[f64]>) -> Self {
        let count = knots.len();
        let mut heights = Matrix::zeros(count, count - 1);
        let mut roughness = vec![0.0];
        for (at, knot) in knots.iter().enumerate() {
            heights[(at, 0)] = (knot - knots[0]) / (knots[count - 1] - knots[0]);
        }
        if count > 2 {
            let root = Curvature::new(&gaps(&knots)).root;
            let svd = root.transpose().svd(true, false);
            let shapes = svd.u.expect("it was asked for");
            for (column, shape) in (1..).zip((0..count - 2).rev()) {
                heights.set_column(column, &shapes.column(shape));
                roughness.push(svd.singular_values[shape].powi(2));
            }
        }
        let mut basis = Self::new(knots, heights, roughness);
        for (column, mean) in basis.means(values, frequencies).into_iter().enumerate() {
            basis.heights.column_mut(column).add_scalar_mut(-mean);
        }
        Self::new(basis.knots, basis.heights, basis.roughness)
    }

    fn new(knots: Vec<f64>, heights: Matrix, roughness: Vec<f64>) -> Self {
        let gaps = gaps(&knots);
        let mut bends = Curvature::new(&gaps).at_inner_knots * &heights;
        // The line stays exactly straight, so that a plain term beside it is seen to repeat it.
        bends.column_mut(0).fill(0.0);
        let columns = heights.column_iter().zip(bends.column_iter());
        let pieces = columns
            .map(|(heights, bends)| pieces_through(heights.as_slice(), bends.as_slice(), &gaps))
            .collect();
        Self {
            knots,
            heights,
            roughness,
            pieces,
        }
    }

    pub(super) fn restore(stored: &StoredCubic) -> Result<Self> {
        let knots = stored.knots.to_vec();
        let count = knots.len();
        let is_sound = (2..=MOST_KNOTS).contains(&count) && are_apart(&knots);
        require(is_sound, "a smooth's knots are not in order")?;
        require(stored.heights.len() == count - 1, "a smooth lacks columns")?;
        let mut heights = Matrix::zeros(count, count - 1);
        for (mut column, stored) in heights.column_iter_mut().zip(&stored.heights) {
            column.copy_from_slice(&stored.exactly(count, "a smooth's column")?);
        }
        let roughness = stored.roughness.exactly(count - 1, "a smooth's penalty")?;
        Ok(Self::new(knots, heights, roughness))
    }

    pub fn knots(&self) -> &[f64] {
        &self.knots
    }

    /// The integral of each column's squared second derivative. Those of two columns' product are
    /// zero.
    pub fn roughness(&self) -> &[f64] {
        &self.roughness
    }

    /// The piece that holds `x`, and its distance from that piece's knot.
    #[inline]
    fn locate(&self, x: f64) -> (usize, f64) {
        let knots = &self.knots;
        let piece = knots.partition_point(|&knot| knot <= x);
        let distance = x - knots[piece.saturating_sub(1)];
        (piece, distance / (knots[knots.len() - 1] - knots[0]))
    }

    /// Of the columns, from the sums of the powers within each piece.
    fn means(&self, values: &[f64], frequencies: Option<&[f64]>) -> Vec<f64> {
        let mut sums = vec![[0.0; 4]; self.knots.len() + 1];
        for (row, &x) in values.iter().enumerate() {
            let (piece, t) = self.locate(x);
            let frequency = frequencies.map_or(1.0, |all| all[row]);
            for (sum, power) in sums[piece].iter_mut().zip([1.0, t, t * t, t * t * t]) {
                *sum += frequency * power;
            }
        }
        let n: f64 = sums.iter().map(|powers| powers[0]).sum();
        let mean = |pieces: &Vec<Cubic>| dot(pieces.as_flattened(), sums.as_flattened()) / n;
        self.pieces.iter().map(mean).collect()
    }

    /// The columns, end to end.
    pub fn at(&self, values: &[f64]) -> Vec<f64> {
        let places: Vec<(usize, f64)> = values.iter().map(|&x| self.locate(x)).collect();
        let mut columns = Vec::with_capacity(places.len() * self.pieces.len());
        for pieces in &self.pieces {
            columns.extend(places.iter().map(|&(piece, t)| {
                let [constant, linear, square, cube] = pieces[piece];
                constant + t * (linear + t * (square + t * cube))
            }));
        }
        columns
    }

    pub(super) fn stored(&self) -> StoredBasis {
        let columns = self.heights.column_iter();
        StoredBasis::Cubic(StoredCubic {
            knots: Numbers::of(&self.knots),
            heights: columns.map(|it| Numbers::of(it.as_slice())).collect(),
            roughness: Numbers::of(&self.roughness),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::stats::{linspace, sum};

    const VALUES: [f64; 7] = [0.0, 0.05, 0.1, 0.3, 0.35, 0.8, 1.0];

    fn basis() -> CubicBasis {
        CubicBasis::centred(vec![0.0, 0.1, 0.35, 0.5, 1.0], &VALUES, None)
    }

    #[test]
    fn each_column_sums_to_zero_and_is_straight_beyond_the_knots() {
        for column in basis().at(&VALUES).chunks(VALUES.len()) {
            assert!(sum(column).abs() < 1e-14);
        }
        let outside = [-2.0, -1.0, 0.0, 1.0, 2.0, 3.0];
        for three in basis().at(&outside).chunks(3) {
            assert!((three[0] - 2.0 * three[1] + three[2]).abs() < 1e-12);
        }
    }

    #[test]
    fn the_roughness_is_the_integral_of_the_squared_second_derivative() {
        let (basis, step) = (basis(), 1e-3);
        let grid = linspace(-0.5, 1.5, 2001);
        let columns = basis.at(&grid);
        for (column, roughness) in columns.chunks(grid.len()).zip(basis.roughness()) {
            let bend = |three: &[f64]| (three[0] - 2.0 * three[1] + three[2]) / (step * step);
            let integral: f64 = column.windows(3).map(|it| bend(it).powi(2) * step).sum();
            assert!((integral - roughness).abs() < 1e-3 * roughness + 1e-9);
        }
    }
}
