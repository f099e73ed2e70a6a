//! A model's predictions on a grid of two predictors, and its rows over that grid.

use super::axes::{
    extrapolation_note, inverse_note, numeric_predictor, observed, title_with_others,
    training_values,
};
use super::gaps::{nothing_to_draw, obstacle, title_with_gaps};
use super::strata::{Divider, Stratum, Subject};
use crate::analysis::predicted_label;
use crate::analysis::typical::{Typical, keep_dependences};
use crate::context::Context;
use crate::error::Result;
use crate::figures::labels::{MOST_PANELS, title_of};
use crate::figures::view::AxisView;
use crate::formula::Unseen;
use crate::model::{InputSummary, NotEstimable, Units};
use crate::report::figure::{Figure, Panel};
use crate::words::counted;

/// More points would hide the surface, so then they are thinned evenly.
const MOST_POINTS: usize = 1000;

pub struct SurfaceOptions {
    /// The predictors along x and y; by default the first two numbers.
    pub names: [Option<String>; 2],
    pub views: [AxisView; 2],
}

/// A row of the sample.
pub struct Observation {
    pub position: usize,
    pub x: f64,
    pub y: f64,
    pub response: f64,
}

/// One facet's.
pub struct Sheet {
    pub stratum: Stratum,
    /// Row by row, from the least y.
    pub values: Vec<f64>,
    /// Those that lie over the grid.
    pub observations: Vec<Observation>,
}

pub struct Sheets<'a> {
    pub subject: &'a Subject,
    typical: Typical,
    /// The positions of the predictors that are not held at typical values, those along x and y first.
    varied: Vec<usize>,
    /// The values of each along the grid.
    pub grids: [Vec<f64>; 2],
    pub sheets: Vec<Sheet>,
    /// One row in so many is drawn.
    stride: usize,
    /// How many rows lie off the grid.
    beyond_limits: usize,
    obstacle: Option<NotEstimable>,
}

impl<'a> Sheets<'a> {
    /// The grid has `side` values each way.
    pub fn new(
        subject: &'a Subject,
        options: &SurfaceOptions,
        side: usize,
        context: &Context,
    ) -> Result<Self> {
        let fit = &*subject.fit;
        let mut typical = Typical::for_made_up_rows(fit, context)?;
        let [x, y] = options.names.each_ref().map(Option::as_deref);
        let taken = y.map(|name| typical.position(name)).transpose()?;
        let across = numeric_predictor(&typical, x, taken)?;
        let mut varied = vec![across, numeric_predictor(&typical, y, Some(across))?];
        let divider = Divider {
            fit,
            typical: &typical,
            varied: &varied,
        };
        let facets = divider.strata(subject.facet.as_ref(), MOST_PANELS)?;
        varied.extend(facets[0].set_predictors());
        keep_dependences(&mut typical, fit, &varied, context)?;
        let grids = [0, 1].map(|axis| {
            let view = options.views[axis];
            view.grid(
                view.span(typical.predictors[varied[axis]].values.values()),
                side,
            )
        });
        let largest = facets.iter().map(|it| it.positions.len()).max();
        let mut all = Self {
            stride: largest.unwrap_or(0).div_ceil(MOST_POINTS).max(1),
            sheets: Vec::new(),
            beyond_limits: 0,
            obstacle: None,
            subject,
            typical,
            varied,
            grids,
        };
        for facet in facets {
            all.add(facet, context)?;
        }
        if all.values().all(f64::is_nan) {
            let names = format!("{} and {}", all.predictor(0).name, all.predictor(1).name);
            return Err(nothing_to_draw(&names, all.obstacle));
        }
        Ok(all)
    }

