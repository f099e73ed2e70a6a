//! The coefficients of some models, each with its confidence interval.

use crate::analysis::coefficient_table::CoefficientTable;
use crate::analysis::compare::NamedModel;
use crate::error::Result;
use crate::figures::labels::{MOST_CATEGORIES, category_axis, title_of};
use crate::model::Model;
use crate::report::figure::{Figure, Ink, Mark, Panel, zipped};
use crate::words::percent;

/// Coefficients stand 1 apart, and the models fan out over this much at each.
const FAN_HEIGHT: f64 = 0.6;

pub fn intervals(entries: &[NamedModel]) -> Result<Figure> {
    let mut tables = Vec::new();
    for (_, model) in entries {
        let Some(table) = CoefficientTable::of(&**model) else {
            refuse!("a {} model has no coefficients", model.training().spec.estimator.name();
                "try kind=fit");
        };
        tables.push(table);
    }
    let labels = labels_from_bottom(entries)?;
    let mut panel = Panel::new("estimate", category_axis("", &labels))
        .with(Mark::VerticalRule(0.0).in_ink(Ink::Faint));
    for (series, ((name, model), table)) in entries.iter().zip(&tables).enumerate() {
        let shift = FAN_HEIGHT * (0.5 - (series as f64 + 0.5) / entries.len() as f64);
        let places: Vec<f64> = slope_labels(&**model)
            .iter()
            .map(|label| labels.iter().position(|known| known == label).unwrap_or(0) as f64 + shift)
            .collect();
        let points = |by_slot: &[f64]| zipped(&by_slot[1..], &places);
        let mut segments = Vec::new();
        if let Some(inference) = &table.inference {
            segments.extend(
                points(&inference.lower)
                    .into_iter()
                    .zip(points(&inference.upper)),
            );
            panel.x.label = format!("estimate, with its {} interval", percent(inference.level));
        }
        let name = match entries {
            [_] => "",
            _ => name.as_ref().unwrap_or(&model.formula().text),
        };
        panel = panel.with(Mark::segments(segments).series(series)).with(
            Mark::Points(points(&table.estimates))
                .series(series)
                .named(name),
        );
    }
    let title = match entries {
        [(_, only)] => title_of(&**only),
        _ => "Estimates".into(),
    };
    Ok(Figure::new(title, vec![panel]))
}

/// Those of every slot but the intercept's.
fn slope_labels(model: &dyn Model) -> &[String] {
    &model.training().recipe.labels[1..]
}

/// The labels of all the models, so that they read downwards in order of first appearance.
fn labels_from_bottom(entries: &[NamedModel]) -> Result<Vec<String>> {
    let mut labels: Vec<String> = Vec::new();
    for (_, model) in entries {
        let candidates = slope_labels(&**model).iter().take(MOST_CATEGORIES + 1);
        let new: Vec<String> = candidates
            .filter(|label| !labels.contains(label))
            .cloned()
            .collect();
        labels.extend(new);
    }
    if labels.is_empty() || labels.len() > MOST_CATEGORIES {
        refuse!("this figure shows from 1 to {MOST_CATEGORIES} coefficients, the intercept aside";
            "m.coef lists them all");
    }
    labels.reverse();
    Ok(labels)
}
