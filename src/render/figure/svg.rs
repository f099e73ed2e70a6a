//! The layout of a figure in SVG: titles, legends and axes. It uses no ids, so several can share a page.

use super::marks::{Plot, Style, hex, swatch, text, text_width};
use super::ruler::{Frame, Ruler};
use super::{DIVERGING, SEQUENTIAL, blend, legend};
use crate::render::html::escape;
use crate::render::terminal::clipped;
use crate::report::figure::{Axis, Figure, Heat, Panel, Scale};

const TICK: Style = Style {
    size: 13.0,
    anchor: "middle",
    bold: false,
    colour: "#444",
    angle: 0.0,
};
const LABEL: Style = Style {
    size: 15.0,
    colour: "#222",
    ..TICK
};
const LINE_HEIGHT: f64 = 20.0;

fn fitted(text: &str, size: f64, room: f64) -> String {
    if text_width(text, size) <= room {
        text.to_owned()
    } else {
        clipped(text, (room / text_width("n", size)) as usize)
    }
}

pub fn render(figure: &Figure) -> String {
    let count = figure.panels.len().max(1);
    let columns = figure
        .matrix
        .unwrap_or(if count == 4 { 2 } else { count.min(3) });
    let (width, mut height) = match (figure.matrix, columns) {
        (Some(size), _) => (
            (820.0 / size as f64).min(260.0),
            (700.0 / size as f64).min(220.0),
        ),
        (_, 1) => (780.0, 480.0),
        (_, 2) => (470.0, 370.0),
        _ => (360.0, 320.0),
    };
    if let Some(Scale::Categories(names)) = figure.panels.first().map(|panel| &panel.y.scale) {
        let is_heat = figure.panels[0].heat().is_some();
        height = if is_heat {
            600.0
        } else {
            (28.0 * names.len() as f64 + 90.0).max(220.0)
        };
    }
    // A matrix has its ticks and labels in a margin of its own, and only on its outer panels.
    let (left, bottom) = if figure.matrix.is_some() {
        (76.0, 52.0)
    } else {
        (0.0, 0.0)
    };
    let whole_width = left + width * columns as f64 + 8.0;
    let title = textwrap::wrap(
        &figure.title,
        (whole_width / text_width("n", 19.0)) as usize - 3,
    );
    let top = 14.0 + 24.0 * title.len().min(3) as f64;
    let whole_height = top + height * count.div_ceil(columns) as f64 + bottom;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{whole_width:.0}\" height=\"{whole_height:.0}\" \
         viewBox=\"0 0 {whole_width:.0} {whole_height:.0}\" role=\"img\" font-family=\"DejaVu Sans, Verdana, \
         sans-serif\">\n<title>{}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
        escape(&figure.title)
    );
    svg.extend(title.iter().take(3).zip(0..).map(|(line, index)| {
        text(
            line,
            14.0,
            22.0 + 24.0 * f64::from(index),
            Style {
                size: 17.0,
                anchor: "start",
                bold: true,
                ..LABEL
            },
        )
    }));
    let legend_lines = figure
        .panels
        .iter()
        .map(|panel| {
            legend_places(panel, width - 90.0)
                .last()
                .map_or(0, |place| place.1 + 1)
        })
        .max()
        .unwrap_or(0);
    for (index, panel) in figure.panels.iter().enumerate() {
        let cell = Cell {
            left: left + width * (index % columns) as f64,
            top: top + height * (index / columns) as f64,
            width,
            height,
            legend_lines,
            is_in_matrix: figure.matrix.is_some(),
        };
        svg += &cell.draw(panel);
    }
    svg + "</svg>\n"
}

/// Each legend entry's distance from the left, and its line.
fn legend_places(panel: &Panel, room: f64) -> Vec<(f64, usize)> {
    let (mut x, mut line) = (0.0, 0);
    let place = |(name, _): &(&str, _)| {
        let width = 44.0 + text_width(name, TICK.size).min(room - 44.0);
        if x > 0.0 && x + width > room + 16.0 {
            (x, line) = (0.0, line + 1);
        }
        x += width;
        (x - width, line)
    };
    legend(panel)
        .iter()
        .map(place)
        .take_while(|(_, line)| *line < 5)
        .collect()
}

