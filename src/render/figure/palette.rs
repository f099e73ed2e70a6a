//! The colours of inks and of heat maps.

use crate::report::figure::{Heat, Ink};
use anstyle::Ansi256Color;
use std::fmt;

/// Displays as `#rrggbb`.
#[derive(Clone, Copy)]
pub struct Rgb([u8; 3]);

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

/// After this many series, the colours repeat.
pub const SERIES_COLOURS: usize = 7;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const SERIES: [Rgb; SERIES_COLOURS] = [
    Rgb([0, 114, 178]),
    Rgb([213, 94, 0]),
    Rgb([0, 158, 115]),
    Rgb([204, 121, 167]),
    Rgb([230, 159, 0]),
    Rgb([86, 180, 233]),
    Rgb([110, 110, 110]),
];
/// The nearest to each among a terminal's 256 colours.
const SERIES_IN_TERMINAL: [u8; SERIES_COLOURS] = [32, 166, 36, 175, 178, 74, 245];

/// Stops of viridis.
const SEQUENTIAL: [Rgb; 5] = [
    Rgb([68, 1, 84]),
    Rgb([59, 82, 139]),
    Rgb([33, 145, 140]),
    Rgb([94, 201, 98]),
    Rgb([253, 231, 37]),
];
/// From vermilion through white to blue.
const DIVERGING: [Rgb; 3] = [Rgb([213, 94, 0]), Rgb([250, 250, 250]), Rgb([0, 114, 178])];

pub fn ink_colour(ink: Ink) -> Rgb {
    match ink {
        Ink::Series(index) => SERIES[index % SERIES_COLOURS],
        Ink::Dark => Rgb([34, 34, 34]),
        Ink::Light => Rgb([255, 255, 255]),
        Ink::Faint => Rgb([140, 140, 140]),
    }
}

pub fn terminal_colour(series: usize) -> Ansi256Color {
    Ansi256Color(SERIES_IN_TERMINAL[series % SERIES_COLOURS])
}

/// The choice that a series makes among shapes or symbols. Other inks take the first.
pub fn for_series<T: Copy>(choices: &[T], ink: Ink) -> T {
    match ink {
        Ink::Series(index) => choices[index % choices.len()],
        _ => choices[0],
    }
}

/// The colour at this share of the way up a heat map's scale.
pub fn heat_colour(heat: &Heat, share: f64) -> Rgb {
    if heat.correlations {
        interpolate(&DIVERGING, share)
    } else {
        interpolate(&SEQUENTIAL, share)
    }
}

fn interpolate(stops: &[Rgb], share: f64) -> Rgb {
    let position = share.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let below = (position as usize).min(stops.len() - 2);
    let fraction = position - below as f64;
    let from = stops[below].0.map(f64::from);
    let to = stops[below + 1].0.map(f64::from);
    let channel = |index: usize| (from[index] + fraction * (to[index] - from[index])) as u8;
    Rgb(std::array::from_fn(channel))
}
