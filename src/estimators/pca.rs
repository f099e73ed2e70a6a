//! Principal components, as R's `prcomp` gives them.

use super::standardised::{Scaling, Standardised};
use crate::error::Result;
use crate::formula::{Coding, Dropped, Formula, Recipe, Unseen};
use crate::model::Value;
use crate::numeric::Matrix;
use crate::numeric::columns::Columns;
use crate::report::{Cell, Grid, Report};
use crate::table::{Rows, Table, Vector};
use crate::words::{counted, num, percent};
use std::sync::Arc;

pub struct Pca {
    recipe: Recipe,
    rows: Rows,
    dropped: Dropped,
    pub is_scaled: bool,
    centres: Vec<f64>,
    scales: Vec<f64>,
    /// One column for each component.
    pub loadings: Matrix,
    pub singular_values: Vec<f64>,
}

pub fn component_name(index: usize) -> String {
    format!("PC{}", index + 1)
}

impl Pca {
    /// Each of the formula's terms is one numeric column.
    pub fn new(formula: &Formula, table: &Table, is_scaled: bool) -> Result<Self> {
        let (rows, dropped) = formula.complete_rows(&Rows::all(table))?;
        if rows.len() < 2 {
            refuse!("components need at least two complete rows"; "leave out the columns with many missing values");
        }
        let recipe = Recipe::learn(formula, &rows, Coding::Contrasts)?;
        let design = Standardised::new(
            &recipe.apply(&rows)?,
            &vec![0.0; rows.len()],
            Scaling {
                centre: true,
                scale: is_scaled,
            },
            |design| design.is_well_conditioned(0.0),
        )?;
        if let Some(constant) = design
            .scales
            .iter()
            .position(|scale| *scale == 0.0)
            .filter(|_| is_scaled)
        {
            refuse!("{} is constant, so it cannot be scaled", recipe.labels[constant + 1];
                "leave it out, or add scale=false");
        }
        // prcomp divides by the n-1 deviation.
        let stretch = if is_scaled {
            (rows.len() as f64 / (rows.len() - 1) as f64).sqrt()
        } else {
            1.0
        };
        let spectrum = design.spectrum()?;
        let mut loadings = spectrum.vectors.clone();
        for mut column in loadings.column_iter_mut() {
            // Entries of equal size, as with two scaled columns, must not leave the sign to rounding.
            let largest = column
                .iter()
                .find(|entry| entry.abs() >= column.amax() * (1.0 - 1e-9))
                .copied()
                .unwrap_or(1.0);
            column *= largest.signum();
        }
        let scales = design
            .scales
            .iter()
            .map(|scale| if is_scaled { scale * stretch } else { 1.0 })
            .collect();
        let singular_values = spectrum
            .values
            .iter()
            .map(|value| value.sqrt() / stretch)
            .collect();
        Ok(Self {
            recipe,
            rows,
            dropped,
            is_scaled,
            centres: design.centres,
            scales,
            loadings,
            singular_values,
        })
    }

    pub fn labels(&self) -> &[String] {
        &self.recipe.labels[1..]
    }

    /// Each component's share of the variance.
    pub fn ratios(&self) -> Vec<f64> {
        let total: f64 = self.singular_values.iter().map(|value| value * value).sum();
        self.singular_values
            .iter()
            .map(|value| value * value / total)
            .collect()
    }

    pub fn cumulative(&self) -> Vec<f64> {
        let mut shares = self.ratios();
        (1..shares.len()).for_each(|component| shares[component] += shares[component - 1]);
        shares
    }

    /// The complete rows of a table, or of the one that was analysed, centred and scaled.
    fn standardised(&self, table: Option<&Table>) -> Result<(Rows, Matrix)> {
        let all = Rows::all(table.unwrap_or(&self.rows.table));
        let usable = self.recipe.usable(&all, Unseen::Error)?;
        let rows = all.filter(|row| usable[row]);
        let mut matrix = self.recipe.apply(&rows)?.whole()?;
        for (index, mut column) in matrix.column_iter_mut().enumerate() {
            column.apply(|value| *value = (*value - self.centres[index]) / self.scales[index]);
        }
        Ok((rows, matrix))
    }

    /// One row for each row of the table.
    pub fn scores(&self, table: Option<&Table>) -> Result<Table> {
        let (rows, matrix) = self.standardised(table)?;
        Table::new(
            (matrix * &self.loadings)
                .column_iter()
                .enumerate()
                .map(|(index, scores)| {
                    (
                        component_name(index),
                        Vector::numbers(rows.padded(scores.as_slice())),
                    )
                }),
        )
    }

