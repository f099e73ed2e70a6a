//! A panel's layers in character cells.

use super::canvas::Canvas;
use super::symbols::{AREA, HEAVY_LINE, LINE_NUMBER_RADIX, SHADES, SOLID_BAR, Symbols};
use crate::render::figure::captions::correlation_text;
use crate::render::figure::frame::Frame;
use crate::render::figure::geometry::{Position, Raster, Segment, is_inside};
use crate::report::figure::{Heat, Ink, Layer, Mark, Panel, Point};
use unicode_width::UnicodeWidthStr;

/// A cell has eight dots. With more points than that to a cell, they are drawn as their density.
const MOST_POINTS_PER_CELL: usize = 8;
/// It takes at least this many points to give a cell the darkest shade.
const DARKEST_COUNT: u32 = 2;
/// A little over the last shade's index, so that cells near the fullest are as dark as it is.
const DENSITY_SCALE: f64 = 4.4;

/// A dotted line carries its number once in this many columns.
const NUMBER_SPACING: usize = 11;
/// Each line's numbers are shifted this far from the last one's, so that they seldom collide.
const NUMBER_STAGGER: usize = 3;

/// The width of "-0.12".
const CORRELATION_WIDTH: usize = 5;

pub fn draw(panel: &Panel, frame: &Frame, raster: Raster) -> Canvas {
    let mut plot = Plot {
        panel,
        frame,
        raster,
        symbols: Symbols::new(panel, raster),
        canvas: Canvas::new(raster),
    };
    let is_heat_map = panel.heat().is_some();
    for layer in &panel.layers {
        // Shading has no room for marks on top of it.
        if !is_heat_map || matches!(layer.mark, Mark::Heat(_)) {
            plot.layer(layer);
        }
    }
    plot.canvas
}

struct Plot<'a> {
    panel: &'a Panel,
    frame: &'a Frame,
    raster: Raster,
    symbols: Symbols<'a>,
    canvas: Canvas,
}

