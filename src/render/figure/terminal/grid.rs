//! A figure's panels in rows, with what they have in common written once.

use super::key::Key;
use super::line::{Brush, Line, side_by_side};
use super::panel::{Names, PanelLayout, both_names};
use super::symbols::Symbols;
use super::window::{Cells, Omitted, Window};
use crate::render::figure::scene::Scene;
use crate::report::figure::{Figure, LegendPlace};

const SMALLEST_PANEL: Window = Window {
    width: 14,
    lines: 6,
};
/// Any wider, and a plot of so few rows would be a flat strip, unless that width was asked for.
const WIDEST_PANEL: usize = 100;
/// These keep a plot in proportion to its width, unless a height was asked for.
const MOST_ROWS_ALONE: usize = 17;
const MOST_ROWS_SIDE_BY_SIDE: usize = 13;
/// A key may take a line in this many.
const LINES_PER_KEY_LINE: usize = 5;
/// About this share of a panel's cells is its plot.
const SHARE_FOR_PLOT: f64 = 0.7;

pub fn draw(scene: &Scene, window: Window, brush: Brush, omitted: &mut Omitted) -> Vec<Line> {
    let figure = scene.figure;
    let cells_in = |window| Cells::of(window, figure.panels.len(), figure.columns, SMALLEST_PANEL);
    let size = cells_in(window).size;
    let plot_cells = SHARE_FOR_PLOT * (size.width * size.lines.min(MOST_ROWS_ALONE)) as f64;
    let symbols = figure.panels.iter();
    let symbols: Vec<_> = symbols
        .map(|it| Symbols::new(it, plot_cells as usize))
        .collect();
    let (common_key, own_keys) = keys(scene, &symbols);
    let draw_key = |key: &Key, window: Window| {
        key.draw(
            window.width,
            (window.lines / LINES_PER_KEY_LINE).max(1),
            brush,
        )
    };
    let common_key = draw_key(&common_key, window);
    let common_names = common_names(figure, window.width);

    let mut cells = cells_in(window.less(common_key.len() + common_names.len()));
    if figure.style.width.is_none() {
        cells.size.width = cells.size.width.min(WIDEST_PANEL);
    }
    omitted.panels += figure.panels.len().saturating_sub(cells.count);
    let names = Names::of(figure, cells.size, !common_names.is_empty());
    let mut panels = Vec::new();
    for (index, panel) in figure.panels.iter().enumerate().take(cells.count) {
        let key = own_keys.get(index).map(|key| draw_key(key, cells.size));
        let frame = &scene.frames[index];
        let layout = PanelLayout::new(panel, frame, &symbols[index], cells.size, names, brush);
        panels.push((layout, key.unwrap_or_default()));
    }

    let mut body = Vec::new();
    for row in panels.chunks(cells.per_row) {
        let around = row.iter().map(|(it, key)| it.lines_around() + key.len());
        let free = cells.size.lines.saturating_sub(around.max().unwrap_or(0));
        let mut blocks = Vec::new();
        for (layout, key) in row {
            let lines = layout.draw(free.max(1), usual_rows(figure, &cells), omitted);
            blocks.push(with_key(figure, lines, key.clone()));
        }
        body.extend(side_by_side(&blocks, cells.pitch()));
    }
    body.extend(common_names);
    let mut lines = with_key(figure, body, common_key);
    if lines.len() < window.lines && !figure.title.is_empty() && window.width > WIDEST_PANEL / 2 {
        lines.insert(0, Line::default());
    }
    lines
}

/// The key that all panels share, or else one for each.
fn keys(scene: &Scene, symbols: &[Symbols]) -> (Key, Vec<Key>) {
    if scene.figure.style.legend == Some(LegendPlace::Hidden) {
        return Default::default();
    }
    let panels = scene.figure.panels.iter().zip(&scene.frames).zip(symbols);
    let own = panels.map(|((panel, frame), symbols)| Key::of(panel, frame, symbols));
    let own: Vec<Key> = own.collect();
    match Key::common(&own) {
        Some(common) => (common, Vec::new()),
        None => (Key::default(), own),
    }
}

fn with_key(figure: &Figure, lines: Vec<Line>, key: Vec<Line>) -> Vec<Line> {
    match figure.style.legend {
        Some(LegendPlace::Top | LegendPlace::Corner { is_top: true, .. }) => [key, lines].concat(),
        _ => [lines, key].concat(),
    }
}

/// A line for the axes' names, where several panels have the same.
fn common_names(figure: &Figure, width: usize) -> Vec<Line> {
    let [first, others @ ..] = figure.panels.as_slice() else {
        return Vec::new();
    };
    let mut labels = others.iter().map(|panel| (&panel.x.label, &panel.y.label));
    let are_same = !others.is_empty() && labels.all(|it| it == (&first.x.label, &first.y.label));
    Vec::from_iter(both_names(first, width).filter(|_| are_same))
}

fn usual_rows(figure: &Figure, cells: &Cells) -> usize {
    match cells.per_row {
        _ if figure.style.height.is_some() => cells.size.lines,
        1 => MOST_ROWS_ALONE,
        _ => MOST_ROWS_SIDE_BY_SIDE,
    }
}
