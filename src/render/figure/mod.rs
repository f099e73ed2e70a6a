//! One figure, drawn in the terminal, as SVG and as PNG.

mod canvas;
mod marks;
pub mod png;
mod ruler;
pub mod svg;
pub mod terminal;

use crate::report::figure::{Ink, Layer, Panel, Point};

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const PALETTE: [[u8; 3]; 7] = [
    [0, 114, 178],
    [213, 94, 0],
    [0, 158, 115],
    [204, 121, 167],
    [230, 159, 0],
    [86, 180, 233],
    [110, 110, 110],
];
/// Stops of viridis, and of a scale from vermilion through white to blue.
const SEQUENTIAL: [[u8; 3]; 5] = [
    [68, 1, 84],
    [59, 82, 139],
    [33, 145, 140],
    [94, 201, 98],
    [253, 231, 37],
];
const DIVERGING: [[u8; 3]; 3] = [[213, 94, 0], [250, 250, 250], [0, 114, 178]];

fn colour(ink: Ink) -> [u8; 3] {
    match ink {
        Ink::Series(index) => PALETTE[index % PALETTE.len()],
        Ink::Dark => [34, 34, 34],
        Ink::Light => [255, 255, 255],
        Ink::Faint => [140, 140, 140],
    }
}

fn blend(stops: &[[u8; 3]], share: f64) -> [u8; 3] {
    let place = share.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let below = (place as usize).min(stops.len() - 2);
    std::array::from_fn(|channel| {
        (f64::from(stops[below][channel])
            + (place - below as f64)
                * (f64::from(stops[below + 1][channel]) - f64::from(stops[below][channel])))
            as u8
    })
}

/// To two decimals, or three where two would round a correlation up to 1.
fn correlation_text(value: f64) -> String {
    if (0.995..0.9995).contains(&value.abs()) {
        format!("{value:.3}")
    } else {
        format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0)
    }
}

/// The named layers, each name once.
fn legend(panel: &Panel) -> Vec<(&str, &Layer)> {
    let mut entries: Vec<(&str, &Layer)> = Vec::new();
    for (name, layer) in panel
        .layers
        .iter()
        .filter_map(|layer| Some((layer.name.as_deref()?, layer)))
    {
        entries.extend((!entries.iter().any(|(known, _)| *known == name)).then_some((name, layer)));
    }
    entries
}

/// The part of a segment inside the unit square, by Liang and Barsky's method.
fn clipped(from: Point, to: Point) -> Option<(Point, Point)> {
    let (mut enter, mut leave) = (0.0f64, 1.0f64);
    for (start, step) in [(from.0, to.0 - from.0), (from.1, to.1 - from.1)] {
        if !(start + step).is_finite() || (step == 0.0 && !(0.0..=1.0).contains(&start)) {
            return None;
        }
        if step != 0.0 {
            let (a, b) = (-start / step, (1.0 - start) / step);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
    }
    let at = |share: f64| {
        (
            (from.0 + share * (to.0 - from.0)).clamp(0.0, 1.0),
            (from.1 + share * (to.1 - from.1)).clamp(0.0, 1.0),
        )
    };
    (enter <= leave).then(|| {
        (
            if enter == 0.0 { from } else { at(enter) },
            if leave == 1.0 { to } else { at(leave) },
        )
    })
}

fn is_inside((x, y): &Point) -> bool {
    (0.0..=1.0).contains(x) && (0.0..=1.0).contains(y)
}
