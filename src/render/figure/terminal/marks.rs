//! A panel's layers in character cells.

use super::canvas::{CELL_ASPECT, Canvas};
use super::symbols::{HEAVY_LINE, LINE_NUMBER_RADIX, SHADES, SOLID_BAR, Symbols};
use super::{heat, labels};
use crate::render::figure::frame::Frame;
use crate::render::figure::geometry::{Position, Raster, Segment};
use crate::report::figure::{Ink, Layer, Mark, Panel, Point};
use std::f64::consts::FRAC_PI_4;

/// A cell has eight dots. With more points than that to a cell, they are drawn as their density.
const MOST_POINTS_PER_CELL: usize = 8;
/// In a thumbnail, fewer still show their shape better as dots.
const FEWEST_FOR_DENSITY: usize = 1000;
/// It takes at least this many points to give a cell the darkest shade.
const DARKEST_COUNT: u32 = 2;
/// A little over the last shade's index, so that cells near the fullest are as dark as it is.
const DENSITY_SCALE: f64 = 4.4;

/// A dotted line carries its number once in this many columns.
const NUMBER_SPACING: usize = 11;
/// Each line's numbers are shifted this far from the last one's, so that they seldom collide.
const NUMBER_STAGGER: usize = 3;

/// From the right, anticlockwise.
const ARROW_HEADS: [char; 8] = ['→', '↗', '↑', '↖', '←', '↙', '↓', '↘'];
/// A mesh with fewer cells than this to a face has no room for its edges.
const CELLS_PER_FACE: usize = 12;

pub fn draw(panel: &Panel, frame: &Frame, symbols: &Symbols, raster: Raster) -> Canvas {
    let mut plot = Plot {
        frame,
        raster,
        symbols,
        canvas: Canvas::new(raster),
    };
    // A light band is the wider, and lies under the other.
    let mut layers: Vec<&Layer> = panel.layers.iter().collect();
    layers.sort_by_key(|layer| !(layer.is_light && matches!(layer.mark, Mark::Area(_))));
    for layer in layers.into_iter().filter(|layer| symbols.is_drawn(layer)) {
        plot.layer(layer);
    }
    labels::write(panel, frame, &mut plot.canvas);
    plot.canvas
}

struct Plot<'a> {
    frame: &'a Frame,
    raster: Raster,
    symbols: &'a Symbols<'a>,
    canvas: Canvas,
}

