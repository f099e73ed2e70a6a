//! Text in boxes, as in a tree. All shrink alike until none touches another.

use super::plot::Plot;
use super::shapes::{ENOUGH_ROOM, Rect, Size};
use super::text::{ANNOTATION, text};
use crate::render::figure::frame::Frame;
use crate::report::figure::{Ink, Mark, Panel, Point};

/// The space around a box's text, on both sides together.
const PADDING: Size = Size::new(14.0, 8.0);
/// Between boxes.
const GAP: f64 = 5.0;

struct TextBox<'a> {
    /// At full size.
    outline: Rect,
    text: &'a str,
    ink: Ink,
}

fn boxes_in_view<'a>(panel: &'a Panel, frame: &Frame, plot: Size) -> Vec<TextBox<'a>> {
    let mut boxes = Vec::new();
    for layer in &panel.layers {
        let Mark::Boxes(texts) = &layer.mark else {
            continue;
        };
        for (point, text) in texts {
            if let Some((x, y)) = frame.place_in_view(*point).filter(|&it| is_off_edges(it)) {
                let width = ANNOTATION.widest(text.lines());
                let height = ANNOTATION.line_height() * text.lines().count() as f64;
                let size = Size::new(width + PADDING.width, height + PADDING.height);
                boxes.push(TextBox {
                    outline: Rect::around((x * plot.width, (1.0 - y) * plot.height), size),
                    text,
                    ink: layer.ink,
                });
            }
        }
    }
    boxes
}

/// A box that the user's limits cut in half has no size at which it fits.
fn is_off_edges((x, y): Point) -> bool {
    x.min(y) > 0.0 && x.max(y) < 1.0
}

/// The share of their full size at which the boxes stay clear of each other and of the edges.
pub fn room(panel: &Panel, frame: &Frame, plot: Size) -> Size {
    let boxes = boxes_in_view(panel, frame, plot);
    let mut room = ENOUGH_ROOM;
    for (index, TextBox { outline, .. }) in boxes.iter().enumerate() {
        let (x, y) = outline.middle();
        let to_edges = Size::new(x.min(plot.width - x), y.min(plot.height - y));
        let reach = Size::new(outline.width + GAP, outline.height + GAP).times(0.5);
        room = room.min(to_edges.over(reach));
        for TextBox { outline: other, .. } in &boxes[..index] {
            let apart = Size::new((x - other.middle().0).abs(), (y - other.middle().1).abs());
            let share = apart.over(Size::new(
                outline.width.midpoint(other.width) + GAP,
                outline.height.midpoint(other.height) + GAP,
            ));
            // It is enough for them to be clear in one direction.
            if share.width >= share.height {
                room.width = room.width.min(share.width);
            } else {
                room.height = room.height.min(share.height);
            }
        }
    }
    room
}

pub fn draw(plot: &Plot) -> String {
    let scale = room(plot.panel, plot.frame, plot.size).shorter();
    let style = ANNOTATION.sized(scale * ANNOTATION.size);
    let mut svg = String::new();
    for text_box in boxes_in_view(plot.panel, plot.frame, plot.size) {
        let middle = text_box.outline.middle();
        let outline = Rect::around(middle, text_box.outline.size().times(scale));
        svg += &format!(
            "<rect {} rx=\"{:.1}\" fill=\"#fff\" stroke=\"{}\" stroke-width=\"{:.1}\"/>\n",
            outline.attributes(),
            5.0 * scale,
            plot.palette.colour(text_box.ink),
            1.5 * scale
        );
        let top = outline.top + scale * PADDING.height / 2.0;
        for (index, line) in text_box.text.lines().enumerate() {
            let y = top + style.line_height() * (index as f64 + 0.5);
            svg += &text(line, middle.0, y, style);
        }
    }
    svg
}
