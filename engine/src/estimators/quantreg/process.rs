//! The same regression at several quantiles.

use crate::context::Context;
use crate::error::Result;
use crate::model::{ALIAS_MARK, CoefficientTable, Fit, Value};
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};
use crate::words::{exact, listed};
use std::sync::Arc;

/// More columns of estimates would not fit a screen.
const MOST_SHOWN: usize = 5;

pub struct QuantileProcess {
    /// Ascending, and at least two.
    pub taus: Vec<f64>,
    pub fits: Vec<Arc<Fit>>,
}

impl QuantileProcess {
    pub fn into_value(self, context: &Context) -> Result<Value> {
        let notes = self.notes(context)?;
        let fields = [
            ("tau", Value::from(Vector::numbers(self.taus.clone()))),
            ("n", Value::from(self.fits[0].statistics.n)),
            ("coef", Value::from(self.coefficients()?)),
            ("notes", Value::from(Vector::texts(&notes))),
        ];
        let report = Report::titled(self.title())
            .text(self.fits[0].about())
            .grid(self.grid())
            .notes([self.legend()])
            .notes(notes);
        Ok(Value::record(fields).shown_with_source(report, Arc::new(self)))
    }

    pub fn title(&self) -> String {
        format!("Quantile regressions: {}", self.fits[0].formula().text)
    }

    /// One for each quantile.
    pub fn tables(&self) -> Vec<CoefficientTable<'_>> {
        self.fits
            .iter()
            .filter_map(|fit| fit.coefficient_table())
            .collect()
    }

    /// A row for each quantile and term.
    fn coefficients(&self) -> Result<Table> {
        let tables = self.tables();
        let rows = || tables.iter().flat_map(|table| &table.rows);
        let taus = self.taus.iter().zip(&tables);
        let taus = taus.flat_map(|(&tau, table)| table.rows.iter().map(move |_| tau));
        Table::new([
            ("tau", Vector::numbers(taus)),
            ("term", Vector::texts(rows().map(|row| row.label))),
            (
                "estimate",
                Vector::numbers(rows().map(|row| row.quantity.estimate)),
            ),
            ("se", Vector::numbers(rows().map(|row| row.quantity.se))),
            (
                "t",
                Vector::numbers(rows().map(|row| row.quantity.statistic())),
            ),
            ("p", Vector::numbers(rows().map(|row| row.quantity.p()))),
            ("lower", Vector::numbers(rows().map(|row| row.lower))),
            ("upper", Vector::numbers(rows().map(|row| row.upper))),
        ])
    }

    /// The positions of the quantiles that the summary shows, evenly spread.
    fn shown(&self) -> Vec<usize> {
        let last = self.taus.len() - 1;
        let steps = last.min(MOST_SHOWN - 1);
        (0..=steps)
            .map(|step| (step * last + steps / 2) / steps)
            .collect()
    }

    fn grid(&self) -> Grid {
        let tables = self.tables();
        let shown = self.shown();
        let mut headers = vec!["term".to_owned()];
        headers.extend(
            shown
                .iter()
                .map(|&at| format!("tau={}", exact(self.taus[at]))),
        );
        let mut lines = Vec::new();
        for (term, first) in tables[0].rows.iter().enumerate() {
            let mut estimates = vec![Cell::text(first.label)];
            let mut errors = vec![Cell::text("  se")];
            for &at in &shown {
                let row = &tables[at].rows[term];
                let estimate = Cell::Number(row.quantity.estimate);
                estimates.push(if row.depends_on_aliased {
                    estimate.marked(ALIAS_MARK)
                } else {
                    estimate
                });
                errors.push(Cell::Number(row.quantity.se).or_blank());
            }
            lines.extend([estimates, errors]);
        }
        Grid::new(headers, lines)
    }

    fn legend(&self) -> String {
        let count = self.taus.len();
        let shown = if count > MOST_SHOWN {
            format!("These are {MOST_SHOWN} of the {count} quantiles. ")
        } else {
            String::new()
        };
        format!(
            "{shown}The field coef has every test and interval, and `plot` draws them against tau."
        )
    }

    /// Each note once, with the quantiles that it is about unless it is about all.
    fn notes(&self, context: &Context) -> Result<Vec<String>> {
        let mut notes: Vec<(String, Vec<f64>)> = Vec::new();
        for (fit, &tau) in self.fits.iter().zip(&self.taus) {
            for note in fit.notes(context)? {
                match notes.iter_mut().find(|(known, _)| *known == note) {
                    Some((_, taus)) => taus.push(tau),
                    None => notes.push((note, vec![tau])),
                }
            }
        }
        let placed = |(note, taus): (String, Vec<f64>)| {
            if taus.len() == self.taus.len() {
                return note;
            }
            format!("At tau = {}: {note}", listed(taus.into_iter().map(exact)))
        };
        Ok(notes.into_iter().map(placed).collect())
    }
}
