//! The table that every question gives, and the notes that go under it.

use super::held::Held;
use super::request::Request;
use crate::analysis::estimated::Estimated;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Covariance, Fit, NotEstimable, Quantity, Units, Value, remembering_last};
use crate::numeric::columns::Picks;
use crate::numeric::distributions::t_critical;
use crate::report::Report;
use crate::table::{Table, Vector};
use crate::words::{counted, exact, grouped, listed, percent};
use std::collections::BTreeMap;
use std::sync::Arc;

/// More would be read by nobody.
pub(super) const MOST_RESULTS: usize = 100_000;

const OWN_NAMES: [&str; 7] = ["term", "contrast", "estimate", "se", "lower", "upper", "p"];

pub(super) fn require_few_enough(count: f64, noun: &str) -> Result<()> {
    if count > MOST_RESULTS as f64 {
        refuse!("this would give {}, and the limit is {}",
            counted(count as usize, noun), grouped(MOST_RESULTS);
            "ask for fewer, or merge rare levels with lump()");
    }
    Ok(())
}

pub(super) struct Results {
    /// The columns that say what each row is about.
    pub labels: Vec<(String, Vector)>,
    pub quantities: Vec<Quantity>,
    /// The confidence intervals.
    pub intervals: Vec<[f64; 2]>,
    /// Where a test makes sense.
    pub p: Option<Vec<f64>>,
    /// Whether the intervals hold for all of a family at once.
    pub are_simultaneous: bool,
}

/// Each estimate plus and minus its margin of error.
pub(super) fn symmetric_intervals(quantities: &[Quantity], level: f64) -> Vec<[f64; 2]> {
    let mut critical = remembering_last(|df| t_critical(level, df));
    let interval = |it: &Quantity| interval_of(it, critical(it.df));
    quantities.iter().map(interval).collect()
}

/// So many standard errors to each side.
pub(super) fn interval_of(quantity: &Quantity, critical: f64) -> [f64; 2] {
    [-1.0, 1.0].map(|side| quantity.estimate + side * critical * quantity.se)
}

/// These rows of some columns of the user's, whose names give way to those of the results.
pub(super) fn leading_columns(table: &Table, rows: &[u32]) -> Vec<(String, Vector)> {
    let mut columns = Vec::new();
    for (name, values) in table.columns() {
        let suffix = if OWN_NAMES.contains(&name) {
            "_input"
        } else {
            ""
        };
        columns.push((format!("{name}{suffix}"), values.pick(&Picks::List(rows))));
    }
    columns
}

/// What is predicted: "Sales", "the probability of Student = Yes".
pub(super) fn response_label(fit: &Fit, request: &Request) -> String {
    let response = &fit.predictor.response;
    let label = match response.inverse(request.units) {
        Some(inverse) => inverse.label,
        None if request.units == Units::Link => fit.link_label(),
        None if fit.predicts_probability() => {
            format!("the probability of {}", fit.event())
        }
        None => response.label().to_owned(),
    };
    match fit.quantile_name() {
        Some(quantile) => format!("the {quantile} of {label}"),
        None => label,
    }
}

/// "over the 400 observations".
pub(super) fn over_observations(fit: &Fit) -> String {
    let observations = counted(fit.statistics.n.round() as usize, "observation");
    let is_weighted = fit.sample().is_ok_and(|it| it.precisions.is_some());
    let manner = if fit.spec.roles.trials.is_some() {
        ", which count equally whatever their trials"
    } else if is_weighted {
        ", which count equally whatever their weights"
    } else {
        ""
    };
    format!("over the {observations}{manner}")
}

impl Results {
    /// `quantity` names the estimates on an axis, and `notes` say what they are. Those on their
    /// errors follow.
    pub fn into_value(
        self,
        [title, quantity]: [String; 2],
        mut notes: Vec<String>,
        fit: &Fit,
        request: &Request,
        context: &Context,
    ) -> Result<Value> {
        if let Some(inverse) = fit.predictor.response.inverse(request.units) {
            notes.push(fit.inverse_note(&inverse));
        }
        notes.extend(self.missing_notes(fit)?);
        notes.extend(request.at.extrapolation_note(fit, context)?);
        let source = Estimated {
            are_simultaneous: self.are_simultaneous,
            ..Estimated::new(quantity, fit, request.level)
        };
        let through_estimate = self.labels.len() + 1;
        let mut columns = self.into_columns();
        let table = Table::with_unique_names(columns.clone())?;
        if fit.covariance().is_none() {
            columns.truncate(through_estimate);
        }
        let shown = Table::with_unique_names(columns)?;
        let report = Report::titled(title)
            .data(&shown)
            .notes(notes)
            .then(about_errors(fit, request.level, &request.expression))
            .notes(fit.selection_caveat());
        Ok(Value::from(table).shown_with_source(report, Arc::new(source)))
    }

