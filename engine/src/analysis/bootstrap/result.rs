//! Standard errors and intervals from the draws, and how they are shown.

use super::draws::Draws;
use super::percentile::{fewest_draws, percentile};
use crate::analysis::column::{Column, Format, labelled_lines, labelled_table};
use crate::error::Result;
use crate::model::{ALIAS_MARK, ALIAS_MARK_NOTE, Value};
use crate::numeric::stats::{range, sorted, variance};
use crate::report::{Cell, Grid, Report};
use crate::resample::Population;
use crate::table::{Table, Vector};
use crate::words::{counted, grouped, listed, percent};
use std::ops::Range;
use std::sync::Arc;

/// The draws that give no value are often the extreme ones. With more than this share of them, both
/// tails of a 95% interval could be lost.
const MOST_MISSING: f64 = 0.05;
/// Values that differ by less than this share of their size differ only by rounding.
const ROUNDING: f64 = 1e-12;

pub struct Bootstrap {
    /// What was repeated, as it could be typed.
    pub subject: String,
    pub labels: Vec<String>,
    /// On the original rows.
    pub estimates: Vec<f64>,
    /// For a model's coefficients; otherwise empty.
    pub depends_on_aliased: Vec<bool>,
    /// The terms that are too long to list, each with its label and its rows, in order.
    pub folded: Vec<(String, Range<usize>)>,
    pub draws: Draws,
    pub level: f64,
    pub notes: Vec<String>,
}

/// One quantity's figures. All are missing without an estimate, or with too few draws that have one.
struct Summary {
    se: f64,
    lower: f64,
    upper: f64,
    /// The draws in which it has no value.
    missing: usize,
}

impl Summary {
    fn new(estimate: f64, draws: &[f64], level: f64) -> Self {
        let present = present(draws);
        let mut summary = Self {
            se: f64::NAN,
            lower: f64::NAN,
            upper: f64::NAN,
            missing: draws.len() - present.len(),
        };
        if estimate.is_finite() && summary.missing as f64 <= MOST_MISSING * draws.len() as f64 {
            let ascending = sorted(&present);
            summary.se = variance(&present).sqrt();
            summary.lower = percentile(&ascending, (1.0 - level) / 2.0);
            summary.upper = percentile(&ascending, (1.0 + level) / 2.0);
        }
        summary
    }

    fn excludes(&self, estimate: f64) -> bool {
        let slack = ROUNDING * estimate.abs();
        estimate + slack < self.lower || estimate - slack > self.upper
    }
}

fn present(draws: &[f64]) -> Vec<f64> {
    let values = draws.iter().copied();
    values.filter(|value| !value.is_nan()).collect()
}

impl Bootstrap {
    /// Whether every draw gave the estimates again.
    pub fn is_constant(&self) -> bool {
        let repeats = |(estimate, draws): (&f64, &Vec<f64>)| {
            let values = present(draws);
            let (least, most) = range(&values);
            let slack = ROUNDING * estimate.abs();
            !values.is_empty() && least >= estimate - slack && most <= estimate + slack
        };
        let pairs = self.estimates.iter().zip(&self.draws.values);
        pairs.filter(|pair| pair.0.is_finite()).all(repeats)
    }

    /// The field `draws`: a row for each, and a column for each quantity.
    pub fn table_of_draws(&self) -> Result<Table> {
        let columns = self.draws.values.iter().cloned().map(Vector::numbers);
        let named = self.labels.iter().cloned().zip(columns).collect();
        Ok(Table::with_unique_names(named)?.named("draws"))
    }

    pub fn into_value(self, population: &Population) -> Result<Value> {
        let pairs = self.estimates.iter().zip(&self.draws.values);
        let summaries: Vec<Summary> = pairs
            .map(|(&estimate, draws)| Summary::new(estimate, draws, self.level))
            .collect();
        let columns = self.columns(&summaries);
        let table = labelled_table("term", &self.labels, &columns)?;
        let about = format!(
            "Percentile intervals from {} of {}.",
            counted(self.draws.count, "draw"),
            population.description()
        );
        let report = Report::titled(format!("Bootstrap: {}", self.subject))
            .text(about)
            .grid(self.grid(&columns))
            .notes(self.folding_note())
            .notes(self.failure_note())
            .notes(self.missing_notes(&summaries))
            .notes(
                self.depends_on_aliased
                    .contains(&true)
                    .then_some(ALIAS_MARK_NOTE),
            )
            .notes(self.bias_note(&summaries))
            .notes(self.few_draws_note())
            .notes(population.few_clusters_note())
            .notes(&self.notes);
        Ok(Value::from(table).shown_with_source(report, Arc::new(self)))
    }

