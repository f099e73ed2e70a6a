//! The confusion table: actual levels against predicted ones.

use super::evidence::Evidence;
use crate::analysis::column::{Column, Format, labelled_lines, labelled_table};
use crate::analysis::score::Statistic;
use crate::error::Result;
use crate::model::{Confusion, Fit, Value};
use crate::report::{Grid, Report};
use crate::words::exact;

pub fn confusion(fit: &Fit, evidence: Evidence, threshold: f64) -> Result<Value> {
    let counts = evidence.outcomes.confusion(threshold);
    let levels = fit.level_names();
    let columns = columns(&counts);
    let rates = [
        Statistic::new("sensitivity", "Sensitivity", counts.sensitivity()),
        Statistic::new("specificity", "Specificity", counts.specificity()),
        Statistic::new("precision", "Precision", counts.precision()),
        Statistic::new("accuracy", "Accuracy", counts.accuracy()),
    ];
    let mut fields = vec![("table", labelled_table("actual", &levels, &columns)?.into())];
    fields.extend(rates.iter().map(Statistic::field));
    fields.extend([
        ("n", counts.total().into()),
        ("threshold", threshold.into()),
    ]);

    let report = heading(fit, &evidence, threshold)
        .grid(grid(&levels, &columns))
        .facts(rates.iter().map(Statistic::fact))
        .notes(notes_on_rates(&counts, &levels))
        .notes(evidence.is_seen.then_some(SEEN_ROWS))
        .notes(evidence.notes);
    Ok(Value::record(fields).shown_as(report))
}

const SEEN_ROWS: &str = "The model was fitted on these rows, so the figures flatter it. For \
                         held-out ones, give a test table or add folds=10.";

fn heading(fit: &Fit, evidence: &Evidence, threshold: f64) -> Report {
    let spec = fit.procedure();
    let title = format!("Confusion table of {}: {}", spec.name(), spec.formula.text);
    Report::titled(title).text(format!(
        "Data: {}. It predicts {} where the probability is above {}.",
        evidence.rows,
        fit.event(),
        exact(threshold)
    ))
}

fn grid(levels: &[String; 2], columns: &[Column]) -> Grid {
    let [first, second] = levels;
    let headers = [
        "actual".to_owned(),
        format!("predicted {first}"),
        format!("predicted {second}"),
    ];
    Grid::new(headers, labelled_lines(levels, columns))
}

fn columns(counts: &Confusion) -> [Column; 2] {
    let negatives = vec![counts.true_negatives, counts.false_negatives];
    let positives = vec![counts.false_positives, counts.true_positives];
    [
        Column::new("negative", Format::Datum, negatives),
        Column::new("positive", Format::Datum, positives),
    ]
}

/// What they mean, and why any is missing.
fn notes_on_rates(counts: &Confusion, [first, second]: &[String; 2]) -> Vec<String> {
    let mut notes = vec![format!(
        "Sensitivity is the share of actual {second} that is predicted so, and specificity that \
         of {first}. Precision is the share of predicted {second} that is right."
    )];
    if counts.sensitivity().is_nan() {
        notes.push(format!("No row is {second}, so there is no sensitivity."));
    }
    if counts.specificity().is_nan() {
        notes.push(format!("No row is {first}, so there is no specificity."));
    }
    if counts.precision().is_nan() {
        notes.push(format!(
            "No row is predicted {second}, so there is no precision; try a lower threshold=."
        ));
    }
    notes
}
