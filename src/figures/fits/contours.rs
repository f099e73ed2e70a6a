//! The contours of a grid of values.

use crate::report::figure::{Ink, Layer, Mark, Point, round_step};
use crate::words::trimmed;

/// About as many contours as the eye can follow.
const CONTOURS_AIMED_AT: usize = 10;
/// Rounding the step between them can make room for a few more.
const MOST_CONTOURS: u32 = 13;
/// Enough to tell round levels apart far from zero, and to hide the rounding in them.
const LEVEL_DIGITS: usize = 10;

/// The round values within a range, about `count` of them.
pub fn round_levels((low, high): (f64, f64), count: usize) -> Vec<f64> {
    let step = round_step(high - low, count);
    let first = (low / step).ceil();
    // Adding zero turns −0 into 0.
    let levels = (0..MOST_CONTOURS).map(|index| (first + f64::from(index)) * step + 0.0);
    levels.filter(|level| *level <= high).collect()
}

pub fn level_text(level: f64) -> String {
    trimmed(level, LEVEL_DIGITS)
}

/// A labelled line at each round level within `range`. `values` go row by row.
pub fn contours(xs: &[f64], ys: &[f64], values: &[f64], range: (f64, f64)) -> Vec<Layer> {
    let mut layers = Vec::new();
    for level in round_levels(range, CONTOURS_AIMED_AT) {
        let segments = contour(xs, ys, values, level);
        if !segments.is_empty() {
            let line = Mark::segments(segments).in_ink(Ink::Light);
            layers.push(line.labelled(level_text(level)));
        }
    }
    layers
}

/// A point of the grid, with its height above a contour's level.
#[derive(Clone, Copy)]
struct Corner {
    x: f64,
    y: f64,
    height: f64,
}

/// Where a grid of values crosses a level, square by square (marching squares).
fn contour(xs: &[f64], ys: &[f64], values: &[f64], level: f64) -> Vec<(Point, Point)> {
    let corner = |row: usize, column: usize| Corner {
        x: xs[column],
        y: ys[row],
        height: values[row * xs.len() + column] - level,
    };
    let mut segments = Vec::new();
    for row in 1..ys.len() {
        for column in 1..xs.len() {
            let corners = [
                corner(row - 1, column - 1),
                corner(row - 1, column),
                corner(row, column),
                corner(row, column - 1),
            ];
            if corners.iter().any(|corner| corner.height.is_nan()) {
                continue;
            }
            let crossings: Vec<Point> = (0..4)
                .filter_map(|side| crossing(corners[side], corners[(side + 1) % 4]))
                .collect();
            segments.extend(crossings.chunks_exact(2).map(|pair| (pair[0], pair[1])));
        }
    }
    segments
}

/// Where the height is zero on the edge between two corners, if it changes sign there.
fn crossing(a: Corner, b: Corner) -> Option<Point> {
    if (a.height < 0.0) == (b.height < 0.0) {
        return None;
    }
    let between = |from: f64, to: f64| from + (to - from) * a.height / (a.height - b.height);
    Some((between(a.x, b.x), between(a.y, b.y)))
}
