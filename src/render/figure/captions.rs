//! The words in a figure that every renderer chooses alike.

use crate::report::figure::{Figure, Layer, Mark, Panel, Point};
use std::mem::discriminant;
use std::ops::Range;

/// Correlations that round to 1 at two decimals, but not at three.
const NEARLY_ONE: Range<f64> = 0.995..0.9995;

#[derive(Clone, Copy)]
pub struct LegendEntry<'a> {
    pub name: &'a str,
    pub layer: &'a Layer,
    /// The points that go with a line, and share its entry.
    pub points: Option<&'a Layer>,
}

/// The named layers, each name once.
pub fn legend(panel: &Panel) -> Vec<LegendEntry<'_>> {
    let mut entries: Vec<LegendEntry> = Vec::new();
    for layer in &panel.layers {
        if let Some(name) = &layer.name
            && entries.iter().all(|entry| entry.name != name)
        {
            let goes_with = |other: &&Layer| {
                matches!(layer.mark, Mark::Line(_))
                    && matches!(other.mark, Mark::Points(_) | Mark::Bubbles(_))
                    && other.ink == layer.ink
                    && other.name.is_none()
            };
            let points = panel.layers.iter().find(goes_with);
            entries.push(LegendEntry {
                name,
                layer,
                points,
            });
        }
    }
    entries
}

/// One legend for several panels, if each has some of it and none contradicts another. Unless they
/// share an axis, and so show the same things, one of them must have it all.
pub fn common_legend(figure: &Figure) -> Option<Vec<LegendEntry<'_>>> {
    let look = |entry: &LegendEntry| (entry.layer.ink, discriminant(&entry.layer.mark));
    let mut common: Vec<LegendEntry> = Vec::new();
    for panel in &figure.panels {
        let entries = legend(panel);
        if entries.is_empty() {
            return None;
        }
        let earlier = common.len();
        for entry in entries {
            match common.iter().find(|known| known.name == entry.name) {
                Some(known) if look(known) == look(&entry) => {}
                None if common[..earlier].iter().all(|it| look(it) != look(&entry)) => {
                    common.push(entry);
                }
                _ => return None,
            }
        }
    }
    let has_all = |panel: &Panel| legend(panel).len() == common.len();
    let is_of_all = figure.shares_x || figure.shares_y || figure.panels.iter().any(has_all);
    (is_of_all && figure.panels.len() > 1).then_some(common)
}

/// The tail of the arrow whose head is this point. Its label belongs on the far side.
pub fn tail_of_arrow_to(panel: &Panel, point: Point) -> Option<Point> {
    let mut arrows = panel.layers.iter().flat_map(|layer| match &layer.mark {
        Mark::Arrows(arrows) => arrows.as_slice(),
        _ => &[],
    });
    arrows.find_map(|&(tail, head)| (head == point).then_some(tail))
}

/// To two decimals, or three where two would round a correlation up to 1.
pub fn correlation_text(value: f64) -> String {
    if NEARLY_ONE.contains(&value.abs()) {
        return format!("{value:.3}");
    }
    // Adding zero turns −0 into 0.
    let rounded = (value * 100.0).round() / 100.0 + 0.0;
    format!("{rounded:.2}")
}
