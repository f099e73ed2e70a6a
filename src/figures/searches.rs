//! Errors along a search.

use super::labels::title_of;
use crate::error::Result;
use crate::expr::numeric;
use crate::model::{Fit, SearchRecord, Trail};
use crate::numeric::stats::{order, range};
use crate::report::figure::{Axis, Figure, Ink, Layer, Mark, Panel, Point, Scale, zipped};
use crate::resample::{Choice, Curve, Score};

/// A ratio of well over a decade, at which a linear axis would flatten the low values that matter.
const LOG_AXIS_RATIO: f64 = 12.0;
/// More dots would merge into their line.
const MOST_DOTS: usize = 30;
/// A band's edge stays above this share of the mean, and so above zero for a logarithmic axis.
const BAND_FLOOR: f64 = 0.05;

/// A figure for each candidate of a search.
struct Trace<'a> {
    name: &'a str,
    values: &'a [f64],
}

/// The search behind any model, or one column of `tune`'s results along it.
pub fn steps(fit: &Fit, column: Option<&str>) -> Result<Figure> {
    match (&fit.provenance.record, column, fit.details.curve()) {
        (Some(search), None, _) => Ok(trail(search)),
        (Some(search), Some(column), _) => results_column(search, column),
        (None, None, Some(curve)) => Ok(Figure::new(title_of(fit), vec![curve_panel(curve)])),
        _ => {
            // A model from a file may have had a search, which its rows would repeat.
            fit.sample()?;
            refuse!("this model did not come from a search";
                "kind=steps is for select, tune and polyorder, and for a setting chosen by \
                 cross-validation")
        }
    }
}

pub fn trail(search: &SearchRecord) -> Figure {
    let trail = &search.trail;
    let means = means(&trail.scores);
    let trace = |name, values| Trace { name, values };
    let traces = if trail.training.is_empty() {
        vec![trace("", &means)]
    } else {
        vec![
            trace("training", &trail.training),
            trace("validation", &means),
        ]
    };
    let panel = trail_panel(trail, &trail.criterion, &traces, Some(&trail.scores));
    figure_of(search, panel)
}

fn results_column(search: &SearchRecord, column: &str) -> Result<Figure> {
    let values = search.results.require(column)?;
    let trace = Trace {
        name: "",
        values: numeric(&values)?,
    };
    Ok(figure_of(
        search,
        trail_panel(&search.trail, column, &[trace], None),
    ))
}

fn figure_of(search: &SearchRecord, panel: Panel) -> Figure {
    Figure::new(search.report.heading().unwrap_or_default(), vec![panel])
}

/// A line for each trace, and a band from the last one's `scores`. Where the candidates fall into
/// several series, each series has a line of the last trace instead.
fn trail_panel(trail: &Trail, label: &str, traces: &[Trace], scores: Option<&[Score]>) -> Panel {
    let series_names = distinct(&trail.series);
    let has_several_series = series_names.len() > 1;
    let traces = if has_several_series {
        &traces[traces.len() - 1..]
    } else {
        traces
    };
    let all: Vec<f64> = traces
        .iter()
        .flat_map(|trace| trace.values)
        .copied()
        .collect();
    let x_axis = Axis::new(&trail.axis, trail.scale.clone());
    let mut panel = Panel::new(x_axis, error_axis(label, &all));

    let sequence = order(&trail.positions);
    if let Some(scores) = scores
        && series_names.len() == 1
    {
        let positions: Vec<f64> = sequence
            .iter()
            .map(|&index| trail.positions[index])
            .collect();
        let scores: Vec<Score> = sequence.iter().map(|&index| scores[index]).collect();
        panel = panel.with_all(band(&positions, &scores, traces.len() - 1));
    }
    panel = panel.with_all(choice_rules(&trail.choice, &trail.positions));
    let mut colour = 0;
    for series_name in series_names {
        for trace in traces {
            let points = sequence
                .iter()
                .filter(|&&index| trail.series[index] == series_name)
                .map(|&index| (trail.positions[index], trace.values[index]));
            let name = if has_several_series {
                series_name
            } else {
                trace.name
            };
            panel = panel.with_all(line(points.collect(), colour, name));
            colour += 1;
        }
    }
    panel
}

/// In order of first appearance.
fn distinct(names: &[String]) -> Vec<&str> {
    let mut distinct = Vec::new();
    for name in names {
        if !distinct.contains(&name.as_str()) {
            distinct.push(name);
        }
    }
    distinct
}

pub fn curve_panel(curve: &Curve) -> Panel {
    let means = means(&curve.scores);
    let x_axis = Axis::new(&curve.setting, curve.scale.clone());
    Panel::new(x_axis, error_axis(curve.measure.label, &means))
        .with_all(band(&curve.values, &curve.scores, 1))
        .with_all(choice_rules(&curve.choice, &curve.values))
        .with_all(line(zipped(&curve.values, &means), 1, ""))
}

fn means(scores: &[Score]) -> Vec<f64> {
    scores.iter().map(|score| score.mean).collect()
}

/// Logarithmic where the values span orders of magnitude, as overfitted errors do.
fn error_axis(label: &str, values: &[f64]) -> Axis {
    let mut nonzero = values.to_vec();
    nonzero.retain(|value| *value != 0.0);
    let (low, high) = range(&nonzero);
    if low > 0.0 && high > LOG_AXIS_RATIO * low {
        Axis::new(label, Scale::Log)
    } else {
        Axis::new(label, Scale::Linear)
    }
}

/// A rule at the chosen candidate, and one at what the other rule of choice would have taken.
fn choice_rules(choice: &Choice, positions: &[f64]) -> Vec<Layer> {
    let rule = |index: usize, ink: Ink, name: &str| {
        let place = *positions.get(index)?;
        Some(Mark::VerticalRule(place).in_ink(ink).named(name))
    };
    let rules = if choice.lowest == choice.simplest {
        [rule(choice.lowest, Ink::Dark, "chosen"), None]
    } else if choice.chosen() == choice.lowest {
        [
            rule(choice.lowest, Ink::Dark, "chosen (min)"),
            rule(choice.simplest, Ink::Faint, "one_se"),
        ]
    } else {
        [
            rule(choice.simplest, Ink::Dark, "chosen (one_se)"),
            rule(choice.lowest, Ink::Faint, "min"),
        ]
    };
    rules.into_iter().flatten().collect()
}

/// A line through some candidates, with a dot on each if they are few.
fn line(points: Vec<Point>, series: usize, name: &str) -> Vec<Layer> {
    let mut layers = vec![Mark::Line(points.clone()).series(series).named(name)];
    if points.len() <= MOST_DOTS {
        layers.push(Mark::Points(points).series(series));
    }
    layers
}

/// One standard error to either side, if every score has one.
fn band(positions: &[f64], scores: &[Score], series: usize) -> Option<Layer> {
    if !scores.iter().all(|score| score.se.is_finite()) {
        return None;
    }
    let mut lower = Vec::new();
    let mut upper = Vec::new();
    for Score { mean, se } in scores {
        lower.push((mean - se).max(BAND_FLOOR * mean));
        upper.push((mean + se).max(BAND_FLOOR * mean));
    }
    Some(
        Mark::band(positions, &lower, &upper)
            .series(series)
            .named("± 1 SE"),
    )
}
