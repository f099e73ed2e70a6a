//! A figure's panels in rows and columns, with plots of one size that line up.

use super::axes::Shown;
use super::panel::{Margins, PanelLayout, Role};
use super::shapes::{Rect, Size};
use crate::render::figure::captions::{LegendEntry, common_legend, legend};
use crate::render::figure::scene::Scene;
use crate::report::figure::{Axis, Figure, LegendPlace, Panel};

/// Margins depend on the ticks, and ticks on the plot that the margins leave. They soon settle.
const PASSES: usize = 3;
/// The share of its cell that a plot is first taken to have.
const FIRST_GUESS: f64 = 0.8;
/// Around all the panels, in pixels.
const BORDER: f64 = 4.0;

pub fn arrange<'a>(scene: &'a Scene, area: Rect, columns: usize) -> Vec<PanelLayout<'a>> {
    let figure = scene.figure;
    let count = figure.panels.len();
    let rows = count.div_ceil(columns);
    let inner = Size::new(area.width - 2.0 * BORDER, area.height - 2.0 * BORDER);
    let counts = Size::new(columns as f64, rows as f64);
    let cell = inner.over(counts);
    let mut plot = cell.times(FIRST_GUESS);
    let mut layouts = Vec::new();
    let mut margins = Vec::new();
    for _ in 0..PASSES {
        plot = Size::new(plot.width.max(1.0), plot.height.max(1.0));
        let panels = figure.panels.iter().zip(&scene.frames);
        let panels = panels.zip(roles(figure, columns));
        layouts = panels
            .map(|((panel, frame), role)| PanelLayout::new(panel, frame, role, cell, plot))
            .collect();
        margins = lined_up(&layouts, columns);
        let across: f64 = margins.iter().take(columns).map(Margins::across).sum();
        let down: f64 = margins.iter().step_by(columns).map(Margins::down).sum();
        plot = Size::new(inner.width - across, inner.height - down).over(counts);
    }

    let plot = Size::new(plot.width.max(1.0), plot.height.max(1.0));
    let mut top = area.top + BORDER;
    for (layouts, margins) in layouts.chunks_mut(columns).zip(margins.chunks(columns)) {
        let mut left = area.left + BORDER;
        for (layout, margins) in layouts.iter_mut().zip(margins) {
            layout.put((left, top), *margins, plot);
            left += plot.width + margins.across();
        }
        top += plot.height + margins[0].down();
    }
    layouts
}

/// Each panel gets the widest side margins of its column, and the tallest of its row.
fn lined_up(layouts: &[PanelLayout], columns: usize) -> Vec<Margins> {
    let own: Vec<Margins> = layouts.iter().map(PanelLayout::margins).collect();
    let mut shared = own.clone();
    for (index, margins) in shared.iter_mut().enumerate() {
        for other in own.iter().skip(index % columns).step_by(columns) {
            margins.left = margins.left.max(other.left);
            margins.right = margins.right.max(other.right);
        }
        for other in own.iter().skip(index - index % columns).take(columns) {
            margins.above = margins.above.max(other.above);
            margins.below = margins.below.max(other.below);
        }
    }
    shared
}

/// What all panels have in common is written only along the outside.
fn roles(figure: &Figure, columns: usize) -> Vec<Role<'_>> {
    let panels = &figure.panels;
    let is_in_matrix = figure.matrix.is_some();
    let is_alike = |axis: fn(&Panel) -> &Axis| {
        let mut pairs = panels.windows(2).map(|pair| [&pair[0], &pair[1]].map(axis));
        pairs.all(|[a, b]| a.label == b.label && a.scale == b.scale)
    };
    let is_one_x = figure.shares_x && is_alike(|panel| &panel.x);
    let is_one_y = figure.shares_y && is_alike(|panel| &panel.y);
    let mut roles = Vec::new();
    for (index, entries) in own_legends(figure).into_iter().enumerate() {
        let is_lowest = index + columns >= panels.len();
        let is_leftmost = index % columns == 0;
        let shown = |is_outer: bool, is_one: bool, otherwise: Shown| match is_outer {
            false if is_in_matrix => Shown::Nothing,
            false if is_one => otherwise,
            _ => Shown::TicksAndName,
        };
        roles.push(Role {
            x: shown(is_lowest, is_one_x, Shown::Ticks),
            y: shown(is_leftmost, is_one_y, Shown::Nothing),
            entries,
            legend: figure.style.legend,
            is_in_matrix,
            has_colour_bar: !(figure.shares_x && figure.shares_y) || index + 1 == columns,
        });
    }
    roles
}

/// A common legend stands outside the panels, unless it is wanted in a corner: then in the first.
fn own_legends(figure: &Figure) -> Vec<Vec<LegendEntry<'_>>> {
    let Some(common) = common_legend(figure) else {
        return figure.panels.iter().map(legend).collect();
    };
    let mut legends = vec![Vec::new(); figure.panels.len()];
    if matches!(figure.style.legend, Some(LegendPlace::Corner { .. })) {
        legends[0] = common;
    }
    legends
}
