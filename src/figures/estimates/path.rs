//! How a penalised model's coefficients change with λ.

use crate::figures::labels::title_of;
use crate::figures::searches::curve_panel;
use crate::model::{Fit, PenaltyPath};
use crate::numeric::stats::order;
use crate::report::figure::{Axis, Figure, Ink, Layer, Mark, Panel, Scale, zipped};
use crate::words::num;

/// The largest paths get a colour and a name each, as many as a legend holds with ease.
const MOST_NAMED: usize = 7;
/// Any smaller ones would be lost among those near zero.
const MOST_DRAWN: usize = 300;

pub fn path(fit: &Fit, path: &PenaltyPath) -> Figure {
    let label = if path.is_standardised {
        "standardised estimate"
    } else {
        "estimate"
    };
    let paths = Panel::new(lambda_axis(), label)
        .titled("Coefficient paths")
        .with(Mark::HorizontalRule(0.0).in_ink(Ink::Faint))
        .with_all(lines(path, &fit.recipe().labels))
        .with(Mark::VerticalRule(path.lambda).in_ink(Ink::Dark));
    let mut panels = vec![paths];
    if let Some(curve) = &path.curve {
        let mut errors = curve_panel(curve).titled("Cross-validation");
        errors.x = lambda_axis();
        panels.push(errors);
    }
    let title = format!("{}, λ = {}", title_of(fit), num(path.lambda));
    Figure::new(title, panels)
}

fn lambda_axis() -> Axis {
    Axis::new("λ", Scale::Log)
}

/// The faint lines come first, so that the named ones lie over them. `labels` are by slot.
fn lines(path: &PenaltyPath, labels: &[String]) -> Vec<Layer> {
    let size = |estimates: &[f64]| estimates.iter().map(|value| value.abs()).sum::<f64>();
    let negated_sizes: Vec<f64> = path.estimates.iter().map(|column| -size(column)).collect();
    let largest_first = order(&negated_sizes);
    let line = |column: usize| Mark::Line(zipped(&path.lambdas, &path.estimates[column]));
    let mut layers = Vec::new();
    for &column in largest_first.iter().take(MOST_DRAWN).skip(MOST_NAMED) {
        layers.push(line(column).in_ink(Ink::Faint));
    }
    for (series, &column) in largest_first.iter().take(MOST_NAMED).enumerate() {
        layers.push(line(column).series(series).named(&labels[column + 1]));
    }
    layers
}
