//! Histograms, densities, boxes and counts.

use super::{MOST_CATEGORIES, Series, axis_of, finite_at, groups_of, groups_or_all};
use crate::error::Result;
use crate::numeric::stats::{histogram, linspace, quantiles, range, variance};
use crate::report::figure::{Axis, Ink, Layer, Mark, Panel, Scale, round_step, zipped};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Histogram,
    Density,
    Boxes,
}

/// Round edges: the first, the width of a bin, and how many.
pub fn bins(values: &[f64]) -> (f64, f64, usize) {
    let (low, high) = range(values);
    let is_whole = values.iter().all(|value| value.fract() == 0.0);
    let width = if high > low {
        round_step(
            high - low,
            (2.0 * (values.len() as f64).cbrt() + 8.0).min(60.0) as usize,
        )
    } else {
        1.0
    };
    let (start, width) = if is_whole && width <= 1.0 {
        (low - 0.5, 1.0)
    } else {
        ((low / width).floor() * width, width)
    };
    (
        start,
        width,
        (((high - start) / width) as usize + 1).min(200),
    )
}

pub fn bars(values: &[f64], (start, width, count): (f64, f64, usize)) -> Mark {
    let counts = histogram(values, start, start + width * count as f64, count);
    Mark::Bars(
        counts
            .into_iter()
            .zip(0..)
            .map(|(count, bin)| {
                (
                    (start + width * f64::from(bin), 0.0),
                    (start + width * f64::from(bin + 1), count),
                )
            })
            .collect(),
    )
}

/// A Gaussian kernel with Silverman's bandwidth, on binned values so that the time does not grow with the curve's points.
fn density(values: &[f64]) -> (Vec<f64>, Vec<f64>) {
    const BINS: usize = 1024;
    let (quartiles, deviation, (low, high)) = (
        quantiles(values, &[0.25, 0.75]),
        variance(values).sqrt(),
        range(values),
    );
    let spread = [
        deviation.min((quartiles[1] - quartiles[0]) / 1.34),
        deviation,
        1.0,
    ]
    .into_iter()
    .find(|spread| *spread > 0.0)
    .unwrap_or(1.0);
    let bandwidth = (0.9 * spread * (values.len() as f64).powf(-0.2)).max((high - low) / 200.0);
    let (low, high) = (low - 3.0 * bandwidth, high + 3.0 * bandwidth);
    let (counts, grid) = (histogram(values, low, high, BINS), linspace(low, high, 240));
    let kernel = |x: f64, bin: usize| {
        (-0.5 * ((low + (high - low) * (bin as f64 + 0.5) / BINS as f64 - x) / bandwidth).powi(2))
            .exp()
    };
    let scale = values.len() as f64 * bandwidth * std::f64::consts::TAU.sqrt();
    let heights = grid
        .iter()
        .map(|&x| {
            counts
                .iter()
                .enumerate()
                .map(|(bin, count)| count * kernel(x, bin))
                .sum::<f64>()
                / scale
        })
        .collect();
    (grid, heights)
}

/// Tukey's box at `place`: quartiles, whiskers to the last values within 1.5 boxes, and those beyond.
pub fn box_at(
    values: &[f64],
    place: f64,
    half_width: f64,
    series: usize,
    name: &str,
) -> Vec<Layer> {
    let [lower, median, upper] = quantiles(values, &[0.25, 0.5, 0.75])[..] else {
        return Vec::new();
    };
    let (inside, outside): (Vec<f64>, Vec<f64>) = values.iter().partition(|value| {
        (lower - 1.5 * (upper - lower)..=upper + 1.5 * (upper - lower)).contains(*value)
    });
    let ((least, most), (left, right)) = (range(&inside), (place - half_width, place + half_width));
    vec![
        Mark::segments([
            ((place, least), (place, lower)),
            ((place, upper), (place, most)),
        ])
        .series(series),
        Mark::Blocks(vec![((left, lower), (right, upper))])
            .series(series)
            .named(name),
        Mark::segments([((left, median), (right, median))]).in_ink(Ink::Dark),
        Mark::Points(outside.into_iter().map(|value| (place, value)).collect()).series(series),
    ]
}

fn counts(column: &Series, groups: &[(String, Vec<u32>)]) -> Result<Panel> {
    let (levels, width) = (
        groups_of(column, MOST_CATEGORIES)?,
        0.8 / groups.len() as f64,
    );
    let layer = |(series, (name, rows)): (usize, &(String, Vec<u32>))| {
        let bar = |(level, (_, members)): (usize, &(String, Vec<u32>))| {
            let left = level as f64 - 0.4 + width * series as f64;
            (
                (left, 0.0),
                (
                    left + width,
                    members
                        .iter()
                        .filter(|row| rows.binary_search(row).is_ok())
                        .count() as f64,
                ),
            )
        };
        Mark::Bars(levels.iter().enumerate().map(bar).collect())
            .series(series)
            .named(name)
    };
    let names = levels.iter().map(|(name, _)| name.clone()).collect();
    Ok(Panel::new(
        Axis::new(&column.0, Scale::Categories(names)),
        Axis::new("rows", Scale::Whole),
    )
    .with_all(groups.iter().enumerate().map(layer)))
}

/// One column's panels. Histograms of groups get a panel each, unless overlaid.
pub fn panels(
    column: &Series,
    by: Option<&Series>,
    form: Form,
    overlay: bool,
) -> Result<Vec<Panel>> {
    let groups = groups_or_all(by, column.1.len())?;
    if column.1.is_categorical() {
        return Ok(vec![counts(column, &groups)?]);
    }
    let samples: Vec<(&String, Vec<f64>)> = groups
        .iter()
        .map(|(name, rows)| (name, finite_at(&column.1, rows)))
        .filter(|(_, values)| !values.is_empty())
        .collect();
    let all: Vec<f64> = samples
        .iter()
        .flat_map(|(_, values)| values)
        .copied()
        .collect();
    if all.is_empty() {
        refuse!("{} has no values to plot", column.0; "`describe` shows what is missing");
    }
    let each = samples.iter().enumerate();
    Ok(match form {
        Form::Histogram => {
            let (edges, empty) = (
                bins(&all),
                Panel::new(axis_of(column), Axis::new("rows", Scale::Whole)),
            );
            match overlay {
                true => vec![empty.with_all(each.map(|(series, (name, values))| {
                    bars(values, edges).series(series).named(*name)
                }))],
                false => samples
                    .iter()
                    .map(|(name, values)| {
                        empty
                            .clone()
                            .titled(*name)
                            .with(bars(values, edges).series(0))
                    })
                    .collect(),
            }
        }
        Form::Density => {
            let curves = each.flat_map(|(series, (name, values))| {
                let (grid, heights) = density(values);
                [
                    Mark::band(&grid, &vec![0.0; grid.len()], &heights).series(series),
                    Mark::Line(zipped(&grid, &heights))
                        .series(series)
                        .named(*name),
                ]
            });
            vec![Panel::new(axis_of(column), "density").with_all(curves)]
        }
        Form::Boxes => {
            let label = by.map_or("", |by| &by.0);
            let names = samples
                .iter()
                .map(|(name, _)| name.get(label.len() + 3..).unwrap_or_default().to_owned())
                .collect();
            vec![
                Panel::new(Axis::new(label, Scale::Categories(names)), axis_of(column)).with_all(
                    each.flat_map(|(place, (_, values))| box_at(values, place as f64, 0.3, 0, "")),
                ),
            ]
        }
    })
}
