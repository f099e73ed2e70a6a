//! The trials as a table, a report and a figure.

use super::settings::{axis_scale, describe_settings};
use super::trial::Trial;
use crate::error::Result;
use crate::model::{Loss, Trail};
use crate::report::{Cell, Grid};
use crate::resample::Choice;
use crate::table::{Table, Vector};
use crate::words::counted;

/// About a screenful. A longer grid is thinned to this many rows and those that a rule picks.
const MOST_ROWS_SHOWN: usize = 40;

pub struct TuningResults<'a> {
    pub settings: &'a Table,
    pub loss: Loss,
    /// One for each row of `settings`.
    pub trials: Vec<Trial>,
    pub choice: Choice,
    /// How many held-out observations are in no score.
    pub unscored: f64,
}

impl TuningResults<'_> {
    fn statistics(&self) -> Vec<(&'static str, Vector)> {
        let column = |read: fn(&Trial) -> f64| Vector::numbers(self.trials.iter().map(read));
        let mut columns = vec![
            ("train_mse", column(|trial| trial.training_mse)),
            ("mse", column(|trial| trial.mse)),
        ];
        if self.loss != Loss::SquaredError {
            columns.push((self.loss.field(), column(|trial| trial.loss.mean)));
        }
        columns.push(("se", column(|trial| trial.loss.se)));
        columns.push(("coef_range", column(|trial| trial.coefficient_range)));
        columns
    }

    pub fn table(&self) -> Result<Table> {
        let columns = self.settings.columns().chain(self.statistics());
        let columns = columns.map(|(name, column)| (name.to_owned(), column));
        Table::with_unique_names(columns.collect())
    }

    pub fn grid(&self) -> Grid {
        let mut statistics = self.statistics();
        statistics.retain(|(_, column)| !column.is_all_missing());
        let stride = self.trials.len().div_ceil(MOST_ROWS_SHOWN);
        let shown: Vec<usize> = (0..self.trials.len())
            .filter(|&index| index % stride == 0 || !self.choice.remark(index).is_empty())
            .collect();
        let mut grid = Grid::of_table(self.settings, shown.iter().copied());
        for (name, _) in &statistics {
            grid.headers.push((*name).to_owned());
        }
        grid.headers.push(if stride > 1 {
            format!("1 row in {stride}")
        } else {
            String::new()
        });
        for (row, &index) in grid.rows.iter_mut().zip(&shown) {
            for (_, column) in &statistics {
                row.push(Cell::Number(column.values()[index]));
            }
            row.push(Cell::text(self.choice.remark(index)));
        }
        grid
    }

    pub fn notes(&self) -> Vec<String> {
        let name = |index| describe_settings(self.settings, index, 0);
        let mut notes = vec![self.choice.sentence(name)];
        if self.unscored > 0.0 {
            let rows = counted(self.unscored.ceil() as usize, "held-out row");
            notes.push(format!(
                "Left out of every score: {rows} that not every candidate could predict."
            ));
        }
        notes
    }

    /// The first setting is the axis, and each combination of the others a line.
    pub fn trail(&self) -> Trail {
        let first_setting = self.settings.column_at(0);
        let training = if self.loss == Loss::SquaredError {
            self.trials.iter().map(|trial| trial.training_mse).collect()
        } else {
            Vec::new()
        };
        Trail {
            axis: self.settings.names().next().unwrap_or_default().to_owned(),
            scale: axis_scale(&first_setting),
            positions: first_setting.values().to_vec(),
            series: (0..self.trials.len())
                .map(|index| describe_settings(self.settings, index, 1))
                .collect(),
            criterion: self.loss.label().into(),
            scores: self.trials.iter().map(|trial| trial.loss).collect(),
            training,
            choice: self.choice,
        }
    }
}
