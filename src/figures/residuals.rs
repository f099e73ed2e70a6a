//! A model's residuals, on the scales that show what is wrong with it.

use super::cooks;
use super::groups::{Group, Keys, Series, categories, groups_or_all};
use super::labels::{MOST_PANELS, axis_of, category_axis, title_of};
use super::normal_qq;
use super::shapes::scatter;
use super::trend::trend;
use crate::analysis::influence::Influence;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Distribution, Fit, Linearisation, Link, Sample, Units};
use crate::numeric::stats::{range, weighted_mean};
use crate::report::figure::{Axis, Figure, Ink, Layer, Mark, Panel, Point};

/// The most extreme rows get their numbers beside them, as many as in R.
const ROWS_NAMED: usize = 3;
/// Of the distance between categories, what the points of one are spread over.
const JITTER: f64 = 0.4;
/// Its multiples fill the unit interval evenly, with no need of random numbers.
const GOLDEN_FRACTION: f64 = 0.618_033_988_749_895;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Diagnostic {
    Residuals,
    NormalQuantiles,
    ScaleLocation,
    Leverage,
}

/// All four, for least squares.
pub fn diagnostics(fit: &Fit, context: &Context) -> Result<Figure> {
    let residuals = Residuals::of(fit, None, true, context)?;
    let all: Vec<u32> = (0..residuals.pearson.len() as u32).collect();
    let panels = [
        Diagnostic::Residuals,
        Diagnostic::NormalQuantiles,
        Diagnostic::ScaleLocation,
        Diagnostic::Leverage,
    ];
    let panels = panels.map(|kind| residuals.panel(kind, &all).titled(kind.title()));
    Ok(Figure::new(title_of(fit), panels.into()))
}

impl Diagnostic {
    pub fn title(self) -> &'static str {
        match self {
            Self::Residuals => "Residuals against fitted",
            Self::NormalQuantiles => "Normal Q-Q",
            Self::ScaleLocation => "Scale-location",
            Self::Leverage => "Residuals against leverage",
        }
    }

    /// A panel for each facet. `x` takes the place of the fitted values; it and `facet` have a
    /// value for each row of the sample. What a reader should know is added to `notes`.
    pub fn panels(
        self,
        fit: &Fit,
        [x, facet]: [Option<&Series>; 2],
        notes: &mut Vec<String>,
        context: &Context,
    ) -> Result<Vec<Panel>> {
        let residuals = Residuals::of(fit, x, self != Self::Residuals, context)?;
        if self == Self::Leverage && residuals.influence.is_none() {
            refuse!("this {} model has no leverages", fit.spec.name();
                "least squares, glm and gam have them; kind=residuals, qq and scale work here");
        }
        notes.extend(self.caveat(fit).map(str::to_owned));
        let columns: Vec<&Series> = x.into_iter().chain(facet).collect();
        notes.extend(Keys::default().missing_note(&columns));
        let facets = groups_or_all(facet, residuals.pearson.len(), MOST_PANELS)?;
        let panel = |facet: &Group| residuals.panel(self, &facet.rows).titled(&facet.name);
        Ok(facets.iter().map(panel).collect())
    }

    fn caveat(self, fit: &Fit) -> Option<&'static str> {
        let is_discrete = fit.predicts_probability() || fit.family().distribution.is_of_counts();
        if fit.predictor.is_separated() {
            Some("Leaves out the separated rows, which have no residuals.")
        } else if self == Self::NormalQuantiles && is_discrete {
            Some(
                "Residuals of two levels or small counts are not normal even if the model is right.",
            )
        } else {
            None
        }
    }
}

/// Each list has a value for each row of the sample, which is missing where that is separated.
struct Residuals<'a> {
    fit: &'a Fit,
    sample: &'a Sample,
    x: Vec<f64>,
    x_axis: Axis,
    /// Each over the standard deviation that the model gives it, but for a common factor.
    pearson: Vec<f64>,
    /// Those with a variance of 1.
    standardised: Vec<f64>,
    /// With the number of parameters.
    influence: Option<(Influence, f64)>,
}

