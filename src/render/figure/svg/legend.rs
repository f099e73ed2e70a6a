//! A legend: in lines above or below a plot, or in columns beside it or in its corner.

use super::shapes::{Rect, Size, fill, marker, ring, stroke, thin_line};
use super::text::{Anchor, TICK, TextStyle, text};
use crate::render::figure::captions::LegendEntry;
use crate::render::figure::palette::{DARK, Palette};
use crate::report::figure::{Layer, LegendPlace, Mark, Point};

const NAME: TextStyle = TICK.anchored(Anchor::Start);
const LINE_HEIGHT: f64 = 19.0;
/// A legend of more lines goes beside the plot, unless its place was chosen.
const MOST_LINES_ABOVE: f64 = 3.0;
/// Of the width, what a legend beside the plot may take for each name, or for all if unasked.
const SHARE_BESIDE: f64 = 0.4;
/// From the start of an entry to its name.
const SWATCH_ROOM: f64 = 26.0;
const ENTRY_GAP: f64 = 16.0;

struct PlacedEntry<'a> {
    source: LegendEntry<'a>,
    name: String,
    /// From the legend's top left corner to the entry's.
    offset: Point,
}

pub struct Legend<'a> {
    entries: Vec<PlacedEntry<'a>>,
    pub size: Size,
    pub place: LegendPlace,
}

impl<'a> Legend<'a> {
    /// It holds every entry, whatever that leaves of `room`.
    pub fn new(
        entries: &[LegendEntry<'a>],
        place: Option<LegendPlace>,
        room: Size,
    ) -> Option<Self> {
        match place {
            _ if entries.is_empty() => None,
            Some(LegendPlace::Hidden) => None,
            Some(place @ (LegendPlace::Top | LegendPlace::Bottom)) => {
                Some(Self::in_lines(entries, place, room))
            }
            Some(place) => Some(Self::in_columns(entries, place, room)),
            None => {
                let above = Self::in_lines(entries, LegendPlace::Top, room);
                let beside = Self::in_columns(entries, LegendPlace::Right, room);
                let is_tall = above.size.height > MOST_LINES_ABOVE * LINE_HEIGHT;
                let fits_beside = beside.size.width <= SHARE_BESIDE * room.width;
                Some(if is_tall && fits_beside {
                    beside
                } else {
                    above
                })
            }
        }
    }

    fn empty(place: LegendPlace) -> Self {
        Self {
            entries: Vec::new(),
            size: Size::default(),
            place,
        }
    }

    fn in_lines(entries: &[LegendEntry<'a>], place: LegendPlace, room: Size) -> Self {
        let mut legend = Self::empty(place);
        let mut offset = (0.0, 0.0);
        for entry in entries {
            let name = NAME.fitted(entry.name, room.width - SWATCH_ROOM);
            let width = SWATCH_ROOM + NAME.width(&name);
            if offset.0 > 0.0 && offset.0 + width > room.width {
                offset = (0.0, offset.1 + LINE_HEIGHT);
            }
            legend.add(*entry, name, offset);
            offset.0 += width + ENTRY_GAP;
        }
        legend
    }

    fn in_columns(entries: &[LegendEntry<'a>], place: LegendPlace, room: Size) -> Self {
        let most_lines = ((room.height / LINE_HEIGHT) as usize).max(1);
        let lines = entries.len().div_ceil(entries.len().div_ceil(most_lines));
        let share = match place {
            LegendPlace::Corner { .. } => 2.0 * SHARE_BESIDE,
            _ => SHARE_BESIDE,
        };
        let mut legend = Self::empty(place);
        let mut left = 0.0;
        for column in entries.chunks(lines) {
            for (line, entry) in column.iter().enumerate() {
                let name = NAME.fitted(entry.name, share * room.width);
                legend.add(*entry, name, (left, LINE_HEIGHT * line as f64));
            }
            left = legend.size.width + ENTRY_GAP;
        }
        legend
    }

    fn add(&mut self, source: LegendEntry<'a>, name: String, offset: Point) {
        let right = offset.0 + SWATCH_ROOM + NAME.width(&name);
        self.size.width = self.size.width.max(right);
        self.size.height = self.size.height.max(offset.1 + LINE_HEIGHT);
        self.entries.push(PlacedEntry {
            source,
            name,
            offset,
        });
    }

    pub fn draw(&self, (left, top): Point, palette: &Palette) -> String {
        let mut svg = String::new();
        for entry in &self.entries {
            let x = left + entry.offset.0;
            let y = top + entry.offset.1 + LINE_HEIGHT / 2.0;
            for layer in [entry.source.layer].into_iter().chain(entry.source.points) {
                svg += &swatch(layer, palette, x, y);
            }
            svg += &text(&entry.name, x + SWATCH_ROOM, y, NAME);
        }
        svg
    }
}

/// A sample of a layer.
fn swatch(layer: &Layer, palette: &Palette, x: f64, y: f64) -> String {
    let colour = palette.colour(layer.ink);
    let middle = (x + 11.0, y);
    let patch = Rect::around(middle, Size::new(18.0, 11.0)).outline();
    match layer.mark {
        Mark::Points(_) | Mark::Bubbles(_) => format!(
            "<g fill=\"{colour}\">{}</g>\n",
            marker(layer.ink, middle, 4.0)
        ),
        Mark::Observed(_) => ring(DARK, middle),
        Mark::Rug(_) => thin_line(
            &format!("M{:.1} {:.1}v10m4 0v-10m7 0v10", x + 6.0, y - 5.0),
            colour,
        ),
        Mark::Rings(_) => ring(colour, middle),
        Mark::Area(_) if layer.is_light => {
            fill(layer, palette, &patch) + &thin_line(&patch, colour)
        }
        Mark::Area(_) | Mark::Bars(_) | Mark::Blocks(_) | Mark::Mesh(_) => {
            fill(layer, palette, &patch)
        }
        _ => stroke(layer, palette, &format!("M{:.1} {y:.1}h20", x + 1.0)),
    }
}
