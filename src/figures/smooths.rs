//! Each smooth of an additive model, as its own part of the linear predictor.

use super::labels::{MOST_PANELS, axis_of, confidence_band, title_of};
use crate::error::Result;
use crate::formula::SmoothCurve;
use crate::model::{Coefficients, Fit, Link, Quantity};
use crate::numeric::Matrix;
use crate::numeric::stats::linspace;
use crate::report::figure::{Axis, Figure, Ink, Mark, Panel, zipped};

/// Enough for a curve of a hundred knots to look smooth.
const GRID_POINTS: usize = 300;

/// `None` for a model with no smooths. It needs no rows.
pub fn partial_curves(fit: &Fit) -> Result<Option<Figure>> {
    let curves = fit.recipe().smooth_curves();
    let Some(coefficients) = fit.coefficients().filter(|_| !curves.is_empty()) else {
        return Ok(None);
    };
    if curves.len() > MOST_PANELS {
        refuse!("{} smooths are too many to draw: the limit is {MOST_PANELS}", curves.len();
            "draw the predictions along one column: plot m, kind=fit, x=…");
    }
    let panels = curves.iter().map(|curve| panel(fit, coefficients, curve));
    let panels = panels.collect::<Result<_>>()?;
    Ok(Some(Figure::new(title_of(fit), panels)))
}

fn panel(fit: &Fit, coefficients: &Coefficients, curve: &SmoothCurve) -> Result<Panel> {
    let knots = curve.basis.knots();
    let grid = linspace(knots[0], knots[knots.len() - 1], GRID_POINTS);
    let heights = heights(coefficients, curve, &grid);
    let level = fit.spec.level;
    let margin_in_ses = |height: &Quantity| height.margin(level) / height.se;
    let critical = heights.iter().map(margin_in_ses).find(|it| it.is_finite());
    let edge = |side: f64| -> Vec<f64> {
        let at = |height: &Quantity| height.estimate + side * height.se;
        heights.iter().map(at).collect()
    };
    let mut panel = Panel::new(x_axis(fit, curve)?, effect_label(fit))
        .titled(&curve.label)
        .with(Mark::HorizontalRule(0.0).in_ink(Ink::Faint));
    if let Some(critical) = critical {
        let band = Mark::band(&grid, &edge(-critical), &edge(critical));
        panel = panel.with(band.series(0).named(confidence_band(level)));
    }
    let estimates: Vec<f64> = heights.iter().map(|height| height.estimate).collect();
    if estimates.iter().all(|it| it.is_nan()) {
        panel.title += ": cannot be told from the other terms";
    }
    Ok(panel.with(Mark::Line(zipped(&grid, &estimates)).series(0)))
}

fn heights(coefficients: &Coefficients, curve: &SmoothCurve, grid: &[f64]) -> Vec<Quantity> {
    let columns = curve.basis.at(grid);
    let mut jacobian = Matrix::zeros(grid.len(), coefficients.slots());
    for (column, &slot) in columns.chunks(grid.len()).zip(&curve.slots) {
        jacobian.column_mut(slot).copy_from_slice(column);
    }
    coefficients.delta(&coefficients.combinations(&jacobian), &jacobian)
}

fn x_axis(fit: &Fit, curve: &SmoothCurve) -> Result<Axis> {
    let label = &curve.smooth.input;
    let Ok(sample) = fit.sample() else {
        return Ok(label.into());
    };
    let values = curve.variable.node().per_row(&sample.rows)?;
    Ok(axis_of(label, &values))
}

fn effect_label(fit: &Fit) -> String {
    let response = fit.predictor.response.label();
    match fit.family().link {
        Link::Identity => format!("effect on {response}"),
        link => format!("effect on the {} scale", link.scale()),
    }
}
