//! Saying what `xlim=` and `ylim=` leave out of a figure.

use crate::report::figure::{Axis, Figure, Mark, Panel, Point, Scale};
use crate::words::{counted, listed};

/// What lies beyond the limits of the panels' axes.
#[derive(Default)]
struct Losses {
    points: usize,
    bars: usize,
    boxes: usize,
    has_cut_shapes: bool,
}

/// `None` if everything is in view.
pub fn note(figure: &Figure) -> Option<String> {
    let mut losses = Losses::default();
    figure.panels.iter().for_each(|panel| losses.count(panel));
    let mut lost = Vec::new();
    for (count, noun) in [
        (losses.points, "point"),
        (losses.bars, "bar"),
        (losses.boxes, "box plot"),
    ] {
        lost.extend((count > 0).then(|| counted(count, noun)));
    }
    match (lost.is_empty(), losses.has_cut_shapes) {
        (true, false) => None,
        (true, true) => Some("The limits cut some marks short.".into()),
        (false, false) => Some(format!("The limits leave out {}.", listed(&lost))),
        (false, true) => Some(format!(
            "The limits leave out {}, and cut other marks short.",
            listed(&lost)
        )),
    }
}

impl Losses {
    fn count(&mut self, panel: &Panel) {
        let misses = |(from, to): (Point, Point)| {
            is_beyond(&panel.x, from.0, to.0) || is_beyond(&panel.y, from.1, to.1)
        };
        let is_lost = |point: Point| (point.0 + point.1).is_finite() && misses((point, point));
        for layer in panel.layers.iter().filter(|layer| layer.sets_range) {
            let points = layer.mark.bounding_points();
            let mut lost = points.iter().filter(|&&point| is_lost(point));
            match &layer.mark {
                Mark::Points(_) | Mark::Bubbles(_) => {
                    // A logarithmic axis has its own note for those that it cannot place.
                    let is_placed =
                        |&&(x, y): &&Point| has_place(&panel.x, x) && has_place(&panel.y, y);
                    self.points += lost.filter(is_placed).count();
                }
                Mark::Bars(shapes) | Mark::Blocks(shapes) => {
                    let are_bars = matches!(layer.mark, Mark::Bars(_));
                    // An empty bin had no bar to lose.
                    for &(from, to) in shapes.iter().filter(|(a, b)| !are_bars || a.1 != b.1) {
                        match misses((from, to)) {
                            true if are_bars => self.bars += 1,
                            true => self.boxes += 1,
                            false => self.has_cut_shapes |= is_lost(from) || is_lost(to),
                        }
                    }
                }
                Mark::Line(_) | Mark::Arrows(_) => self.has_cut_shapes |= lost.next().is_some(),
                _ => {}
            }
        }
    }
}

fn has_place(axis: &Axis, value: f64) -> bool {
    value > 0.0 || axis.scale != Scale::Log
}

/// Whether all from one value to the other lies past a limit. To touch it is to be seen only for a
/// point, which has no length.
fn is_beyond(axis: &Axis, from: f64, to: f64) -> bool {
    let (least, most) = (from.min(to), from.max(to));
    axis.limits.is_some_and(|(low, high)| match least < most {
        true => most <= low || least >= high,
        false => most < low || least > high,
    })
}
