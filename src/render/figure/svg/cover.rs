//! What lies in each cell of a plot, which a label there would hide.

use super::plot::Plot;
use crate::render::figure::geometry::Raster;
use crate::report::figure::{Mark, Point};

/// The costs of hiding a cell, in pixels that a label would move to spare it.
const COST_OF_BACKGROUND: u8 = 1;
const COST_OF_LINE: u8 = 3;
const COST_OF_POINT: u8 = 6;
const COST_OF_ARROW: u8 = 12;

#[derive(Clone, Copy, Default)]
pub struct Cover {
    pub cost: u8,
    /// One that a label beside it might seem to name.
    pub has_point: bool,
}

pub fn covers(plot: &Plot, raster: Raster) -> Vec<Cover> {
    let frame = plot.frame;
    let mut covers = vec![Cover::default(); raster.cell_count()];
    let mut charge = |places: &mut dyn Iterator<Item = Point>, cost: u8, is_point: bool| {
        for place in places {
            let cover = &mut covers[raster.index_of(raster.position_of(place))];
            cover.cost = cover.cost.max(cost);
            cover.has_point |= is_point;
        }
    };
    for layer in &plot.panel.layers {
        match &layer.mark {
            Mark::Points(it) if layer.is_light => {
                charge(&mut frame.visible(it), COST_OF_BACKGROUND, false)
            }
            Mark::Points(it) | Mark::Rings(it) => {
                charge(&mut frame.visible(it), COST_OF_POINT, true)
            }
            Mark::Observed(points) | Mark::Bubbles(points) => {
                let mut places = frame.visible_with(points).map(|(place, _)| place);
                charge(&mut places, COST_OF_POINT, true);
            }
            Mark::Line(line) | Mark::Dashed(line) => {
                let mut places = frame.segments(line).flat_map(|it| raster.trace(it));
                charge(&mut places, COST_OF_LINE, false);
            }
            Mark::Arrows(arrows) => {
                let shafts = arrows.iter().filter_map(|it| frame.segment(it.0, it.1));
                charge(
                    &mut shafts.flat_map(|it| raster.trace(it)),
                    COST_OF_ARROW,
                    false,
                );
            }
            _ => {}
        }
    }
    covers
}
