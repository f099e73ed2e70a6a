//! A heat map in shades.

use super::canvas::Canvas;
use super::symbols::SHADES;
use crate::render::figure::captions::correlation_text;
use crate::render::figure::frame::Frame;
use crate::render::figure::geometry::is_inside;
use crate::report::figure::{Heat, Ink};

/// The width of "-0.12".
const CORRELATION_WIDTH: usize = 5;

/// The shade of a correlation gives its size, and a minus and the colour its sign.
pub fn draw(heat: &Heat, frame: &Frame, canvas: &mut Canvas) {
    let raster = canvas.raster;
    let (left, bottom) = frame.place(heat.corners.0);
    let (right, top) = frame.place(heat.corners.1);
    for position in raster.positions() {
        let x = (raster.x_of(position.column) - left) / (right - left);
        let y = (raster.y_of(position.row) - bottom) / (top - bottom);
        let value = heat.values[bin(y, heat.rows()) * heat.columns + bin(x, heat.columns)];
        if !value.is_finite() || !is_inside((x, y)) {
            continue;
        }
        let share = if heat.correlations {
            value.abs()
        } else {
            frame.shade(value)
        };
        let ink = Ink::Series(usize::from(heat.correlations && value < 0.0));
        canvas.put(position, SHADES[bin(share, SHADES.len())], ink);
    }
    if heat.correlations {
        correlations(heat, frame, canvas);
    }
}

/// Writes each value on its tile, or where there is no room, its sign.
fn correlations(heat: &Heat, frame: &Frame, canvas: &mut Canvas) {
    let tile_width = (canvas.raster.columns as f64 / frame.x.span()) as usize;
    // A space sets the number off, where some shading would still show on both sides.
    let space = if tile_width > CORRELATION_WIDTH + 2 {
        " "
    } else {
        ""
    };
    for (index, &value) in heat.values.iter().enumerate() {
        let tile = ((index % heat.columns) as f64, (index / heat.columns) as f64);
        if let Some(place) = frame.place_in_view(tile) {
            let mut start = canvas.raster.position_of(place);
            if tile_width <= CORRELATION_WIDTH {
                if value < 0.0 {
                    canvas.write(start, "-", Ink::Dark);
                }
                continue;
            }
            start.column = start.column.saturating_sub(CORRELATION_WIDTH.div_ceil(2));
            let text = format!("{:>CORRELATION_WIDTH$}{space}", correlation_text(value));
            canvas.write(start, &text, Ink::Dark);
        }
    }
}

/// Which of `count` equal parts of the unit interval holds `share`.
fn bin(share: f64, count: usize) -> usize {
    ((share * count as f64) as usize).min(count - 1)
}