impl<'a> Residuals<'a> {
    fn of(
        fit: &'a Fit,
        x: Option<&Series>,
        wants_leverage: bool,
        context: &Context,
    ) -> Result<Self> {
        let sample = fit.sample()?;
        let pearson = pearson_residuals(fit, context)?;
        let scale = root_mean_square(&pearson, sample);
        let sums = fit.details.sums_of_squares();
        if scale.is_nan() || scale == 0.0 || sums.is_some_and(|sums| !sums.can_test()) {
            refuse!("the fit is exact, so it has no residuals to plot";
                "plot m, kind=fit shows the fit");
        }
        let (x_axis, x) = match x {
            Some(x) => column_axis(x)?,
            None => fitted_axis(fit, context)?,
        };
        let mut standardised: Vec<f64> = pearson.iter().map(|it| it / scale).collect();
        let mut influence = None;
        if wants_leverage && let Some(view) = Linearisation::of(fit, context)? {
            let measures = Influence::of(fit, context)?;
            for (row, &h) in measures.leverage.iter().enumerate() {
                let sd = (view.dispersion() * (1.0 - h)).sqrt();
                standardised[row] = if h < 1.0 { pearson[row] / sd } else { f64::NAN };
            }
            influence = Some((measures, view.inference.parameters()));
        }
        Ok(Self {
            fit,
            sample,
            x,
            x_axis,
            pearson,
            standardised,
            influence,
        })
    }

    fn is_gaussian(&self) -> bool {
        self.fit.family().distribution == Distribution::Gaussian
    }

    fn standardised_label(&self) -> &'static str {
        match (&self.influence, self.is_gaussian()) {
            (Some(_), true) => "standardised residual",
            (Some(_), false) => "std. Pearson residual",
            (None, _) => "residual / their RMS",
        }
    }

    fn panel(&self, kind: Diagnostic, rows: &[u32]) -> Panel {
        match kind {
            Diagnostic::Residuals => {
                let label = match self.sample.precisions {
                    _ if !self.is_gaussian() => "Pearson residual",
                    Some(_) => "weighted residual",
                    None => "residual",
                };
                let panel = Panel::new(self.x_axis.clone(), label).with(zero_line());
                panel.with_all(self.along_x(&self.pearson, rows))
            }
            Diagnostic::ScaleLocation => {
                let roots: Vec<f64> = self.standardised.iter().map(|it| it.abs().sqrt()).collect();
                let label = format!("√|{}|", self.standardised_label());
                Panel::new(self.x_axis.clone(), label).with_all(self.along_x(&roots, rows))
            }
            Diagnostic::NormalQuantiles => self.normal_quantiles(rows),
            Diagnostic::Leverage => self.against_leverage(rows),
        }
    }

    fn along_x(&self, values: &[f64], rows: &[u32]) -> Vec<Layer> {
        let mut rows = rows.to_vec();
        rows.retain(|&row| (self.x[row as usize] + values[row as usize]).is_finite());
        let frequencies = self.sample.frequencies();
        let mut layers = vec![scatter(&self.x, values, frequencies, &rows).series(0)];
        if !self.x_axis.is_categorical() && !rows.is_empty() {
            let counts = frequencies.map(|all| picked(all, &rows));
            let [x, y] = [&self.x, values].map(|all| picked(all, &rows));
            layers.push(trend(&x, &y, counts.as_deref()));
        }
        layers.push(self.row_numbers(|at| (self.x[at], values[at]), values, &rows));
        layers
    }

    fn normal_quantiles(&self, rows: &[u32]) -> Panel {
        let (values, label) = match &self.influence {
            Some((influence, _)) if !self.is_gaussian() => {
                (&influence.standardised, "std. deviance residual")
            }
            _ => (&self.standardised, self.standardised_label()),
        };
        let counts = self.sample.frequencies().map(|all| picked(all, rows));
        let points = normal_qq::points(&picked(values, rows), counts.as_deref());
        let scores: Vec<f64> = points.iter().map(|&(score, _)| score).collect();
        let (low, high) = range(&scores);
        let numbers = self.row_numbers(|at| normal_qq::place(&points, values[at]), values, rows);
        Panel::new("normal quantile", label)
            .with(Mark::Dashed(vec![(low, low), (high, high)]).in_ink(Ink::Faint))
            .with(Mark::Points(points).series(0))
            .with(numbers)
    }

    fn against_leverage(&self, rows: &[u32]) -> Panel {
        let panel = Panel::new("leverage (dashed: Cook's D)", self.standardised_label());
        let Some((
            Influence {
                leverage, cooks, ..
            },
            rank,
        )) = &self.influence
        else {
            return panel;
        };
        let points = scatter(
            leverage,
            &self.standardised,
            self.sample.frequencies(),
            rows,
        );
        panel
            .with(zero_line())
            .with_all(cooks::contours(leverage, cooks, *rank))
            .with(points.series(0))
            .with(self.row_numbers(|at| (leverage[at], self.standardised[at]), cooks, rows))
    }

    /// Beside the few points whose `sizes` are furthest from zero, the furthest first.
    fn row_numbers(&self, place: impl Fn(usize) -> Point, sizes: &[f64], rows: &[u32]) -> Layer {
        let mut positions: Vec<usize> = rows.iter().map(|&row| row as usize).collect();
        positions.retain(|&at| !sizes[at].is_nan());
        let larger_first = |&a: &usize, &b: &usize| sizes[b].abs().total_cmp(&sizes[a].abs());
        if positions.len() > ROWS_NAMED {
            positions.select_nth_unstable_by(ROWS_NAMED, larger_first);
            positions.truncate(ROWS_NAMED);
        }
        positions.sort_by(larger_first);
        let label = |at: usize| (place(at), (self.sample.rows.id(at) + 1).to_string());
        Mark::Labels(positions.into_iter().map(label).collect()).in_ink(Ink::Dark)
    }
}

