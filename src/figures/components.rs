//! Principal components: how much each holds, and the rows and columns in the first two.

use crate::context::Context;
use crate::error::Result;
use crate::estimators::pca::Pca;
use crate::numeric::stats::{order, range};
use crate::report::figure::{Axis, Figure, Ink, Layer, Mark, Panel, Point, Scale, zipped};
use crate::words::{grouped, percent, trimmed};

/// Components stand 1 apart, so this leaves a gap between their bars.
const BAR_HALF_WIDTH: f64 = 0.35;
/// The labels of more would cover each other.
const MOST_ARROWS: usize = 12;
/// How far towards the furthest score an arrow may reach, leaving room for its label.
const ARROW_REACH: f64 = 0.9;
/// In arrows' lengths, how far the axes reach across and up, so that labels fit beyond the tips.
const LABEL_REACH: Point = (1.7, 1.25);

pub fn overview(pca: &Pca, context: &Context) -> Result<Figure> {
    let mut panels = vec![scree(pca)];
    let mut notes = Vec::new();
    if pca.singular_values.len() > 1 {
        let (panel, stretch) = biplot(pca, context)?;
        panels.push(panel);
        notes.push(arrows_note(pca, stretch));
    }
    let treatment = if pca.is_scaled { "scaled" } else { "centred" };
    let title = format!("Principal components of the {treatment} columns");
    Ok(Figure {
        notes,
        ..Figure::new(title, panels)
    })
}

fn arrows_note(pca: &Pca, stretch: f64) -> String {
    let columns = pca.loadings.nrows();
    let which = match columns > MOST_ARROWS {
        true => format!("the {MOST_ARROWS} longest of {} loadings", grouped(columns)),
        false => "the loadings".to_owned(),
    };
    format!("The arrows are {which}, times {}.", trimmed(stretch, 2))
}

fn component_axis() -> Axis {
    Axis::new("component", Scale::Whole)
}

/// Each height at its component's number, from 1.
fn numbered(heights: &[f64]) -> Vec<Point> {
    (1..).map(f64::from).zip(heights.iter().copied()).collect()
}

fn bars(heights: &[f64]) -> Layer {
    let bar = |(x, height): Point| ((x - BAR_HALF_WIDTH, 0.0), (x + BAR_HALF_WIDTH, height));
    Mark::Bars(numbered(heights).into_iter().map(bar).collect()).series(0)
}

fn percentages(shares: &[f64]) -> Vec<f64> {
    shares.iter().map(|share| 100.0 * share).collect()
}

fn scree(pca: &Pca) -> Panel {
    let cumulative = numbered(&percentages(&pca.cumulative()));
    Panel::new(component_axis(), "% of variance")
        .titled("Scree plot")
        .with(bars(&percentages(&pca.ratios())).named("each"))
        .with(Mark::Line(cumulative.clone()).series(1).named("cumulative"))
        .with(Mark::Points(cumulative).series(1))
}

/// With the factor by which its arrows are longer than the loadings.
fn biplot(pca: &Pca, context: &Context) -> Result<(Panel, f64)> {
    let scores = pca.scores(None, context)?;
    let first = scores.column_at(0);
    let second = scores.column_at(1);
    let x_stretch = furthest(first.values()) / pca.loadings.column(0).amax();
    let y_stretch = furthest(second.values()) / pca.loadings.column(1).amax();
    let stretch = ARROW_REACH * x_stretch.min(y_stretch);
    let names = pca.labels();
    let tips: Vec<Point> = (0..names.len())
        .map(|row| {
            (
                stretch * pca.loadings[(row, 0)],
                stretch * pca.loadings[(row, 1)],
            )
        })
        .collect();
    let negated_lengths: Vec<f64> = tips.iter().map(|&(x, y)| -x.hypot(y)).collect();
    let mut longest = order(&negated_lengths);
    longest.truncate(MOST_ARROWS);
    let arrows = longest.iter().map(|&row| ((0.0, 0.0), tips[row]));
    let labels = longest.iter().map(|&row| (tips[row], names[row].clone()));
    // No point of this line has both coordinates, so it is not drawn.
    let room = longest.iter().flat_map(|&row| {
        let (x, y) = tips[row];
        [(LABEL_REACH.0 * x, f64::NAN), (f64::NAN, LABEL_REACH.1 * y)]
    });

    let ratios = pca.ratios();
    let components: Vec<&str> = scores.names().collect();
    let axis = |index: usize| format!("{} ({})", components[index], percent(ratios[index]));
    let panel = Panel::new(axis(0), axis(1))
        .titled("Biplot")
        .with(Mark::Line(room.collect()).in_ink(Ink::Faint))
        .with(
            Mark::Points(zipped(first.values(), second.values()))
                .in_ink(Ink::Faint)
                .light(),
        )
        .with(Mark::Arrows(arrows.collect()).series(1))
        .with(Mark::Labels(labels.collect()).in_ink(Ink::Dark));
    Ok((panel, stretch))
}

/// The greatest distance from zero.
fn furthest(values: &[f64]) -> f64 {
    let (low, high) = range(values);
    high.max(-low)
}
