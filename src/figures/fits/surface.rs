//! A model's predictions over two predictors, as a heat map with contours.

use super::contours::contours;
use super::pins::{Heights, pins};
use super::sheet::{Sheets, SurfaceOptions};
use super::strata::Subject;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::stats::range;
use crate::report::figure::{Figure, Heat, Ink, Mark, Panel};

/// Cells along each side: enough for smooth contours, from a few thousand predictions.
const SIDE: usize = 64;

pub fn surface(subject: &Subject, options: &SurfaceOptions, context: &Context) -> Result<Figure> {
    let all = Sheets::new(subject, options, SIDE, context)?;
    let [xs, ys] = &all.grids;
    let [(left, right), (bottom, top)] =
        [0, 1].map(|axis| outer_edges(&all.grids[axis], options.views[axis].is_log));
    let axes = [0, 1].map(|axis| {
        let predictor = all.predictor(axis);
        options.views[axis].axis(&predictor.name, &predictor.values)
    });
    let predicted = range(&all.values().collect::<Vec<_>>());
    let heights = Heights::of(&all);
    let name = match heights {
        Heights::Observed => "observed response, on the same colours",
        Heights::Adjusted => "surface plus the row's residual, on the same colours",
        Heights::Untied => "observed response, whatever the other predictors",
    };
    let mut panels = Vec::new();
    for sheet in &all.sheets {
        let heat = Heat {
            corners: ((left, bottom), (right, top)),
            columns: SIDE,
            values: sheet.values.clone(),
            correlations: false,
            label: format!("predicted {}", all.response_label()),
        };
        let points = pins(&all, sheet, heights, context)?.into_iter();
        let points = Mark::Observed(points.map(|it| ((it.x, it.y), it.height)).collect());
        let panel = Panel::new(axes[0].clone(), axes[1].clone())
            .titled(&sheet.stratum.name)
            .with(Mark::Heat(heat).series(0))
            .with_all(contours(xs, ys, &sheet.values, predicted))
            .with_all(
                all.has_observations()
                    .then(|| points.in_ink(Ink::Dark).named(name)),
            );
        panels.push(panel);
    }
    Ok(all.figure(panels).sharing_x().sharing_y())
}

/// Of the first and the last of the cells that have these centres.
fn outer_edges(centres: &[f64], is_log: bool) -> (f64, f64) {
    let (first, second, last) = (centres[0], centres[1], centres[centres.len() - 1]);
    if is_log && first > 0.0 {
        let half_step = (second / first).sqrt();
        return (first / half_step, last * half_step);
    }
    let half_step = (second - first) / 2.0;
    (first - half_step, last + half_step)
}