impl Plot<'_> {
    fn layer(&mut self, layer: &Layer) {
        let ink = layer.ink;
        let symbol = self.symbols.of(layer);
        match &layer.mark {
            Mark::Points(points) if self.symbols.is_dotted(layer) => self.cloud(points, ink),
            Mark::Points(points) | Mark::Rings(points) => {
                for place in self.frame.visible(points) {
                    self.canvas.put_at(place, symbol, ink);
                }
            }
            Mark::Line(line) => self.line(line, symbol, ink),
            Mark::Dashed(line) => {
                for segment in self.frame.segments(line) {
                    self.canvas.stroke(segment, symbol, ink);
                }
            }
            Mark::HorizontalRule(y) => {
                let y = self.frame.y.place(*y);
                self.rule(Segment::new((0.0, y), (1.0, y)), symbol, ink);
            }
            Mark::VerticalRule(x) => {
                let x = self.frame.x.place(*x);
                self.rule(Segment::new((x, 0.0), (x, 1.0)), symbol, ink);
            }
            Mark::Area(outline) => self.area(outline, ink),
            Mark::Bars(bars) | Mark::Blocks(bars) => {
                for &(from, to) in bars {
                    self.bar(from, to, symbol, ink);
                }
            }
            Mark::Labels(labels) => self.labels(labels),
            Mark::Boxes(boxes) => {
                for (point, text) in boxes {
                    self.centred_text(*point, text, ink);
                }
            }
            Mark::Arrows(_) | Mark::Texts(_) | Mark::Observed(_) | Mark::Mesh(_) => {}
            Mark::Heat(heat) => {
                self.heat(heat);
                if heat.correlations {
                    self.correlations(heat);
                }
            }
        }
    }

    /// Points that are too many for a cell each.
    fn cloud(&mut self, points: &[Point], ink: Ink) {
        if points.len() > MOST_POINTS_PER_CELL * self.raster.cell_count() {
            self.density(points, ink);
            return;
        }
        for place in self.frame.visible(points) {
            self.canvas.dot(place, ink);
        }
    }

    /// The shade goes with the square root of a cell's count.
    fn density(&mut self, points: &[Point], ink: Ink) {
        let counts = self.raster.counts(self.frame.visible(points));
        let darkest = counts.iter().copied().fold(DARKEST_COUNT, u32::max);
        for (position, count) in self.raster.positions().zip(counts) {
            if count > 0 {
                let share = f64::from(count) / f64::from(darkest);
                let shade = SHADES[(share.sqrt() * DENSITY_SCALE) as usize];
                self.canvas.overwrite(position, shade, ink);
            }
        }
    }

    fn rule(&mut self, segment: Segment, symbol: char, ink: Ink) {
        if let Some(visible) = segment.clipped() {
            self.canvas.stroke(visible, symbol, ink);
        }
    }

    fn line(&mut self, line: &[Point], symbol: char, ink: Ink) {
        let segments: Vec<Segment> = self.frame.segments(line).collect();
        let is_in_pieces = line.iter().any(|(x, _)| x.is_nan());
        let follows_an_axis = |segment: &Segment| segment.is_vertical() || segment.is_horizontal();
        // Whiskers, intervals and a tree's branches are crisper in box-drawing characters.
        let is_rectilinear = is_in_pieces && segments.iter().all(follows_an_axis);
        for segment in segments {
            if is_rectilinear {
                let symbol = if segment.is_vertical() { '│' } else { '─' };
                self.canvas.stroke(segment, symbol, ink);
            } else {
                self.curve_segment(segment, symbol, ink);
            }
        }
    }

    /// In whole cells among dotted points. Otherwise in dots, with the line's number now and then.
    fn curve_segment(&mut self, segment: Segment, symbol: char, ink: Ink) {
        let columns = self.raster.columns as f64;
        let rows = self.raster.rows as f64;
        let is_steep = segment.dy().abs() * rows > segment.dx().abs() * columns;
        let is_heavy_and_steep = is_steep && symbol == HEAVY_LINE;
        let cell_symbol = if is_heavy_and_steep { '┃' } else { symbol };
        let is_whole_cell = self.symbols.has_dotted_points();

        // A whole-cell line takes one cell in each column whose middle it crosses, or where steep,
        // in each row.
        let middles_passed =
            |(x, y): Point| (if is_steep { y * rows } else { x * columns } + 0.5) as usize;
        let mut previous = segment.from;
        for place in self.canvas.dots().trace(segment) {
            let crosses_middle = middles_passed(place) != middles_passed(previous);
            let position = self.raster.position_of(place);
            if crosses_middle && (is_whole_cell || shows_number(symbol, position.column)) {
                self.canvas.put(position, cell_symbol, ink);
            } else if !is_whole_cell {
                self.canvas.dot(place, ink);
            }
            previous = place;
        }
    }

    /// Shades the cells whose middles are inside, by the even–odd rule.
    fn area(&mut self, outline: &[Point], ink: Ink) {
        let layers = self.panel.layers.iter();
        let areas = layers.filter(|layer| matches!(layer.mark, Mark::Area(_)));
        // Several overlapping areas would be one grey blot.
        if areas.count() > 1 {
            return;
        }
        let corners: Vec<Point> = outline
            .iter()
            .map(|&point| self.frame.place(point))
            .collect();
        for column in 0..self.raster.columns {
            let crossings = crossings(&corners, self.raster.x_of(column));
            for row in 0..self.raster.rows {
                let y = self.raster.y_of(row);
                let edges_above = crossings.iter().filter(|&&crossing| crossing > y).count();
                if edges_above % 2 == 1 {
                    self.canvas.put(Position { column, row }, AREA, ink);
                }
            }
        }
    }

    fn bar(&mut self, from: Point, to: Point, symbol: char, ink: Ink) {
        let (left, bottom) = self.frame.place(from);
        let (right, top) = self.frame.place(to);
        let rows = self.raster.rows;
        let bottom = bottom.clamp(0.0, 1.0) * rows as f64;
        let top = top.clamp(0.0, 1.0) * rows as f64;
        for column in 0..self.raster.columns {
            if !(left..right).contains(&self.raster.x_of(column)) {
                continue;
            }
            for level in bottom as usize..top.ceil() as usize {
                let row = rows - 1 - level;
                let shown = match symbol {
                    SOLID_BAR => partial_block(top - level as f64),
                    _ => symbol,
                };
                self.canvas.put(Position { column, row }, shown, ink);
            }
        }
    }

    fn labels(&mut self, labels: &[(Point, String)]) {
        for (point, label) in labels {
            let place = self.frame.place(*point);
            if is_inside(place) {
                self.canvas.label(self.raster.position_of(place), label);
            }
        }
    }

    /// The first line is on the point's row.
    fn centred_text(&mut self, point: Point, text: &str, ink: Ink) {
        let middle = self.raster.position_of(self.frame.place(point));
        for (row, line) in (middle.row..self.raster.rows).zip(text.lines()) {
            let rightmost = self.raster.columns.saturating_sub(line.width());
            let column = middle
                .column
                .saturating_sub(line.width() / 2)
                .min(rightmost);
            self.canvas.write(Position { column, row }, line, ink);
        }
    }

    /// The shade of a correlation gives its size, and the colour its sign.
    fn heat(&mut self, heat: &Heat) {
        let (low, high) = heat.range();
        let (left, bottom) = self.frame.place(heat.corners.0);
        let (right, top) = self.frame.place(heat.corners.1);
        for position in self.raster.positions() {
            let x = (self.raster.x_of(position.column) - left) / (right - left);
            let y = (self.raster.y_of(position.row) - bottom) / (top - bottom);
            let value = heat.values[bin(y, heat.rows()) * heat.columns + bin(x, heat.columns)];
            if !value.is_finite() || !is_inside((x, y)) {
                continue;
            }
            let share = if heat.correlations {
                value.abs()
            } else {
                (value - low) / (high - low)
            };
            let ink = Ink::Series(usize::from(heat.correlations && value < 0.0));
            self.canvas
                .put(position, SHADES[bin(share, SHADES.len())], ink);
        }
    }

    /// Writes each value on its tile, if there is room.
    fn correlations(&mut self, heat: &Heat) {
        let tile_width = self.raster.columns / heat.columns;
        if tile_width <= CORRELATION_WIDTH || heat.rows() > self.raster.rows {
            return;
        }
        // A space sets the number off, where some shading would still show on both sides.
        let space = if tile_width > CORRELATION_WIDTH + 2 {
            " "
        } else {
            ""
        };
        for (index, &value) in heat.values.iter().enumerate() {
            let tile = ((index % heat.columns) as f64, (index / heat.columns) as f64);
            let mut start = self.raster.position_of(self.frame.place(tile));
            start.column = start.column.saturating_sub(CORRELATION_WIDTH.div_ceil(2));
            let text = format!("{:>CORRELATION_WIDTH$}{space}", correlation_text(value));
            self.canvas.write(start, &text, Ink::Dark);
        }
    }
}

/// Whether a line has a number for its symbol, and shows it in this column.
fn shows_number(symbol: char, column: usize) -> bool {
    let Some(number) = symbol.to_digit(LINE_NUMBER_RADIX) else {
        return false;
    };
    (column + NUMBER_STAGGER * number as usize).is_multiple_of(NUMBER_SPACING)
}

/// The heights at which a polygon's edges cross the vertical at `x`.
fn crossings(corners: &[Point], x: f64) -> Vec<f64> {
    let next_corners = corners.iter().cycle().skip(1);
    let mut heights = Vec::new();
    for (&(x0, y0), &(x1, y1)) in corners.iter().zip(next_corners) {
        if (x0 <= x) != (x1 <= x) {
            heights.push(y0 + (y1 - y0) * (x - x0) / (x1 - x0));
        }
    }
    heights
}

/// A block that fills this share of a cell's height, rounded up to an eighth.
fn partial_block(share: f64) -> char {
    const EIGHTHS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let eighths = (8.0 * share).ceil().clamp(1.0, 8.0) as usize;
    EIGHTHS[eighths - 1]
}

/// Which of `count` equal parts of the unit interval holds `share`.
fn bin(share: f64, count: usize) -> usize {
    ((share * count as f64) as usize).min(count - 1)
}
