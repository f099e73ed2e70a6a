//! The lines under a plot that say what its symbols stand for.

use super::canvas::ink_style;
use super::line::Line;
use super::symbols::{SHADES, Symbols};
use crate::render::figure::captions::legend;
use crate::render::screen::Screen;
use crate::report::figure::{Heat, Ink, Panel};
use crate::words::trimmed;

/// A symbol, and the space after it.
const SYMBOL_WIDTH: usize = 2;
/// Between entries.
const GAP: usize = 2;
/// Five shades are too coarse for more.
const BOUND_DIGITS: usize = 3;

struct KeyEntry {
    symbol: char,
    ink: Ink,
    name: String,
}

impl KeyEntry {
    fn draw(&self, room: usize, screen: &Screen) -> Line {
        let symbol = screen.paint(ink_style(self.ink), &self.symbol.to_string());
        let name = Line::fitted(&self.name, room.saturating_sub(SYMBOL_WIDTH));
        Line {
            text: format!("{symbol} {}", name.text),
            width: SYMBOL_WIDTH + name.width,
        }
    }
}

pub fn draw(panel: &Panel, symbols: &Symbols, width: usize, screen: &Screen) -> Vec<Line> {
    let entries = match panel.heat() {
        Some(heat) => shade_entries(heat),
        None => layer_entries(panel, symbols),
    };
    let mut lines: Vec<Line> = Vec::new();
    for entry in entries {
        let entry = entry.draw(width, screen);
        match lines.last_mut() {
            Some(line) if line.width + GAP + entry.width <= width => {
                line.append_at(line.width + GAP, &entry);
            }
            _ => lines.push(entry),
        }
    }
    lines
}

fn layer_entries(panel: &Panel, symbols: &Symbols) -> Vec<KeyEntry> {
    let mut entries = Vec::new();
    for entry in legend(panel) {
        entries.push(KeyEntry {
            symbol: symbols.of(entry.layer),
            ink: entry.layer.ink,
            name: entry.name.to_owned(),
        });
    }
    entries
}

/// A heading, and the value at which each shade begins.
fn shade_entries(heat: &Heat) -> Vec<KeyEntry> {
    let (low, high) = if heat.correlations {
        (0.0, 1.0)
    } else {
        heat.range()
    };
    let prefix = if heat.correlations { "size of " } else { "" };
    let mut entries = vec![KeyEntry {
        symbol: ' ',
        ink: Ink::Dark,
        name: format!("{prefix}{}:", heat.label),
    }];
    for (level, shade) in SHADES.into_iter().enumerate() {
        let bound = low + (high - low) * level as f64 / SHADES.len() as f64;
        entries.push(KeyEntry {
            symbol: shade,
            ink: Ink::Series(0),
            name: format!("{}+", trimmed(bound, BOUND_DIGITS)),
        });
    }
    entries
}
