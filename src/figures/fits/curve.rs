//! One line of predictions, with its confidence band or its ε-tube.

use super::gaps::obstacle;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Fit, Interval, NotEstimable, Units};
use crate::report::figure::{Layer, Mark, zipped};
use crate::table::Rows;
use crate::words::percent;

pub struct FittedCurve {
    /// It breaks where there is no prediction.
    line: Mark,
    bands: Vec<Band>,
    /// No two neighbouring points have a prediction, so no line would show.
    pub is_blank: bool,
    pub obstacle: Option<NotEstimable>,
}

struct Band {
    /// One for each stretch that has an interval, since a single outline would bridge the gaps.
    pieces: Vec<Mark>,
    caption: String,
}

impl Band {
    fn new(grid: &[f64], interval: &Interval, caption: String) -> Self {
        let Interval { lower, upper } = interval;
        let positions: Vec<usize> = (0..grid.len())
            .filter(|&at| !lower[at].is_nan() && !upper[at].is_nan())
            .collect();
        let mut pieces = Vec::new();
        for stretch in positions.chunk_by(|a, b| a + 1 == *b) {
            if let &[first, .., last] = stretch {
                pieces.push(Mark::band(
                    &grid[first..=last],
                    &lower[first..=last],
                    &upper[first..=last],
                ));
            }
        }
        Self { pieces, caption }
    }
}

impl FittedCurve {
    /// `grid` has the position of each of `rows`.
    pub fn of(fit: &Fit, rows: &Rows, grid: &[f64], context: &Context) -> Result<Self> {
        let predictions = fit.predictor.predict(rows, Unseen::Missing, context)?;
        let mut bands = Vec::new();
        if let Some(errors) = predictions.standard_errors()? {
            let level = fit.spec.level;
            let interval = predictions.interval(&errors, level, Units::Response);
            bands.push(Band::new(
                grid,
                &interval,
                format!("{} confidence band", percent(level)),
            ));
        }
        if let Some(tube) = fit.details.tube() {
            let interval = predictions.band(&vec![tube.epsilon; grid.len()], Units::Response);
            bands.push(Band::new(grid, &interval, "ε-tube".into()));
        }
        let means = predictions.means(Units::Response);
        Ok(Self {
            line: Mark::Line(zipped(grid, &means)),
            bands,
            is_blank: means
                .windows(2)
                .all(|pair| pair[0].is_nan() || pair[1].is_nan()),
            obstacle: obstacle(&predictions),
        })
    }

    /// For the only curve in a panel: the legend explains its bands.
    pub fn with_captions(self, series: usize) -> Vec<Layer> {
        let mut layers = Vec::new();
        for band in self.bands {
            for (index, piece) in band.pieces.into_iter().enumerate() {
                let caption = if index == 0 { &*band.caption } else { "" };
                layers.push(piece.series(series).clipped().named(caption));
            }
        }
        layers.push(self.line.series(series).clipped());
        layers
    }

    /// For one curve among several: the legend names its line.
    pub fn without_captions(self, series: usize, name: &str) -> Vec<Layer> {
        let mut layers = Vec::new();
        for piece in self.bands.into_iter().flat_map(|band| band.pieces) {
            layers.push(piece.series(series).clipped());
        }
        layers.push(self.line.series(series).clipped().named(name));
        layers
    }
}
