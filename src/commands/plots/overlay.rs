//! Making one panel of several.

use crate::error::Result;
use crate::report::figure::{Panel, Scale};

/// Each set has a panel for each facet. The result is one such set.
pub fn overlaid(sets: Vec<Vec<Panel>>) -> Result<Vec<Vec<Panel>>> {
    let facets = sets.first().map_or(0, Vec::len);
    if sets.iter().any(|set| set.len() != facets) {
        refuse!("these have different facets, so they cannot be overlaid"; "leave out overlay=");
    }
    if sets.len() < 2 {
        return Ok(sets);
    }
    let mut sets: Vec<_> = sets.into_iter().map(Vec::into_iter).collect();
    let of_next_facet = |_| merged(sets.iter_mut().flat_map(Iterator::next).collect());
    Ok(vec![(0..facets).map(of_next_facet).collect::<Result<_>>()?])
}

/// Each panel becomes a series of one, named by whichever of its axes tells it from the others.
fn merged(panels: Vec<Panel>) -> Result<Panel> {
    if panels.iter().any(shows_groups) {
        refuse!("panels of groups or boxes cannot be overlaid";
            "leave out overlay=, or plot one column with by=");
    }
    let first = &panels[0];
    let shares_x = panels.iter().all(|panel| panel.x.label == first.x.label);
    let mut merged = Panel::new(first.x.clone(), first.y.clone()).titled(&first.title);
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
    Ok(merged)
}

pub fn has_categories_along_x(panel: &Panel) -> bool {
    matches!(panel.x.scale, Scale::Categories(_))
}

fn shows_groups(panel: &Panel) -> bool {
    has_categories_along_x(panel) || panel.layers.iter().any(|layer| layer.name.is_some())
}
