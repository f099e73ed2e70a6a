//! One panel: its plot, with the titles and axes around it.

use super::line::Line;
use super::symbols::Symbols;
use super::{key, marks};
use crate::render::figure::frame::Frame;
use crate::render::figure::geometry::Raster;
use crate::render::figure::ruler::Tick;
use crate::render::screen::{BOLD, DIM, Screen};
use crate::report::figure::{Panel, Scale};
use unicode_width::UnicodeWidthStr;

/// A cell is about twice as tall as it is wide.
const CELL_ASPECT: usize = 2;
/// Categories get a row each up to this many, which is a tall window's worth.
const MOST_CATEGORY_ROWS: usize = 60;
/// Ticks are this far apart, which leaves their labels clear of each other.
const ROWS_PER_TICK: usize = 3;
const COLUMNS_PER_TICK: usize = 10;
const FEWEST_X_TICKS: usize = 3;
/// A category's name keeps this many cells, even if its neighbours must then be left out.
const SHORTEST_NAME: usize = 5;
/// A thumbnail's title ends in its variable's range: "1 to 5".
const WORDS_IN_RANGE: usize = 3;

/// A panel of a matrix. Those on the diagonal carry their variable's name.
pub fn thumbnail(panel: &Panel, width: usize, rows: usize, screen: &Screen) -> Vec<Line> {
    let columns = width - 1;
    let canvas = marks::draw(panel, &Frame::of(panel), Raster { columns, rows });

    let name = Line::fitted(thumbnail_title(&panel.title, columns), columns);
    let mut top = screen.paint(DIM, "┼");
    top += &screen.paint(BOLD, &name.text);
    top += &screen.paint(DIM, &"─".repeat(columns - name.width));

    let mut lines = vec![Line { text: top, width }];
    for row in 0..rows {
        let text = screen.paint(DIM, "│") + &canvas.painted_row(row, screen);
        lines.push(Line { text, width });
    }
    lines
}

/// The range is the first thing to give way.
fn thumbnail_title(title: &str, room: usize) -> &str {
    if title.width() <= room {
        return title;
    }
    let parts = title.rsplitn(WORDS_IN_RANGE + 1, ' ');
    parts.last().unwrap_or_default()
}

pub fn with_axes(panel: &Panel, width: usize, usual_rows: usize, screen: &Screen) -> Vec<Line> {
    let layout = PanelLayout::new(panel, width, usual_rows, screen);
    let mut lines = Vec::new();
    if !panel.title.is_empty() {
        lines.push(Line::fitted(&panel.title, width).painted(BOLD, screen));
    }
    if !panel.y.label.is_empty() {
        lines.push(Line::fitted(&panel.y.label, width));
    }
    lines.extend(layout.plot_rows());
    if panel.has_axes() {
        lines.extend(layout.x_axis());
        lines.extend(layout.x_name());
    }
    let symbols = Symbols::new(panel, layout.raster);
    lines.extend(key::draw(panel, &symbols, width, screen));
    lines
}

fn y_ticks(frame: &Frame, rows: usize) -> Vec<Tick> {
    frame.y.ticks(rows / ROWS_PER_TICK + 1)
}

/// The room for the y axis's labels, which is at most a third of the panel.
fn left_margin(frame: &Frame, width: usize, rows: usize) -> usize {
    let ticks = y_ticks(frame, rows);
    let widest = ticks.iter().map(|tick| tick.label.width()).max();
    widest.unwrap_or(0).min(width / 3)
}

/// From left to right: the margin, one column for the y axis, and the raster.
struct PanelLayout<'a> {
    panel: &'a Panel,
    screen: &'a Screen,
    frame: Frame,
    width: usize,
    margin: usize,
    raster: Raster,
}

impl<'a> PanelLayout<'a> {
    fn new(panel: &'a Panel, width: usize, usual_rows: usize, screen: &'a Screen) -> Self {
        let rows = match &panel.y.scale {
            Scale::Categories(names) => names.len().clamp(1, MOST_CATEGORY_ROWS),
            _ => usual_rows,
        };
        let mut frame = Frame::of(panel);
        if panel.square {
            let columns = width - left_margin(&frame, width, rows) - 1;
            frame.make_square(columns as f64 / (CELL_ASPECT * rows) as f64);
        }
        let margin = left_margin(&frame, width, rows);
        let columns = width - margin - 1;
        Self {
            panel,
            screen,
            frame,
            width,
            margin,
            raster: Raster { columns, rows },
        }
    }

    fn plot_left(&self) -> usize {
        self.margin + 1
    }

    /// Each with its piece of the y axis.
    fn plot_rows(&self) -> Vec<Line> {
        let canvas = marks::draw(self.panel, &self.frame, self.raster);
        let ticks = y_ticks(&self.frame, self.raster.rows);
        let mut lines = Vec::new();
        for row in 0..self.raster.rows {
            let tick = ticks
                .iter()
                .find(|tick| self.raster.row_of(tick.place) == row);
            let label = Line::fitted(tick.map_or("", |tick| &tick.label), self.margin);
            let axis = match tick {
                _ if !self.panel.has_axes() => " ",
                Some(_) => "┤",
                None => "│",
            };
            let mut text = label.indented(self.margin - label.width).text;
            text += &self.screen.paint(DIM, axis);
            text += &canvas.painted_row(row, self.screen);
            lines.push(Line {
                text,
                width: self.width,
            });
        }
        lines
    }

    /// The axis and its labels. A tick whose label would touch the one before is left out.
    fn x_axis(&self) -> Vec<Line> {
        let columns = self.raster.columns;
        let count = (columns / COLUMNS_PER_TICK).max(FEWEST_X_TICKS);
        let ticks = self.frame.x.ticks(count);

        // Names that would touch take turns on two lines.
        let spacing = columns / ticks.len().max(1);
        let is_categorical = self.panel.x.is_categorical();
        let would_touch = ticks.iter().any(|tick| tick.label.width() >= spacing);
        let tier_count = if is_categorical && would_touch { 2 } else { 1 };
        let room = if is_categorical {
            (tier_count * spacing).saturating_sub(1).max(SHORTEST_NAME)
        } else {
            self.width
        };

        let mut axis = vec!['─'; columns];
        let mut tiers = vec![Line::default(); tier_count];
        for (index, tick) in ticks.iter().enumerate() {
            let column = self.raster.column_of(tick.place);
            let label = Line::fitted(&tick.label, room);
            let centred = (self.plot_left() + column).saturating_sub(label.width / 2);
            let start = centred.min(self.width.saturating_sub(label.width));
            let tier = &mut tiers[index % tier_count];
            if tier.width == 0 || start > tier.width {
                tier.append_at(start, &label);
                axis[column] = '┬';
            }
        }

        let axis = Line {
            text: format!("{}└{}", " ".repeat(self.margin), String::from_iter(axis)),
            width: self.width,
        };
        let mut lines = vec![axis.painted(DIM, self.screen)];
        lines.extend(tiers);
        lines
    }

    fn x_name(&self) -> Option<Line> {
        let columns = self.raster.columns;
        let name = Line::fitted(&self.panel.x.label, columns);
        if name.width == 0 {
            return None;
        }
        Some(name.indented(self.plot_left() + (columns - name.width) / 2))
    }
}
