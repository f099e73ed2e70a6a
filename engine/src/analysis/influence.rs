//! How much each row pulls a fit. For generalised linear models the figures are the one-step
//! approximations of Pregibon (1981) and Williams (1987).

use super::applicability::not_applicable;
use super::column::{Column, Format};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Linearisation, Value};
use crate::numeric::distributions::t_two_sided;
use crate::numeric::stats::{order, sum_by};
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

pub fn influence(fit: &Fit, context: &Context) -> Result<Value> {
    let view = linearisation(fit, context)?;
    Influence::of_view(&view)?.into_value(&view)
}

fn linearisation<'a>(fit: &'a Fit, context: &'a Context) -> Result<Linearisation<'a>> {
    Linearisation::of(fit, context)?.ok_or_else(|| not_applicable(fit, "influence"))
}

/// One value for each training row; with frequencies, for one of the observations that it stands
/// for. All are NaN in a separated row, and all but the leverage where there is no residual to judge.
pub struct Influence {
    pub leverage: Vec<f64>,
    /// Of the deviance residuals.
    pub standardised: Vec<f64>,
    pub studentised: Vec<f64>,
    pub cooks: Vec<f64>,
    pub dffits: Vec<f64>,
}

impl Influence {
    pub fn of(fit: &Fit, context: &Context) -> Result<Self> {
        Self::of_view(&linearisation(fit, context)?)
    }

    fn of_view(view: &Linearisation) -> Result<Self> {
        let leverage = view.leverages()?;
        let missing = vec![f64::NAN; leverage.len()];
        let mut influence = Self {
            leverage,
            standardised: missing.clone(),
            studentised: missing.clone(),
            cooks: missing.clone(),
            dffits: missing,
        };
        if !has_residuals(view) {
            return Ok(influence);
        }
        let pearson = view.pearson_residuals();
        let residuals = view.deviance_residuals()?;
        let deviance = total_square(&residuals, view);
        let df = view.inference.df_resid();
        let rank = view.inference.parameters();
        let sd = view.dispersion().sqrt();
        let is_estimated = view.estimated_dispersion().is_some();
        for (row, residual) in residuals.into_iter().enumerate() {
            let h = influence.leverage[row];
            if h < 1.0 {
                let adjusted = residual / (1.0 - h).sqrt();
                let adjusted_pearson = pearson[row] / (1.0 - h).sqrt();
                let sd_without = sd_without_row(deviance, adjusted, df);
                // The signed root of the fall in deviance that leaving the row out would bring.
                let deleted = residual.hypot(adjusted_pearson * h.sqrt());
                let scale = if is_estimated { sd_without } else { 1.0 };
                influence.standardised[row] = adjusted / sd;
                influence.studentised[row] = deleted.copysign(residual) / scale;
                influence.cooks[row] = (adjusted_pearson / sd).powi(2) * h / (1.0 - h) / rank;
                influence.dffits[row] = adjusted / sd_without * (h / (1.0 - h)).sqrt();
            }
        }
        Ok(influence)
    }

    fn into_value(self, view: &Linearisation) -> Result<Value> {
        let rows = &view.sample.rows;
        let shown = self.rows_to_show(view);
        let heading = heading(shown.len(), rows.len());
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
        let mut report =
            Report::titled(format!("Influence: {}", view.fit.formula().text)).text(heading);
        if !lines.is_empty() {
            report = report.grid(Grid::new(table.names().chain([""]), lines));
        }
        Ok(Value::from(table).shown_as(report.notes(notes)))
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
    fn rows_to_show(&self, view: &Linearisation) -> Vec<(usize, String)> {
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

    fn remark(&self, view: &Linearisation, position: usize) -> String {
        let mut signs = Vec::new();
        if self.cooks[position] > HIGH_COOKS {
            signs.push("influential");
        }
        let df = view.inference.df_resid();
        let rank = view.inference.parameters();
        let n = df + rank;
        let t = self.studentised[position].abs();
        let t_df = view
            .estimated_dispersion()
            .map_or(f64::INFINITY, |_| df - 1.0);
        // Bonferroni's correction, since every row is tested.
        if t > LEAST_OUTLIER && t_two_sided(t, t_df) * n < OUTLIER_LEVEL {
            signs.push("outlier");
        }
        if self.leverage[position] > HIGH_LEVERAGE * rank / n {
            signs.push("high leverage");
        }
        signs.join(", ")
    }

    fn notes(&self, view: &Linearisation) -> Vec<String> {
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
        let is_separated = view.inference.is_separated();
        let separated = is_separated.iter().filter(|is| **is).count();
        if separated == rows.len() {
            notes.push(
                "Separation: every outcome is predicted perfectly, so no coefficient has a finite \
                 estimate for a row to move."
                    .into(),
            );
        } else if separated > 0 {
            notes.push(format!(
                "Separation: no figures for the {} whose outcome is predicted perfectly. The \
                 others are from the fit of the remaining rows.",
                counted(separated, "row")
            ));
        }
        if has_residuals(view) {
            notes.push(format!(
                "Influential: Cook's distance over {HIGH_COOKS}. Outlier: a studentised residual \
                 too large for chance among so many rows (Bonferroni p under {OUTLIER_LEVEL}). \
                 High leverage: over three times the average."
            ));
        } else if separated == 0 {
            notes.push("The fit is exact, so there are no residuals to judge.".into());
        }
        if rows.frequencies().is_some() {
            notes.push("Each figure is for one of the observations that its row counts.".into());
        }
        notes
    }
}

fn heading(shown: usize, rows: usize) -> String {
    if shown == 0 {
        return "No row's influence can be measured.".into();
    }
    let leading = format!(
        "The {} of {} with the largest Cook's distance",
        shown.min(ALWAYS_SHOWN),
        counted(rows, "row")
    );
    match shown.saturating_sub(ALWAYS_SHOWN) {
        0 => format!("{leading}."),
        marked => format!("{leading}, then {}.", counted(marked, "marked row")),
    }
}

fn has_residuals(view: &Linearisation) -> bool {
    view.inference.df_resid() > 0.0 && view.dispersion() > 0.0
}

/// Over the observations that have a residual.
fn total_square(residuals: &[f64], view: &Linearisation) -> f64 {
    let square = |row: usize| match residuals[row] {
        residual if residual.is_nan() => 0.0,
        residual => view.sample.rows.frequency(row) * residual * residual,
    };
    sum_by(residuals.len(), &square)
}

/// The residual standard deviation of the fit without a row, whose residual over √(1 − h) is given.
fn sd_without_row(deviance: f64, adjusted_residual: f64, df: f64) -> f64 {
    if df > 1.0 {
        ((deviance - adjusted_residual.powi(2)).max(0.0) / (df - 1.0)).sqrt()
    } else {
        f64::NAN
    }
}
