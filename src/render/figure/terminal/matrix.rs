//! A scatter matrix, as thumbnails without axes.

use super::line::{Brush, Line, side_by_side};
use super::marks;
use super::symbols::Symbols;
use super::window::{Omitted, Window};
use crate::render::figure::frame::Frame;
use crate::render::figure::geometry::Raster;
use crate::render::figure::scene::Scene;
use crate::render::screen::{BOLD, DIM};
use crate::report::figure::Panel;
use unicode_width::UnicodeWidthStr;

/// A thumbnail's size includes its border, beside which it needs a few cells each way.
const SMALLEST: Window = Window { width: 5, lines: 3 };
const TALLEST: usize = 7;
/// A thumbnail's title ends in its variable's range: "1 to 5".
const WORDS_IN_RANGE: usize = 3;

/// The first of its `size` columns, as many as fit.
pub fn draw(
    scene: &Scene,
    size: usize,
    window: Window,
    brush: Brush,
    omitted: &mut Omitted,
) -> Vec<Line> {
    let most = (window.lines / SMALLEST.lines).min(window.width / SMALLEST.width);
    let shown = most.clamp(1, size);
    omitted.columns += size - shown;
    let pitch = window.width / shown;
    let raster = Raster {
        columns: pitch - 1,
        rows: (window.lines / shown).clamp(SMALLEST.lines, TALLEST) - 1,
    };
    let rows = scene
        .figure
        .panels
        .chunks(size)
        .zip(scene.frames.chunks(size));
    let mut lines = Vec::new();
    for (panels, frames) in rows.take(shown) {
        let row = panels.iter().zip(frames).take(shown);
        let drawn = row.map(|(panel, frame)| thumbnail(panel, frame, raster, brush));
        lines.extend(side_by_side(&drawn.collect::<Vec<_>>(), pitch));
    }
    lines
}

/// Those on the diagonal carry their variable's name.
fn thumbnail(panel: &Panel, frame: &Frame, raster: Raster, brush: Brush) -> Vec<Line> {
    let screen = brush.screen;
    let symbols = Symbols::new(panel, raster.cell_count());
    let canvas = marks::draw(panel, frame, &symbols, raster);

    let name = Line::fitted(title(&panel.title, raster.columns), raster.columns);
    let mut top = screen.paint(DIM, "┼");
    top += &screen.paint(BOLD, &name.text);
    top += &screen.paint(DIM, &"─".repeat(raster.columns - name.width));

    let width = raster.columns + 1;
    let mut lines = vec![Line { text: top, width }];
    for row in 0..raster.rows {
        let text = screen.paint(DIM, "│") + &canvas.painted_row(row, brush);
        lines.push(Line { text, width });
    }
    lines
}

/// The range is the first thing to give way.
fn title(title: &str, room: usize) -> &str {
    if title.width() <= room {
        return title;
    }
    let parts = title.rsplitn(WORDS_IN_RANGE + 1, ' ');
    parts.last().unwrap_or_default()
}
