//! One column's distribution: histograms, densities, boxes and counts.

use super::groups::{Group, Series, categories, finite_at, groups_or_all};
use super::labels::{axis_of, category_axis};
use super::shapes::{Bins, box_at, density};
use crate::error::Result;
use crate::report::figure::{Axis, Mark, Panel, Scale};

// Categories stand 1 apart, and these widths leave a gap between them.
const BARS_WIDTH: f64 = 0.8;
const BOX_HALF_WIDTH: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Histogram,
    Density,
    Boxes,
}

/// A group's finite values, of which there is at least one.
struct Sample<'a> {
    group: &'a Group,
    values: Vec<f64>,
}

/// One column's panels. Histograms of groups get a panel each, unless overlaid.
pub fn panels(
    column: &Series,
    by: Option<&Series>,
    form: Form,
    overlay: bool,
) -> Result<Vec<Panel>> {
    let (label, vector) = column;
    let groups = groups_or_all(by, vector.len())?;
    if vector.is_categorical() {
        return Ok(vec![counts(label, &categories(column)?, &groups)]);
    }
    let mut samples = Vec::new();
    for group in &groups {
        let values = finite_at(vector, &group.rows);
        if !values.is_empty() {
            samples.push(Sample { group, values });
        }
    }
    if samples.is_empty() {
        refuse!("{label} has no values to plot"; "`describe` shows what is missing");
    }
    let axis = axis_of(label, vector);
    Ok(match form {
        Form::Histogram => histograms(axis, &samples, overlay),
        Form::Density => vec![densities(axis, &samples)],
        Form::Boxes => vec![boxes(axis, &samples, by.map_or("", |(label, _)| label))],
    })
}

fn counts(label: &str, categories: &[Group], groups: &[Group]) -> Panel {
    let levels = categories.iter().map(|category| &category.level);
    let mut panel = Panel::new(category_axis(label, levels), count_axis());
    let width = BARS_WIDTH / groups.len() as f64;
    for (series, group) in groups.iter().enumerate() {
        let mut bars = Vec::new();
        for (place, category) in categories.iter().enumerate() {
            let left = place as f64 - BARS_WIDTH / 2.0 + width * series as f64;
            let shared = category.rows.iter().filter(|&&row| group.contains(row));
            bars.push(((left, 0.0), (left + width, shared.count() as f64)));
        }
        panel = panel.with(Mark::Bars(bars).series(series).named(&group.name));
    }
    panel
}

fn count_axis() -> Axis {
    Axis::new("rows", Scale::Whole)
}

/// All have the same bins.
fn histograms(axis: Axis, samples: &[Sample], overlay: bool) -> Vec<Panel> {
    let all: Vec<f64> = samples
        .iter()
        .flat_map(|sample| &sample.values)
        .copied()
        .collect();
    let bins = Bins::covering(&all);
    let mut panel = Panel::new(axis, count_axis());
    if overlay {
        for (series, Sample { group, values }) in samples.iter().enumerate() {
            panel = panel.with(bins.bars(values).series(series).named(&group.name));
        }
        return vec![panel];
    }
    let mut panels = Vec::new();
    for Sample { group, values } in samples {
        let bars = bins.bars(values).series(0);
        panels.push(panel.clone().titled(&group.name).with(bars));
    }
    panels
}

fn densities(axis: Axis, samples: &[Sample]) -> Panel {
    let mut panel = Panel::new(axis, "density");
    for (series, Sample { group, values }) in samples.iter().enumerate() {
        panel = panel.with_all(density(values, series, &group.name));
    }
    panel
}

fn boxes(axis: Axis, samples: &[Sample], by_label: &str) -> Panel {
    let levels = samples.iter().map(|sample| &sample.group.level);
    let mut panel = Panel::new(category_axis(by_label, levels), axis);
    for (place, sample) in samples.iter().enumerate() {
        panel = panel.with_all(box_at(&sample.values, place as f64, BOX_HALF_WIDTH, 0, ""));
    }
    panel
}
