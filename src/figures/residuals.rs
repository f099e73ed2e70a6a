//! How a model misses.

use super::labels::title_of;
use super::trend::trend;
use crate::analysis::influence::{HIGH_COOKS, Influence};
use crate::error::Result;
use crate::estimators::ols::OlsFit;
use crate::model::{Family, Model, Units};
use crate::numeric::normality::normal_scores;
use crate::numeric::stats::{linspace, range, sorted};
use crate::report::figure::{Figure, Ink, Layer, Mark, Panel, zipped};
use crate::table::Rows;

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

pub fn diagnostics(fit: &OlsFit) -> Result<Figure> {
    if !fit.can_test() {
        refuse!("the fit is exact, so it has no residuals to plot";
            "plot m, kind=fit shows the fit");
    }
    let influence = Influence::of(fit)?;
    let standardised = &influence.standardised;
    let against_fit = AgainstFit {
        rows: &fit.training.rows,
        fitted: fit.model().fitted()?,
        outliers: most_extreme(standardised),
    };
    let label = if fit.precisions.is_some() {
        "weighted residual"
    } else {
        "residual"
    };
    let residuals = Panel::new("fitted", label)
        .titled("Residuals against fit")
        .with(zero_line())
        .with_all(against_fit.layers(&fit.weighted_residuals()?));
    let roots: Vec<f64> = standardised
        .iter()
        .map(|value| value.abs().sqrt())
        .collect();
    let scale_location = Panel::new("fitted", "√|standardised residual|")
        .titled("Scale-location")
        .with_all(against_fit.layers(&roots));
    let panels = vec![
        residuals,
        normal_quantiles(standardised),
        scale_location,
        against_leverage(fit, &influence),
    ];
    Ok(Figure::new(title_of(fit), panels))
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
            trend(self.fitted, values),
            row_numbers(self.rows, &self.outliers, self.fitted, values),
        ]
    }
}

fn normal_quantiles(standardised: &[f64]) -> Panel {
    let mut present = standardised.to_vec();
    present.retain(|value| !value.is_nan());
    let scores = normal_scores(present.len());
    Panel::new("normal quantile", "standardised residual")
        .titled("Normal Q-Q")
        .with(diagonal(&scores).in_ink(Ink::Faint))
        .with(Mark::Points(zipped(&scores, &sorted(&present))).series(0))
}

fn against_leverage(fit: &OlsFit, influence: &Influence) -> Panel {
    let leverage = &influence.leverage;
    let standardised = &influence.standardised;
    let mut panel = Panel::new("leverage", "standardised residual")
        .titled("Residuals against leverage")
        .with(zero_line());
    let (_, greatest_cooks) = range(&influence.cooks);
    if greatest_cooks > NEAR_HIGH_COOKS {
        let rank = fit.solution.rank() as f64;
        panel.x.label = format!("leverage (dashed: Cook's {HIGH_COOKS})");
        panel = panel.with_all([1.0, -1.0].map(|sign| cooks_contour(leverage, rank, sign)));
    }
    let swaying = most_extreme(&influence.cooks);
    panel
        .with(Mark::Points(zipped(leverage, standardised)).series(0))
        .with(row_numbers(
            &fit.training.rows,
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

pub fn actual_against_predicted(model: &dyn Model) -> Result<Figure> {
    let actual = model.observed(&model.training().rows, Units::Model)?;
    let predicted = model.fitted()?;
    let label = model.training().response_label();
    let mut panel = Panel::new(format!("predicted {label}"), format!("actual {label}"))
        .with(
            diagonal(predicted)
                .in_ink(Ink::Dark)
                .named("a perfect prediction"),
        )
        .with(Mark::Points(zipped(predicted, actual.values())).series(0));
    if model.family() == Family::Binomial {
        panel = panel.with(trend(predicted, actual.values()).named("observed share"));
    }
    Ok(Figure::new(title_of(model), vec![panel]))
}