impl Plot<'_> {
    fn layer(&mut self, layer: &Layer) {
        let frame = self.frame;
        let ink = layer.ink;
        let symbol = self.symbols.of(layer);
        match &layer.mark {
            Mark::Points(points) | Mark::Rings(points) => self.points(layer, points),
            Mark::Bubbles(points) | Mark::Observed(points) => {
                let points: Vec<Point> = points.iter().map(|&(point, _)| point).collect();
                self.points(layer, &points);
            }
            Mark::Rug(values) => {
                for place in frame.rug(values) {
                    self.canvas.put_at(place, symbol, ink);
                }
            }
            Mark::Line(line) if layer.is_light && layer.name.is_none() => {
                self.dotted(frame.segments(line), ink);
            }
            Mark::Line(line) => self.line(line, symbol, ink),
            Mark::Dashed(line) => self.dashed(frame.segments(line), symbol, ink),
            rule @ (Mark::HorizontalRule(_) | Mark::VerticalRule(_)) => {
                self.dashed(frame.rule(rule), symbol, ink);
            }
            Mark::Area(outline) if self.symbols.has_one_area => self.area(outline, symbol, ink),
            Mark::Area(outline) => {
                let edges = frame.segments(outline).filter(|edge| !edge.is_vertical());
                self.dashed(edges, symbol, ink);
            }
            Mark::Bars(bars) | Mark::Blocks(bars) => self.bars(bars, symbol, ink),
            Mark::Arrows(arrows) => self.arrows(arrows, ink),
            Mark::Mesh(faces) => self.mesh(faces, ink),
            Mark::Heat(map) => heat::draw(map, frame, &mut self.canvas),
            Mark::Labels(_) | Mark::Texts(_) | Mark::Boxes(_) => {}
        }
    }

    fn points(&mut self, layer: &Layer, points: &[Point]) {
        if self.symbols.is_dotted(layer) {
            return self.cloud(points, layer.ink);
        }
        let symbol = self.symbols.of(layer);
        for place in self.frame.visible(points) {
            self.canvas.put_at(place, symbol, layer.ink);
        }
    }

    /// Points that are too many for a cell each.
    fn cloud(&mut self, points: &[Point], ink: Ink) {
        if points.len() > FEWEST_FOR_DENSITY.max(MOST_POINTS_PER_CELL * self.raster.cell_count()) {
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

    fn dashed(&mut self, segments: impl IntoIterator<Item = Segment>, symbol: char, ink: Ink) {
        for segment in segments {
            self.canvas.stroke(segment, symbol, ink);
        }
    }

    fn dotted(&mut self, segments: impl IntoIterator<Item = Segment>, ink: Ink) {
        for segment in segments {
            for place in self.canvas.dots().trace(segment) {
                self.canvas.dot(place, ink);
            }
        }
    }

    /// Among dotted points, their shafts take whole cells.
    fn arrows(&mut self, arrows: &[(Point, Point)], ink: Ink) {
        let frame = self.frame;
        for shaft in arrows
            .iter()
            .filter_map(|&(tail, head)| frame.segment(tail, head))
        {
            self.curve_segment(shaft, '·', ink);
        }
        for &(tail, head) in arrows {
            if let Some(place) = frame.place_in_view(head) {
                let shaft = Segment::new(frame.place(tail), place);
                let across = shaft.dx() * self.raster.columns as f64;
                let up = shaft.dy() * (CELL_ASPECT * self.raster.rows) as f64;
                let eighths = (up.atan2(across) / FRAC_PI_4).round().rem_euclid(8.0);
                self.canvas
                    .put_at(place, ARROW_HEADS[eighths as usize], ink);
            }
        }
    }

    /// A few faces have their edges drawn. The edges of many would be solid, so only corners are.
    fn mesh(&mut self, faces: &[([Point; 4], f64)], ink: Ink) {
        let frame = self.frame;
        let is_coarse = faces.len() * CELLS_PER_FACE <= self.raster.cell_count();
        for &([a, b, c, d], _) in faces {
            if is_coarse {
                self.dotted(frame.segments(&[a, b, c, d, a]), ink);
            } else {
                self.cloud(&[a, b, c, d], ink);
            }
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
    fn area(&mut self, outline: &[Point], symbol: char, ink: Ink) {
        let corners = self.frame.polygon(outline);
        for column in 0..self.raster.columns {
            let crossings = crossings(&corners, self.raster.x_of(column));
            for row in 0..self.raster.rows {
                let y = self.raster.y_of(row);
                let edges_above = crossings.iter().filter(|&&crossing| crossing > y).count();
                if edges_above % 2 == 1 {
                    self.canvas.put(Position { column, row }, symbol, ink);
                }
            }
        }
    }

    /// Where narrow bars share a column, the tallest shows.
    fn bars(&mut self, bars: &[(Point, Point)], symbol: char, ink: Ink) {
        let mut visible: Vec<_> = bars
            .iter()
            .filter_map(|&it| self.frame.rectangle(it))
            .collect();
        visible.retain(|&((left, bottom), (right, top))| left < right && bottom < top);
        visible.sort_by(|(_, a), (_, b)| a.1.total_cmp(&b.1));
        let Raster { columns, rows } = self.raster;
        for ((left, bottom), (right, top)) in visible {
            let top = top * rows as f64;
            let highest = (top.ceil() as usize).clamp(1, rows) - 1;
            let lowest = ((bottom * rows as f64).round() as usize).min(highest);
            let middle = self.raster.column_of(left.midpoint(right));
            for column in 0..columns {
                if column == middle || (left..right).contains(&self.raster.x_of(column)) {
                    for level in lowest..=highest {
                        let shown = match symbol {
                            SOLID_BAR => partial_block(top - level as f64),
                            _ => symbol,
                        };
                        let row = rows - 1 - level;
                        self.canvas.put(Position { column, row }, shown, ink);
                    }
                }
            }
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
