//! A model's predictions over two predictors, as a heat map with contours.

use super::axes::{numeric_predictor, response_label, title_with_others, training_values};
use super::gaps::{nothing_to_draw, obstacle, title_with_gaps};
use crate::analysis::typical::{Typical, keep_dependences};
use crate::context::Context;
use crate::error::Result;
use crate::figures::labels::{axis_of, title_of};
use crate::formula::Unseen;
use crate::model::{Fit, InputSummary, Units};
use crate::numeric::stats::{linspace, range};
use crate::report::figure::{Figure, Heat, Ink, Mark, Panel, Point, round_step, zipped};

/// Cells along each side: enough for smooth contours, from a few thousand predictions.
const SIDE: usize = 64;
/// About as many contours as the eye can follow.
const CONTOURS_AIMED_AT: usize = 10;
/// Rounding the step between them can make room for a couple more.
const MOST_CONTOURS: u32 = 12;
/// More points would hide the surface, so then none is drawn.
const MOST_POINTS: usize = 2000;

pub fn surface(fit: &Fit, x: Option<&str>, y: Option<&str>, context: &Context) -> Result<Figure> {
    let mut typical = Typical::for_made_up_rows(fit, context)?;
    let taken = y.map(|name| typical.position(name)).transpose()?;
    let across = numeric_predictor(&typical, x, taken)?;
    let up = numeric_predictor(&typical, y, Some(across))?;
    keep_dependences(&mut typical, fit, &[across, up], context)?;
    let x = &typical.predictors[across];
    let y = &typical.predictors[up];
    let data = zipped(
        training_values(fit, across)?.values(),
        training_values(fit, up)?.values(),
    );
    let columns = Cells::covering(x);
    let rows = Cells::covering(y);
    let settings = [
        (across, columns.centres.repeat(SIDE)),
        (up, rows.centres.iter().flat_map(|&y| [y; SIDE]).collect()),
    ];
    let grid = typical.rows(SIDE * SIDE, &settings)?;
    let predictions = fit.predictor.predict(&grid, Unseen::Missing, context)?;
    let values = predictions.means(Units::Response);
    if values.iter().all(|value| value.is_nan()) {
        let names = format!("{} and {}", x.name, y.name);
        return Err(nothing_to_draw(&names, obstacle(&predictions)));
    }
    let contours = contours(&columns.centres, &rows.centres, &values);
    let heat = Heat {
        corners: ((columns.start, rows.start), (columns.end, rows.end)),
        columns: SIDE,
        values,
        correlations: false,
        label: format!("predicted {}", response_label(fit)),
    };
    let mut panel = Panel::new(axis_of(&x.name, &x.values), axis_of(&y.name, &y.values))
        .with(Mark::Heat(heat).series(0))
        .with(Mark::segments(contours).in_ink(Ink::Light));
    if data.len() <= MOST_POINTS {
        panel = panel.with(Mark::Points(data).in_ink(Ink::Light));
    }
    let title = title_with_others(title_of(fit), &typical, &[across, up]);
    let title = title_with_gaps(title, obstacle(&predictions));
    Ok(Figure::new(title, vec![panel]))
}

/// The cells along one side.
struct Cells {
    centres: Vec<f64>,
    /// The outer edges of the first and the last.
    start: f64,
    end: f64,
}

impl Cells {
    fn covering(predictor: &InputSummary) -> Self {
        let (low, high) = predictor.range();
        let half_width = (high - low) / (SIDE - 1) as f64 / 2.0;
        Self {
            centres: linspace(low, high, SIDE),
            start: low - half_width,
            end: high + half_width,
        }
    }
}

/// At round levels. `values` go row by row.
fn contours(xs: &[f64], ys: &[f64], values: &[f64]) -> Vec<(Point, Point)> {
    let (low, high) = range(values);
    let step = round_step(high - low, CONTOURS_AIMED_AT);
    let first = (low / step).ceil();
    (0..MOST_CONTOURS)
        .flat_map(|index| contour(xs, ys, values, (first + f64::from(index)) * step))
        .collect()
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