    fn into_columns(self) -> Vec<(String, Vector)> {
        let quantities = || self.quantities.iter();
        let ends = |end: usize| Vector::numbers(self.intervals.iter().map(|it| it[end]));
        let estimates = Vector::numbers(quantities().map(|it| it.estimate));
        let mut columns = self.labels;
        columns.push(("estimate".into(), estimates));
        columns.push(("se".into(), Vector::numbers(quantities().map(|it| it.se))));
        columns.push(("lower".into(), ends(0)));
        columns.push(("upper".into(), ends(1)));
        if let Some(p) = self.p {
            columns.push(("p".into(), Vector::numbers(p)));
        }
        columns
    }

    /// One for each cause of a missing number.
    fn missing_notes(&self, fit: &Fit) -> Result<Vec<String>> {
        let mut rows_by_cause: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (row, quantity) in self.quantities.iter().enumerate() {
            if quantity.obstacle.is_some() || quantity.estimate.is_nan() {
                rows_by_cause
                    .entry(quantity.obstacle)
                    .or_default()
                    .push(row);
            }
        }
        let mut notes = Vec::new();
        for (cause, rows) in rows_by_cause {
            let (missing, reason) = match cause {
                Some(cause) if cause.hides_estimate() => ("estimate", cause.reason()),
                Some(cause) => ("standard error", cause.reason()),
                None => ("estimate", UNDEFINED),
            };
            let place = self.place_of(&rows);
            let advice = match cause {
                Some(NotEstimable::Separated) => AVOIDING_SEPARATION.into(),
                Some(NotEstimable::Absorbed) => Held::of(fit)?.advice(),
                _ => String::new(),
            };
            notes.push(format!("No {missing}{place}: {reason}.{advice}"));
        }
        Ok(notes)
    }

    fn place_of(&self, rows: &[usize]) -> String {
        match &self.labels[..] {
            [] => String::new(),
            [(_, only)] => format!(
                " for {}",
                listed(rows.iter().filter_map(|&it| only.label(it)))
            ),
            _ => format!(" in {}", counted(rows.len(), "row")),
        }
    }
}

const AVOIDING_SEPARATION: &str = " An average that leaves out the separated rows has one: fix \
                                   their predictor at another value with at=, or filter them out.";
pub(super) const UNDEFINED: &str = "in some row a term would be undefined, have no finite slope, or have a \
                         level that the model never saw";

/// Where the standard errors come from, or how to get some for this expression.
pub fn about_errors(fit: &Fit, level: f64, expression: &str) -> Report {
    if let Some(covariance) = fit.covariance() {
        return Report::default().notes([intervals_note(covariance, level)]);
    }
    let lack = format!("This {} model has no standard errors.", fit.spec.name());
    if !fit.has_rows() {
        let table = if fit.is_scanned() {
            "a loaded table"
        } else {
            "a table"
        };
        return Report::default().notes([format!("{lack} To bootstrap it, fit it on {table}.")]);
    }
    Report::default()
        .notes([format!("{lack} The bootstrap gives some, with intervals:")])
        .code(format!("bootstrap {expression}"))
}

fn intervals_note(covariance: &Covariance, level: f64) -> String {
    let df = covariance.df();
    if df == 0.0 {
        return format!("No intervals: {}.", NotEstimable::NoResiduals.reason());
    }
    let distribution = if covariance.has_satterthwaite_df() {
        "t with Satterthwaite's df".to_owned()
    } else if df.is_finite() {
        format!("t with {} df", exact((df * 10.0).round() / 10.0))
    } else {
        "z".to_owned()
    };
    let kind = covariance.vcov().description();
    let kind = kind.map_or(String::new(), |it| format!(" Standard errors {it}."));
    let level = percent(level);
    format!("{level} confidence intervals, by the delta method ({distribution}).{kind}")
}
