//! The coefficients of some models, each with its confidence interval.

use crate::analysis::compare::NamedModel;
use crate::error::Result;
use crate::figures::labels::{MOST_CATEGORIES, category_axis, title_of};
use crate::model::{ALIAS_MARK, CoefficientRow, CoefficientTable, NotEstimable};
use crate::report::figure::{Figure, Ink, Layer, Mark, Panel};
use crate::words::percent;

/// Coefficients stand 1 apart, and the models fan out over this much at each.
const FAN_HEIGHT: f64 = 0.6;

pub fn intervals(models: &[NamedModel]) -> Result<Figure> {
    let mut tables = Vec::new();
    for (_, fit) in models {
        let Some(table) = fit.coefficient_table() else {
            refuse!("a {} model has no coefficients", fit.spec.name(); "try kind=fit");
        };
        tables.push(table.parametric());
    }
    let rows: Vec<&CoefficientRow> = tables.iter().flat_map(slopes).collect();
    let labels = labels_from_bottom(&rows)?;
    require_an_estimate(&rows)?;

    let marked_labels = labels.iter().map(|label| marked(label, &rows));
    let mut panel = Panel::new("estimate", category_axis("", marked_labels))
        .titled(remarks(models, &rows))
        .with(Mark::VerticalRule(0.0).in_ink(Ink::Faint));
    for (series, ((name, fit), table)) in models.iter().zip(&tables).enumerate() {
        if table.statistic.is_some() {
            panel.x.label = format!(
                "estimate, with its {} confidence interval",
                percent(table.level)
            );
        }
        let name = match models {
            [_] => "",
            _ => name.as_ref().unwrap_or(&fit.formula().text),
        };
        let shift = FAN_HEIGHT * (0.5 - (series as f64 + 0.5) / models.len() as f64);
        let [intervals, estimates] = layers(table, &labels, shift, series);
        panel = panel.with(intervals).with(estimates.named(name));
    }
    let title = match models {
        [(_, only)] => title_of(only),
        _ => "Estimates".into(),
    };
    Ok(Figure::new(title, vec![panel]))
}

/// Every row but the intercept's.
fn slopes<'t, 'a>(table: &'t CoefficientTable<'a>) -> impl Iterator<Item = &'t CoefficientRow<'a>> {
    table.rows.iter().filter(|row| row.slot > 0)
}

/// One model's intervals and its estimates, each `shift` above its label.
fn layers(table: &CoefficientTable, labels: &[&str], shift: f64, series: usize) -> [Layer; 2] {
    let mut segments = Vec::new();
    let mut points = Vec::new();
    for row in slopes(table) {
        let index = labels.iter().position(|label| *label == row.label);
        let place = index.unwrap_or(0) as f64 + shift;
        if !row.quantity.estimate.is_nan() {
            points.push((row.quantity.estimate, place));
        }
        if !row.lower.is_nan() {
            segments.push(((row.lower, place), (row.upper, place)));
        }
    }
    [Mark::segments(segments), Mark::Points(points)].map(|mark| mark.series(series))
}

/// The labels of all the models, so that they read downwards in order of first appearance.
fn labels_from_bottom<'a>(rows: &[&CoefficientRow<'a>]) -> Result<Vec<&'a str>> {
    let mut labels = Vec::new();
    for row in rows {
        if labels.len() <= MOST_CATEGORIES && !labels.contains(&row.label) {
            labels.push(row.label);
        }
    }
    if labels.is_empty() || labels.len() > MOST_CATEGORIES {
        refuse!("this figure shows from 1 to {MOST_CATEGORIES} coefficients, the intercept aside";
            "m.coef lists them all");
    }
    labels.reverse();
    Ok(labels)
}

fn marked(label: &str, rows: &[&CoefficientRow]) -> String {
    if rows
        .iter()
        .any(|row| row.label == label && row.depends_on_aliased)
    {
        format!("{label} {ALIAS_MARK}")
    } else {
        label.to_owned()
    }
}

fn has_obstacle(rows: &[&CoefficientRow], obstacle: NotEstimable) -> bool {
    rows.iter()
        .any(|row| row.quantity.obstacle == Some(obstacle))
}

fn require_an_estimate(rows: &[&CoefficientRow]) -> Result<()> {
    if rows.iter().any(|row| !row.quantity.estimate.is_nan()) {
        return Ok(());
    }
    if has_obstacle(rows, NotEstimable::Separated) {
        refuse!("under separation no slope has a finite estimate, so there is nothing to draw";
            "leave out the terms that `summary` names, or plot the response against them");
    }
    refuse!("every column is left out as constant or dependent, so there is nothing to draw";
        "`summary` gives the reason for each")
}

/// Which intervals not to trust, why points are missing, and what the mark means; empty if there is
/// nothing to say.
fn remarks(models: &[NamedModel], rows: &[&CoefficientRow]) -> String {
    let mut remarks = Vec::new();
    if models
        .iter()
        .any(|(_, fit)| fit.selection_caveat().is_some())
    {
        let intervals = match models {
            [_] => "intervals",
            _ => "a selected model's intervals",
        };
        remarks.push(format!(
            "{intervals} are too narrow: the same data chose the terms"
        ));
    }
    if has_obstacle(rows, NotEstimable::Separated) {
        remarks.push("separated terms have no point".to_owned());
    }
    if has_obstacle(rows, NotEstimable::Aliased) {
        remarks.push("aliased terms have no point".to_owned());
    }
    if rows.iter().any(|row| row.depends_on_aliased) {
        remarks.push(format!("{ALIAS_MARK} absorbs part of their effect"));
    }
    remarks.join("; ")
}
