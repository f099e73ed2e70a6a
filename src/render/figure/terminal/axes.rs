//! The x axis under a plot, with labels that do not touch.

use super::line::Line;
use crate::render::figure::geometry::Raster;
use crate::render::figure::ruler::{Ruler, Tick};
use crate::render::screen::{DIM, Screen};
use unicode_width::UnicodeWidthStr;

/// Ticks are this far apart, which leaves their labels clear of each other.
const COLUMNS_PER_TICK: usize = 10;
const FEWEST_TICKS: usize = 3;
/// A category's name keeps this many cells, even if its neighbours must then be left out.
const SHORTEST_NAME: usize = 5;

/// From left to right: the margin, one column for the y axis, and the plot's columns.
pub struct XAxis {
    margin: usize,
    columns: usize,
    ticks: Vec<Tick>,
    is_categorical: bool,
}

impl XAxis {
    pub fn new(ruler: &Ruler, is_categorical: bool, margin: usize, columns: usize) -> Self {
        Self {
            margin,
            columns,
            ticks: ruler.ticks((columns / COLUMNS_PER_TICK).max(FEWEST_TICKS)),
            is_categorical,
        }
    }

    fn spacing(&self) -> usize {
        self.columns / self.ticks.len().max(1)
    }

    /// Names that would touch take turns on two lines.
    pub fn tier_count(&self) -> usize {
        let would_touch = |tick: &Tick| tick.label.width() >= self.spacing();
        1 + usize::from(self.is_categorical && self.ticks.iter().any(would_touch))
    }

    /// The axis and its tiers of labels, of which the first stands in the axis if it is compact;
    /// and how many categories' names are left out.
    pub fn draw(&self, is_compact: bool, screen: &Screen) -> (Vec<Line>, usize) {
        let left = self.margin + 1;
        let width = left + self.columns;
        let tier_count = self.tier_count();
        let room = if self.is_categorical {
            (tier_count * self.spacing())
                .saturating_sub(1)
                .max(SHORTEST_NAME)
        } else {
            self.columns
        };
        let raster = Raster {
            columns: self.columns,
            rows: 1,
        };
        let rule = |length: usize| Line::fitted(&"─".repeat(length), length).painted(DIM, screen);
        let corner = Line::fitted("└", 1).painted(DIM, screen);
        let mut axis = corner.indented(self.margin);
        let mut tiers = vec![Line::default(); tier_count];
        let mut left_out = 0;
        for (index, tick) in self.ticks.iter().enumerate() {
            let column = left + raster.column_of(tick.place);
            let label = Line::fitted(&tick.label, room.min(self.columns));
            let first = if is_compact { left } else { 0 };
            let start = column
                .saturating_sub(label.width / 2)
                .clamp(first, width - label.width);
            let is_in_axis = is_compact && index % tier_count == 0;
            let tier = &mut tiers[index % tier_count];
            if tier.width > 0 && start <= tier.width {
                left_out += usize::from(self.is_categorical);
                continue;
            }
            tier.append_at(start, &label);
            let (at, mark) = if is_in_axis {
                (start, label)
            } else {
                (column, Line::fitted("┬", 1).painted(DIM, screen))
            };
            if is_in_axis || (!is_compact && at >= axis.width) {
                axis.append_at(0, &rule(at - axis.width));
                axis.append_at(0, &mark);
            }
        }
        axis.append_at(0, &rule(width - axis.width));
        let tiers = tiers.into_iter().skip(usize::from(is_compact));
        ([axis].into_iter().chain(tiers).collect(), left_out)
    }
}
