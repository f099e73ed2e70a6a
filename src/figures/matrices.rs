//! Every column against every other: the scatter matrix and the heat map.

use super::bins::Bins;
use super::groups::{Counted, Series};
use super::labels::{axis_of, category_axis};
use super::shapes::scatter;
use crate::analysis::overview::Association;
use crate::error::Result;
use crate::numeric::stats::range;
use crate::report::figure::{Figure, Heat, Mark, Panel, Scale};
use crate::table::Vector;
use crate::words::trimmed;

/// A larger matrix has panels too small to read.
const MOST_MATRIX_COLUMNS: usize = 8;
/// More points would only blacken a small panel, and take long to draw.
const MOST_MATRIX_ROWS: usize = 100_000;
/// The share of its range by which a scatter's axis goes beyond the data.
const AXIS_MARGIN: f64 = 0.04;

/// A larger heat map has cells of hardly a pixel or two.
const MOST_HEAT_COLUMNS: usize = 200;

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
                with_histogram(panel, x_label, finite_at(x, &rows))
            } else {
                panel.with(scatter(x.values(), y.values(), None, &rows).series(0))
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

fn finite_at(values: &Vector, rows: &[u32]) -> Vec<f64> {
    let picked = rows.iter().map(|&row| values.values()[row as usize]);
    picked.filter(|value| value.is_finite()).collect()
}

/// A panel on the matrix's diagonal, with the same range as the scatters above and below it.
fn with_histogram(mut panel: Panel, label: &str, values: Vec<f64>) -> Panel {
    let (low, high) = range(&values);
    let bins = Bins::new(&values, None, false);
    let sample = Counted {
        values,
        counts: None,
    };
    let margin = AXIS_MARGIN * (high - low);
    panel.x.limits = Some((low - margin, high + margin));
    panel.y.scale = Scale::Hidden;
    panel
        .titled(format!(
            "{label} {} to {}",
            trimmed(low, 3),
            trimmed(high, 3)
        ))
        .with(bins.bars(&sample, false).series(0))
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
