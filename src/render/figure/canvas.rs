//! A panel's layers in character cells. Layers differ in their characters, so none relies on colour.

use super::ruler::Frame;
use super::{clipped, is_inside};
use crate::render::one_line;
use crate::report::figure::{Heat, Ink, Layer, Mark, Panel, Point};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub const SHADES: [char; 5] = ['·', '░', '▒', '▓', '█'];
/// Stands in the second cell of a wide character.
pub const SECOND_HALF: char = '\0';
const BRAILLE: u32 = 0x2800;

pub struct Canvas<'a> {
    panel: &'a Panel,
    frame: &'a Frame,
    pub columns: usize,
    pub rows: usize,
    pub cells: Vec<(char, Ink)>,
    is_text: Vec<bool>,
    /// The one layer of points that is drawn in fine dots. Lines then use whole cells, to stand out from it.
    dotted: Option<&'a Layer>,
}

fn series(layer: &Layer) -> usize {
    if let Ink::Series(index) = layer.ink {
        index
    } else {
        0
    }
}

impl<'a> Canvas<'a> {
    pub fn draw(panel: &'a Panel, frame: &'a Frame, columns: usize, rows: usize) -> Self {
        let dotted = panel
            .layers
            .iter()
            .find(|layer| matches!(&layer.mark, Mark::Points(points) if 12 * points.len() > columns * rows));
        let mut canvas = Self {
            panel,
            frame,
            columns,
            rows,
            cells: vec![(' ', Ink::Faint); columns * rows],
            is_text: vec![false; columns * rows],
            dotted,
        };
        // Shading has no room for marks on top of it.
        panel
            .layers
            .iter()
            .filter(|layer| panel.heat().is_none() || matches!(layer.mark, Mark::Heat(_)))
            .for_each(|layer| canvas.layer(layer));
        canvas
    }

    /// The character that a layer is known by.
    pub fn symbol(&self, layer: &Layer) -> char {
        let is_line = |other: &&Layer| matches!(other.mark, Mark::Line(_)) && other.name.is_some();
        let lines: Vec<&Layer> = self.panel.layers.iter().filter(is_line).collect();
        let place = lines.iter().position(|other| std::ptr::eq(*other, layer));
        match &layer.mark {
            Mark::Points(_)
                if self
                    .dotted
                    .is_some_and(|dotted| std::ptr::eq(dotted, layer)) =>
            {
                '⠪'
            }
            Mark::Points(_) => ['•', '+', 'x', '◆', '*', '#', '@'][series(layer) % 7],
            Mark::Rings(_) => 'o',
            Mark::Area(_) => '░',
            Mark::Blocks(_) => ['▒', '░', '▓', '#'][series(layer) % 4],
            Mark::Bars(_) => ['█', '▒', '░', '▓'][series(layer) % 4],
            Mark::Line(_) if let Some(place) = place.filter(|_| lines.len() > 1) => {
                char::from_digit((place as u32 + 1) % 36, 36).unwrap_or('*')
            }
            Mark::Line(_) if self.dotted.is_some() => '━',
            Mark::Line(_) => '⠒',
            Mark::VerticalRule(_) => {
                if layer.ink == Ink::Faint {
                    '┊'
                } else {
                    '│'
                }
            }
            _ => '┄',
        }
    }

    fn cell(&self, (x, y): Point) -> (usize, usize) {
        (
            ((x * self.columns as f64) as usize).min(self.columns - 1),
            (((1.0 - y) * self.rows as f64) as usize).min(self.rows - 1),
        )
    }

    fn put(&mut self, (column, row): (usize, usize), symbol: char, ink: Ink) {
        let cell = &mut self.cells[row * self.columns + column];
        // Backgrounds and reference lines never hide data.
        let is_background = |symbol: char| matches!(symbol, ' ' | '░' | '┄' | '┊');
        if !self.is_text[row * self.columns + column]
            && (is_background(cell.0) || !is_background(symbol))
        {
            *cell = (symbol, ink);
        }
    }

