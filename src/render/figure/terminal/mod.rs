//! A figure in a terminal's window.

mod canvas;
mod key;
mod line;
mod marks;
mod panel;
mod symbols;

use crate::render::screen::{BOLD, Screen};
use crate::report::figure::{Figure, Panel};
use line::Line;

/// Any wider, and a plot of so few rows would be a flat strip.
const WIDEST_FIGURE: usize = 130;
const WIDEST_PANEL: usize = 100;
/// With the gap after it. Two fit in 80 columns.
const NARROWEST_PANEL: usize = 38;
const PANEL_GAP: usize = 2;

/// The window's lines that go to the statement, the figure's title and the next prompt.
const LINES_AROUND_FIGURE: usize = 4;
/// A panel's lines that go to its titles, axis and key.
const LINES_AROUND_PLOT: usize = 5;
/// A shape needs this many rows, even if the figure then scrolls.
const FEWEST_ROWS: usize = 7;
/// These keep a plot in proportion to its width.
const MOST_ROWS_ALONE: usize = 17;
const MOST_ROWS_SIDE_BY_SIDE: usize = 11;

/// A thumbnail's size includes its border, beside which it needs two cells each way.
const SMALLEST_THUMBNAIL: usize = 3;
const TALLEST_THUMBNAIL: usize = 7;

pub fn render(figure: &Figure, screen: &Screen) -> Vec<String> {
    let mut lines = screen.paint_lines(BOLD, &screen.wrap(&figure.title, "", ""));
    let width = screen.width.min(WIDEST_FIGURE);
    let height = screen.height.saturating_sub(LINES_AROUND_FIGURE);
    lines.extend(match figure.matrix {
        Some(size) => matrix(&figure.panels, size, width, height, screen),
        None => rows_of_panels(&figure.panels, width, height, screen),
    });
    lines
}

fn matrix(
    panels: &[Panel],
    size: usize,
    width: usize,
    height: usize,
    screen: &Screen,
) -> Vec<String> {
    let pitch = (width - 1) / size;
    let panel_width = pitch.max(SMALLEST_THUMBNAIL);
    let rows = (height / size).clamp(SMALLEST_THUMBNAIL, TALLEST_THUMBNAIL) - 1;
    let mut lines = Vec::new();
    for group in panels.chunks(size) {
        let drawn: Vec<Vec<Line>> = group
            .iter()
            .map(|panel| panel::thumbnail(panel, panel_width, rows, screen))
            .collect();
        lines.extend(side_by_side(&drawn, pitch));
    }
    lines
}

fn rows_of_panels(panels: &[Panel], width: usize, height: usize, screen: &Screen) -> Vec<String> {
    let count = panels.len().max(1);
    let most_per_row = if count == 4 { 2 } else { count };
    let per_row = (width / NARROWEST_PANEL).clamp(1, most_per_row);
    let panel_width = ((width + PANEL_GAP) / per_row - PANEL_GAP).min(WIDEST_PANEL);

    let most_rows = if per_row == 1 {
        MOST_ROWS_ALONE
    } else {
        MOST_ROWS_SIDE_BY_SIDE
    };
    let panel_height = height / count.div_ceil(per_row);
    let rows = panel_height.saturating_sub(LINES_AROUND_PLOT);
    let rows = rows.clamp(FEWEST_ROWS, most_rows);

    let mut lines = Vec::new();
    for group in panels.chunks(per_row) {
        let drawn: Vec<Vec<Line>> = group
            .iter()
            .map(|panel| panel::with_axes(panel, panel_width, rows, screen))
            .collect();
        lines.push(String::new());
        lines.extend(side_by_side(&drawn, panel_width + PANEL_GAP));
    }
    lines
}

/// Each panel starts `pitch` columns after the one before.
fn side_by_side(panels: &[Vec<Line>], pitch: usize) -> Vec<String> {
    let height = panels.iter().map(Vec::len).max().unwrap_or(0);
    let blank = Line::default();
    let mut lines = Vec::new();
    for row in 0..height {
        let joined: String = panels
            .iter()
            .map(|panel| panel.get(row).unwrap_or(&blank).padded_to(pitch))
            .collect();
        lines.push(joined.trim_end().to_owned());
    }
    lines
}
