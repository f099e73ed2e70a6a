//! One panel: its plot, with the titles and axes around it.

use super::axes::XAxis;
use super::canvas::{CELL_ASPECT, Canvas};
use super::line::{Brush, Line};
use super::marks;
use super::symbols::Symbols;
use super::window::{Omitted, Window};
use crate::render::figure::frame::Frame;
use crate::render::figure::geometry::Raster;
use crate::render::figure::ruler::Tick;
use crate::render::screen::{BOLD, DIM};
use crate::render::text::{one_line, truncated_in_middle};
use crate::report::figure::{Figure, Ink, Panel};
use std::collections::HashSet;
use unicode_width::UnicodeWidthStr;

/// Ticks are this far apart, which leaves their labels clear of each other.
const ROWS_PER_TICK: usize = 3;
/// A panel of fewer lines sets its labels in the axis, and both names on one line.
const COMPACT_LINES: usize = 13;
/// However long the numbers beside it, a plot keeps this many columns.
const FEWEST_COLUMNS: usize = 4;

/// Where the names of a panel's axes go.
#[derive(Clone, Copy, PartialEq)]
pub enum Names {
    /// That of y above the plot, and that of x below.
    Apart,
    /// On one line below.
    Together,
    /// They are written once for all panels.
    Elsewhere,
}

impl Names {
    pub fn of(figure: &Figure, cell: Window, are_common: bool) -> Self {
        if are_common {
            Self::Elsewhere
        } else if cell.lines < COMPACT_LINES && figure.panels.iter().all(Panel::has_axes) {
            Self::Together
        } else {
            Self::Apart
        }
    }
}

/// Each with an arrow along its axis. The longer is the first to be cut.
pub fn both_names(panel: &Panel, width: usize) -> Option<Line> {
    let named = |arrow: char, name: &str| match name {
        "" => String::new(),
        _ => format!("{arrow} {name}"),
    };
    let x = named('→', &panel.x.label);
    let y = named('↑', &panel.y.label);
    let mut line = Line::fitted(&y, width.saturating_sub(x.width() + 1).max(width / 2));
    let start = (line.width + 2 * usize::from(line.width > 0)).min(width.saturating_sub(x.width()));
    let start = start.max(line.width + usize::from(line.width > 0));
    line.append_at(start, &Line::fitted(&x, width.saturating_sub(start)));
    (line.width > 0).then_some(line)
}

pub struct PanelLayout<'a> {
    panel: &'a Panel,
    frame: &'a Frame,
    symbols: &'a Symbols<'a>,
    cell: Window,
    names: Names,
    brush: Brush<'a>,
}

impl<'a> PanelLayout<'a> {
    pub fn new(
        panel: &'a Panel,
        frame: &'a Frame,
        symbols: &'a Symbols,
        cell: Window,
        names: Names,
        brush: Brush<'a>,
    ) -> Self {
        Self {
            panel,
            frame,
            symbols,
            cell,
            names,
            brush,
        }
    }

    /// Those that are not rows of the plot.
    pub fn lines_around(&self) -> usize {
        let margin = self.margin(&y_ticks(self.frame, self.cell.lines));
        self.above().len() + self.below(self.frame, margin).0.len()
    }

    /// Its plot has at most `free` rows, and more than `usual` only to give categories theirs.
    pub fn draw(&self, free: usize, usual: usize, omitted: &mut Omitted) -> Vec<Line> {
        let mut frame = self.frame.clone();
        let mut rows = free.min(usual);
        if self.panel.y.is_categorical() {
            let count = (frame.y.span().ceil() as usize).max(1);
            rows = (count * (free / count).clamp(1, self.rows_for_category())).min(free);
            if count > rows {
                frame.y.keep_top(rows as f64);
                omitted.rows += count - rows;
            }
        }
        if self.panel.square {
            let columns = self.cell.width - self.margin(&y_ticks(&frame, rows)) - 1;
            frame.make_square(columns as f64 / (CELL_ASPECT * rows) as f64);
        }
        let ticks = y_ticks(&frame, rows);
        let margin = self.margin(&ticks);
        let (below, names_left_out) = self.below(&frame, margin);
        let raster = Raster {
            columns: self.cell.width - margin - 1,
            rows,
        };
        let canvas = marks::draw(self.panel, &frame, self.symbols, raster);
        omitted.labels += names_left_out + canvas.lost_labels;
        [self.above(), self.plot(&canvas, &ticks), below].concat()
    }

    /// One for each series, as they stand a little apart.
    fn rows_for_category(&self) -> usize {
        let named = self.panel.layers.iter().filter(|it| it.name.is_some());
        let series = named.filter_map(|layer| match layer.ink {
            Ink::Series(index) => Some(index),
            _ => None,
        });
        series.collect::<HashSet<_>>().len().max(1)
    }

    /// The room for the y axis's labels. Names are cut to a third of the panel, but numbers not.
    fn margin(&self, ticks: &[Tick]) -> usize {
        let widest = ticks.iter().map(|tick| tick.label.width()).max();
        let most = if self.panel.y.is_categorical() {
            self.cell.width / 3
        } else {
            self.cell.width - FEWEST_COLUMNS - 1
        };
        widest.unwrap_or(0).min(most)
    }

    fn above(&self) -> Vec<Line> {
        let width = self.cell.width;
        let mut lines =
            vec![Line::fitted(&self.panel.title, width).painted(BOLD, self.brush.screen)];
        if self.names == Names::Apart {
            lines.push(Line::fitted(&self.panel.y.label, width));
        }
        lines.retain(|line| line.width > 0);
        lines
    }

    /// With how many categories' names are left out.
    fn below(&self, frame: &Frame, margin: usize) -> (Vec<Line>, usize) {
        if !self.panel.has_axes() {
            return (Vec::new(), 0);
        }
        let width = self.cell.width;
        let columns = width - margin - 1;
        let axis = XAxis::new(&frame.x, self.panel.x.is_categorical(), margin, columns);
        let (mut lines, left_out) = axis.draw(self.cell.lines < COMPACT_LINES, self.brush.screen);
        let name = Line::fitted(&self.panel.x.label, width);
        match self.names {
            Names::Apart if name.width > 0 => {
                let centred = (margin + 1 + columns / 2).saturating_sub(name.width / 2);
                lines.push(name.indented(centred.min(width - name.width)));
            }
            Names::Together => lines.extend(both_names(self.panel, width)),
            _ => {}
        }
        (lines, left_out)
    }

    /// Each row with its piece of the y axis.
    fn plot(&self, canvas: &Canvas, ticks: &[Tick]) -> Vec<Line> {
        let raster = canvas.raster;
        let margin = self.cell.width - raster.columns - 1;
        let mut lines = Vec::new();
        for row in 0..raster.rows {
            let tick = ticks.iter().find(|tick| raster.row_of(tick.place) == row);
            let label = one_line(tick.map_or("", |tick| &tick.label));
            let label = Line::fitted(&truncated_in_middle(&label, margin), margin);
            let axis = match tick {
                _ if !self.panel.has_axes() => " ",
                Some(_) => "┤",
                None => "│",
            };
            let mut text = label.indented(margin - label.width).text;
            text += &self.brush.screen.paint(DIM, axis);
            text += &canvas.painted_row(row, self.brush);
            lines.push(Line {
                text,
                width: self.cell.width,
            });
        }
        lines
    }
}

fn y_ticks(frame: &Frame, rows: usize) -> Vec<Tick> {
    frame.y.ticks(rows / ROWS_PER_TICK + 1)
}
