//! Columns against each other: scatters, the scatter matrix and the heat map.

use super::distributions::{bars, bins, box_at};
use super::{MOST_CATEGORIES, Series, axis_of, finite_at, groups_of, groups_or_all};
use crate::analysis::overview::Association;
use crate::error::Result;
use crate::numeric::stats::range;
use crate::report::figure::{Axis, Figure, Heat, Layer, Mark, Panel, Point, Scale};
use crate::words::trimmed;

fn points(x: &Series, y: &Series, rows: &[u32]) -> Vec<Point> {
    rows.iter()
        .map(|&row| (x.1.values()[row as usize], y.1.values()[row as usize]))
        .filter(|(x, y)| x.is_finite() && y.is_finite())
        .collect()
}

/// In order of x. A long series keeps only the extremes of each sliver of it, which look the same.
fn joined(mut points: Vec<Point>) -> Mark {
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let extremes = |sliver: &[Point]| {
        let (low, high) = range(&sliver.iter().map(|point| point.1).collect::<Vec<_>>());
        [(sliver[0].0, low), (sliver[sliver.len() - 1].0, high)]
    };
    Mark::Line(if points.len() > 8000 {
        points
            .chunks(points.len() / 2000)
            .flat_map(extremes)
            .collect()
    } else {
        points
    })
}

/// `y` against `x`: points, a line, or boxes where `x` is a factor.
pub fn against(x: &Series, y: &Series, by: Option<&Series>, as_line: bool) -> Result<Panel> {
    let groups = groups_or_all(by, y.1.len())?;
    let y_axis = match y.1.levels() {
        Some(levels) if levels.len() <= MOST_CATEGORIES => {
            Axis::new(&y.0, Scale::Categories(levels.to_vec()))
        }
        Some(_) => {
            refuse!("{} is text with many levels", y.0; "put a numeric column on the left of ~")
        }
        None => axis_of(y),
    };
    if !x.1.is_categorical() {
        let layer = |(series, (name, rows)): (usize, &(String, Vec<u32>))| {
            (if as_line { joined } else { Mark::Points })(points(x, y, rows))
                .series(series)
                .named(name)
        };
        return Ok(Panel::new(axis_of(x), y_axis).with_all(groups.iter().enumerate().map(layer)));
    }
    if y.1.is_text() {
        refuse!("{} and {} are both categories", y.0, x.0; "write plot {}, by={}", x.0, y.0);
    }
    let (levels, width) = (groups_of(x, MOST_CATEGORIES)?, 0.7 / groups.len() as f64);
    let mut layers: Vec<Layer> = Vec::new();
    for (level, (_, members)) in levels.iter().enumerate() {
        for (series, (name, rows)) in groups.iter().enumerate() {
            let shared: Vec<u32> = members
                .iter()
                .copied()
                .filter(|row| by.is_none() || rows.binary_search(row).is_ok())
                .collect();
            layers.extend(box_at(
                &finite_at(&y.1, &shared),
                level as f64 - 0.35 + width * (series as f64 + 0.5),
                0.42 * width,
                series,
                name,
            ));
        }
    }
    Ok(Panel::new(
        Axis::new(
            &x.0,
            Scale::Categories(levels.into_iter().map(|(name, _)| name).collect()),
        ),
        y_axis,
    )
    .with_all(layers))
}

pub fn matrix(columns: &[Series], title: &str) -> Result<Figure> {
    const MOST_COLUMNS: usize = 8;
    const MOST_ROWS: usize = 100_000;
    if columns.len() > MOST_COLUMNS {
        refuse!("{} columns are too many to read in a matrix", columns.len();
            "name up to {MOST_COLUMNS} of them, or use plot corr()");
    }
    let height = columns[0].1.len();
    let rows: Vec<u32> = (0..height as u32)
        .step_by(height.div_ceil(MOST_ROWS).max(1))
        .collect();
    let panel = |(row, column): (usize, usize)| {
        let outer = |series: &Series, is_outer: bool| Axis {
            label: if is_outer {
                series.0.clone()
            } else {
                String::new()
            },
            ..axis_of(series)
        };
        let (x, y) = (
            outer(&columns[column], row + 1 == columns.len()),
            outer(&columns[row], column == 0),
        );
        if row != column {
            return Panel::new(x, y)
                .with(Mark::Points(points(&columns[column], &columns[row], &rows)).series(0));
        }
        let values = finite_at(&columns[row].1, &rows);
        let (low, high) = range(&values);
        // The same range as the scatters above and below it.
        let limits = Some((low - 0.04 * (high - low), high + 0.04 * (high - low)));
        Panel::new(
            Axis { limits, ..x },
            Axis {
                scale: Scale::Hidden,
                ..y
            },
        )
        .titled(format!(
            "{} {} to {}",
            columns[row].0,
            trimmed(low, 3),
            trimmed(high, 3)
        ))
        .with(bars(&values, bins(&values)).series(0))
    };
    let panels = (0..columns.len())
        .flat_map(|row| (0..columns.len()).map(move |column| (row, column)))
        .map(panel)
        .collect();
    let title = if rows.len() < height {
        format!("{title} (one row in {})", height.div_ceil(MOST_ROWS))
    } else {
        title.to_owned()
    };
    Ok(Figure {
        title,
        panels,
        matrix: Some(columns.len()),
    })
}

pub fn heat_map(association: &Association) -> Result<Figure> {
    const MOST_COLUMNS: usize = 200;
    let (names, count) = (&association.names, association.names.len());
    if count > MOST_COLUMNS {
        refuse!("{count} columns are too many for a heat map"; "name up to {MOST_COLUMNS} of them");
    }
    let values = (0..count)
        .rev()
        .flat_map(|row| (0..count).map(move |column| association.values[(row, column)]))
        .collect();
    let (correlations, edge) = (association.is_correlation, count as f64 - 0.5);
    let heat = Heat {
        corners: ((-0.5, -0.5), (edge, edge)),
        columns: count,
        values,
        correlations,
        label: if correlations {
            "correlation"
        } else {
            "covariance"
        }
        .into(),
    };
    let panel = Panel::new(
        Axis::new("", Scale::Categories(names.clone())),
        Axis::new("", Scale::Categories(names.iter().rev().cloned().collect())),
    );
    Ok(Figure::new(
        association.title(),
        vec![panel.with(Mark::Heat(heat).series(0))],
    ))
}
