//! The cells that a figure may take, how they are shared out, and what finds no place in them.

use super::canvas::CELL_ASPECT;
use crate::words::{counted, listed};

/// Between neighbours in a row.
pub const GAP: usize = 2;
/// A plot looks best at about this width over height.
const BEST_ASPECT: f64 = 2.2;
/// Of a cell's lines, about this many go to titles and axes.
const LINES_AROUND_PLOT: usize = 3;

#[derive(Clone, Copy)]
pub struct Window {
    pub width: usize,
    pub lines: usize,
}

impl Window {
    pub fn less(self, lines: usize) -> Self {
        Self {
            lines: self.lines.saturating_sub(lines),
            ..self
        }
    }
}

/// Equal cells in rows.
pub struct Cells {
    pub size: Window,
    pub per_row: usize,
    /// Fewer than were wanted, if there is no room for all.
    pub count: usize,
}

impl Cells {
    /// As many to a row as were asked for if they fit, or else as leave the plots largest.
    pub fn of(window: Window, wanted: usize, asked: Option<usize>, least: Window) -> Self {
        let most_per_row = ((window.width + GAP) / (least.width + GAP)).max(1);
        let most_rows = (window.lines / least.lines).max(1);
        let count = wanted.clamp(1, most_per_row * most_rows);
        let with = |per_row: usize| Self {
            size: Window {
                width: (window.width + GAP) / per_row - GAP,
                lines: window.lines / count.div_ceil(per_row),
            },
            per_row,
            count,
        };
        let possible = count.div_ceil(most_rows)..=most_per_row.min(count);
        if let Some(asked) = asked {
            return with(asked.clamp(*possible.start(), *possible.end()));
        }
        let layouts = possible.map(with);
        let best = layouts.max_by(|a, b| a.merit().total_cmp(&b.merit()));
        best.expect("the count is one that fits")
    }

    /// The height, in columns, of the largest plot of a good shape that a cell holds, less the
    /// share of the cells that stay empty.
    fn merit(&self) -> f64 {
        let rows = self.size.lines.saturating_sub(LINES_AROUND_PLOT);
        let side = (self.size.width as f64 / BEST_ASPECT).min((CELL_ASPECT * rows) as f64);
        side * self.count as f64 / self.count.next_multiple_of(self.per_row) as f64
    }

    pub fn pitch(&self) -> usize {
        self.size.width + GAP
    }
}

/// What the window had no room for.
#[derive(Default)]
pub struct Omitted {
    pub figures: usize,
    pub panels: usize,
    /// Of a scatter matrix.
    pub columns: usize,
    /// Categories along the y axis, with their marks.
    pub rows: usize,
    /// Of points, of boxes, and of categories along the x axis, whose marks are still drawn.
    pub labels: usize,
}

impl Omitted {
    pub fn sentence(&self) -> Option<String> {
        let counts = [
            (self.figures, "more figure"),
            (self.panels, "more panel"),
            (self.columns, "more column"),
            (self.rows, "more row"),
            (self.labels, "label"),
        ];
        let counts = counts.into_iter().filter(|&(count, _)| count > 0);
        let things: Vec<String> = counts.map(|(count, noun)| counted(count, noun)).collect();
        let sentence = || format!("No room for {}: file=\"x.png\" shows all.", listed(&things));
        (!things.is_empty()).then(sentence)
    }
}
