//! What a model predicts for its own rows, against what was observed.

use super::labels::{title_of, weights_note};
use super::shapes::scatter;
use super::trend::trend;
use crate::context::Context;
use crate::error::Result;
use crate::model::Fit;
use crate::numeric::stats::range;
use crate::report::figure::{Figure, Ink, Mark, Panel};
use crate::words::counted;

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
    let (low, high) = range(&predicted);
    let perfect = Mark::Dashed(vec![(low, low), (high, high)]).in_ink(Ink::Dark);
    let rows: Vec<u32> = drawn.iter().map(|&at| at as u32).collect();
    let points = scatter(fitted, sample.response.values(), sample.weights(), &rows);
    let mut panel = Panel::new(x_label, format!("observed {label}"))
        .with(perfect.named("a perfect prediction"))
        .with(points.series(0));
    if fit.predicts_probability() {
        let counts = sample.response_scale.scoring_counts(&sample.rows)?;
        let shares = trend(&predicted, &actual, counts.as_deref().map(pick).as_deref());
        panel = panel.with(shares.named("observed proportion"));
    }
    if drawn.len() < fitted.len() {
        let separated = counted(fitted.len() - drawn.len(), "separated row");
        panel = panel.titled(format!("Leaves out {separated}"));
    }
    let mut figure = Figure::new(title_of(fit), vec![panel]);
    figure.notes.extend(weights_note(fit));
    Ok(figure)
}
