//! Principal components: how much each holds, and the rows and columns in the first two.

use crate::error::Result;
use crate::estimators::pca::{Pca, component_name};
use crate::numeric::stats::{order, range};
use crate::report::figure::{Axis, Figure, Ink, Mark, Panel, Scale, zipped};
use crate::words::percent;

pub fn overview(pca: &Pca) -> Result<Figure> {
    const MOST_ARROWS: usize = 12;
    let (numbers, ratios) = (
        (1..=pca.singular_values.len())
            .map(|number| number as f64)
            .collect::<Vec<_>>(),
        pca.ratios(),
    );
    let bars = |heights: &[f64]| {
        Mark::Bars(
            numbers
                .iter()
                .zip(heights)
                .map(|(number, &height)| ((number - 0.35, 0.0), (number + 0.35, height)))
                .collect(),
        )
        .series(0)
    };
    let percentages = |shares: &[f64]| {
        shares
            .iter()
            .map(|share| 100.0 * share)
            .collect::<Vec<f64>>()
    };
    let (component, running) = (
        Axis::new("component", Scale::Whole),
        zipped(&numbers, &percentages(&pca.cumulative())),
    );
    let mut panels = vec![
        Panel::new(component.clone(), "% of variance")
            .titled("Scree")
            .with(bars(&percentages(&ratios)).named("each"))
            .with(Mark::Line(running.clone()).series(1).named("cumulative"))
            .with(Mark::Points(running).series(1)),
        Panel::new(component, "singular value")
            .titled("Singular values")
            .with(bars(&pca.singular_values)),
    ];
    if numbers.len() > 1 {
        let scores = pca.scores(None)?;
        let (first, second) = (scores.column_at(0), scores.column_at(1));
        let reach = |(low, high): (f64, f64)| high.max(-low);
        let stretch = 0.9
            * (reach(range(first.values())) / pca.loadings.column(0).amax())
                .min(reach(range(second.values())) / pca.loadings.column(1).amax());
        let tip = |row: usize| {
            (
                stretch * pca.loadings[(row, 0)],
                stretch * pca.loadings[(row, 1)],
            )
        };
        let mut longest = order(
            &(0..pca.labels().len())
                .map(|row| -tip(row).0.hypot(tip(row).1))
                .collect::<Vec<_>>(),
        );
        longest.truncate(MOST_ARROWS);
        let label =
            |index: usize| format!("{} ({})", component_name(index), percent(ratios[index]));
        let biplot = Panel::new(label(0), label(1))
            .titled("Biplot")
            .with(Mark::Points(zipped(first.values(), second.values())).in_ink(Ink::Faint))
            .with(Mark::segments(longest.iter().map(|&row| ((0.0, 0.0), tip(row)))).series(1))
            .with(
                Mark::Labels(
                    longest
                        .iter()
                        .map(|&row| (tip(row), pca.labels()[row].clone()))
                        .collect(),
                )
                .in_ink(Ink::Dark),
            );
        panels.push(biplot);
    }
    Ok(Figure::new(
        format!(
            "Principal components of the {} columns",
            if pca.is_scaled { "scaled" } else { "centred" }
        ),
        panels,
    ))
}
