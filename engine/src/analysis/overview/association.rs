//! Correlations or covariances of each pair of columns.

use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::model::Value;
use crate::numeric::columns::{Augmented, in_parallel};
use crate::numeric::kernels::all_finite;
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::{Matrix, stats};
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};
use crate::words::listed;
use std::sync::Arc;

/// The size of correlation from which collinearity is commonly suspected.
const STRONG: f64 = 0.8;
/// A wider matrix is shown as data, which a screen may cut.
const WIDEST_GRID: usize = 24;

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

/// Columns without gaps share one pass of cross-products; the others go pair by pair.
struct Pairs {
    columns: Vec<Vector>,
    height: usize,
    /// The columns that `moments` holds, from its slot 1 on.
    complete: Vec<usize>,
    moments: Moments,
    has_gaps: bool,
    is_correlation: bool,
    by_rank: bool,
}

impl Pairs {
    fn new(table: &Table, is_correlation: bool, by_rank: bool, context: &Context) -> Result<Self> {
        let height = table.height();
        let columns: Vec<Vector> = table.columns().map(|(_, column)| column).collect();
        let mut complete: Vec<usize> = (0..columns.len())
            .filter(|&index| all_finite(columns[index].values()))
            .collect();
        let has_gaps = complete.len() < columns.len();
        if height <= 1 {
            complete.clear();
        }
        let mut inputs: Vec<Vector> = complete.iter().map(|&at| columns[at].clone()).collect();
        if by_rank {
            inputs = in_parallel(&inputs, |input| {
                Ok(Vector::numbers(stats::ranks(input.values())))
            })?;
        }
        let moments = Moments::of(&Problem {
            columns: &Augmented::new(
                None,
                inputs.iter().map(Vector::nearest_values).collect(),
                context,
            ),
            response: &vec![0.0; height],
            weights: None,
            intercept: true,
        })?;
        Ok(Self {
            columns,
            height,
            complete,
            moments,
            has_gaps,
            is_correlation,
            by_rank,
        })
    }

    /// A row of the matrix's lower triangle.
    fn up_to_diagonal(&self, row: usize, context: &Context) -> Result<Vec<f64>> {
        let mut values = Vec::with_capacity(row + 1);
        for column in 0..=row {
            context.checkpoint()?;
            values.push(match (self.slot(row), self.slot(column)) {
                (Some(a), Some(b)) => self.by_moments(a, b),
                _ => self.by_shared_rows(row, column),
            });
        }
        // Rounding must not show on the diagonal.
        if self.is_correlation && !values[row].is_nan() {
            values[row] = 1.0;
        }
        Ok(values)
    }

    fn slot(&self, column: usize) -> Option<usize> {
        let position = self.complete.binary_search(&column).ok()?;
        Some(position + 1)
    }

    /// `a` and `b` are slots.
    fn by_moments(&self, a: usize, b: usize) -> f64 {
        let cross_product = self.moments.centred(a, b);
        if self.is_correlation {
            let scale = self.moments.centred(a, a).sqrt() * self.moments.centred(b, b).sqrt();
            (cross_product / scale).clamp(-1.0, 1.0)
        } else {
            cross_product / (self.height as f64 - 1.0)
        }
    }

    fn by_shared_rows(&self, a: usize, b: usize) -> f64 {
        let values = if self.by_rank {
            Vector::values
        } else {
            Vector::nearest_values
        };
        let (mut x, mut y): (Vec<f64>, Vec<f64>) = values(&self.columns[a])
            .iter()
            .zip(values(&self.columns[b]))
            .filter(|(x, y)| !x.is_nan() && !y.is_nan())
            .unzip();
        if self.by_rank {
            x = stats::ranks(&x);
            y = stats::ranks(&y);
        }
        if self.is_correlation {
            stats::correlation(&x, &y)
        } else {
            stats::covariance(&x, &y)
        }
    }
}
