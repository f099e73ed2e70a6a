//! Columns against each other: scatters, the scatter matrix and the heat map.

use super::groups::{Series, categories, finite_at, groups_or_all};
use super::labels::{MOST_CATEGORIES, axis_of, category_axis};
use super::shapes::{Bins, box_at};
use crate::analysis::overview::Association;
use crate::error::Result;
use crate::numeric::stats::range;
use crate::report::figure::{Axis, Figure, Heat, Mark, Panel, Point, Scale};
use crate::table::Vector;
use crate::words::trimmed;

/// More than a figure has pixels across, so that a line through their extremes looks the same.
const SLIVERS: usize = 2000;
/// From four points to a sliver, keeping two of them is a saving.
const LONGEST_LINE: usize = 4 * SLIVERS;

/// Of the distance between categories, what the boxes at one of them share.
const BOXES_WIDTH: f64 = 0.7;
/// Of a box's share; a little under a half leaves a gap to the next.
const BOX_HALF_WIDTH: f64 = 0.42;

/// A larger matrix has panels too small to read.
const MOST_MATRIX_COLUMNS: usize = 8;
/// More points would only blacken a small panel, and take long to draw.
const MOST_MATRIX_ROWS: usize = 100_000;
/// The share of its range by which a scatter's axis goes beyond the data.
const AXIS_MARGIN: f64 = 0.04;

/// A larger heat map has cells of hardly a pixel or two.
const MOST_HEAT_COLUMNS: usize = 200;

/// `y` against `x`: points, a line, or boxes where `x` is a factor.
pub fn against(x: &Series, y: &Series, by: Option<&Series>, as_line: bool) -> Result<Panel> {
    let (x_label, x_values) = x;
    let (y_label, y_values) = y;
    let groups = groups_or_all(by, y_values.len())?;
    let y_axis = response_axis(y_label, y_values)?;
    if !x_values.is_categorical() {
        let mut panel = Panel::new(axis_of(x_label, x_values), y_axis);
        for (series, group) in groups.iter().enumerate() {
            let points = points(x_values, y_values, &group.rows);
            let mark = if as_line {
                joined(points)
            } else {
                Mark::Points(points)
            };
            panel = panel.with(mark.series(series).named(&group.name));
        }
        return Ok(panel);
    }
    if y_values.is_text() {
        refuse!("{y_label} and {x_label} are both categories";
            "write plot {x_label}, by={y_label}");
    }
    let categories = categories(x)?;
    let levels = categories.iter().map(|category| &category.level);
    let mut panel = Panel::new(category_axis(x_label, levels), y_axis);
    let width = BOXES_WIDTH / groups.len() as f64;
    for (index, category) in categories.iter().enumerate() {
        for (series, group) in groups.iter().enumerate() {
            let mut rows = category.rows.clone();
            if by.is_some() {
                rows.retain(|&row| group.contains(row));
            }
            let values = finite_at(y_values, &rows);
            let place = index as f64 - BOXES_WIDTH / 2.0 + width * (series as f64 + 0.5);
            let half_width = BOX_HALF_WIDTH * width;
            panel = panel.with_all(box_at(&values, place, half_width, series, &group.name));
        }
    }
    Ok(panel)
}

fn response_axis(label: &str, values: &Vector) -> Result<Axis> {
    let Some(levels) = values.levels() else {
        return Ok(axis_of(label, values));
    };
    if levels.len() > MOST_CATEGORIES {
        refuse!("{label} is text with many levels"; "put a numeric column on the left of ~");
    }
    Ok(category_axis(label, levels))
}

fn points(x: &Vector, y: &Vector, rows: &[u32]) -> Vec<Point> {
    rows.iter()
        .map(|&row| (x.values()[row as usize], y.values()[row as usize]))
        .filter(|(x, y)| x.is_finite() && y.is_finite())
        .collect()
}

/// In order of x. A long series keeps only the extremes of each sliver of it, which look the same.
fn joined(mut points: Vec<Point>) -> Mark {
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    if points.len() <= LONGEST_LINE {
        return Mark::Line(points);
    }
    let slivers = points.chunks(points.len() / SLIVERS);
    Mark::Line(slivers.flat_map(extremes).collect())
}

fn extremes(sliver: &[Point]) -> [Point; 2] {
    let heights: Vec<f64> = sliver.iter().map(|&(_, y)| y).collect();
    let (low, high) = range(&heights);
    let (first, _) = sliver[0];
    let (last, _) = sliver[sliver.len() - 1];
    [(first, low), (last, high)]
}

pub fn matrix(columns: &[Series], title: &str) -> Result<Figure> {
    if columns.len() > MOST_MATRIX_COLUMNS {
        refuse!("{} columns are too many to read in a matrix", columns.len();
            "name up to {MOST_MATRIX_COLUMNS} of them, or use plot corr()");
    }
    let height = columns[0].1.len();
    let stride = height.div_ceil(MOST_MATRIX_ROWS).max(1);
    let rows: Vec<u32> = (0..height as u32).step_by(stride).collect();
    let mut panels = Vec::new();
    for (down, (y_label, y)) in columns.iter().enumerate() {
        for (across, (x_label, x)) in columns.iter().enumerate() {
            // Only the outer panels name their axes.
            let x_axis = axis_of(
                if down + 1 == columns.len() {
                    x_label
                } else {
                    ""
                },
                x,
            );
            let y_axis = axis_of(if across == 0 { y_label } else { "" }, y);
            let panel = Panel::new(x_axis, y_axis);
            panels.push(if down == across {
                with_histogram(panel, x_label, &finite_at(x, &rows))
            } else {
                panel.with(Mark::Points(points(x, y, &rows)).series(0))
            });
        }
    }
    let title = if stride > 1 {
        format!("{title} (one row in {stride})")
    } else {
        title.to_owned()
    };
    Ok(Figure {
        matrix: Some(columns.len()),
        ..Figure::new(title, panels)
    })
}

/// A panel on the matrix's diagonal, with the same range as the scatters above and below it.
fn with_histogram(mut panel: Panel, label: &str, values: &[f64]) -> Panel {
    let (low, high) = range(values);
    let margin = AXIS_MARGIN * (high - low);
    panel.x.limits = Some((low - margin, high + margin));
    panel.y.scale = Scale::Hidden;
    panel
        .titled(format!(
            "{label} {} to {}",
            trimmed(low, 3),
            trimmed(high, 3)
        ))
        .with(Bins::covering(values).bars(values).series(0))
}

pub fn heat_map(association: &Association) -> Result<Figure> {
    let names = &association.names;
    let count = names.len();
    if count > MOST_HEAT_COLUMNS {
        refuse!("{count} columns are too many for a heat map";
            "name up to {MOST_HEAT_COLUMNS} of them");
    }
    // A heat map's rows go from the bottom, and a matrix's from the top.
    let values = (0..count)
        .rev()
        .flat_map(|row| (0..count).map(move |column| association.values[(row, column)]))
        .collect();
    let edge = count as f64 - 0.5;
    let label = if association.is_correlation {
        "correlation"
    } else {
        "covariance"
    };
    let heat = Heat {
        corners: ((-0.5, -0.5), (edge, edge)),
        columns: count,
        values,
        correlations: association.is_correlation,
        label: label.into(),
    };
    let panel = Panel::new(
        category_axis("", names),
        category_axis("", names.iter().rev()),
    )
    .with(Mark::Heat(heat).series(0));
    Ok(Figure::new(association.title(), vec![panel]))
}
