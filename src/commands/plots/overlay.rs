//! Making one panel of several.

use crate::error::Result;
use crate::report::figure::{Ink, Panel, Scale};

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

/// Each panel becomes a series of one, named by whichever of its axes tell it from the others.
fn merged(panels: Vec<Panel>) -> Result<Panel> {
    if panels.iter().any(shows_groups) {
        refuse!("panels of groups or boxes cannot be overlaid";
            "leave out overlay=, or plot one column with by=");
    }
    let first = &panels[0];
    if panels
        .iter()
        .any(|it| it.x.scale != first.x.scale || it.y.scale != first.y.scale)
    {
        refuse!("these have different kinds of axes, such as dates and numbers, so they cannot be overlaid";
            "leave out overlay=");
    }
    let shares_x = panels.iter().all(|panel| panel.x.label == first.x.label);
    let shares_y = panels.iter().all(|panel| panel.y.label == first.y.label);
    let mut merged = Panel::new(first.x.clone(), first.y.clone()).titled(&first.title);
    for (axis, is_shared) in [(&mut merged.x, shares_x), (&mut merged.y, shares_y)] {
        if !is_shared {
            axis.label = "value".into();
        }
    }
    for (series, mut panel) in panels.into_iter().enumerate() {
        let name = match (shares_x, shares_y) {
            (true, _) => panel.y.label,
            (false, true) => panel.x.label,
            (false, false) => format!("{} ~ {}", panel.y.label, panel.x.label),
        };
        for layer in &mut panel.layers {
            layer.ink = Ink::Series(series);
        }
        let last = panel.layers.pop().map(|layer| layer.named(name));
        merged.layers.extend(panel.layers.into_iter().chain(last));
    }
    Ok(merged)
}

pub fn has_categories_along_x(panel: &Panel) -> bool {
    matches!(panel.x.scale, Scale::Categories(_))
}

fn shows_groups(panel: &Panel) -> bool {
    has_categories_along_x(panel) || panel.layers.iter().any(|layer| layer.name.is_some())
}
