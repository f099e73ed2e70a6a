//! The lines by a plot that say what its symbols stand for.

use super::line::{Brush, Line};
use super::symbols::{SHADES, Symbols};
use crate::render::figure::captions::legend;
use crate::render::figure::frame::Frame;
use crate::report::figure::{Heat, Ink, Panel};
use crate::words::trimmed;

/// A symbol, and the space after it.
const SYMBOL_WIDTH: usize = 2;
/// Between entries.
const GAP: usize = 2;
/// Five shades are too coarse for more.
const BOUND_DIGITS: usize = 3;

#[derive(Clone, PartialEq)]
struct KeyEntry {
    symbol: char,
    ink: Ink,
    name: String,
}

impl KeyEntry {
    fn draw(&self, room: usize, brush: Brush) -> Line {
        let symbol = brush.paint(self.ink, &self.symbol.to_string());
        let name = Line::fitted(&self.name, room.saturating_sub(SYMBOL_WIDTH));
        Line {
            text: format!("{symbol} {}", name.text),
            width: SYMBOL_WIDTH + name.width,
        }
    }
}

#[derive(Default)]
pub struct Key(Vec<KeyEntry>);

impl Key {
    pub fn of(panel: &Panel, frame: &Frame, symbols: &Symbols) -> Self {
        let mut entries = panel
            .heat()
            .map_or(Vec::new(), |it| shade_entries(it, frame));
        for entry in legend(panel) {
            let layers = [entry.layer].into_iter().chain(entry.points);
            for layer in layers.filter(|layer| symbols.is_drawn(layer)) {
                entries.push(KeyEntry {
                    symbol: symbols.of(layer),
                    ink: layer.ink,
                    name: entry.name.to_owned(),
                });
            }
        }
        Self(entries)
    }

    /// One key for several panels, unless a symbol stands for different things in two of them.
    pub fn common(keys: &[Self]) -> Option<Self> {
        let mut common: Vec<KeyEntry> = Vec::new();
        for Self(entries) in keys {
            let earlier = common.len();
            for entry in entries {
                if !common.contains(entry) {
                    if common[..earlier].iter().any(|it| it.symbol == entry.symbol) {
                        return None;
                    }
                    common.push(entry.clone());
                }
            }
        }
        Some(Self(common))
    }

    /// If it takes too many lines, the last says how many entries are left out.
    pub fn draw(&self, width: usize, most_lines: usize, brush: Brush) -> Vec<Line> {
        let entries: Vec<Line> = self.0.iter().map(|it| it.draw(width, brush)).collect();
        let mut lines = flowed(&entries, width);
        let mut kept = entries.len();
        while lines.len() > most_lines && kept > 0 {
            kept -= 1;
            let rest = Line::fitted(&format!("… {} more", entries.len() - kept), width);
            lines = flowed(entries[..kept].iter().chain([&rest]), width);
        }
        lines
    }
}

fn flowed<'a>(entries: impl IntoIterator<Item = &'a Line>, width: usize) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for entry in entries {
        match lines.last_mut() {
            Some(line) if line.width + GAP + entry.width <= width => {
                line.append_at(line.width + GAP, entry);
            }
            _ => lines.push(entry.clone()),
        }
    }
    lines
}

/// A heading, and the value at which each shade begins.
fn shade_entries(heat: &Heat, frame: &Frame) -> Vec<KeyEntry> {
    let (low, high) = if heat.correlations {
        (0.0, 1.0)
    } else {
        frame.colours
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
    if heat.correlations && heat.values.iter().any(|&value| value < 0.0) {
        entries.push(KeyEntry {
            symbol: '-',
            ink: Ink::Dark,
            name: "negative".into(),
        });
    }
    entries
}
