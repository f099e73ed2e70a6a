//! The size of a figure and of its text: what was asked for, and for the rest, what leaves room.

use super::arrangement::{as_asked, columns, natural_size};
use super::layout::{Layout, zoom_of};
use super::shapes::Size;
use crate::render::figure::scene::Scene;
use crate::report::figure::Style;

/// Text shrinks with the figure down to this share of its usual size, which is 9 points.
const COMFORTABLE_ZOOM: f64 = 0.8;
/// It goes on to this, about 7 points, to give the plots and names the room that they would like,
const SMALL_ZOOM: f64 = 0.6;
/// and to this, 4 points, if they could not otherwise be read.
const SMALLEST_ZOOM: f64 = 0.36;
/// With less of the room that it would like, a figure cannot be read.
const LEAST_ROOM: f64 = 0.45;
/// Each attempt changes a side, or the text, by this factor.
const STEP: f64 = 1.08;
/// In pixels: a side that was not given grows no further.
const LONGEST_SIDE: f64 = 3200.0;

#[derive(Clone, Copy)]
pub struct Page {
    /// In the reader's pixels.
    pub size: Size,
    /// How many of those a pixel of the layout takes.
    zoom: f64,
    columns: usize,
}

impl Page {
    pub fn of(scene: &Scene) -> Self {
        let style = &scene.figure.style;
        let sides = style.width.zip(style.height);
        let given = sides.map(|(width, height)| Size::new(width.pixels(), height.pixels()));
        let columns = columns(scene.figure, given);
        let mut page = Self {
            size: natural_size(scene.figure, columns, false),
            zoom: zoom_of(style).unwrap_or(1.0),
            columns,
        };
        page.grow(scene, &Style::default());
        if style.width.is_none() && style.height.is_none() {
            return page;
        }

        let natural = page.size;
        page.size = as_asked(style, natural);
        if style.width.is_none() {
            page.size.width = page.size.width.min(page.size.height.max(LONGEST_SIDE));
        } else if style.height.is_none() {
            page.size.height = page.size.height.min(page.size.width.max(LONGEST_SIDE));
        }
        if style.font_size.is_none() {
            page.zoom = page.size.over(natural).shorter().max(COMFORTABLE_ZOOM);
            page.shrink_text(scene, SMALL_ZOOM, 1.0);
            page.shrink_text(scene, SMALLEST_ZOOM, LEAST_ROOM);
        }
        page.grow(scene, style);
        page
    }

    /// In the layout's pixels.
    pub fn sheet(&self) -> Size {
        self.size.times(1.0 / self.zoom)
    }

    pub fn layout<'a>(&self, scene: &'a Scene) -> Layout<'a> {
        Layout::of_whole(scene, self.sheet(), self.columns, self.zoom)
    }

    pub fn is_legible(&self, scene: &Scene) -> bool {
        self.layout(scene).room().shorter() >= LEAST_ROOM
    }

    /// Lengthens each side that lacks room, unless `fixed` gives it.
    fn grow(&mut self, scene: &Scene, fixed: &Style) {
        loop {
            let room = self.layout(scene).room();
            let Size { width, height } = &mut self.size;
            let mut has_grown = false;
            for (side, room, given) in [
                (width, room.width, fixed.width),
                (height, room.height, fixed.height),
            ] {
                if room < 1.0 && given.is_none() && *side < LONGEST_SIDE {
                    *side = (*side * STEP).ceil();
                    has_grown = true;
                }
            }
            if !has_grown {
                return;
            }
        }
    }

    /// For the sake of the sides that were given, since the others can grow.
    fn shrink_text(&mut self, scene: &Scene, least_zoom: f64, wanted_room: f64) {
        let style = &scene.figure.style;
        while self.zoom > least_zoom {
            let room = self.layout(scene).room();
            let is_narrow = style.width.is_some() && room.width < wanted_room;
            let is_low = style.height.is_some() && room.height < wanted_room;
            if !is_narrow && !is_low {
                return;
            }
            self.zoom = (self.zoom / STEP).max(least_zoom);
        }
    }
}
