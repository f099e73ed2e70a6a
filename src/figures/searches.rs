//! Errors along a search.

use crate::error::Result;
use crate::estimators::chosen::Chosen;
use crate::model::{Model, Value};
use crate::numeric::stats::{order, range};
use crate::report::figure::{Axis, Figure, Ink, Layer, Mark, Panel, Point, Scale};
use crate::resample::{Choice, Curve, Score};

/// Logarithmic where the values span orders of magnitude, as overfitted errors do.
fn axis_for(label: &str, values: &[f64]) -> Axis {
    let (low, high) = range(
        &values
            .iter()
            .copied()
            .filter(|value| *value != 0.0)
            .collect::<Vec<_>>(),
    );
    Axis::new(
        label,
        if low > 0.0 && high > 12.0 * low {
            Scale::Log
        } else {
            Scale::Linear
        },
    )
}

fn marks(choice: &Choice, positions: &[f64]) -> Vec<Layer> {
    let rule = |index: usize, ink: Ink, name: &str| {
        positions
            .get(index)
            .map(|&place| Mark::VerticalRule(place).in_ink(ink).named(name))
    };
    let (own, other, rival) = if choice.chosen() == choice.lowest {
        ("min", "one_se", choice.simplest)
    } else {
        ("one_se", "min", choice.lowest)
    };
    let differs = rival != choice.chosen();
    [
        rule(
            choice.chosen(),
            Ink::Dark,
            &if differs {
                format!("chosen ({own})")
            } else {
                "chosen".into()
            },
        ),
        rule(rival, Ink::Faint, other).filter(|_| differs),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// A line through some candidates, with a dot on each if they are few.
fn line(points: Vec<Point>, series: usize, name: &str) -> Vec<Layer> {
    let dots = (points.len() <= 30).then(|| Mark::Points(points.clone()).series(series));
    [Mark::Line(points).series(series).named(name)]
        .into_iter()
        .chain(dots)
        .collect()
}

fn band(positions: &[f64], scores: &[Score], series: usize) -> Option<Layer> {
    // Kept above zero for a logarithmic axis.
    let edge = |side: f64| {
        scores
            .iter()
            .map(|score| (score.mean + side * score.se).max(0.05 * score.mean))
            .collect::<Vec<f64>>()
    };
    scores.iter().all(|score| score.se.is_finite()).then(|| {
        Mark::band(positions, &edge(-1.0), &edge(1.0))
            .series(series)
            .named("± 1 SE")
    })
}

pub fn curve_panel(curve: &Curve) -> Panel {
    let means: Vec<f64> = curve.scores.iter().map(|score| score.mean).collect();
    Panel::new(
        Axis::new(&curve.setting, curve.scale.clone()),
        axis_for("CV MSE", &means),
    )
    .with_all(band(&curve.values, &curve.scores, 1))
    .with_all(marks(&curve.choice, &curve.values))
    .with_all(line(
        curve.values.iter().copied().zip(means).collect(),
        1,
        "",
    ))
}

fn along(search: &Chosen, label: &str, lines: &[(&str, &[f64])], with_band: bool) -> Figure {
    let trail = &search.trail;
    let mut names: Vec<&String> = Vec::new();
    trail
        .series
        .iter()
        .for_each(|name| names.extend((!names.contains(&name)).then_some(name)));
    let sequence = order(&trail.positions);
    let lines = if names.len() > 1 {
        &lines[lines.len() - 1..]
    } else {
        lines
    };
    let mut panel = Panel::new(
        Axis::new(&trail.axis, trail.scale.clone()),
        axis_for(
            label,
            &lines
                .iter()
                .flat_map(|(_, values)| *values)
                .copied()
                .collect::<Vec<_>>(),
        ),
    );
    if with_band && names.len() == 1 {
        let (positions, scores): (Vec<f64>, Vec<Score>) = sequence
            .iter()
            .map(|&index| (trail.positions[index], trail.scores[index]))
            .unzip();
        panel
            .layers
            .extend(band(&positions, &scores, lines.len() - 1));
    }
    panel.layers.extend(marks(&trail.choice, &trail.positions));
    for (series, (group, (name, values))) in names
        .iter()
        .flat_map(|group| lines.iter().map(move |own| (group, own)))
        .enumerate()
    {
        let points = sequence
            .iter()
            .filter(|&&index| trail.series[index] == **group)
            .map(|&index| (trail.positions[index], values[index]));
        panel.layers.extend(line(
            points.collect(),
            series,
            if names.len() > 1 { group } else { name },
        ));
    }
    Figure::new(search.story.heading().unwrap_or_default(), vec![panel])
}

pub fn trail(search: &Chosen) -> Figure {
    let (trail, means) = (
        &search.trail,
        search
            .trail
            .scores
            .iter()
            .map(|score| score.mean)
            .collect::<Vec<f64>>(),
    );
    let lines = [
        ("training", &trail.training[..]),
        (
            if trail.training.is_empty() {
                ""
            } else {
                "validation"
            },
            &means[..],
        ),
    ];
    along(
        search,
        &trail.criterion,
        &lines[usize::from(trail.training.is_empty())..],
        true,
    )
}

/// The search behind any model, or one column of `tune`'s results along it.
pub fn steps(model: &dyn Model, column: Option<&str>) -> Result<Figure> {
    match (model.find::<Chosen>(), column, model.curve()) {
        (Some(search), None, _) => Ok(trail(search)),
        (Some(search), Some(column), _) => {
            match search
                .fields
                .iter()
                .find(|(name, _)| matches!(*name, "results" | "steps"))
            {
                Some((_, Value::Table(table))) => Ok(along(
                    search,
                    column,
                    &[("", crate::expr::numeric(&table.require(column)?)?)],
                    false,
                )),
                _ => refuse!("this search has no table of results"),
            }
        }
        (None, None, Some(curve)) => Ok(Figure::new(
            super::title_of(model),
            vec![curve_panel(curve)],
        )),
        _ => {
            refuse!("this model did not come from a search";
                "kind=steps is for select, tune and polyorder, and for a setting chosen by cross-validation")
        }
    }
}
