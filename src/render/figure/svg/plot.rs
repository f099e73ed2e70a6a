//! What a panel's marks are drawn on. Pixels are measured from the plot's top left corner.

use super::shapes::{Rect, Size};
use crate::render::figure::frame::Frame;
use crate::render::figure::geometry::{Raster, Segment};
use crate::render::figure::palette::Palette;
use crate::report::figure::{Panel, Point};

/// Past this many, markers that cannot be drawn as a density are thinned to one for each cell,
const MOST_MARKERS: usize = 3000;
/// of about this many cells each way.
const THINNING: Raster = Raster {
    columns: 90,
    rows: 60,
};

pub struct Plot<'a> {
    pub panel: &'a Panel,
    pub frame: &'a Frame,
    pub palette: &'a Palette,
    pub size: Size,
}

impl Plot<'_> {
    /// From the unit square to pixels.
    pub fn pixel(&self, (x, y): Point) -> Point {
        (x * self.size.width, (1.0 - y) * self.size.height)
    }

    /// From data coordinates to pixels; `None` for a point that is out of view.
    pub fn locate(&self, point: Point) -> Option<Point> {
        Some(self.pixel(self.frame.place_in_view(point)?))
    }

    pub fn in_pixels(&self, segment: Segment) -> Segment {
        Segment::new(self.pixel(segment.from), self.pixel(segment.to))
    }

    /// From the bottom left and the top right in the unit square.
    pub fn rect(&self, (bottom_left, top_right): (Point, Point)) -> Rect {
        let (left, bottom) = self.pixel(bottom_left);
        let (right, top) = self.pixel(top_right);
        Rect::at((left, top), Size::new(right - left, bottom - top))
    }

    /// Of too many places, the first in each cell, so that none that stands alone is lost.
    pub fn thinned<T>(&self, mut places: Vec<(Point, T)>) -> Vec<(Point, T)> {
        if places.len() > MOST_MARKERS {
            let mut is_free = vec![true; THINNING.cell_count()];
            places.retain(|&(place, _)| {
                std::mem::take(&mut is_free[THINNING.index_of(THINNING.position_of(place))])
            });
        }
        places
    }
}
