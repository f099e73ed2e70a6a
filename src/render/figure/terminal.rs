//! The layout of a figure in a terminal's window.

use super::canvas::{Canvas, SECOND_HALF, SHADES};
use super::legend;
use super::ruler::Frame;
use crate::render::one_line;
use crate::render::terminal::{BOLD, DIM, Screen, clipped};
use crate::report::figure::{Figure, Ink, Panel, Scale};
use crate::words::trimmed;
use anstyle::{Ansi256Color, Style};
use unicode_width::UnicodeWidthStr;

fn style(ink: Ink) -> Style {
    // The nearest of the 256 colours to the palette's.
    const COLOURS: [u8; 7] = [32, 166, 36, 175, 178, 74, 245];
    match ink {
        Ink::Series(index) => Ansi256Color(COLOURS[index % COLOURS.len()]).on_default(),
        Ink::Dark | Ink::Light => Style::new(),
        Ink::Faint => DIM,
    }
}

/// A painted line, and the cells that it takes.
type Line = (String, usize);

fn plain(text: &str, width: usize) -> Line {
    let text = clipped(&one_line(text), width);
    let width = text.width();
    (text, width)
}

fn padded((text, used): &Line, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(*used)))
}

fn painted_row(canvas: &Canvas, row: usize, screen: &Screen) -> String {
    let runs = canvas.cells[row * canvas.columns..][..canvas.columns].chunk_by(|a, b| a.1 == b.1);
    runs.map(|run| {
        screen.paint(
            style(run[0].1),
            &run.iter()
                .map(|cell| cell.0)
                .filter(|symbol| *symbol != SECOND_HALF)
                .collect::<String>(),
        )
    })
    .collect()
}

pub fn render(figure: &Figure, screen: &Screen) -> Vec<String> {
    let (width, count) = (screen.width.min(130), figure.panels.len().max(1));
    let across = figure
        .matrix
        .unwrap_or_else(|| (width / 38).clamp(1, if count == 4 { 2 } else { count }));
    let rows = (screen.height.saturating_sub(4) / count.div_ceil(across)).saturating_sub(5);
    let (panel_width, gap) = if figure.matrix.is_some() {
        ((width - 1) / across, 0)
    } else {
        (((width + 2) / across - 2).min(100), 2)
    };
    let mut lines: Vec<String> = screen
        .wrap(&figure.title, "", "")
        .iter()
        .map(|line| screen.paint(BOLD, line))
        .collect();
    for group in figure.panels.chunks(across) {
        let drawn: Vec<Vec<Line>> = match figure.matrix {
            Some(size) => group
                .iter()
                .map(|panel| {
                    thumbnail(
                        panel,
                        panel_width.max(3),
                        (screen.height.saturating_sub(4) / size).clamp(3, 7) - 1,
                        screen,
                    )
                })
                .collect(),
            None => group
                .iter()
                .map(|panel| {
                    with_axes(
                        panel,
                        panel_width,
                        rows.clamp(7, if across == 1 { 17 } else { 11 }),
                        screen,
                    )
                })
                .collect(),
        };
        lines.extend(figure.matrix.is_none().then(String::new));
        for row in 0..drawn.iter().map(Vec::len).max().unwrap_or(0) {
            let parts = drawn.iter().map(|panel| {
                padded(
                    panel.get(row).unwrap_or(&Line::default()),
                    panel_width + gap,
                )
            });
            lines.push(parts.collect::<String>().trim_end().to_owned());
        }
    }
    lines
}

/// A panel of a matrix. Those on the diagonal carry their variable's name.
fn thumbnail(panel: &Panel, width: usize, rows: usize, screen: &Screen) -> Vec<Line> {
    let frame = Frame::of(panel);
    let canvas = Canvas::draw(panel, &frame, width - 1, rows);
    // The title ends in the variable's range, which is the first thing to give way.
    let short = panel.title.rsplitn(4, ' ').last().unwrap_or_default();
    let (name, used) = plain(
        if panel.title.width() < width {
            &panel.title
        } else {
            short
        },
        width - 1,
    );
    let top = format!(
        "{}{}{}",
        screen.paint(DIM, "┼"),
        screen.paint(BOLD, &name),
        screen.paint(DIM, &"─".repeat(width - 1 - used))
    );
    [top]
        .into_iter()
        .chain((0..rows).map(|row| screen.paint(DIM, "│") + &painted_row(&canvas, row, screen)))
        .map(|line| (line, width))
        .collect()
}

