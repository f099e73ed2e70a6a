//! A model's residuals.

use super::labels::title_of;
use super::normal_qq;
use super::trend::trend;
use crate::analysis::influence::{HIGH_COOKS, Influence};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, LeastSquares};
use crate::numeric::stats::{linspace, range};
use crate::report::figure::{Figure, Ink, Layer, Mark, Panel, zipped};
use crate::table::Rows;
use crate::words::counted;

/// The most extreme rows get their numbers beside them, as many as in R.
const ROWS_NAMED: usize = 3;
/// The contour of Cook's distance is drawn only if some row is near it, as it is otherwise out of
/// sight.
const NEAR_HIGH_COOKS: f64 = 0.45;
/// The contour starts just off zero leverage, where it is infinite.
const CONTOUR_START: f64 = 1e-4;
/// It ends at this multiple of the greatest leverage, past the panel's edge.
const CONTOUR_REACH: f64 = 1.1;
/// Enough for it to look smooth.
const CONTOUR_POINTS: usize = 80;

pub fn diagnostics(model: &LeastSquares) -> Result<Figure> {
    if !model.sums.can_test() {
        refuse!("the fit is exact, so it has no residuals to plot";
            "plot m, kind=fit shows the fit");
    }
    let influence = Influence::of(model.fit, model.context)?;
    let standardised = &influence.standardised;
    let against_fit = AgainstFit {
        rows: &model.sample.rows,
        fitted: model.fit.fitted(model.context)?,
        outliers: most_extreme(standardised),
    };
    let label = if model.sample.precisions.is_some() {
        "weighted residual"
    } else {
        "residual"
    };
    let residuals = Panel::new("fitted value", label)
        .titled("Residuals against fitted")
        .with(zero_line())
        .with_all(against_fit.layers(&model.weighted_residuals()?));
    let roots: Vec<f64> = standardised
        .iter()
        .map(|value| value.abs().sqrt())
        .collect();
    let scale_location = Panel::new("fitted value", "√|standardised residual|")
        .titled("Scale-location")
        .with_all(against_fit.layers(&roots));
    let panels = vec![
        residuals,
        normal_quantiles(standardised, model.sample.frequencies()),
        scale_location,
        against_leverage(model, &influence),
    ];
    Ok(Figure::new(title_of(model.fit), panels))
}

/// What the panels over the fitted values share.
struct AgainstFit<'a> {
    rows: &'a Rows,
    fitted: &'a [f64],
    /// The positions to name.
    outliers: Vec<usize>,
}

impl AgainstFit<'_> {
    fn layers(&self, values: &[f64]) -> [Layer; 3] {
        [
            Mark::Points(zipped(self.fitted, values)).series(0),
            trend(self.fitted, values, self.rows.frequencies()),
            row_numbers(self.rows, &self.outliers, self.fitted, values),
        ]
    }
}

fn normal_quantiles(standardised: &[f64], frequencies: Option<&[f64]>) -> Panel {
    let points = normal_qq::points(standardised, frequencies);
    let scores: Vec<f64> = points.iter().map(|&(score, _)| score).collect();
    Panel::new("normal quantile", "standardised residual")
        .titled("Normal Q-Q")
        .with(diagonal(&scores).in_ink(Ink::Faint))
        .with(Mark::Points(points).series(0))
}

fn against_leverage(model: &LeastSquares, influence: &Influence) -> Panel {
    let leverage = &influence.leverage;
    let standardised = &influence.standardised;
    let mut panel = Panel::new("leverage", "standardised residual")
        .titled("Residuals against leverage")
        .with(zero_line());
    let (_, greatest_cooks) = range(&influence.cooks);
    if greatest_cooks > NEAR_HIGH_COOKS {
        let rank = model.sums.rank();
        panel.x.label = format!("leverage (dashed: Cook's D = {HIGH_COOKS})");
        panel = panel.with_all([1.0, -1.0].map(|sign| cooks_contour(leverage, rank, sign)));
    }
    let swaying = most_extreme(&influence.cooks);
    panel
        .with(Mark::Points(zipped(leverage, standardised)).series(0))
        .with(row_numbers(
            &model.sample.rows,
            &swaying,
            leverage,
            standardised,
        ))
}

/// The standardised residuals of this sign at which Cook's distance becomes high.
fn cooks_contour(leverage: &[f64], rank: f64, sign: f64) -> Layer {
    let (_, greatest) = range(leverage);
    let points = linspace(CONTOUR_START, CONTOUR_REACH * greatest, CONTOUR_POINTS)
        .into_iter()
        .map(|h| (h, sign * (HIGH_COOKS * rank * (1.0 - h) / h).sqrt()));
    Mark::Dashed(points.collect()).series(1).clipped()
}

/// The positions of the few values that are furthest from zero.
fn most_extreme(values: &[f64]) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..values.len())
        .filter(|&position| !values[position].is_nan())
        .collect();
    if positions.len() > ROWS_NAMED {
        let larger_first = |&a: &usize, &b: &usize| values[b].abs().total_cmp(&values[a].abs());
        positions.select_nth_unstable_by(ROWS_NAMED, larger_first);
        positions.truncate(ROWS_NAMED);
    }
    positions
}

fn row_numbers(rows: &Rows, positions: &[usize], x: &[f64], y: &[f64]) -> Layer {
    let label = |&at: &usize| ((x[at], y[at]), (rows.id(at) + 1).to_string());
    Mark::Labels(positions.iter().map(label).collect()).in_ink(Ink::Dark)
}

fn zero_line() -> Layer {
    Mark::HorizontalRule(0.0).in_ink(Ink::Faint)
}

/// The line y = x over the range of `x`.
fn diagonal(x: &[f64]) -> Mark {
    let (low, high) = range(x);
    Mark::Dashed(vec![(low, low), (high, high)])
}

pub fn actual_against_predicted(fit: &Fit, context: &Context) -> Result<Figure> {
    let sample = fit.sample()?;
    let fitted = fit.fitted(context)?;
    // Only separation leaves a fitted row without a prediction.
    let drawn: Vec<usize> = (0..fitted.len())
        .filter(|&at| !fitted[at].is_nan())
        .collect();
    if drawn.is_empty() {
        refuse!("the separation is complete: the terms predict every row perfectly, so no fitted \
            value has a finite estimate";
            "leave out the terms that `summary` names, or plot the response against them");
    }
    let pick = |values: &[f64]| -> Vec<f64> { drawn.iter().map(|&at| values[at]).collect() };
    let predicted = pick(fitted);
    let actual = pick(sample.response.values());

    let mut label = sample.response_scale.event_label();
    if let Some(trials) = &sample.response_scale.trials {
        label += &format!(" / {}", trials.typed);
    }
    let x_label = format!("predicted {}", fit.prediction_label());
    let perfect = diagonal(&predicted).in_ink(Ink::Dark);
    let mut panel = Panel::new(x_label, format!("observed {label}"))
        .with(perfect.named("a perfect prediction"))
        .with(Mark::Points(zipped(&predicted, &actual)).series(0));
    if fit.predicts_probability() {
        let counts = sample.response_scale.scoring_counts(&sample.rows)?;
        let shares = trend(&predicted, &actual, counts.as_deref().map(pick).as_deref());
        panel = panel.with(shares.named("observed proportion"));
    }
    if drawn.len() < fitted.len() {
        let separated = counted(fitted.len() - drawn.len(), "separated row");
        panel = panel.titled(format!("Leaves out {separated}"));
    }
    Ok(Figure::new(title_of(fit), vec![panel]))
}
