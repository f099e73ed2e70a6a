//! The figures of an analysis of variance or of deviance, and how they are shown.

use crate::analysis::column::{Column, Format};
use crate::error::Result;
use crate::formula::{Formula, Recipe, Term};
use crate::model::{NotEstimable, Value};
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};
use crate::words::listed;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sums {
    /// Type 1: each term after those before it.
    Sequential,
    /// Type 2: each term after all that do not contain it.
    Marginal,
    /// Type 3: each term after all others, with factors coded to sum to zero.
    Partial,
}

/// The terms, ascending, that have all of this one's variables and more.
pub(super) fn containing(formula: &Formula, term: usize) -> Vec<usize> {
    let has_all = |other: &Term| formula.terms[term].iter().all(|it| other.contains(it));
    (0..formula.terms.len())
        .filter(|&other| other != term && has_all(&formula.terms[other]))
        .collect()
}

impl Sums {
    /// The terms that a term is adjusted for.
    pub(super) fn adjusted_for(self, formula: &Formula, term: usize) -> Vec<usize> {
        let others = (0..formula.terms.len()).filter(|&other| other != term);
        match self {
            Self::Sequential => (0..term).collect(),
            Self::Marginal => {
                let containing = containing(formula, term);
                others
                    .filter(|other| containing.binary_search(other).is_err())
                    .collect()
            }
            Self::Partial => others.collect(),
        }
    }

    /// The slots of those terms, without the term's own and with them.
    pub(super) fn slots_around(self, recipe: &Recipe, term: usize) -> [Vec<usize>; 2] {
        let without = recipe.slots_of(&self.adjusted_for(&recipe.formula, term));
        let mut with = without.clone();
        with.extend(recipe.term_slots[term].clone());
        // In the fit's own order, the same columns are found dependent as it found.
        with.sort_unstable();
        [without, with]
    }
}

/// What the rows stand for.
pub enum Subject {
    Terms { formula: String, sums: Sums },
    NestedModels,
}

#[derive(Clone, Copy)]
pub enum Variation {
    /// Sums of squares, with F tests.
    Variance,
    /// Deviances, with chi-square tests.
    Deviance,
    /// Deviances, with F tests against an estimated dispersion.
    DevianceWithF,
    /// Deviances, with Wald tests under robust or clustered errors.
    DevianceWithWald,
    /// Wald F tests alone, each with its own degrees of freedom.
    Wald,
}

pub struct AnovaTable {
    pub subject: Subject,
    pub variation: Variation,
    pub rows: Vec<AnovaRow>,
    pub notes: Vec<String>,
}

/// Why a term or a model has no test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Untested {
    AddsNothing,
    /// Type 3 would average over something that the data do not have.
    EmptyCell,
    Obstacle(NotEstimable),
}

impl Untested {
    /// For a row that adds `df` columns.
    pub(super) fn of(df: f64, obstacle: Option<NotEstimable>) -> Option<Self> {
        if df == 0.0 {
            Some(Self::AddsNothing)
        } else {
            obstacle.map(Self::Obstacle)
        }
    }

    fn note(self, labels: &[&str]) -> String {
        let reason = match self {
            Self::AddsNothing => "its columns add nothing to those that it is tested after",
            Self::EmptyCell => {
                "the data do not determine its effect within an interaction, as when a combination \
                 of levels has no rows; type=2 does not need that"
            }
            Self::Obstacle(obstacle) => obstacle.reason(),
        };
        let each = if labels.len() > 1 { "for each, " } else { "" };
        format!("No test for {}: {each}{reason}.", listed(labels))
    }
}

/// A figure that does not apply is NaN. For least squares, a deviance is a sum of squares.
pub struct AnovaRow {
    pub label: String,
    pub df: f64,
    /// What this term or model accounts for.
    pub deviance: f64,
    pub mean_square: f64,
    pub f: f64,
    pub chi_square: f64,
    pub p: f64,
    pub df_resid: f64,
    /// What this model leaves.
    pub resid_deviance: f64,
    pub untested: Option<Untested>,
    /// Whether it was tested in the model without the interactions that contain it.
    pub is_tested_apart: bool,
}