fn picked(values: &[f64], rows: &[u32]) -> Vec<f64> {
    rows.iter().map(|&row| values[row as usize]).collect()
}

fn pearson_residuals(fit: &Fit, context: &Context) -> Result<Vec<f64>> {
    let sample = fit.sample()?;
    let distribution = fit.family().distribution;
    let mut residuals = fit.residuals(context)?;
    for (row, &mean) in fit.fitted(context)?.iter().enumerate() {
        if residuals[row] != 0.0 {
            residuals[row] *= (sample.precision(row) / distribution.variance(mean.into())).sqrt();
        }
    }
    Ok(residuals)
}

fn root_mean_square(residuals: &[f64], sample: &Sample) -> f64 {
    let is_finite = |row: &u32| residuals[*row as usize].is_finite();
    let rows: Vec<u32> = (0..residuals.len() as u32).filter(is_finite).collect();
    let squares: Vec<f64> = picked(residuals, &rows).iter().map(|it| it * it).collect();
    let counts = sample.frequencies().map(|all| picked(all, &rows));
    weighted_mean(&squares, counts.as_deref()).sqrt()
}

/// On the scale on which the model is linear.
fn fitted_axis(fit: &Fit, context: &Context) -> Result<(Axis, Vec<f64>)> {
    let link = fit.family().link;
    let response = &fit.predictor.response;
    let label = match response.inverse(Units::Response) {
        _ if link != Link::Identity => format!("fitted value, on the {} scale", link.scale()),
        Some(_) => format!("fitted {}", response.label()),
        None => "fitted value".to_owned(),
    };
    let values = fit.fitted(context)?.iter().map(|&mean| link.linkfun(mean));
    Ok((label.into(), values.collect()))
}

fn column_axis(column: &Series) -> Result<(Axis, Vec<f64>)> {
    let (label, values) = column;
    if !values.is_categorical() {
        return Ok((axis_of(label, values), values.values().to_vec()));
    }
    let levels = categories(column)?.into_iter().map(|group| group.level);
    let mut places = values.to_categories().values().to_vec();
    for (row, place) in places.iter_mut().enumerate() {
        *place += JITTER * ((row as f64 * GOLDEN_FRACTION).fract() - 0.5);
    }
    Ok((category_axis(label, levels), places))
}

fn zero_line() -> Layer {
    Mark::HorizontalRule(0.0).in_ink(Ink::Faint)
}