    pub fn reconstruct(&self, components: usize, table: Option<&Table>) -> Result<Value> {
        if components > self.loadings.ncols() {
            refuse!("there are only {}", counted(self.loadings.ncols(), "component"); "ask for fewer");
        }
        let (rows, matrix) = self.standardised(table)?;
        let kept = self.loadings.columns(0, components);
        let rebuilt = &matrix * kept * kept.transpose();
        let gap = &matrix - &rebuilt;
        let original = |index: usize| {
            rebuilt
                .column(index)
                .iter()
                .map(|value| value * self.scales[index] + self.centres[index])
                .collect::<Vec<f64>>()
        };
        let table = Table::new(
            self.labels()
                .iter()
                .enumerate()
                .map(|(index, label)| (label, Vector::numbers(rows.padded(&original(index))))),
        )?;
        let loss = |index: usize| {
            let (lost, whole) = (
                gap.column(index).norm_squared(),
                matrix.column(index).norm_squared(),
            );
            vec![
                Cell::text(&self.labels()[index]),
                Cell::Number((lost / rows.len() as f64).sqrt() * self.scales[index]),
                Cell::Fixed(100.0 * lost / whole, 1).marked("%"),
            ]
        };
        let report = Report::titled(format!(
            "Rebuilt from {} of {}",
            components,
            counted(self.loadings.ncols(), "component")
        ))
        .text(format!(
            "Lost: {} of the {}variance. The result is the rebuilt table.",
            percent(gap.norm_squared() / matrix.norm_squared()),
            if self.is_scaled { "scaled " } else { "" }
        ))
        .grid(Grid::new(
            ["column", "rmse", "variance lost"],
            (0..self.labels().len()).map(loss),
        ));
        Ok(Value::from(table).shown_as(report))
    }

    pub fn into_value(self) -> Result<Value> {
        const MOST_COMPONENTS: usize = 20;
        const MOST_LOADINGS: usize = 7;
        let names: Vec<String> = (0..self.loadings.ncols()).map(component_name).collect();
        let deviations: Vec<f64> = self
            .singular_values
            .iter()
            .map(|value| value / (self.rows.len() as f64 - 1.0).sqrt())
            .collect();
        let (ratios, cumulative) = (self.ratios(), self.cumulative());
        let figures = [
            ("sd", &deviations),
            ("ratio", &ratios),
            ("cumulative", &cumulative),
            ("singular", &self.singular_values),
        ];
        let variance = Table::new(
            [("component", Vector::texts(&names))]
                .into_iter()
                .chain(figures.map(|(name, values)| (name, Vector::numbers(values.clone())))),
        )?;
        let columns = names
            .iter()
            .zip(self.loadings.column_iter())
            .map(|(name, column)| (&name[..], Vector::numbers(column.iter().copied())));
        let loadings = Table::new(
            [("column", Vector::texts(self.labels()))]
                .into_iter()
                .chain(columns),
        )?;
        let share = |value: f64| Cell::Fixed(100.0 * value, 1).marked("%");
        let line = |at: usize| {
            vec![
                Cell::text(&names[at]),
                Cell::Number(deviations[at]),
                share(ratios[at]),
                share(cumulative[at]),
                Cell::Number(self.singular_values[at]),
            ]
        };
        let loading_line = |(row, label): (usize, &String)| {
            [Cell::text(label)]
                .into_iter()
                .chain(
                    self.loadings
                        .row(row)
                        .iter()
                        .take(MOST_LOADINGS)
                        .map(|value| Cell::Fixed(*value, 3)),
                )
                .collect()
        };
        let scaling = if self.is_scaled {
            "centred and scaled to deviation 1"
        } else {
            "centred but not scaled, so those with large units dominate"
        };
        let enough = cumulative.iter().position(|share| *share >= 0.9).map(|at| {
            format!(
                "It takes {} to hold 90% of the variance ({}%).",
                counted(at + 1, "component"),
                num((1000.0 * cumulative[at]).round() / 10.0)
            )
        });
        let cut = (names.len() > MOST_LOADINGS).then(|| {
            format!(
                "The fields variance and loadings hold all {} components.",
                names.len()
            )
        });
        let report = Report::titled(format!(
            "Principal components of {}",
            counted(self.labels().len(), "column")
        ))
        .text(format!(
            "Data: {}, {}. Columns are {scaling}.",
            self.rows.table.name,
            counted(self.rows.len(), "row")
        ))
        .grid(Grid::new(
            ["component"]
                .into_iter()
                .chain(figures.map(|(name, _)| name)),
            (0..names.len().min(MOST_COMPONENTS)).map(line),
        ))
        .grid(Grid::new(
            ["loadings".to_owned()]
                .into_iter()
                .chain(names.iter().take(MOST_LOADINGS).cloned()),
            self.labels().iter().enumerate().map(loading_line),
        ))
        .notes([self.dropped.note(), enough, cut].into_iter().flatten());
        let fields = [
            ("n", Value::from(self.rows.len() as f64)),
            ("dropped", (self.dropped.count as f64).into()),
            ("variance", variance.into()),
            ("loadings", loadings.into()),
        ];
        Ok(Value::record(fields).shown_with_source(report, Arc::new(self)))
    }
}
