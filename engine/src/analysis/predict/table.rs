//! The predictions for a table, and how they are shown.

use super::extrapolation::Extrapolation;
use super::intervals::Intervals;
use super::request::Request;
use crate::analysis::estimated::{Estimated, predicted_label};
use crate::analysis::membership::Membership;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Inverse;
use crate::model::{Family, Fit, Link, NotEstimable, Units, Value};
use crate::report::Report;
use crate::table::{Rows, Table, Vector};
use crate::words::{counted, listed, percent};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Every list has a value for each row of the table, which is NaN where there is no prediction.
pub struct PredictionTable {
    pub means: Vec<f64>,
    /// For a model with standard errors.
    pub intervals: Option<Intervals>,
    pub units: Units,
    /// The transform of the response that was undone.
    pub inverse: Option<Inverse>,
    /// Rows with a missing input or an unseen level.
    pub unusable: usize,
    /// Rows for which the data determine no prediction, by cause.
    pub not_estimable: BTreeMap<NotEstimable, usize>,
    pub extrapolations: Vec<Extrapolation>,
    pub membership: Membership,
}

impl PredictionTable {
    pub fn of(fit: &Fit, table: &Table, request: &Request, context: &Context) -> Result<Self> {
        request.require_honoured(fit)?;
        let rows = Rows::all(table);
        let predictions = fit.predictor.predict(&rows, request.unseen, context)?;
        let means = predictions.means(request.units);
        let predicted = rows.filter(|row| !means[row].is_nan());
        Ok(Self {
            membership: Membership::of(fit, &predicted)?,
            means,
            units: request.units,
            intervals: Intervals::of(fit, &predictions, &rows, request, context)?,
            inverse: fit.predictor.response.inverse(request.units),
            unusable: predictions.unusable(),
            not_estimable: predictions.not_estimable,
            extrapolations: Extrapolation::find(fit, &predicted, context)?,
        })
    }

    pub fn into_value(self, fit: &Fit, table: &Table) -> Result<Value> {
        let notes = self.notes(fit);
        let level = self
            .intervals
            .as_ref()
            .map_or(fit.spec.level, |it| it.level);
        let source = Estimated::new(predicted_label(fit, self.units), fit, level);
        let (value, report) = shown_beside(fit, table, self.into_columns(), notes)?;
        Ok(value.shown_with_source(report, Arc::new(source)))
    }

    fn into_columns(self) -> Vec<(&'static str, Vec<f64>)> {
        let mut columns = vec![("fit", self.means)];
        let Some(intervals) = self.intervals else {
            return columns;
        };
        if intervals.new_case.is_some() || self.units == Units::Link {
            columns.push(("se", intervals.errors.values));
        }
        columns.push(("conf_lower", intervals.confidence.lower));
        columns.push(("conf_upper", intervals.confidence.upper));
        if let Some(new_case) = intervals.new_case {
            columns.push(("pred_lower", new_case.interval.lower));
            columns.push(("pred_upper", new_case.interval.upper));
        }
        columns
    }

    pub(super) fn notes(&self, fit: &Fit) -> Vec<String> {
        let mut notes = Vec::new();
        if self.units == Units::Link {
            let interval = self.intervals.as_ref().map_or(String::new(), |it| {
                format!(", and conf its {} confidence interval", percent(it.level))
            });
            notes.push(format!("fit is {}{interval}.", fit.link_label()));
        } else if let Some(intervals) = &self.intervals {
            notes.push(intervals.legend(fit, self.inverse.is_some()));
        } else if fit.predicts_probability() && fit.family().link == Link::Identity {
            notes.push(format!("fit is the probability of {}.", fit.event()));
        }
        notes.extend(self.group_notes(fit));
        notes.extend(self.impossible_note(fit));
        if self.unusable > 0 {
            notes.push(format!(
                "No prediction for {}, where an input is missing or a level unseen.",
                counted(self.unusable, "row")
            ));
        }
        for (cause, &count) in &self.not_estimable {
            let rows = counted(count, "row");
            notes.push(format!("No prediction for {rows}: {}.", cause.reason()));
        }
        if let Some(inverse) = &self.inverse {
            notes.push(fit.inverse_note(inverse));
        }
        if let Some(intervals) = &self.intervals {
            notes.extend(intervals.missing_notes());
            notes.extend(fit.selection_caveat());
        }
        if !self.extrapolations.is_empty() {
            let places = listed(&self.extrapolations);
            notes.push(format!("Extrapolation beyond the fitted data: {places}."));
        }
        notes
    }

    fn group_notes(&self, fit: &Fit) -> Vec<String> {
        let mut notes = self.membership.average_notes("fit is");
        if fit.predictor.has_absorbed_effects() {
            let note = "No intervals: absorbed effects have no standard errors. `means` gives \
                        intervals for averages over the groups.";
            notes.push(note.into());
        }
        notes
    }

    /// Some links keep the mean in its range only on the fitted rows.
    fn impossible_note(&self, fit: &Fit) -> Option<String> {
        let Family { distribution, link } = fit.family();
        let is_impossible =
            |&&mean: &&f64| !mean.is_nan() && !distribution.admits_mean(mean.into());
        let count = self.means.iter().filter(is_impossible).count();
        (count > 0 && self.units != Units::Link).then(|| {
            format!(
                "In {} the prediction is no possible mean: link={} does not hold that far, and \
                 link={} would.",
                counted(count, "row"),
                link.word(),
                distribution.links()[0].word()
            )
        })
    }
}

/// The value has all of `table` beside the predictions; the report, only what the model uses.
pub(super) fn shown_beside(
    fit: &Fit,
    table: &Table,
    columns: Vec<(&str, Vec<f64>)>,
    notes: Vec<String>,
) -> Result<(Value, Report)> {
    let has_seen_response = fit.has_seen_rows_of(table);
    let mut results = Vec::new();
    for (name, values) in columns {
        results.push((
            name,
            Vector::numbers(values).model_output(has_seen_response),
        ));
    }
    let groupings = fit
        .predictor
        .group_effects
        .iter()
        .map(|it| &it.levels.grouping);
    let keys = groupings
        .flat_map(|it| &it.keys)
        .flat_map(|key| key.columns());
    let used: Vec<&str> = keys
        .chain(fit.formula().predictor_columns())
        .filter_map(|column| table.resolve(column.column_name()?))
        .collect();
    let inputs = table.columns().filter(|(name, _)| used.contains(name));
    let report = Report::default()
        .data(&beside(inputs, &results)?)
        .notes(notes);
    Ok((beside(table.columns(), &results)?.into(), report))
}

/// The inputs and then the results. An input gives way to a result of the same name.
fn beside<'a>(
    inputs: impl Iterator<Item = (&'a str, Vector)>,
    results: &[(&str, Vector)],
) -> Result<Table> {
    let mut columns = Vec::new();
    for (name, column) in inputs {
        let is_taken = results.iter().any(|(result, _)| *result == name);
        let suffix = if is_taken { "_input" } else { "" };
        columns.push((format!("{name}{suffix}"), column));
    }
    for (name, column) in results {
        columns.push(((*name).to_owned(), column.clone()));
    }
    Table::with_unique_names(columns)
}