struct Cell {
    left: f64,
    top: f64,
    width: f64,
    height: f64,
    legend_lines: usize,
    is_in_matrix: bool,
}

impl Cell {
    fn draw(&self, panel: &Panel) -> String {
        let mut frame = Frame::of(panel);
        let widest = |ticks: &[(f64, String)]| {
            ticks
                .iter()
                .map(|(_, label)| text_width(label, TICK.size))
                .fold(0.0, f64::max)
        };
        let (x_count, y_count) = (
            (self.width / 85.0).max(2.0) as usize,
            (self.height / 62.0).max(3.0) as usize,
        );
        let label_room = |axis: &Axis| if axis.label.is_empty() { 0.0 } else { 24.0 };
        let tick_width = widest(&frame.y.ticks(y_count)).min(self.width / 3.0).max(
            if panel.y.scale == Scale::Hidden {
                0.0
            } else {
                24.0
            },
        );
        let (left, right) = (
            18.0 + tick_width + label_room(&panel.y),
            if panel.heat().is_some() { 96.0 } else { 16.0 },
        );
        let x_ticks = frame.x.ticks(x_count);
        let is_slanted = matches!(panel.x.scale, Scale::Categories(_))
            && (widest(&x_ticks) + 6.0) * x_ticks.len() as f64 > self.width - left - right;
        let tick_height = if is_slanted {
            0.6 * widest(&x_ticks).min(130.0) + 22.0
        } else if x_ticks.is_empty() {
            0.0
        } else {
            24.0
        };
        let above =
            8.0 + LINE_HEIGHT * (usize::from(!panel.title.is_empty()) + self.legend_lines) as f64;
        let (left, right, above, below) = if self.is_in_matrix {
            (3.0, 3.0, 3.0, 3.0)
        } else {
            (
                left,
                right,
                above,
                10.0 + tick_height + label_room(&panel.x),
            )
        };
        let (width, height) = (self.width - left - right, self.height - above - below);
        if panel.square {
            frame.make_square(width / height);
        }
        let plot = Plot {
            left: self.left + left,
            top: self.top + above,
            width,
            height,
            frame: &frame,
        };
        let mut svg = text(
            &fitted(
                if self.is_in_matrix { "" } else { &panel.title },
                15.0,
                width,
            ),
            plot.left,
            self.top + 12.0,
            Style {
                size: 14.0,
                anchor: "start",
                bold: true,
                ..LABEL
            },
        );
        for ((name, layer), (x, line)) in legend(panel)
            .into_iter()
            .zip(legend_places(panel, self.width - 90.0))
        {
            let (x, y) = (
                self.left + left.min(74.0) + x,
                plot.top - 14.0 - LINE_HEIGHT * (self.legend_lines - 1 - line) as f64,
            );
            svg += &(swatch(layer, x, y)
                + &text(
                    &fitted(name, TICK.size, self.width - 134.0),
                    x + 26.0,
                    y,
                    Style {
                        anchor: "start",
                        ..TICK
                    },
                ));
        }
        let has_grid = |axis: &Axis| {
            panel.heat().is_none()
                && !self.is_in_matrix
                && !matches!(axis.scale, Scale::Categories(_))
        };
        let is_labelled = |axis: &Axis| !self.is_in_matrix || !axis.label.is_empty();
        let (bottom, mut taken) = (plot.top + height, f64::MIN);
        for (place, label) in frame.x.ticks(x_count) {
            let x = plot.left + place * width;
            svg.extend(has_grid(&panel.x).then(|| {
                format!(
                    "<path d=\"M{x:.1} {:.1}v{height:.1}\" stroke=\"#e8e8e8\"/>\n",
                    plot.top
                )
            }));
            let half = if is_slanted {
                9.0
            } else {
                text_width(&label, TICK.size) / 2.0 + 2.0
            };
            if is_labelled(&panel.x)
                && x - half >= taken
                && (!self.is_in_matrix || x + half < plot.left + width + 8.0)
            {
                taken = x + half;
                svg += &format!("<path d=\"M{x:.1} {bottom:.1}v4\" stroke=\"#666\"/>\n");
                svg += &if is_slanted {
                    text(
                        &fitted(&label, TICK.size, 130.0),
                        x + 3.0,
                        bottom + 12.0,
                        Style {
                            anchor: "end",
                            angle: -35.0,
                            ..TICK
                        },
                    )
                } else {
                    text(&label, x, bottom + 15.0, TICK)
                };
            }
        }
        let mut taken = f64::MAX;
        for (place, label) in frame.y.ticks(y_count) {
            let y = bottom - place * height;
            svg.extend(has_grid(&panel.y).then(|| {
                format!(
                    "<path d=\"M{:.1} {y:.1}h{width:.1}\" stroke=\"#e8e8e8\"/>\n",
                    plot.left
                )
            }));
            if is_labelled(&panel.y) && y + 14.0 <= taken {
                taken = y;
                svg += &format!(
                    "<path d=\"M{:.1} {y:.1}h-4\" stroke=\"#666\"/>\n",
                    plot.left
                );
                svg += &text(
                    &fitted(&label, TICK.size, self.width.max(200.0) / 3.0),
                    plot.left - 7.0,
                    y,
                    Style {
                        anchor: "end",
                        ..TICK
                    },
                );
            }
        }
        let (x_label, y_label) = if self.is_in_matrix {
            (bottom + 38.0, plot.left - 64.0)
        } else {
            (self.top + self.height - 20.0, self.left + 18.0)
        };
        svg += &text(
            &fitted(&panel.x.label, LABEL.size, width),
            plot.left + width / 2.0,
            x_label,
            LABEL,
        );
        svg += &text(
            &fitted(&panel.y.label, LABEL.size, height + 10.0),
            y_label,
            plot.top + height / 2.0,
            Style {
                angle: -90.0,
                ..LABEL
            },
        );
        svg += &plot.draw(panel);
        if panel.x.scale != Scale::Hidden || panel.y.scale != Scale::Hidden {
            svg += &format!(
                "<rect x=\"{:.1}\" y=\"{:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"none\" \
                 stroke=\"#888\"/>\n",
                plot.left, plot.top
            );
        }
        svg + &panel
            .heat()
            .map_or(String::new(), |heat| colour_bar(heat, &plot))
    }
}

