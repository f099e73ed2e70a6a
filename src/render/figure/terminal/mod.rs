//! A figure in a terminal's window, which it never outgrows.

mod axes;
mod canvas;
mod grid;
mod heat;
mod key;
mod labels;
mod line;
mod marks;
mod matrix;
mod panel;
mod symbols;
mod window;

use super::scene::Scene;
use crate::render::screen::{BOLD, DIM, Screen};
use crate::report::figure::{Figure, LegendPlace, Length, Style};
use crate::words::listed;
use line::{Brush, Line, side_by_side, wrapped};
use window::{Cells, Omitted, Window};

/// Any wider, and a plot of so few rows would be a flat strip.
const WIDEST_FIGURE: usize = 130;
/// The window's lines that go to the statement, an empty line and the next prompt.
const LINES_AROUND_FIGURE: usize = 3;
/// No figure is smaller, whatever the window or the size that was asked for.
const SMALLEST: Window = Window {
    width: 16,
    lines: 7,
};
const SMALLEST_PART: Window = Window {
    width: 18,
    lines: 7,
};
/// The pixels that a cell stands for, so that the usual image's width is the usual terminal's.
const CELL_WIDTH: f64 = 10.0;
const CELL_HEIGHT: f64 = 20.0;
/// A title may take a line in this many, and the notes one in this many.
const LINES_PER_TITLE_LINE: usize = 9;
const LINES_PER_NOTE_LINE: usize = 4;

pub fn render(figure: &Figure, screen: &Screen) -> Vec<String> {
    let scene = Scene::of(figure);
    let window = window(&figure.style, screen);
    let mut remarks = Vec::new();
    // Remarks take lines from the figure, which may then leave out more.
    loop {
        let mut omitted = Omitted::default();
        let mut lines = block(&scene, window.less(remarks.len()), screen, &mut omitted);
        let sentences = [omitted.sentence(), idle_options(figure, screen)];
        let text = Vec::from_iter(sentences.into_iter().flatten()).join(" ");
        let room = remarks.len();
        remarks = wrapped(&text, screen.width, window.lines / LINES_PER_NOTE_LINE);
        if remarks.len() <= room {
            lines.extend(remarks.into_iter().map(|line| line.painted(DIM, screen)));
            return lines.iter().map(|it| it.text.trim_end().into()).collect();
        }
    }
}

fn window(style: &Style, screen: &Screen) -> Window {
    let cells = |length: Length, cell: f64| (length.pixels() / cell).round() as usize;
    let width = style
        .width
        .map_or(WIDEST_FIGURE, |it| cells(it, CELL_WIDTH));
    let lines = style.height.map_or(usize::MAX, |it| cells(it, CELL_HEIGHT));
    let free_lines = screen.height.saturating_sub(LINES_AROUND_FIGURE);
    Window {
        width: width.min(screen.width).max(SMALLEST.width),
        lines: lines.min(free_lines).max(SMALLEST.lines),
    }
}

/// Says which options were given that this screen cannot show.
fn idle_options(figure: &Figure, screen: &Screen) -> Option<String> {
    let mut options = Vec::new();
    if has(figure, |style| style.font_size.is_some()) {
        options.push("font_size=");
    }
    if !screen.colour && has(figure, |style| !style.colours.is_empty()) {
        options.push("colors=");
    }
    if has(figure, |style| {
        matches!(style.legend, Some(LegendPlace::Left | LegendPlace::Right))
    }) {
        options.push("the legend's side");
    }
    (!options.is_empty()).then(|| format!("Only a file or a report can show {}.", listed(&options)))
}

fn has(figure: &Figure, is_given: fn(&Style) -> bool) -> bool {
    is_given(&figure.style) || figure.parts.iter().any(|part| has(part, is_given))
}

/// A figure or a part of one, with its title and notes.
fn block(scene: &Scene, window: Window, screen: &Screen, omitted: &mut Omitted) -> Vec<Line> {
    let figure = scene.figure;
    let title_lines = (window.lines / LINES_PER_TITLE_LINE).max(1);
    let title = wrapped(&figure.title, window.width, title_lines);
    let note_lines = window.lines / LINES_PER_NOTE_LINE;
    let notes = wrapped(&figure.notes.join(" "), window.width, note_lines);
    let window = window.less(title.len() + notes.len());
    let brush = Brush {
        screen,
        palette: &scene.palette,
    };
    let mut body = match figure.matrix {
        Some(size) => matrix::draw(scene, size, window, brush, omitted),
        None if figure.parts.is_empty() => grid::draw(scene, window, brush, omitted),
        None => parts(scene, window, screen, omitted),
    };
    // Only in a window of a handful of lines is there too much.
    body.truncate(window.lines);
    let title = title.into_iter().map(|line| line.painted(BOLD, screen));
    title.chain(body).chain(notes).collect()
}

fn parts(scene: &Scene, window: Window, screen: &Screen, omitted: &mut Omitted) -> Vec<Line> {
    let cells = Cells::of(
        window,
        scene.parts.len(),
        scene.figure.columns,
        SMALLEST_PART,
    );
    omitted.figures += scene.parts.len() - cells.count;
    let mut lines = Vec::new();
    for row in scene.parts[..cells.count].chunks(cells.per_row) {
        let blocks = row
            .iter()
            .map(|part| block(part, cells.size, screen, omitted));
        lines.extend(side_by_side(&blocks.collect::<Vec<_>>(), cells.pitch()));
    }
    lines
}
