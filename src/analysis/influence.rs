//! How much each row pulls a least-squares fit.

use super::column::{Column, Format};
use crate::error::Result;
use crate::model::{LeastSquares, Value};
use crate::numeric::distributions::t_two_sided;
use crate::numeric::stats::order;
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};
use crate::words::{counted, listed};

/// The usual mark for a second look, and the contour that R draws.
pub const HIGH_COOKS: f64 = 0.5;
/// In multiples of the average leverage: the stricter of the two rules of thumb.
const HIGH_LEVERAGE: f64 = 3.0;
/// The customary level, for all rows together.
const OUTLIER_LEVEL: f64 = 0.05;
/// No studentised residual this small reaches that level, so its tail need not be computed.
const LEAST_OUTLIER: f64 = 2.0;
/// The report lists this many rows even if none stands out, to show what is usual.
const ALWAYS_SHOWN: usize = 5;
/// The report stays short, since the value has every row.
const MOST_SHOWN: usize = 10;

pub fn influence(view: &LeastSquares) -> Result<Value> {
    Influence::of(view)?.into_value(view)
}

/// One value for each training row; with frequencies, for one of the observations that it stands
/// for. All but the leverage are NaN where there is no residual to judge.
pub struct Influence {
    pub leverage: Vec<f64>,
    pub standardised: Vec<f64>,
    pub studentised: Vec<f64>,
    pub cooks: Vec<f64>,
    pub dffits: Vec<f64>,
}

impl Influence {
    pub fn of(view: &LeastSquares) -> Result<Self> {
        let leverage = view.leverages()?;
        let residuals = view.weighted_residuals()?;
        let missing = vec![f64::NAN; leverage.len()];
        let mut influence = Self {
            leverage,
            standardised: missing.clone(),
            studentised: missing.clone(),
            cooks: missing.clone(),
            dffits: missing,
        };
        if !view.sums.can_test() {
            return Ok(influence);
        }
        let df = view.sums.df_resid();
        let rse = view.sums.rse();
        let rank = view.sums.rank();
        for (row, residual) in residuals.into_iter().enumerate() {
            let h = influence.leverage[row];
            if h < 1.0 {
                let r = residual / rse / (1.0 - h).sqrt();
                let t = studentise(r, df);
                influence.standardised[row] = r;
                influence.studentised[row] = t;
                influence.cooks[row] = r * r * h / (1.0 - h) / rank;
                influence.dffits[row] = t * (h / (1.0 - h)).sqrt();
            }
        }
        Ok(influence)
    }

    pub fn into_value(self, view: &LeastSquares) -> Result<Value> {
        let rows = &view.sample.rows;
        let shown = self.rows_to_show(view);
        let notes = self.notes(view);
        let columns = self.into_columns();

        let mut vectors = vec![("row", Vector::counts(1..=rows.table.height()))];
        for column in &columns {
            let values = Vector::numbers(rows.padded(&column.values));
            vectors.push((column.name, values.model_output(true)));
        }
        let table = Table::new(vectors)?;
        let mut lines = Vec::new();
        for (position, remark) in shown {
            let mut line = vec![Cell::count(rows.id(position) + 1)];
            line.extend(columns.iter().map(|column| column.cell(position)));
            line.push(Cell::Text(remark));
            lines.push(line);
        }
        let report = Report::titled(format!("Influence: {}", view.fit.formula().text))
            .text(format!(
                "The {} of {} that matter most, by Cook's distance.",
                lines.len(),
                counted(rows.len(), "row")
            ))
            .grid(Grid::new(table.names().chain([""]), lines))
            .notes(notes);
        Ok(Value::from(table).shown_as(report))
    }

    fn into_columns(self) -> [Column; 5] {
        [
            Column::new("leverage", Format::Fixed(3), self.leverage),
            Column::new("std_resid", Format::Fixed(2), self.standardised),
            Column::new("student_resid", Format::Fixed(2), self.studentised),
            Column::new("cooks", Format::Fixed(3), self.cooks),
            Column::new("dffits", Format::Fixed(3), self.dffits),
        ]
    }

    /// Positions by falling Cook's distance, each with its remark.
    fn rows_to_show(&self, view: &LeastSquares) -> Vec<(usize, String)> {
        let missing_last = |cooks: &f64| if cooks.is_nan() { 1.0 } else { -cooks };
        let keys: Vec<f64> = self.cooks.iter().map(missing_last).collect();
        let mut shown = Vec::new();
        for position in order(&keys) {
            if shown.len() == MOST_SHOWN || self.cooks[position].is_nan() {
                break;
            }
            let remark = self.remark(view, position);
            if shown.len() < ALWAYS_SHOWN || !remark.is_empty() {
                shown.push((position, remark));
            }
        }
        shown
    }

    fn remark(&self, view: &LeastSquares, position: usize) -> String {
        let mut signs = Vec::new();
        if self.cooks[position] > HIGH_COOKS {
            signs.push("sways the fit");
        }
        let sums = view.sums;
        let t = self.studentised[position].abs();
        // Bonferroni's correction, since every row is tested.
        if t > LEAST_OUTLIER && t_two_sided(t, sums.df_resid() - 1.0) * sums.n < OUTLIER_LEVEL {
            signs.push("outlier");
        }
        if self.leverage[position] > HIGH_LEVERAGE * sums.rank() / sums.n {
            signs.push("far out");
        }
        signs.join(", ")
    }

    fn notes(&self, view: &LeastSquares) -> Vec<String> {
        let mut notes = Vec::new();
        let rows = &view.sample.rows;
        let alone: Vec<usize> = (0..rows.len())
            .filter(|&position| self.leverage[position] == 1.0)
            .map(|position| rows.id(position) + 1)
            .collect();
        if !alone.is_empty() {
            notes.push(format!(
                "Leverage 1 in {}: {}. Each alone decides a coefficient and is fitted exactly, so \
                 it has no residual to judge.",
                counted(alone.len(), "row"),
                listed(&alone)
            ));
        }
        if view.sums.can_test() {
            notes.push(format!(
                "Sways the fit: Cook's distance over {HIGH_COOKS}. Outlier: a residual too large \
                 for chance among so many rows. Far out: leverage over three times the average."
            ));
        } else {
            notes.push("The fit is exact, so there are no residuals to judge.".into());
        }
        notes
    }
}

/// A standardised residual, rescaled by the error of the fit without its row.
fn studentise(standardised: f64, df: f64) -> f64 {
    if df > 1.0 {
        standardised * ((df - 1.0) / (df - standardised * standardised).max(0.0)).sqrt()
    } else {
        f64::NAN
    }
}