fn with_axes(panel: &Panel, width: usize, rows: usize, screen: &Screen) -> Vec<Line> {
    let mut frame = Frame::of(panel);
    let rows = if let Scale::Categories(names) = &panel.y.scale {
        names.len().clamp(1, 60)
    } else {
        rows
    };
    let has_axes = panel.x.scale != Scale::Hidden || panel.y.scale != Scale::Hidden;
    let margin_for = |frame: &Frame| {
        frame
            .y
            .ticks(rows / 3 + 1)
            .iter()
            .map(|(_, label)| label.width())
            .max()
            .unwrap_or(0)
            .min(width / 3)
    };
    if panel.square {
        // A cell is about twice as tall as it is wide.
        frame.make_square((width - margin_for(&frame) - 1) as f64 / (2 * rows) as f64);
    }
    let margin = margin_for(&frame);
    let canvas = Canvas::draw(panel, &frame, width - margin - 1, rows);
    let mut lines: Vec<Line> = Vec::new();
    lines.extend(
        (!panel.title.is_empty())
            .then(|| plain(&panel.title, width))
            .map(|(title, used)| (screen.paint(BOLD, &title), used)),
    );
    lines.extend((!panel.y.label.is_empty()).then(|| plain(&panel.y.label, width)));
    let y_ticks = frame.y.ticks(rows / 3 + 1);
    for row in 0..rows {
        let tick = y_ticks
            .iter()
            .find(|(place, _)| (((1.0 - place) * rows as f64) as usize).min(rows - 1) == row);
        let (label, used) = plain(tick.map_or("", |(_, label)| label), margin);
        let edge = if !has_axes {
            " "
        } else if tick.is_some() {
            "┤"
        } else {
            "│"
        };
        lines.push((
            format!(
                "{}{label}{}{}",
                " ".repeat(margin - used),
                screen.paint(DIM, edge),
                painted_row(&canvas, row, screen)
            ),
            width,
        ));
    }
    if has_axes {
        lines.extend(x_axis(panel, &frame, margin, canvas.columns, screen));
    }
    lines.extend(key(panel, &canvas, width, screen));
    lines
}

fn x_axis(
    panel: &Panel,
    frame: &Frame,
    margin: usize,
    columns: usize,
    screen: &Screen,
) -> Vec<Line> {
    let (width, ticks) = (margin + 1 + columns, frame.x.ticks((columns / 10).max(3)));
    let is_categorical = matches!(panel.x.scale, Scale::Categories(_));
    let room = columns / ticks.len().max(1);
    // Names that would touch take turns on two lines.
    let tiers =
        1 + usize::from(is_categorical && ticks.iter().any(|(_, label)| label.width() >= room));
    let (mut axis, mut labels) = (vec!['─'; columns], vec![Line::default(); tiers]);
    for (index, (place, label)) in ticks.iter().enumerate() {
        let column = ((place * columns as f64) as usize).min(columns - 1);
        let (label, used) = plain(
            label,
            if is_categorical {
                (tiers * room).max(6) - 1
            } else {
                width
            },
        );
        let (start, line) = (
            (margin + 1 + column)
                .saturating_sub(used / 2)
                .min(width.saturating_sub(used)),
            &mut labels[index % tiers],
        );
        if line.1 == 0 || start > line.1 {
            *line = (padded(line, start) + &label, start + used);
            axis[column] = '┬';
        }
    }
    let (name, used) = plain(&panel.x.label, columns);
    let indent = margin + 1 + (columns - used) / 2;
    let rule = (
        screen.paint(
            DIM,
            &format!("{}└{}", " ".repeat(margin), String::from_iter(axis)),
        ),
        width,
    );
    [rule]
        .into_iter()
        .chain(labels)
        .chain((used > 0).then(|| (" ".repeat(indent) + &name, indent + used)))
        .collect()
}

fn key(panel: &Panel, canvas: &Canvas, width: usize, screen: &Screen) -> Vec<Line> {
    let mut entries: Vec<(char, Ink, String)> = legend(panel)
        .into_iter()
        .map(|(name, layer)| (canvas.symbol(layer), layer.ink, name.to_owned()))
        .collect();
    if let Some(heat) = panel.heat() {
        let (low, high) = if heat.correlations {
            (0.0, 1.0)
        } else {
            heat.range()
        };
        let from =
            |level: usize| format!("{}+", trimmed(low + (high - low) * level as f64 / 5.0, 3));
        entries = SHADES
            .iter()
            .enumerate()
            .map(|(level, shade)| (*shade, Ink::Series(0), from(level)))
            .collect();
        entries.insert(
            0,
            (
                ' ',
                Ink::Dark,
                format!(
                    "{}{}:",
                    if heat.correlations { "size of " } else { "" },
                    heat.label
                ),
            ),
        );
    }
    let mut lines: Vec<Line> = Vec::new();
    for (symbol, ink, name) in entries {
        let (name, used) = plain(&name, width.saturating_sub(2));
        let entry = format!("{} {name}", screen.paint(style(ink), &symbol.to_string()));
        match lines.last_mut().filter(|line| line.1 + used + 4 <= width) {
            Some(line) => *line = (format!("{}  {entry}", line.0), line.1 + used + 4),
            None => lines.push((entry, used + 2)),
        }
    }
    lines
}
