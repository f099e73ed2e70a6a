//! What `pca` and `reconstruct` give and show.

use super::components::{Pca, component_name};
use crate::context::Context;
use crate::error::Result;
use crate::model::Value;
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};
use crate::words::{counted, num, percent};
use std::sync::Arc;

// What a summary shows, so that it fits on a screen.
const MOST_COMPONENTS: usize = 20;
const MOST_LOADINGS: usize = 7;
/// The customary share of the variance to keep.
const ENOUGH_VARIANCE: f64 = 0.9;

const VARIANCE_HEADERS: [&str; 5] = ["component", "sd", "ratio", "cumulative", "singular"];

impl Pca {
    pub fn reconstruct(
        &self,
        components: usize,
        table: Option<&Table>,
        context: &Context,
    ) -> Result<Value> {
        let rebuilt = self.reconstruction(components, table, context)?;
        let mut rows = Vec::new();
        for (index, label) in self.labels().iter().enumerate() {
            rows.push(vec![
                Cell::text(label),
                Cell::Number(rebuilt.rmse[index]),
                Cell::Fixed(rebuilt.percent_lost[index], 1).marked("%"),
            ]);
        }
        let available = counted(self.components(), "component");
        let loss = format!(
            "Lost: {} of the {}variance. The result is the rebuilt table.",
            percent(rebuilt.share_lost),
            if self.is_scaled { "scaled " } else { "" }
        );
        let report = Report::titled(format!("Rebuilt from {components} of {available}"))
            .text(loss)
            .grid(Grid::new(["column", "rmse", "variance lost"], rows));
        Ok(Value::from(rebuilt.table).shown_as(report))
    }

    pub fn into_value(self) -> Result<Value> {
        let fields = [
            ("n", Value::from(self.rows.len() as f64)),
            ("dropped", Value::from(self.dropped.count as f64)),
            ("variance", Value::from(self.variance_table()?)),
            ("loadings", Value::from(self.loadings_table()?)),
        ];
        let report = self.report();
        Ok(Value::record(fields).shown_with_source(report, Arc::new(self)))
    }

    fn components(&self) -> usize {
        self.loadings.ncols()
    }

    fn variance_table(&self) -> Result<Table> {
        let names: Vec<String> = (0..self.components()).map(component_name).collect();
        let columns = [
            Vector::texts(names),
            Vector::numbers(self.standard_deviations()),
            Vector::numbers(self.ratios()),
            Vector::numbers(self.cumulative()),
            Vector::numbers(self.singular_values.clone()),
        ];
        Table::new(VARIANCE_HEADERS.into_iter().zip(columns))
    }

    fn loadings_table(&self) -> Result<Table> {
        let mut columns = vec![("column".to_owned(), Vector::texts(self.labels()))];
        for (index, loadings) in self.loadings.column_iter().enumerate() {
            let values = Vector::numbers(loadings.iter().copied());
            columns.push((component_name(index), values));
        }
        Table::new(columns)
    }

    fn report(&self) -> Report {
        let columns = counted(self.labels().len(), "column");
        let scaling = if self.is_scaled {
            "centred and scaled to standard deviation 1"
        } else {
            "centred but not scaled, so those with large units dominate"
        };
        let about = format!(
            "Data: {}, {}. Columns are {scaling}.",
            self.rows.table.name,
            counted(self.rows.len(), "row")
        );
        Report::titled(format!("Principal components of {columns}"))
            .text(about)
            .grid(self.variance_grid())
            .grid(self.loadings_grid())
            .notes(self.notes())
    }

    fn variance_grid(&self) -> Grid {
        let standard_deviations = self.standard_deviations();
        let ratios = self.ratios();
        let cumulative = self.cumulative();
        let share = |value: f64| Cell::Fixed(100.0 * value, 1).marked("%");
        let mut rows = Vec::new();
        for index in 0..self.components().min(MOST_COMPONENTS) {
            rows.push(vec![
                Cell::Text(component_name(index)),
                Cell::Number(standard_deviations[index]),
                share(ratios[index]),
                share(cumulative[index]),
                Cell::Number(self.singular_values[index]),
            ]);
        }
        Grid::new(VARIANCE_HEADERS, rows)
    }

    fn loadings_grid(&self) -> Grid {
        let shown = self.components().min(MOST_LOADINGS);
        let mut headers = vec!["loadings".to_owned()];
        headers.extend((0..shown).map(component_name));
        let mut rows = Vec::new();
        for (label, loadings) in self.labels().iter().zip(self.loadings.row_iter()) {
            let mut row = vec![Cell::text(label)];
            row.extend((0..shown).map(|index| Cell::Fixed(loadings[index], 3)));
            rows.push(row);
        }
        Grid::new(headers, rows)
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::from_iter(self.dropped.note());
        let cumulative = self.cumulative();
        if let Some(last) = cumulative.iter().position(|&held| held >= ENOUGH_VARIANCE) {
            notes.push(format!(
                "It takes {} to explain {:.0}% of the variance ({}%).",
                counted(last + 1, "component"),
                100.0 * ENOUGH_VARIANCE,
                num((1000.0 * cumulative[last]).round() / 10.0)
            ));
        }
        if self.components() > MOST_LOADINGS {
            notes.push(format!(
                "The fields variance and loadings hold all {} components.",
                self.components()
            ));
        }
        notes
    }
}
