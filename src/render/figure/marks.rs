//! A panel's layers as SVG elements.

use super::ruler::Frame;
use super::{DIVERGING, SEQUENTIAL, blend, colour, is_inside};
use crate::render::html::escape;
use crate::report::figure::{Heat, Ink, Layer, Mark, Panel, Point};
use unicode_width::UnicodeWidthStr;

/// Past this many, points are drawn as their density.
const MOST_POINTS: usize = 6000;

#[derive(Clone, Copy)]
pub struct Style {
    pub size: f64,
    pub anchor: &'static str,
    pub bold: bool,
    pub colour: &'static str,
    pub angle: f64,
}

const SMALL: Style = Style {
    size: 12.5,
    anchor: "middle",
    bold: false,
    colour: "#222",
    angle: 0.0,
};

pub fn text_width(text: &str, size: f64) -> f64 {
    0.6 * size * text.width() as f64
}

/// Centred vertically on `y`.
pub fn text(text: &str, x: f64, y: f64, style: Style) -> String {
    let Style {
        size,
        anchor,
        bold,
        colour,
        angle,
    } = style;
    let turn = if angle == 0.0 {
        String::new()
    } else {
        format!(" transform=\"rotate({angle} {x:.1} {y:.1})\"")
    };
    let weight = if bold { " font-weight=\"bold\"" } else { "" };
    match text {
        "" => String::new(),
        _ => format!(
            "<text x=\"{x:.1}\" y=\"{:.1}\" font-size=\"{size}\" text-anchor=\"{anchor}\" \
             fill=\"{colour}\"{weight}{turn}>{}</text>\n",
            y + 0.35 * size,
            escape(text)
        ),
    }
}

pub fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Series differ in shape as well as colour.
fn dot(ink: Ink, (x, y): Point, radius: f64) -> String {
    let r = 1.25 * radius;
    match if let Ink::Series(index) = ink {
        index % 4
    } else {
        0
    } {
        0 => format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius:.1}\"/>"),
        1 => format!(
            "<path d=\"M{x:.1} {:.1}l{r:.1} {:.1}h{:.1}z\"/>",
            y - r,
            1.8 * r,
            -2.0 * r
        ),
        2 => format!(
            "<path d=\"M{:.1} {:.1}h{side:.1}v{side:.1}h-{side:.1}z\"/>",
            x - 0.9 * radius,
            y - 0.9 * radius,
            side = 1.8 * radius
        ),
        _ => format!(
            "<path d=\"M{x:.1} {:.1}l{r:.1} {r:.1}l-{r:.1} {r:.1}l-{r:.1} -{r:.1}z\"/>",
            y - r
        ),
    }
}

fn stroke(layer: &Layer, path: &str) -> String {
    let dashes = match (&layer.mark, layer.ink) {
        (Mark::Line(_), Ink::Series(index)) if index >= super::PALETTE.len() => {
            " stroke-dasharray=\"9 3\""
        }
        (Mark::Line(_), _) => "",
        _ => " stroke-dasharray=\"6 4\"",
    };
    let width =
        if matches!(layer.ink, Ink::Faint | Ink::Light) || !matches!(layer.mark, Mark::Line(_)) {
            1.3
        } else {
            2.2
        };
    format!(
        "<path d=\"{path}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{width}\" stroke-linejoin=\"round\"{dashes}/>\n",
        hex(colour(layer.ink))
    )
}

fn ring(layer: &Layer, (x, y): Point) -> String {
    format!(
        "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"5.5\" fill=\"none\" stroke=\"{}\" stroke-width=\"1.5\"/>",
        hex(colour(layer.ink))
    )
}

/// A layer's sample in a legend.
pub fn swatch(layer: &Layer, x: f64, y: f64) -> String {
    let fill = hex(colour(layer.ink));
    match layer.mark {
        Mark::Points(_) => format!(
            "<g fill=\"{fill}\">{}</g>\n",
            dot(layer.ink, (x + 12.0, y), 4.0)
        ),
        Mark::Rings(_) => ring(layer, (x + 12.0, y)),
        Mark::Area(_) | Mark::Bars(_) | Mark::Blocks(_) => format!(
            "<rect x=\"{:.1}\" y=\"{:.1}\" width=\"18\" height=\"11\" fill=\"{fill}\" fill-opacity=\".4\"/>\n",
            x + 2.0,
            y - 5.5
        ),
        _ => stroke(layer, &format!("M{x:.1} {y:.1}h20")),
    }
}

pub struct Plot<'a> {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
    pub frame: &'a Frame,
}

