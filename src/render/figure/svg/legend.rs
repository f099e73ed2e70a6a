//! A panel's legend, in lines above its plot. Lengths are in pixels.

use super::shapes::{marker, ring, stroke};
use super::text::{Anchor, TICK, fitted, text, text_width};
use crate::render::figure::captions::{LegendEntry, legend};
use crate::render::figure::palette::ink_colour;
use crate::report::figure::{Layer, Mark, Panel};

pub const LINE_HEIGHT: f64 = 20.0;
/// Any more would leave the plot too little of the panel; later entries are left out.
const MOST_LINES: usize = 5;
/// A legend starts above the plot's left edge, but no further into the panel than this.
pub const LARGEST_INDENT: f64 = 74.0;
/// The margin at the right, into which the space after a line's last entry may reach.
const RIGHT_MARGIN: f64 = 16.0;
/// From the start of an entry to its name.
const SWATCH_ROOM: f64 = 26.0;
/// An entry's width apart from its name: the swatch, and the space before the next entry.
const ENTRY_PADDING: f64 = SWATCH_ROOM + 18.0;

struct PlacedEntry<'a> {
    entry: LegendEntry<'a>,
    /// From the start of its line.
    offset: f64,
    line: usize,
}

pub struct Legend<'a> {
    entries: Vec<PlacedEntry<'a>>,
    /// A wider name is cut.
    name_room: f64,
}

impl<'a> Legend<'a> {
    pub fn new(panel: &'a Panel, panel_width: f64) -> Self {
        let room = panel_width - (LARGEST_INDENT + RIGHT_MARGIN);
        let name_room = room - ENTRY_PADDING;
        let mut entries = Vec::new();
        let mut line = 0;
        let mut end = 0.0;
        for entry in legend(panel) {
            let width = ENTRY_PADDING + text_width(entry.name, TICK.size).min(name_room);
            if end > 0.0 && end + width > room + RIGHT_MARGIN {
                line += 1;
                end = 0.0;
            }
            if line == MOST_LINES {
                break;
            }
            end += width;
            entries.push(PlacedEntry {
                entry,
                offset: end - width,
                line,
            });
        }
        Self { entries, name_room }
    }

    pub fn line_count(&self) -> usize {
        self.entries.last().map_or(0, |placed| placed.line + 1)
    }

    /// Fills `lines` from the top, of which the last is centred on `last_y`.
    pub fn draw(&self, left: f64, last_y: f64, lines: usize) -> String {
        let mut svg = String::new();
        for placed in &self.entries {
            let x = left + placed.offset;
            let y = last_y - LINE_HEIGHT * (lines - 1 - placed.line) as f64;
            let name = fitted(placed.entry.name, TICK.size, self.name_room);
            svg += &swatch(placed.entry.layer, x, y);
            svg += &text(&name, x + SWATCH_ROOM, y, TICK.anchored(Anchor::Start));
        }
        svg
    }
}

/// A sample of a layer.
fn swatch(layer: &Layer, x: f64, y: f64) -> String {
    let fill = ink_colour(layer.ink);
    let middle = (x + 12.0, y);
    match layer.mark {
        Mark::Points(_) => format!(
            "<g fill=\"{fill}\">{}</g>\n",
            marker(layer.ink, middle, 4.0)
        ),
        Mark::Rings(_) => ring(layer.ink, middle),
        Mark::Area(_) | Mark::Bars(_) | Mark::Blocks(_) => {
            let left = x + 2.0;
            let top = y - 5.5;
            format!(
                "<rect x=\"{left:.1}\" y=\"{top:.1}\" width=\"18\" height=\"11\" fill=\"{fill}\" \
                 fill-opacity=\".4\"/>\n"
            )
        }
        _ => stroke(layer, &format!("M{x:.1} {y:.1}h20")),
    }
}
