//! One line of predictions, with its confidence band, its prediction band or its ε-tube.

use super::gaps::obstacle;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::figures::labels::confidence_band;
use crate::figures::tracks::{Estimate, band_pieces};
use crate::formula::Unseen;
use crate::model::{Fit, Interval, NotEstimable, Predictions, RowSes, Units};
use crate::report::figure::{Mark, zipped};
use crate::table::Rows;
use crate::words::percent;

/// What `interval=` can ask for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IntervalKind {
    /// The confidence interval, or the ε-tube, if the model has one.
    Auto,
    Confidence,
    Prediction,
    Both,
    None,
}

impl IntervalKind {
    pub fn has_confidence(self) -> bool {
        matches!(self, Self::Auto | Self::Confidence | Self::Both)
    }

    pub fn has_prediction(self) -> bool {
        matches!(self, Self::Prediction | Self::Both)
    }
}

#[derive(Clone, Copy)]
pub struct Bands {
    pub kind: IntervalKind,
    /// By default the model's.
    pub level: Option<f64>,
}

pub struct FittedCurve {
    /// It breaks where there is no prediction.
    pub line: Mark,
    /// The widest comes first.
    pub bands: Vec<Band>,
    /// No two neighbouring points have a prediction, so no line would show.
    pub is_blank: bool,
    pub obstacle: Option<NotEstimable>,
}

pub struct Band {
    pub pieces: Vec<Mark>,
    /// Its two edges, as dashed lines.
    pub edges: Mark,
    pub caption: String,
    /// Whether it is for single cases, and so reaches about as far as the data.
    pub holds_cases: bool,
}

impl Band {
    fn new(grid: &[f64], interval: &Interval, caption: String, holds_cases: bool) -> Self {
        let at = |index: usize| Estimate {
            lower: interval.lower[index],
            upper: interval.upper[index],
            ..Estimate::without_interval(grid[index], f64::NAN)
        };
        let mut edges = zipped(grid, &interval.lower);
        edges.push((f64::NAN, f64::NAN));
        edges.extend(zipped(grid, &interval.upper));
        Self {
            edges: Mark::Dashed(edges),
            pieces: band_pieces(&(0..grid.len()).map(at).collect::<Vec<_>>()),
            caption,
            holds_cases,
        }
    }
}

/// What the curves of one model share.
pub struct Tracer<'a> {
    pub fit: &'a Fit,
    pub units: Units,
    pub bands: Bands,
    /// The position of each row of a curve.
    pub grid: &'a [f64],
    pub context: &'a Context,
}

impl Tracer<'_> {
    pub fn curve(&self, rows: &Rows) -> Result<FittedCurve> {
        let predictions = (self.fit.predictor).predict(rows, Unseen::Missing, self.context)?;
        let means = predictions.means(self.units);
        let is_gap = |pair: &[f64]| pair[0].is_nan() || pair[1].is_nan();
        Ok(FittedCurve {
            line: Mark::Line(zipped(self.grid, &means)),
            bands: self.bands(&predictions, rows)?,
            is_blank: means.windows(2).all(is_gap),
            obstacle: obstacle(&predictions),
        })
    }

    fn bands(&self, predictions: &Predictions, rows: &Rows) -> Result<Vec<Band>> {
        let Self {
            fit, units, grid, ..
        } = *self;
        let kind = self.bands.kind;
        if kind == IntervalKind::None {
            return Ok(Vec::new());
        }
        let Some(errors) = predictions.standard_errors()? else {
            if kind != IntervalKind::Auto {
                return Err(no_band(fit));
            }
            let tube = fit.details.tube().map(|tube| {
                let interval = predictions.band(&vec![tube.epsilon; grid.len()], units);
                Band::new(grid, &interval, "ε-tube".into(), false)
            });
            return Ok(Vec::from_iter(tube));
        };
        let level = self.bands.level.unwrap_or(fit.spec.level);
        let mut bands = Vec::new();
        if kind.has_prediction() {
            let interval = predictions.interval(&self.with_noise(&errors, rows)?, level, units);
            let caption = format!("{} prediction band", percent(level));
            bands.push(Band::new(grid, &interval, caption, true));
        }
        if kind.has_confidence() {
            let interval = predictions.interval(&errors, level, units);
            bands.push(Band::new(grid, &interval, confidence_band(level), false));
        }
        Ok(bands)
    }

    /// The errors of predicting one new case.
    fn with_noise(&self, errors: &RowSes, rows: &Rows) -> Result<RowSes> {
        let Some(noise) = &self.fit.predictor.noise else {
            refuse!("this {} model has no prediction intervals", self.fit.spec.name();
                "interval=confidence gives the band for the mean");
        };
        let precisions = noise.precisions(rows, self.context);
        let precisions = precisions.map_err(|error| error.within("along the prediction band"));
        let Some(precisions) = precisions? else {
            refuse!("a prediction band needs the weight at each point, and the model's weights do \
                not come from its predictors";
                "write them in terms of those, as in weights=1 / x^2 or variance=~ x");
        };
        Ok(noise.added_to(errors, &precisions))
    }
}

fn no_band(fit: &Fit) -> Error {
    if fit.predictor.has_absorbed_effects() {
        return error!("absorbed effects have no standard errors, so this curve has no band";
            "kind=effect has a band for the average over the groups");
    }
    error!("this {} model has no standard errors, so its curve has no band", fit.spec.name();
        "leave out interval=")
}
