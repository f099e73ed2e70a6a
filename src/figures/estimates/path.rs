//! How a penalised model's coefficients change with λ.

use crate::error::Result;
use crate::estimators::penalised::{Penalised, PenalisedFit, Tool};
use crate::figures::labels::title_of;
use crate::figures::searches::curve_panel;
use crate::model::Model;
use crate::numeric::stats::order;
use crate::report::figure::{Axis, Figure, Ink, Layer, Mark, Panel, Scale, zipped};
use crate::words::num;

/// The largest paths get a colour and a name each, as many as a legend holds with ease.
const MOST_NAMED: usize = 7;
/// Any smaller ones would be lost among those near zero.
const MOST_DRAWN: usize = 300;

pub fn path(fit: &PenalisedFit) -> Result<Figure> {
    // One λ has no path, so the usual grid is drawn around it.
    let on_grid = if fit.lambdas.len() == 1 {
        &on_default_grid(fit)?
    } else {
        fit
    };
    let label = if fit.settings.standardise {
        "standardised estimate"
    } else {
        "estimate"
    };
    let paths = Panel::new(lambda_axis(), label)
        .titled("Coefficient paths")
        .with(Mark::HorizontalRule(0.0).in_ink(Ink::Faint))
        .with_all(lines(on_grid, &fit.training().recipe.labels))
        .with(Mark::VerticalRule(fit.lambda()).in_ink(Ink::Dark));
    let mut panels = vec![paths];
    if let Some(curve) = &on_grid.curve {
        let mut errors = curve_panel(curve).titled("Cross-validation");
        errors.x = lambda_axis();
        panels.push(errors);
    }
    let title = format!("{}, λ = {}", title_of(fit), num(fit.lambda()));
    Ok(Figure::new(title, panels))
}

fn lambda_axis() -> Axis {
    Axis::new("λ", Scale::Log)
}

fn on_default_grid(fit: &PenalisedFit) -> Result<PenalisedFit> {
    let settings = Penalised {
        lambdas: Vec::new(),
        tool: Tool::Own,
        mix: fit.mix,
        ..fit.settings.clone()
    };
    settings.solve(&fit.training().spec, &fit.training().rows)
}

/// The faint lines come first, so that the named ones lie over them. `labels` are by slot.
fn lines(fit: &PenalisedFit, labels: &[String]) -> Vec<Layer> {
    let size = |column| {
        estimates(fit, column)
            .into_iter()
            .map(f64::abs)
            .sum::<f64>()
    };
    let negated_sizes: Vec<f64> = (0..fit.scales.len()).map(|column| -size(column)).collect();
    let largest_first = order(&negated_sizes);
    let line = |column: usize| Mark::Line(zipped(&fit.lambdas, &estimates(fit, column)));
    let mut layers = Vec::new();
    for &column in largest_first.iter().take(MOST_DRAWN).skip(MOST_NAMED) {
        layers.push(line(column).in_ink(Ink::Faint));
    }
    for (series, &column) in largest_first.iter().take(MOST_NAMED).enumerate() {
        layers.push(line(column).series(series).named(&labels[column + 1]));
    }
    layers
}

/// One column's estimate at each λ, on the scale that the penalty sees.
fn estimates(fit: &PenalisedFit, column: usize) -> Vec<f64> {
    fit.path
        .iter()
        .map(|linear| linear.weights[column + 1] * fit.scales[column])
        .collect()
}