impl Plot<'_> {
    /// From the unit square to pixels within the plot.
    fn pixel(&self, (x, y): Point) -> Point {
        (
            x.clamp(-100.0, 100.0) * self.width,
            (1.0 - y.clamp(-100.0, 100.0)) * self.height,
        )
    }

    /// In an inner `svg`, which cuts off what lies beyond it.
    pub fn draw(&self, panel: &Panel) -> String {
        let total: usize = panel
            .layers
            .iter()
            .map(|layer| {
                if let Mark::Points(points) = &layer.mark {
                    points.len()
                } else {
                    0
                }
            })
            .sum();
        let mut taken = Vec::new();
        let layers: String = panel
            .layers
            .iter()
            .map(|layer| self.layer(layer, total, &mut taken))
            .collect();
        format!(
            "<svg x=\"{:.1}\" y=\"{:.1}\" width=\"{:.1}\" height=\"{:.1}\">\n{layers}</svg>\n",
            self.left, self.top, self.width, self.height
        )
    }

    fn layer(&self, layer: &Layer, total_points: usize, taken: &mut Vec<[f64; 4]>) -> String {
        let (fill, at) = (hex(colour(layer.ink)), |point: Point| {
            self.pixel(self.frame.place(point))
        });
        match &layer.mark {
            Mark::Points(points) if points.len() > MOST_POINTS => self.density(points, &fill),
            Mark::Points(points) => {
                let crowding = total_points as f64 / (self.width * self.height) * 1e3;
                let (radius, opacity) = if crowding < 0.6 {
                    (4.0, 0.85)
                } else if crowding < 5.0 {
                    (3.0, 0.6)
                } else {
                    (1.7, 0.5)
                };
                let dots: String = self
                    .frame
                    .visible(points)
                    .map(|point| dot(layer.ink, self.pixel(point), radius))
                    .collect();
                format!("<g fill=\"{fill}\" fill-opacity=\"{opacity}\">{dots}</g>\n")
            }
            Mark::Rings(points) => self
                .frame
                .visible(points)
                .step_by(points.len().div_ceil(MOST_POINTS).max(1))
                .map(|point| ring(layer, self.pixel(point)))
                .collect(),
            Mark::Line(line) | Mark::Dashed(line) => {
                let (mut path, mut pen) = (String::new(), None);
                for (from, to) in self.frame.segments(line) {
                    let ((x0, y0), (x1, y1)) = (self.pixel(from), self.pixel(to));
                    path.extend(
                        (pen != Some(from))
                            .then(|| format!("M{x0:.1} {y0:.1}"))
                            .into_iter()
                            .chain([format!("L{x1:.1} {y1:.1}")]),
                    );
                    pen = Some(to);
                }
                stroke(layer, &path)
            }
            Mark::HorizontalRule(y) => stroke(
                layer,
                &format!(
                    "M0 {:.1}h{:.1}",
                    self.pixel((0.0, self.frame.y.place(*y))).1,
                    self.width
                ),
            ),
            Mark::VerticalRule(x) => stroke(
                layer,
                &format!(
                    "M{:.1} 0v{:.1}",
                    self.pixel((self.frame.x.place(*x), 0.0)).0,
                    self.height
                ),
            ),
            Mark::Area(outline) => {
                let corners: String = outline
                    .iter()
                    .map(|&point| at(point))
                    .filter(|(x, y)| (x + y).is_finite())
                    .map(|(x, y)| format!("{x:.1},{y:.1} "))
                    .collect();
                format!("<polygon points=\"{corners}\" fill=\"{fill}\" fill-opacity=\".2\"/>\n")
            }
            Mark::Bars(bars) | Mark::Blocks(bars) => {
                let bar = |&(from, to): &(Point, Point)| {
                    format!(
                        "M{:.1} {:.1}H{:.1}V{:.1}H{0:.1}z",
                        at(from).0,
                        at(from).1,
                        at(to).0,
                        at(to).1
                    )
                };
                format!(
                    "<path d=\"{}\" fill=\"{fill}\" fill-opacity=\".45\" stroke=\"{fill}\"/>\n",
                    bars.iter().map(bar).collect::<String>()
                )
            }
            Mark::Labels(labels) => labels
                .iter()
                .filter(|(point, _)| is_inside(&self.frame.place(*point)))
                .map(|(point, label)| self.label(at(*point), label, taken))
                .collect(),
            Mark::Boxes(boxes) => boxes
                .iter()
                .map(|(point, label)| boxed(at(*point), label, &fill))
                .collect(),
            Mark::Heat(heat) => self.heat(heat),
        }
    }

    fn density(&self, points: &[Point], fill: &str) -> String {
        const CELL: f64 = 3.0;
        const SHADES: usize = 8;
        let (columns, rows) = (
            (self.width / CELL).ceil() as usize,
            (self.height / CELL).ceil() as usize,
        );
        let counts = self.frame.density(points, columns, rows);
        let most = f64::from(counts.iter().copied().max().unwrap_or(0).max(4)).ln();
        let mut paths = vec![String::new(); SHADES];
        for (cell, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            paths[(f64::from(count).ln() / most * (SHADES - 1) as f64).round() as usize] +=
                &format!("M{} {}h1v1h-1z", cell % columns, cell / columns);
        }
        let shade = |(level, path): (usize, &String)| {
            format!(
                "<path d=\"{path}\" fill-opacity=\"{:.2}\"/>",
                0.3 + 0.1 * level as f64
            )
        };
        let scale = format!(
            "scale({:.4} {:.4})",
            self.width / columns as f64,
            self.height / rows as f64
        );
        format!(
            "<g fill=\"{fill}\" transform=\"{scale}\" shape-rendering=\"crispEdges\">{}</g>\n",
            paths.iter().enumerate().map(shade).collect::<String>()
        )
    }

    /// Beside its point, moved up or down where another label is in the way.
    fn label(&self, (x, y): Point, label: &str, taken: &mut Vec<[f64; 4]>) -> String {
        let width = text_width(label, SMALL.size);
        let left = if x + 7.0 + width < self.width {
            x + 7.0
        } else {
            (x - 7.0 - width).max(0.0)
        };
        let places = [0.0, -14.0, 14.0, -28.0, 28.0, -42.0, 42.0]
            .map(|shift| (y + shift).clamp(8.0, self.height - 8.0))
            .map(|y| [left, y - 6.5, left + width, y + 6.5]);
        let is_free = |own: &[f64; 4]| {
            taken.iter().all(|other| {
                own[2] < other[0] || other[2] < own[0] || own[3] < other[1] || other[3] < own[1]
            })
        };
        let Some(place) = places.into_iter().find(is_free) else {
            return String::new();
        };
        taken.push(place);
        let (x, anchor) = if left > x {
            (left, "start")
        } else {
            (left + width, "end")
        };
        text(label, x, place[1] + 6.5, Style { anchor, ..SMALL })
    }

    fn heat(&self, heat: &Heat) -> String {
        let (low, high) = heat.range();
        let (from, to) = (
            self.pixel(self.frame.place(heat.corners.0)),
            self.pixel(self.frame.place(heat.corners.1)),
        );
        let (width, height) = (
            (to.0 - from.0) / heat.columns as f64,
            (from.1 - to.1) / (heat.values.len() / heat.columns) as f64,
        );
        let (mut cells, mut numbers) = (String::new(), String::new());
        for (index, value) in heat
            .values
            .iter()
            .enumerate()
            .filter(|(_, value)| value.is_finite())
        {
            let (x, y) = (
                from.0 + width * (index % heat.columns) as f64,
                from.1 - height * (index / heat.columns + 1) as f64,
            );
            let fill = hex(blend(
                if heat.correlations {
                    &DIVERGING
                } else {
                    &SEQUENTIAL
                },
                (value - low) / (high - low),
            ));
            cells += &format!(
                "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{:.1}\" height=\"{:.1}\" fill=\"{fill}\"/>",
                width + 0.5,
                height + 0.5
            );
            let style = Style {
                size: (width / 3.4).clamp(10.0, 16.0).round(),
                colour: if value.abs() > 0.75 { "#fff" } else { "#222" },
                ..SMALL
            };
            numbers.extend((heat.correlations && width > 30.0).then(|| {
                text(
                    &super::correlation_text(*value),
                    x + width / 2.0,
                    y + height / 2.0,
                    style,
                )
            }));
        }
        format!("<g shape-rendering=\"crispEdges\">{cells}</g>\n{numbers}")
    }
}

fn boxed((x, y): Point, label: &str, edge: &str) -> String {
    let lines: Vec<&str> = label.lines().collect();
    let (width, height) = (
        lines
            .iter()
            .map(|line| text_width(line, SMALL.size))
            .fold(0.0, f64::max)
            + 14.0,
        16.0 * lines.len() as f64 + 8.0,
    );
    let words: String = lines
        .iter()
        .zip(0..)
        .map(|(line, index)| {
            text(
                line,
                x,
                y - height / 2.0 + 12.0 + 16.0 * f64::from(index),
                SMALL,
            )
        })
        .collect();
    format!(
        "<rect x=\"{:.1}\" y=\"{:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"5\" fill=\"#fff\" \
         stroke=\"{edge}\" stroke-width=\"1.5\"/>\n{words}",
        x - width / 2.0,
        y - height / 2.0
    )
}
