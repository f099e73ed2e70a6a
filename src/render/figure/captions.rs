//! The words in a figure that every renderer chooses alike.

use crate::report::figure::{Layer, Panel};
use std::ops::Range;

/// Correlations that round to 1 at two decimals, but not at three.
const NEARLY_ONE: Range<f64> = 0.995..0.9995;

pub struct LegendEntry<'a> {
    pub name: &'a str,
    pub layer: &'a Layer,
}

/// The named layers, each name once.
pub fn legend(panel: &Panel) -> Vec<LegendEntry<'_>> {
    let mut entries: Vec<LegendEntry> = Vec::new();
    for layer in &panel.layers {
        if let Some(name) = &layer.name
            && entries.iter().all(|entry| entry.name != name)
        {
            entries.push(LegendEntry { name, layer });
        }
    }
    entries
}

/// To two decimals, or three where two would round a correlation up to 1.
pub fn correlation_text(value: f64) -> String {
    if NEARLY_ONE.contains(&value.abs()) {
        return format!("{value:.3}");
    }
    // Adding zero turns −0 into 0.
    let rounded = (value * 100.0).round() / 100.0 + 0.0;
    format!("{rounded:.2}")
}
