//! Which terms many trees split on, and how their error falls as they are added.

use super::labels::{category_axis, title_of};
use super::searches::curve_panel;
use crate::model::Fit;
use crate::report::figure::{Axis, Figure, Mark, Panel, Point, Scale};

/// `None` for another kind of model, and for one with no split.
pub fn overview(fit: &Fit) -> Option<Figure> {
    let outline = fit.details.ensemble_outline()?;
    if outline.importances.is_empty() {
        return None;
    }
    let mut panels = vec![importance_panel(outline.importances)];
    panels.extend(fit.details.curve().map(curve_panel));
    if outline
        .out_of_bag
        .iter()
        .filter(|(_, error)| error.is_finite())
        .count()
        > 1
    {
        panels.push(out_of_bag_panel(outline.out_of_bag));
    }
    Some(Figure::new(title_of(fit), panels))
}

fn importance_panel(importances: &[(String, f64)]) -> Panel {
    let from_bottom = importances.iter().rev();
    let terms = category_axis("", from_bottom.clone().map(|(label, _)| label));
    let point = |(place, (_, share)): (usize, &(String, f64))| (100.0 * share, place as f64);
    let points: Vec<Point> = from_bottom.enumerate().map(point).collect();
    let stems = points.iter().map(|&point| ((0.0, point.1), point));
    Panel::new("importance (%)", terms)
        .with(Mark::segments(stems).series(0))
        .with(Mark::Points(points).series(0))
}

fn out_of_bag_panel(errors: &[Point]) -> Panel {
    Panel::new(Axis::new("trees", Scale::Whole), "out-of-bag MSE")
        .with(Mark::Line(errors.to_vec()).series(1))
}
