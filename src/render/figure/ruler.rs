//! An axis with its range settled.

use super::ticks::{END_TOLERANCE, round_values};
use crate::report::figure::{Axis, Scale};

/// Data whose range is this small beside their size are constant but for rounding error.
const CONSTANT_TOLERANCE: f64 = 1e-12;
/// An axis reaches this share of a constant's size to either side of it, and at least one unit.
const REACH_AROUND_CONSTANT: f64 = 0.1;
/// It takes three ticks to show whether a scale is even.
const FEWEST_TICKS: usize = 3;
/// How often to ask for one more tick before making do, lest the labels crowd.
const TICK_ATTEMPTS: usize = 4;
/// On a logarithmic axis: so far off that a bar, band or line to it runs straight to the edge.
const PLACE_OF_ZERO: f64 = -1e4;

/// The shares of the data's range that are added at its two ends.
#[derive(Clone, Copy)]
pub struct Padding {
    pub low: f64,
    pub high: f64,
}

impl Padding {
    pub const NONE: Self = Self {
        low: 0.0,
        high: 0.0,
    };
}

pub struct Tick {
    /// From 0 at the low end to 1 at the high end.
    pub place: f64,
    pub label: String,
}

#[derive(Clone)]
pub struct Ruler {
    scale: Scale,
    /// The ends are logarithms on a logarithmic scale.
    low: f64,
    high: f64,
}

impl Ruler {
    /// `extent` is the least and the greatest value to be shown.
    pub fn new(axis: &Axis, extent: (f64, f64), padding: Padding) -> Self {
        let (low, high) = given_ends(axis).unwrap_or_else(|| ends(&axis.scale, extent, padding));
        Self {
            scale: axis.scale.clone(),
            low,
            high,
        }
    }

    pub fn span(&self) -> f64 {
        self.high - self.low
    }

    /// The middle stays where it is.
    pub fn set_span(&mut self, span: f64) {
        let middle = self.low.midpoint(self.high);
        self.low = middle - span / 2.0;
        self.high = middle + span / 2.0;
    }

    /// The high end stays where it is.
    pub fn keep_top(&mut self, span: f64) {
        self.low = self.high - span;
    }

    /// From 0 at the low end to 1 at the high end.
    pub fn place(&self, value: f64) -> f64 {
        if self.scale == Scale::Log && value <= 0.0 {
            return PLACE_OF_ZERO;
        }
        (transformed(&self.scale, value) - self.low) / self.span()
    }

    /// About `count` of them, and if possible three.
    pub fn ticks(&self, count: usize) -> Vec<Tick> {
        (count..count + TICK_ATTEMPTS)
            .map(|count| self.ticks_in_view(count))
            .find(|ticks| ticks.len() >= FEWEST_TICKS)
            .unwrap_or_else(|| self.ticks_in_view(count))
    }

    fn ticks_in_view(&self, count: usize) -> Vec<Tick> {
        let mut ticks = Vec::new();
        for round in round_values(&self.scale, self.low, self.high, count) {
            let place = self.place(round.value);
            if (-END_TOLERANCE..=1.0 + END_TOLERANCE).contains(&place) {
                let label = round.label;
                ticks.push(Tick { place, label });
            }
        }
        ticks
    }
}

fn transformed(scale: &Scale, value: f64) -> f64 {
    match scale {
        Scale::Log => value.log10(),
        _ => value,
    }
}

/// The axis's own limits, if it has some that can be drawn.
fn given_ends(axis: &Axis) -> Option<(f64, f64)> {
    let (low, high) = axis.limits?;
    let low = transformed(&axis.scale, low);
    let high = transformed(&axis.scale, high);
    (high - low).is_normal().then_some((low, high))
}

fn ends(scale: &Scale, (least, greatest): (f64, f64), padding: Padding) -> (f64, f64) {
    if let Scale::Categories(names) = scale {
        return (-0.5, names.len().max(1) as f64 - 0.5);
    }
    let low = transformed(scale, least);
    let high = transformed(scale, greatest);
    let span = high - low;
    if !span.is_finite() {
        return (0.0, 1.0);
    }
    if span <= CONSTANT_TOLERANCE * high.abs() {
        let reach = match scale {
            Scale::Dates => 1.0,
            _ => (REACH_AROUND_CONSTANT * low.abs()).max(1.0),
        };
        return (low - reach, high + reach);
    }
    (low - padding.low * span, high + padding.high * span)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, low: f64, high: f64) -> Vec<String> {
        Ruler::new(&Axis::new("", scale), (low, high), Padding::NONE)
            .ticks(5)
            .into_iter()
            .map(|tick| tick.label)
            .collect()
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(
            labels(Scale::Linear, -0.13, 0.31),
            ["-0.1", "0", "0.1", "0.2", "0.3"]
        );
        assert_eq!(
            labels(Scale::Linear, 2019.0, 2021.0),
            ["2019", "2019.5", "2020", "2020.5", "2021"]
        );
        assert_eq!(labels(Scale::Whole, 0.0, 2.0), ["0", "1", "2"]);
        assert_eq!(
            labels(Scale::Log, 0.05, 2e3),
            ["0.1", "1", "10", "100", "1000"]
        );
        assert_eq!(
            labels(Scale::Dates, 19723.0, 19850.0),
            ["2024-01", "2024-02", "2024-03", "2024-04", "2024-05"]
        );
    }
}