impl AnovaRow {
    pub(super) fn blank(label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            df: f64::NAN,
            deviance: f64::NAN,
            mean_square: f64::NAN,
            f: f64::NAN,
            chi_square: f64::NAN,
            p: f64::NAN,
            df_resid: f64::NAN,
            resid_deviance: f64::NAN,
            untested: None,
            is_tested_apart: false,
        }
    }
}

impl AnovaTable {
    pub fn into_value(self) -> Result<Value> {
        let columns = self.columns();
        let mut vectors = Vec::new();
        let label_header = match self.subject {
            Subject::Terms { .. } => {
                let labels = self.rows.iter().map(|row| &row.label);
                vectors.push(("term", Vector::texts(labels)));
                "term"
            }
            Subject::NestedModels => "model",
        };
        vectors.extend(columns.iter().map(Column::named_vector));

        let mut headers = vec![label_header];
        headers.extend(columns.iter().map(|column| column.name));
        let mut lines = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            let mut line = vec![Cell::text(&row.label)];
            line.extend(columns.iter().map(|column| column.cell(index).or_blank()));
            lines.push(line);
        }
        let report = self
            .heading()
            .grid(Grid::new(headers, lines))
            .notes(self.untested_notes())
            .notes(self.notes);
        Ok(Value::from(Table::new(vectors)?).shown_as(report))
    }

    /// One for each cause.
    fn untested_notes(&self) -> Vec<String> {
        let mut by_cause: BTreeMap<Untested, Vec<&str>> = BTreeMap::new();
        for row in &self.rows {
            if let Some(cause) = row.untested {
                by_cause.entry(cause).or_default().push(&row.label);
            }
        }
        let causes = by_cause.into_iter();
        causes.map(|(cause, labels)| cause.note(&labels)).collect()
    }

    fn columns(&self) -> Vec<Column> {
        let column = |name, format, figure: fn(&AnovaRow) -> f64| {
            Column::new(name, format, self.rows.iter().map(figure).collect())
        };
        let (name, resid_name) = match self.variation {
            Variation::Wald => {
                return vec![
                    column("df", Format::Datum, |row| row.df),
                    column("df_resid", Format::Fixed(1), |row| row.df_resid),
                    column("f", Format::Fixed(2), |row| row.f),
                    column("p", Format::P, |row| row.p),
                ];
            }
            Variation::Variance => ("ss", "rss"),
            Variation::Deviance | Variation::DevianceWithF | Variation::DevianceWithWald => {
                ("deviance", "resid_deviance")
            }
        };
        let is_nested = matches!(self.subject, Subject::NestedModels);
        let mut columns = Vec::new();
        if is_nested {
            columns.push(column("df_resid", Format::Datum, |row| row.df_resid));
            columns.push(column(resid_name, Format::Number, |row| row.resid_deviance));
        }
        columns.push(column("df", Format::Datum, |row| row.df));
        columns.push(column(name, Format::Number, |row| row.deviance));
        if matches!(self.variation, Variation::Variance) && !is_nested {
            columns.push(column("ms", Format::Number, |row| row.mean_square));
        }
        if let Variation::Variance | Variation::DevianceWithF = self.variation {
            columns.push(column("f", Format::Fixed(2), |row| row.f));
        }
        if let Variation::DevianceWithWald = self.variation {
            columns.push(column("chi2", Format::Fixed(2), |row| row.chi_square));
        }
        columns.push(column("p", Format::P, |row| row.p));
        columns
    }

    fn heading(&self) -> Report {
        let variation = match self.variation {
            Variation::Variance | Variation::Wald => "variance",
            Variation::Deviance => "deviance",
            Variation::DevianceWithF => "deviance with F tests",
            Variation::DevianceWithWald => "deviance with Wald tests",
        };
        let Subject::Terms { formula, sums } = &self.subject else {
            return Report::titled(format!("Analysis of {variation}: nested models"))
                .text("Each model is tested against the one above it.");
        };
        let (number, order) = match sums {
            Sums::Sequential => (1, "those above it, so their order matters"),
            Sums::Marginal => (2, "all others that do not contain it"),
            Sums::Partial => (3, "all others, with a factor's levels weighted equally"),
        };
        Report::titled(format!("Analysis of {variation}, type {number}: {formula}"))
            .text(format!("Each term is tested after {order}."))
    }
}
