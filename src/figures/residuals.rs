//! How a model misses.

use super::title_of;
use crate::analysis::influence::Influence;
use crate::error::Result;
use crate::estimators::ols::OlsFit;
use crate::model::{Model, Units};
use crate::numeric::normality::normal_scores;
use crate::numeric::stats::{linspace, quantiles, range, sorted};
use crate::report::figure::{Figure, Ink, Layer, Mark, Panel, zipped};

/// A local line through binned points, with a Gaussian window.
fn trend(x: &[f64], y: &[f64]) -> Layer {
    const BINS: usize = 200;
    let ends = quantiles(x, &[0.01, 0.99]);
    let (low, high) = range(x);
    let mut bins = [[0.0; 3]; BINS];
    for (&x, &y) in x.iter().zip(y).filter(|(_, y)| y.is_finite()) {
        let bin = &mut bins[(((x - low) / (high - low) * BINS as f64) as usize).min(BINS - 1)];
        *bin = [bin[0] + 1.0, bin[1] + x, bin[2] + y];
    }
    let fit_at = |at: f64| {
        let mut sums = [0.0; 5];
        for [count, x, y] in bins.iter().filter(|bin| bin[0] > 0.0) {
            let distance = (x / count - at) / (ends[1] - ends[0]) * 7.0;
            let weight = count * (-0.5 * distance * distance).exp();
            [
                1.0,
                distance,
                distance * distance,
                y / count,
                distance * y / count,
            ]
            .iter()
            .zip(&mut sums)
            .for_each(|(term, sum)| *sum += weight * term);
        }
        // A little ridge keeps the slope finite where the window holds one value of x.
        let spread = sums[2] + 0.05 * sums[0];
        (
            at,
            (spread * sums[3] - sums[1] * sums[4]) / (spread * sums[0] - sums[1] * sums[1]),
        )
    };
    Mark::Line(
        linspace(ends[0], ends[1], 60)
            .into_iter()
            .map(fit_at)
            .collect(),
    )
    .series(1)
    .clipped()
}

pub fn diagnostics(fit: &OlsFit) -> Result<Figure> {
    if !fit.can_test() {
        refuse!("the fit is exact, so it has no residuals to plot"; "plot m, kind=fit shows the fit");
    }
    let (fitted, residuals, influence) = (
        fit.model().fitted()?,
        fit.weighted_residuals()?,
        Influence::of(fit)?,
    );
    let top_three = |sizes: &[f64]| {
        let mut positions: Vec<usize> = (0..sizes.len())
            .filter(|&position| !sizes[position].is_nan())
            .collect();
        if positions.len() > 3 {
            positions.select_nth_unstable_by(3, |&a, &b| sizes[b].abs().total_cmp(&sizes[a].abs()));
        }
        positions.truncate(3);
        positions
    };
    let named = |positions: &[usize], x: &[f64], y: &[f64]| {
        Mark::Labels(
            positions
                .iter()
                .map(|&at| ((x[at], y[at]), (fit.training.rows.id(at) + 1).to_string()))
                .collect(),
        )
        .in_ink(Ink::Dark)
    };
    let (standard, zero) = (
        &influence.standardised,
        Mark::HorizontalRule(0.0).in_ink(Ink::Faint),
    );
    let (outliers, roots) = (
        top_three(standard),
        standard
            .iter()
            .map(|value| value.abs().sqrt())
            .collect::<Vec<f64>>(),
    );
    let ordered = sorted(
        &standard
            .iter()
            .copied()
            .filter(|value| !value.is_nan())
            .collect::<Vec<_>>(),
    );
    let scores = normal_scores(ordered.len());
    let (least, most) = range(&scores);
    let contour = |sign: f64| {
        let leverages = linspace(1e-4, 1.1 * range(&influence.leverage).1, 80).into_iter();
        Mark::Dashed(
            leverages
                .map(|leverage| {
                    (
                        leverage,
                        sign * (0.5 * fit.solution.rank() as f64 * (1.0 - leverage) / leverage)
                            .sqrt(),
                    )
                })
                .collect(),
        )
        .series(1)
        .clipped()
    };
    let is_near_contour = range(&influence.cooks).1 > 0.45;
    let against_fit = |title: &str, label: &str, values: &[f64]| {
        Panel::new("fitted", label)
            .titled(title)
            .with(Mark::Points(zipped(fitted, values)).series(0))
            .with(trend(fitted, values))
            .with(named(&outliers, fitted, values))
    };
    let mut first = against_fit(
        "Residuals against fit",
        if fit.precisions.is_some() {
            "weighted residual"
        } else {
            "residual"
        },
        &residuals,
    );
    first.layers.insert(0, zero.clone());
    let panels = vec![
        first,
        Panel::new("normal quantile", "standardised residual")
            .titled("Normal Q-Q")
            .with(Mark::Dashed(vec![(least, least), (most, most)]).in_ink(Ink::Faint))
            .with(Mark::Points(zipped(&scores, &ordered)).series(0)),
        against_fit("Scale-location", "√|standardised residual|", &roots),
        Panel::new(
            if is_near_contour {
                "leverage (dashed: Cook's 0.5)"
            } else {
                "leverage"
            },
            "standardised residual",
        )
        .titled("Residuals against leverage")
        .with(zero)
        .with_all(
            [1.0, -1.0]
                .map(contour)
                .into_iter()
                .filter(|_| is_near_contour),
        )
        .with(Mark::Points(zipped(&influence.leverage, standard)).series(0))
        .with(named(
            &top_three(&influence.cooks),
            &influence.leverage,
            standard,
        )),
    ];
    Ok(Figure::new(title_of(fit), panels))
}

pub fn actual_against_predicted(model: &dyn Model) -> Result<Figure> {
    let (actual, predicted) = (
        model.observed(&model.training().rows, Units::Model)?,
        model.fitted()?,
    );
    let ((low, high), label) = (range(predicted), model.training().response_label());
    let panel = Panel::new(format!("predicted {label}"), format!("actual {label}"))
        .with(
            Mark::Dashed(vec![(low, low), (high, high)])
                .in_ink(Ink::Dark)
                .named("a perfect prediction"),
        )
        .with(Mark::Points(zipped(predicted, actual.values())).series(0))
        .with_all(
            (model.family() == crate::model::Family::Binomial)
                .then(|| trend(predicted, actual.values()).named("observed share")),
        );
    Ok(Figure::new(title_of(model), vec![panel]))
}
