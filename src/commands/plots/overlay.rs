//! How many panels a figure holds, and making one of several.

use crate::error::Result;
use crate::figures::MOST_PANELS;
use crate::report::figure::{Panel, Scale};

pub fn check_panel_count(count: usize) -> Result<()> {
    if !(1..=MOST_PANELS).contains(&count) {
        refuse!("that would be {count} panels, and a figure holds from 1 to {MOST_PANELS}";
            "name the columns to show");
    }
    Ok(())
}

/// Each panel becomes a series of one, named by whichever of its axes tells it from the others.
pub fn overlaid(panels: Vec<Panel>) -> Result<Vec<Panel>> {
    if panels.len() < 2 {
        return Ok(panels);
    }
    if panels.iter().any(shows_groups) {
        refuse!("panels of groups or boxes cannot be overlaid";
            "leave out overlay=, or plot one column with by=");
    }
    let first = &panels[0];
    let shares_x = panels.iter().all(|panel| panel.x.label == first.x.label);
    let mut merged = Panel::new(first.x.clone(), first.y.clone());
    let mixed_axis = if shares_x {
        &mut merged.y
    } else {
        &mut merged.x
    };
    mixed_axis.label = "value".into();
    for (series, panel) in panels.into_iter().enumerate() {
        let distinct_axis = if shares_x { panel.y } else { panel.x };
        let last = panel.layers.len().saturating_sub(1);
        for (index, layer) in panel.layers.into_iter().enumerate() {
            let name = if index == last {
                &distinct_axis.label
            } else {
                ""
            };
            merged.layers.push(layer.mark.series(series).named(name));
        }
    }
    Ok(vec![merged])
}

pub fn has_categories_along_x(panel: &Panel) -> bool {
    matches!(panel.x.scale, Scale::Categories(_))
}

fn shows_groups(panel: &Panel) -> bool {
    has_categories_along_x(panel) || panel.layers.iter().any(|layer| layer.name.is_some())
}
