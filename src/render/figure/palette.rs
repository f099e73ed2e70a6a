//! The colours of inks and of heat maps.

use crate::report::figure::{Figure, Ink, Rgb};
use anstyle::Ansi256Color;

/// After this many series, the colours repeat.
pub const SERIES_COLOURS: usize = 7;

pub const WHITE: Rgb = Rgb([255, 255, 255]);
pub const DARK: Rgb = Rgb([34, 34, 34]);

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
/// Those 256 hold a cube of colours, with these levels of each channel, from this index on.
const CUBE_LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
const CUBE_START: u8 = 16;

/// Stops of viridis.
const SEQUENTIAL: [Rgb; 5] = [
    Rgb([68, 1, 84]),
    Rgb([59, 82, 139]),
    Rgb([33, 145, 140]),
    Rgb([94, 201, 98]),
    Rgb([253, 231, 37]),
];
/// All but white, so that a tile of it is not taken for a gap.
const PALE: Rgb = Rgb([250, 250, 250]);
const DIVERGING: [Rgb; 3] = [SERIES[1], PALE, SERIES[0]];
/// Of 255: on a darker colour, white text is the easier to read.
const DARK_LUMINANCE: f64 = 135.0;

pub struct Palette {
    /// The series that the user gave colours for.
    chosen: Vec<(usize, Rgb)>,
    /// Of a scale of colours, from low to high.
    stops: Vec<Rgb>,
    has_chosen_scale: bool,
}

impl Palette {
    /// The user's colours go to the scale if there is one, and otherwise to the series in order.
    pub fn of(figure: &Figure) -> Self {
        let mut heats = figure.panels.iter().filter_map(|panel| panel.heat());
        let is_diverging = heats.any(|heat| heat.correlations);
        let colours = figure.style.colours.as_slice();
        let (for_scale, for_series) = if figure.has_colour_scale() {
            (colours, [].as_slice())
        } else {
            ([].as_slice(), colours)
        };
        let stops = match (for_scale, is_diverging) {
            ([], true) => DIVERGING.into(),
            ([], false) => SEQUENTIAL.into(),
            (&[high], true) => vec![SERIES[6], PALE, high],
            (&[high], false) => vec![PALE, high],
            (&[low, high], true) => vec![low, PALE, high],
            (stops, _) => stops.into(),
        };
        let series = figure.series().into_iter();
        Self {
            chosen: series.zip(for_series.iter().copied()).collect(),
            stops,
            has_chosen_scale: !for_scale.is_empty(),
        }
    }

    fn chosen(&self, series: usize) -> Option<Rgb> {
        let found = self.chosen.iter().find(|(index, _)| *index == series);
        found.map(|&(_, colour)| colour)
    }

    pub fn colour(&self, ink: Ink) -> Rgb {
        match ink {
            Ink::Series(index) => self.chosen(index).unwrap_or(SERIES[index % SERIES_COLOURS]),
            Ink::Dark => DARK,
            Ink::Light => WHITE,
            Ink::Faint => Rgb([140, 140, 140]),
        }
    }

    /// Whether an earlier series has the same colour.
    pub fn repeats(&self, ink: Ink) -> bool {
        matches!(ink, Ink::Series(index) if index >= SERIES_COLOURS && self.chosen(index).is_none())
    }

    pub fn in_terminal(&self, series: usize) -> Ansi256Color {
        if self.has_chosen_scale {
            // A heat map's shades are in the first ink, and negative correlations in the second.
            return nearest_in_terminal(self.on_scale(f64::from(series == 0)));
        }
        let usual = Ansi256Color(SERIES_IN_TERMINAL[series % SERIES_COLOURS]);
        self.chosen(series).map_or(usual, nearest_in_terminal)
    }

    /// The colour at this share of the way up the scale.
    pub fn on_scale(&self, share: f64) -> Rgb {
        // A constant has no range, and takes the middle.
        let share = if share.is_nan() { 0.5 } else { share };
        let position = share.clamp(0.0, 1.0) * (self.stops.len() - 1) as f64;
        let below = (position as usize).min(self.stops.len() - 2);
        let fraction = position - below as f64;
        let from = self.stops[below].0.map(f64::from);
        let to = self.stops[below + 1].0.map(f64::from);
        let channel = |index: usize| (from[index] + fraction * (to[index] - from[index])) as u8;
        Rgb(std::array::from_fn(channel))
    }
}

fn nearest_in_terminal(colour: Rgb) -> Ansi256Color {
    let [red, green, blue] = colour.0.map(|channel| {
        let distance = |level: &u8| CUBE_LEVELS[usize::from(*level)].abs_diff(channel);
        (0..6).min_by_key(distance).unwrap_or(0)
    });
    Ansi256Color(CUBE_START + 36 * red + 6 * green + blue)
}

/// The colour for text that stands on this one.
pub fn legible_on(background: Rgb) -> Rgb {
    let [red, green, blue] = background.0.map(f64::from);
    let luminance = 0.299 * red + 0.587 * green + 0.114 * blue;
    if luminance < DARK_LUMINANCE {
        WHITE
    } else {
        DARK
    }
}

/// The choice that a series makes among shapes or symbols. Other inks take the first.
pub fn for_series<T: Copy>(choices: &[T], ink: Ink) -> T {
    match ink {
        Ink::Series(index) => choices[index % choices.len()],
        _ => choices[0],
    }
}
