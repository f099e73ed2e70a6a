//! A figure, described once in data coordinates and drawn by each renderer in its own way.

mod marks;
mod panel;
mod style;

pub use marks::{Heat, Ink, Layer, Mark, Point, zipped};
pub use panel::{Axis, Panel, Scale};
pub use style::{LegendPlace, Length, PIXELS_PER_INCH, POINTS_PER_INCH, Rgb, Style};

use std::collections::BTreeSet;

/// A round step may be this share of the one asked for, which gives up to a quarter more steps.
const SMALLEST_STEP_SHARE: f64 = 0.8;

#[derive(Clone, Debug, Default)]
pub struct Figure {
    pub title: String,
    pub panels: Vec<Panel>,
    /// Whole figures set side by side, in place of panels.
    pub parts: Vec<Figure>,
    /// Panels to a row, where the figure is a matrix.
    pub matrix: Option<usize>,
    /// Panels or parts to a row; otherwise the renderer chooses.
    pub columns: Option<usize>,
    /// Whether all panels have the same range of x, and of y. With both, they share a scale of
    /// colours too.
    pub shares_x: bool,
    pub shares_y: bool,
    /// Sentences under the figure.
    pub notes: Vec<String>,
    pub style: Style,
}

impl Figure {
    pub fn new(title: impl Into<String>, panels: Vec<Panel>) -> Self {
        Self {
            title: title.into(),
            panels,
            ..Self::default()
        }
    }

    /// The positions in the palette that its own panels use, in order.
    pub fn series(&self) -> Vec<usize> {
        let series = self.layers().filter_map(|layer| match layer.ink {
            Ink::Series(index) => Some(index),
            _ => None,
        });
        Vec::from_iter(series.collect::<BTreeSet<_>>())
    }

    pub fn has_colour_scale(&self) -> bool {
        self.layers()
            .any(|layer| matches!(layer.mark, Mark::Heat(_) | Mark::Mesh(_)))
    }

    /// Those of its own panels, and not of its parts.
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.panels.iter().flat_map(|panel| &panel.layers)
    }

    pub fn noted(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn sharing_x(self) -> Self {
        Self {
            shares_x: true,
            ..self
        }
    }

    pub fn sharing_y(self) -> Self {
        Self {
            shares_y: true,
            ..self
        }
    }
}

/// 1, 2 or 5 times a power of ten, giving at most about `count` steps.
pub fn round_step(span: f64, count: usize) -> f64 {
    let rough = span / count.max(1) as f64;
    let power = 10f64.powf(rough.log10().floor());
    let factor = [1.0, 2.0, 5.0]
        .into_iter()
        .find(|factor| factor * power >= rough * SMALLEST_STEP_SHARE)
        .unwrap_or(10.0);
    power * factor
}
