//! Correlations or covariances of each pair of columns.

use super::pairs::{Pairs, SumsOfPairs};
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::model::Value;
use crate::numeric::Matrix;
use crate::numeric::columns::in_parallel;
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};
use crate::words::listed;
use std::sync::Arc;

/// The size of correlation from which collinearity is commonly suspected.
const STRONG: f64 = 0.8;
/// A wider matrix is shown as data, which a screen may cut.
const WIDEST_GRID: usize = 24;

/// For columns that were asked for by name.
pub fn require_numbers(table: &Table) -> Result<()> {
    if let Some((name, _)) = table.columns().find(|(_, column)| column.is_text()) {
        refuse!("{name} is text, and this needs numbers";
            "leave it out, or compare it with a level: {name} == \"…\"");
    }
    Ok(())
}

pub struct Association {
    pub names: Vec<String>,
    pub values: Matrix,
    pub is_correlation: bool,
    by_rank: bool,
    has_gaps: bool,
}

impl Association {
    pub fn new(
        table: &Table,
        is_correlation: bool,
        by_rank: bool,
        context: &Context,
    ) -> Result<Self> {
        let width = table.width();
        require_memory(8.0 * (width * width) as f64, "this matrix")?;
        let pairs = Pairs::new(table, is_correlation, by_rank, context)?;
        let indices: Vec<usize> = (0..width).collect();
        let lower = in_parallel(&indices, |&row| pairs.up_to_diagonal(row, context))?;
        Ok(Self {
            names: table.names().map(str::to_owned).collect(),
            values: Matrix::from_fn(width, width, |a, b| lower[a.max(b)][a.min(b)]),
            is_correlation,
            by_rank,
            has_gaps: pairs.has_gaps,
        })
    }

    pub(super) fn of_sums(names: Vec<String>, sums: &SumsOfPairs, is_correlation: bool) -> Self {
        let value = |a: usize, b: usize| {
            let pair = &sums.lower[a.max(b)][a.min(b)];
            match pair.correlation() {
                _ if !is_correlation => pair.covariance(),
                // Rounding must not show on the diagonal.
                correlation if a == b && !correlation.is_nan() => 1.0,
                correlation => correlation,
            }
        };
        Self {
            values: Matrix::from_fn(names.len(), names.len(), value),
            names,
            is_correlation,
            by_rank: false,
            has_gaps: sums.has_gaps,
        }
    }

    pub fn title(&self) -> String {
        let measure = if self.is_correlation {
            "Correlations"
        } else {
            "Covariances"
        };
        if self.by_rank {
            format!("{measure} of ranks (Spearman)")
        } else {
            measure.to_owned()
        }
    }

    pub fn into_value(self) -> Result<Value> {
        let mut columns = vec![("column".to_owned(), Vector::texts(&self.names))];
        for (name, values) in self.names.iter().zip(self.values.column_iter()) {
            columns.push((name.clone(), Vector::numbers(values.iter().copied())));
        }
        let table = Table::with_unique_names(columns)?;
        let heading = Report::titled(self.title());
        let report = if self.names.len() <= WIDEST_GRID {
            heading.grid(self.grid())
        } else {
            heading.data(&table)
        };
        let report = report.notes(self.notes());
        Ok(Value::from(table).shown_with_source(report, Arc::new(self)))
    }

    fn is_strong(&self, a: usize, b: usize) -> bool {
        self.is_correlation && a != b && self.values[(a, b)].abs() >= STRONG
    }

    fn cell(&self, a: usize, b: usize) -> Cell {
        let value = self.values[(a, b)];
        if self.is_correlation {
            Cell::Fixed(value, 3).marked(if self.is_strong(a, b) { "*" } else { "" })
        } else {
            Cell::Number(value)
        }
    }

    fn grid(&self) -> Grid {
        let mut lines = Vec::new();
        for (a, name) in self.names.iter().enumerate() {
            let mut line = vec![Cell::text(name)];
            line.extend((0..self.names.len()).map(|b| self.cell(a, b)));
            lines.push(line);
        }
        let names = self.names.iter().map(String::as_str);
        Grid::new([""].into_iter().chain(names), lines)
    }

    /// Strongest first.
    fn strong_pairs(&self) -> Vec<(usize, usize)> {
        let count = self.names.len();
        let mut pairs: Vec<(usize, usize)> = (0..count)
            .flat_map(|a| (a..count).map(move |b| (a, b)))
            .filter(|&(a, b)| self.is_strong(a, b))
            .collect();
        pairs.sort_by(|a, b| self.values[*b].abs().total_cmp(&self.values[*a].abs()));
        pairs
    }

    fn notes(&self) -> Vec<String> {
        let Self { names, values, .. } = self;
        let mut notes = Vec::new();
        let strong = self.strong_pairs();
        if !strong.is_empty() {
            let pairs = strong
                .into_iter()
                .map(|(a, b)| format!("{} with {} ({:.3})", names[a], names[b], values[(a, b)]));
            notes.push(format!("Strong (*, {STRONG} or more): {}.", listed(pairs)));
        }
        if self.has_gaps {
            notes.push("Each pair uses the rows that have both values.".into());
        }
        if values.iter().any(|value| value.is_nan()) {
            notes.push("NA: a column is constant, or the pair shares too few rows.".into());
        }
        notes
    }
}