    fn dot(&mut self, (x, y): Point, ink: Ink) {
        let (across, down) = (
            ((x * 2.0 * self.columns as f64) as usize).min(2 * self.columns - 1),
            (((1.0 - y) * 4.0 * self.rows as f64) as usize).min(4 * self.rows - 1),
        );
        let old = self.cells[down / 4 * self.columns + across / 2].0;
        let bits = (old as u32).checked_sub(BRAILLE).filter(|bits| *bits < 256);
        if bits.is_some() || matches!(old, ' ' | '░' | '┄' | '┊') {
            let bit = [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]][across % 2][down % 4];
            self.put(
                (across / 2, down / 4),
                char::from_u32(BRAILLE + (bits.unwrap_or(0) | bit)).unwrap_or(old),
                ink,
            );
        }
    }

    fn along(&self, (from, to): (Point, Point)) -> impl Iterator<Item = Point> + use<> {
        let steps = (2.0 * self.columns as f64 * (to.0 - from.0).abs())
            .max(4.0 * self.rows as f64 * (to.1 - from.1).abs())
            .ceil()
            .max(1.0);
        (0..=steps as usize).map(move |step| {
            (
                from.0 + (to.0 - from.0) * step as f64 / steps,
                from.1 + (to.1 - from.1) * step as f64 / steps,
            )
        })
    }

    fn stroke(&mut self, segment: Option<(Point, Point)>, symbol: char, ink: Ink) {
        segment
            .map(|segment| self.along(segment))
            .into_iter()
            .flatten()
            .for_each(|point| self.put(self.cell(point), symbol, ink));
    }

    fn layer(&mut self, layer: &Layer) {
        let (frame, ink, symbol) = (self.frame, layer.ink, self.symbol(layer));
        match &layer.mark {
            Mark::Points(points) if symbol == '⠪' && points.len() > 8 * self.cells.len() => {
                let counts = frame.density(points, self.columns, self.rows);
                let most = f64::from(counts.iter().copied().max().unwrap_or(0).max(2));
                let shaded = counts
                    .iter()
                    .zip(&mut self.cells)
                    .filter(|(count, _)| **count > 0);
                shaded.for_each(|(&count, cell)| {
                    *cell = (
                        SHADES[((f64::from(count) / most).sqrt() * 4.4) as usize],
                        ink,
                    )
                });
            }
            Mark::Points(points) if symbol == '⠪' => {
                frame.visible(points).for_each(|point| self.dot(point, ink))
            }
            Mark::Points(points) | Mark::Rings(points) => frame
                .visible(points)
                .for_each(|point| self.put(self.cell(point), symbol, ink)),
            Mark::Line(line) => self.line(line, symbol, ink),
            Mark::Dashed(line) => frame
                .segments(line)
                .for_each(|segment| self.stroke(Some(segment), symbol, ink)),
            Mark::HorizontalRule(y) => self.stroke(
                clipped((0.0, frame.y.place(*y)), (1.0, frame.y.place(*y))),
                symbol,
                ink,
            ),
            Mark::VerticalRule(x) => self.stroke(
                clipped((frame.x.place(*x), 0.0), (frame.x.place(*x), 1.0)),
                symbol,
                ink,
            ),
            Mark::Area(outline) => self.area(outline, ink),
            Mark::Bars(bars) | Mark::Blocks(bars) => bars
                .iter()
                .for_each(|&(from, to)| self.bar(frame.place(from), frame.place(to), symbol, ink)),
            Mark::Labels(labels) => labels
                .iter()
                .filter(|(point, _)| is_inside(&frame.place(*point)))
                .for_each(|(point, label)| self.label(self.cell(frame.place(*point)), label)),
            Mark::Boxes(boxes) => boxes.iter().for_each(|(point, label)| {
                let (column, row) = self.cell(frame.place(*point));
                for (row, line) in (row..self.rows).zip(label.lines()) {
                    self.write(
                        (
                            column
                                .saturating_sub(line.width() / 2)
                                .min(self.columns.saturating_sub(line.width())),
                            row,
                        ),
                        line,
                        ink,
                    );
                }
            }),
            Mark::Heat(heat) => self.heat(heat),
        }
    }

    fn line(&mut self, line: &[Point], symbol: char, ink: Ink) {
        let segments: Vec<(Point, Point)> = self.frame.segments(line).collect();
        let is_upright = |(from, to): &(Point, Point)| from.0 == to.0;
        if line.iter().any(|point| point.0.is_nan())
            && segments
                .iter()
                .all(|segment| is_upright(segment) || segment.0.1 == segment.1.1)
        {
            return segments.into_iter().for_each(|segment| {
                self.stroke(
                    Some(segment),
                    if is_upright(&segment) { '│' } else { '─' },
                    ink,
                )
            });
        }
        let stagger = symbol.to_digit(36).unwrap_or(0) as usize * 3;
        let nearest = |(x, y): Point| {
            (
                (x * self.columns as f64 + 0.5) as usize,
                (y * self.rows as f64 + 0.5) as usize,
            )
        };
        let mut steps: Vec<(Point, Option<char>)> = Vec::new();
        for (from, to) in segments {
            let is_steep = (to.1 - from.1).abs() * self.rows as f64
                > (to.0 - from.0).abs() * self.columns as f64;
            let mut before = nearest(from);
            // A whole-cell line takes one cell in each column that it crosses, or where steep, in each row.
            steps.extend(self.along((from, to)).map(|point| {
                let before = std::mem::replace(&mut before, nearest(point));
                let crosses = if is_steep {
                    before.1 != nearest(point).1
                } else {
                    before.0 != nearest(point).0
                };
                (
                    point,
                    crosses.then_some(if is_steep && symbol == '━' {
                        '┃'
                    } else {
                        symbol
                    }),
                )
            }));
        }
        for (point, mark) in steps {
            let carries_symbol =
                symbol.is_alphanumeric() && (self.cell(point).0 + stagger).is_multiple_of(11);
            match (mark, self.dotted) {
                (Some(mark), dotted) if dotted.is_some() || carries_symbol => {
                    self.put(self.cell(point), mark, ink)
                }
                (_, None) => self.dot(point, ink),
                _ => {}
            }
        }
    }

    fn area(&mut self, outline: &[Point], ink: Ink) {
        // Several overlapping areas would be one grey blot.
        if self
            .panel
            .layers
            .iter()
            .filter(|layer| matches!(layer.mark, Mark::Area(_)))
            .count()
            > 1
        {
            return;
        }
        let corners: Vec<Point> = outline
            .iter()
            .map(|&point| self.frame.place(point))
            .collect();
        for column in 0..self.columns {
            let x = (column as f64 + 0.5) / self.columns as f64;
            let edges = corners
                .iter()
                .zip(corners.iter().cycle().skip(1))
                .filter(|(a, b)| (a.0 <= x) != (b.0 <= x));
            let crossings: Vec<f64> = edges
                .map(|(a, b)| a.1 + (b.1 - a.1) * (x - a.0) / (b.0 - a.0))
                .collect();
            for row in 0..self.rows {
                if crossings
                    .iter()
                    .filter(|y| **y > 1.0 - (row as f64 + 0.5) / self.rows as f64)
                    .count()
                    % 2
                    == 1
                {
                    self.put((column, row), '░', ink);
                }
            }
        }
    }

    fn bar(&mut self, from: Point, to: Point, symbol: char, ink: Ink) {
        const EIGHTHS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
        let (bottom, top) = (
            from.1.clamp(0.0, 1.0) * self.rows as f64,
            to.1.clamp(0.0, 1.0) * self.rows as f64,
        );
        let columns = self.columns;
        for column in (0..columns)
            .filter(|&column| (from.0..to.0).contains(&((column as f64 + 0.5) / columns as f64)))
        {
            for level in bottom as usize..top.ceil() as usize {
                let eighths = (8.0 * (top - level as f64)).ceil().clamp(1.0, 8.0) as usize;
                let shown = if symbol == '█' {
                    EIGHTHS[eighths - 1]
                } else {
                    symbol
                };
                self.put((column, self.rows - 1 - level), shown, ink);
            }
        }
    }

    fn write(&mut self, (mut column, row): (usize, usize), text: &str, ink: Ink) {
        for (character, width) in one_line(text).chars().filter_map(|character| {
            Some((character, character.width().filter(|width| *width > 0)?))
        }) {
            let at = row * self.columns + column;
            if column + width > self.columns || self.is_text[at..at + width].contains(&true) {
                return;
            }
            self.cells[at..at + width].fill((SECOND_HALF, ink));
            self.is_text[at..at + width].fill(true);
            self.cells[at].0 = character;
            column += width;
        }
    }

    fn label(&mut self, (column, row): (usize, usize), text: &str) {
        let start = if column + 1 + text.width() <= self.columns {
            column + 1
        } else {
            column.saturating_sub(text.width())
        };
        let is_free = |row: &usize| {
            *row < self.rows
                && !self.is_text[row * self.columns..]
                    [start.saturating_sub(1)..self.columns.min(start + text.width() + 1)]
                    .contains(&true)
        };
        if let Some(row) = [row, row.wrapping_sub(1), row + 1]
            .into_iter()
            .find(is_free)
        {
            self.write((start, row), text, Ink::Dark);
        }
    }

    fn heat(&mut self, heat: &Heat) {
        let ((low, high), rows) = (heat.range(), heat.values.len() / heat.columns);
        let (from, to) = (
            self.frame.place(heat.corners.0),
            self.frame.place(heat.corners.1),
        );
        for (column, row) in (0..self.rows)
            .flat_map(|row| (0..self.columns).map(move |column| (column, row)))
            .collect::<Vec<_>>()
        {
            let x = ((column as f64 + 0.5) / self.columns as f64 - from.0) / (to.0 - from.0);
            let y = (1.0 - (row as f64 + 0.5) / self.rows as f64 - from.1) / (to.1 - from.1);
            let value = heat.values[((y * rows as f64) as usize).min(rows - 1) * heat.columns
                + ((x * heat.columns as f64) as usize).min(heat.columns - 1)];
            let share = if heat.correlations {
                value.abs()
            } else {
                (value - low) / (high - low)
            };
            if value.is_finite() && is_inside(&(x, y)) {
                self.put(
                    (column, row),
                    SHADES[((5.0 * share) as usize).min(4)],
                    Ink::Series(usize::from(heat.correlations && value < 0.0)),
                );
            }
        }
        let width = self.columns / heat.columns;
        for (index, value) in heat
            .values
            .iter()
            .enumerate()
            .filter(|_| heat.correlations && width >= 6 && rows <= self.rows)
            .collect::<Vec<_>>()
        {
            let (column, row) = self.cell(
                self.frame
                    .place(((index % heat.columns) as f64, (index / heat.columns) as f64)),
            );
            self.write(
                (column.saturating_sub(3), row),
                &format!(
                    "{:>5}{}",
                    super::correlation_text(*value),
                    if width > 7 { " " } else { "" }
                ),
                Ink::Dark,
            );
        }
    }
}