    fn add(&mut self, stratum: Stratum, context: &Context) -> Result<()> {
        let [xs, ys] = &self.grids;
        let x = xs.repeat(ys.len());
        let y = ys.iter().flat_map(|&y| vec![y; xs.len()]).collect();
        let (values, obstacle) = self.heights(&stratum, [x, y], self.subject.units, context)?;
        self.obstacle = self.obstacle.or(obstacle);
        let rows = self.observations(&stratum)?;
        let [across, up] = [0, 1].map(|axis| self.span(axis).0..=self.span(axis).1);
        let (seen, unseen): (Vec<_>, Vec<_>) = rows
            .into_iter()
            .partition(|it| across.contains(&it.x) && up.contains(&it.y));
        self.beyond_limits += unseen.len();
        self.sheets.push(Sheet {
            observations: seen.into_iter().step_by(self.stride).collect(),
            stratum,
            values,
        });
        Ok(())
    }

    /// A facet's predictions at these points, and the cause of any gaps.
    pub fn heights(
        &self,
        stratum: &Stratum,
        [x, y]: [Vec<f64>; 2],
        units: Units,
        context: &Context,
    ) -> Result<(Vec<f64>, Option<NotEstimable>)> {
        let rows = stratum.rows(&self.typical, &[(self.varied[0], x), (self.varied[1], y)])?;
        let predictions = (self.subject.fit.predictor).predict(&rows, Unseen::Missing, context)?;
        Ok((predictions.means(units), obstacle(&predictions)))
    }

    fn observations(&self, stratum: &Stratum) -> Result<Vec<Observation>> {
        let Subject { fit, units, .. } = self.subject;
        let Ok(sample) = fit.sample() else {
            return Ok(Vec::new());
        };
        let Some(response) = observed(fit, &sample.rows, *units)? else {
            return Ok(Vec::new());
        };
        let x = training_values(fit, self.varied[0])?;
        let y = training_values(fit, self.varied[1])?;
        let positions = stratum.positions.iter();
        let observations = positions
            .map(|&at| at as usize)
            .map(|position| Observation {
                position,
                x: x.values()[position],
                y: y.values()[position],
                response: response.values()[position],
            });
        Ok(observations.collect())
    }

    /// Axis 0 is x, and 1 is y.
    pub fn predictor(&self, axis: usize) -> &InputSummary {
        &self.typical.predictors[self.varied[axis]]
    }

    pub fn span(&self, axis: usize) -> (f64, f64) {
        let grid = &self.grids[axis];
        (grid[0], grid[grid.len() - 1])
    }

    /// Of all the sheets.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.sheets.iter().flat_map(|sheet| &sheet.values).copied()
    }

    pub fn has_observations(&self) -> bool {
        self.sheets.iter().any(|it| !it.observations.is_empty())
    }

    pub fn response_label(&self) -> String {
        predicted_label(&self.subject.fit, self.subject.units)
    }

    /// Whether the rows' own predictions lie on the sheets, as nothing else goes into them.
    pub fn holds_nothing(&self) -> bool {
        self.typical.describe_others(&self.varied).is_none()
            && self.sheets[0].stratum.has_own_effects(&self.subject.fit)
    }

    pub fn figure(&self, panels: Vec<Panel>) -> Figure {
        let Subject { fit, units, .. } = self.subject;
        let title = title_with_others(title_of(fit), &self.typical, &self.varied);
        let mut figure = Figure::new(title_with_gaps(title, self.obstacle), panels);
        for axis in [0, 1] {
            (figure.notes).extend(extrapolation_note(self.predictor(axis), self.span(axis)));
        }
        figure.notes.extend(inverse_note(fit, *units));
        if fit.is_scanned() {
            figure = figure.noted("The model's rows are scanned, and not shown.");
        }
        if self.beyond_limits > 0 {
            let points = counted(self.beyond_limits, "point");
            figure = figure.noted(format!("The limits leave out {points}."));
        }
        if self.stride > 1 && self.has_observations() {
            figure = figure.noted(format!("Shows one row in {}.", self.stride));
        }
        figure
    }
}