fn colour_bar(heat: &Heat, plot: &Plot) -> String {
    const STEPS: u32 = 48;
    let (left, step) = (
        plot.left + plot.width + 12.0,
        plot.height / f64::from(STEPS),
    );
    let shade = |index: u32| {
        let colour = hex(blend(
            if heat.correlations {
                &DIVERGING
            } else {
                &SEQUENTIAL
            },
            1.0 - (f64::from(index) + 0.5) / f64::from(STEPS),
        ));
        format!(
            "<rect x=\"{left:.1}\" y=\"{:.1}\" width=\"14\" height=\"{:.1}\" fill=\"{colour}\"/>\n",
            plot.top + step * f64::from(index),
            step + 0.6
        )
    };
    let ticks = Ruler::new(&Axis::default(), heat.range(), (0.0, 0.0)).ticks(5);
    let labels = ticks.iter().map(|(place, label)| {
        text(
            label,
            left + 18.0,
            plot.top + (1.0 - place) * plot.height,
            Style {
                anchor: "start",
                ..TICK
            },
        )
    });
    let title = text(
        &fitted(&heat.label, 14.0, plot.height),
        left + 74.0,
        plot.top + plot.height / 2.0,
        Style {
            size: 14.0,
            angle: -90.0,
            ..LABEL
        },
    );
    (0..STEPS).map(shade).chain(labels).chain([title]).collect()
}