    fn columns(&self, summaries: &[Summary]) -> [Column; 4] {
        let column = |name, figure: fn(&Summary) -> f64| {
            Column::new(name, Format::Number, summaries.iter().map(figure).collect())
        };
        [
            Column::new("estimate", Format::Number, self.estimates.clone()),
            column("se", |summary| summary.se),
            column("lower", |summary| summary.lower),
            column("upper", |summary| summary.upper),
        ]
    }

    fn grid(&self, columns: &[Column]) -> Grid {
        let level = percent(self.level);
        let low = format!("{level} low");
        let high = format!("{level} high");
        let mut lines = labelled_lines(&self.labels, columns);
        for (row, &is_marked) in self.depends_on_aliased.iter().enumerate() {
            if is_marked {
                lines[row][1] = columns[0].cell(row).marked(ALIAS_MARK);
            }
        }
        for (label, rows) in self.folded.iter().rev() {
            let size = counted(rows.len(), "coefficient");
            lines.splice(
                rows.clone(),
                [vec![Cell::Text(format!("{label} ({size})"))]],
            );
        }
        Grid::new(["term", "estimate", "se", &low, &high], lines)
    }

    fn folding_note(&self) -> Option<String> {
        let labels = listed(self.folded.iter().map(|(label, _)| label));
        (!self.folded.is_empty()).then(|| {
            format!(
                "Folded to one line: {labels}. The result is a table that has every coefficient."
            )
        })
    }

    fn failure_note(&self) -> Option<String> {
        let failure = self.draws.first_failure.as_ref()?;
        let failed = counted(self.draws.failed, "draw");
        let hint = failure.hint.as_ref().map(|hint| format!("; {hint}"));
        let hint = hint.unwrap_or_default();
        Some(format!(
            "Left out {failed} that failed, as in: {failure}{hint}."
        ))
    }

    fn missing_notes(&self, summaries: &[Summary]) -> Vec<String> {
        let mut unestimated = Vec::new();
        let mut too_often = Vec::new();
        let mut sometimes = Vec::new();
        for ((label, estimate), summary) in self.labels.iter().zip(&self.estimates).zip(summaries) {
            let with_count = format!("{label} ({})", grouped(summary.missing));
            if !estimate.is_finite() {
                unestimated.push(label);
            } else if summary.se.is_nan() {
                too_often.push(with_count);
            } else if summary.missing > self.draws.failed {
                sometimes.push(with_count);
            }
        }
        let causes = "as when a level is not drawn, or under separation";
        let mut notes = Vec::new();
        if !unestimated.is_empty() {
            let labels = listed(unestimated);
            notes.push(format!("The data determine no estimate for {labels}."));
        }
        if !too_often.is_empty() {
            notes.push(format!(
                "No standard error or interval where over {} of the draws give no value, {causes}: \
                 {}.",
                percent(MOST_MISSING),
                listed(too_often)
            ));
        }
        if !sometimes.is_empty() {
            let labels = listed(sometimes);
            notes.push(format!(
                "Left out the draws that give no value, {causes}: {labels}."
            ));
        }
        notes
    }

    fn bias_note(&self, summaries: &[Summary]) -> Option<String> {
        let outside: Vec<&String> = (0..summaries.len())
            .filter(|&row| summaries[row].excludes(self.estimates[row]))
            .map(|row| &self.labels[row])
            .collect();
        (!outside.is_empty()).then(|| {
            format!(
                "The estimate lies outside its own interval for {}: the draws are strongly biased, \
                 so do not trust the interval.",
                listed(outside)
            )
        })
    }

    fn few_draws_note(&self) -> Option<String> {
        let fewest = fewest_draws(self.level);
        (self.draws.count < fewest).then(|| {
            format!(
                "With fewer than {} draws, the intervals end at the most extreme ones and are too \
                 narrow.",
                grouped(fewest)
            )
        })
    }
}
