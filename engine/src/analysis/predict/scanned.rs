//! Predicting a scanned table, a batch at a time.

use super::cautions::Cautions;
use super::extrapolation::SeenRange;
use super::forecast::Forecaster;
use crate::context::Context;
use crate::error::Result;
use crate::expr::scanned::learning;
use crate::formula::Variable;
use crate::model::scanned::Reading;
use crate::scan::{ColumnSet, Head, Sendable, Statistic, Step};
use crate::table::{Rows, Table, Vector};
use serde::{Deserialize, Serialize};

const ROWS_SHOWN: usize = 10;

/// What this module sends to a worker.
pub fn sendables() -> Vec<Sendable> {
    vec![
        Sendable::step::<Predicting>(),
        Sendable::statistic::<Cautioning>(),
    ]
}

/// One that treats every batch of a table alike.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ScannedForecaster {
    pub forecaster: Forecaster,
    reading: Reading,
}

impl ScannedForecaster {
    /// With any note on what its weights learnt from the table.
    pub fn new(
        mut forecaster: Forecaster,
        table: &Table,
        context: &Context,
    ) -> Result<(Self, Option<String>)> {
        let reading = Reading::of(forecaster.predictor(), table)?;
        let columns = Variable::column_set(&forecaster.weights);
        let mut learnt = learning(&Rows::all(table), columns, context, |learner| {
            learner.all(&forecaster.weights, Variable::learn_by)
        })?;
        forecaster.weights = learnt.value.pop();
        let reading = match &forecaster.weights {
            Some(weights) => reading.requiring([weights], table)?,
            None => reading.with_weights(forecaster.predictor(), table)?,
        };
        Ok((
            Self {
                forecaster,
                reading,
            },
            learnt.note,
        ))
    }

    pub fn first_rows(&self, table: &Table, context: &Context) -> Result<Table> {
        // A model may read no column, and rows need one to be stacked by.
        let head = Head {
            columns: self
                .reading
                .columns()
                .with(&table.names().take(1).collect()),
            least: ROWS_SHOWN,
            most: ROWS_SHOWN,
        };
        head.read(&Rows::all(table), context)
    }
}

/// Sets the predictions beside a table's columns. It makes only those that are wanted.
#[derive(Serialize, Deserialize)]
pub(super) struct Predicting {
    scanned: ScannedForecaster,
    /// Each of the table's columns, with the name that it has beside the results.
    inputs: Vec<(String, String)>,
    /// The means, and then those of the intervals.
    results: Vec<String>,
    has_seen_response: bool,
}

impl Predicting {
    /// `schema` has the table's columns, and then the results.
    pub fn new(
        scanned: &ScannedForecaster,
        table: &Table,
        schema: &Table,
        has_seen_response: bool,
    ) -> Self {
        let mut names = schema.names().map(str::to_owned);
        Self {
            scanned: scanned.clone(),
            inputs: table.names().map(str::to_owned).zip(&mut names).collect(),
            results: names.collect(),
            has_seen_response,
        }
    }

    fn wanted_inputs<'a>(
        &'a self,
        wanted: &'a ColumnSet,
    ) -> impl Iterator<Item = &'a (String, String)> {
        self.inputs.iter().filter(|(_, name)| wanted.has(name))
    }

    fn wants_results_from(&self, first: usize, wanted: &ColumnSet) -> bool {
        self.results[first..].iter().any(|name| wanted.has(name))
    }
}

impl Step for Predicting {
    const KEEPS_ROWS: bool = true;

    fn needs(&self, wanted: &ColumnSet) -> ColumnSet {
        let inputs: ColumnSet = self
            .wanted_inputs(wanted)
            .map(|(name, _)| &name[..])
            .collect();
        match self.wants_results_from(0, wanted) {
            true => inputs.with(&self.scanned.reading.columns()),
            false => inputs,
        }
    }

    fn apply(&self, mut rows: Rows, wanted: &ColumnSet, context: &Context) -> Result<Rows> {
        let ScannedForecaster {
            forecaster,
            reading,
        } = &self.scanned;
        let position = |name: &str| rows.table.names().position(|other| other == name);
        let inputs = self.wanted_inputs(wanted);
        let mut table = rows
            .table
            .select(inputs.filter_map(|(old, new)| Some((new, position(old)?))))?;
        if self.wants_results_from(0, wanted) {
            let with_intervals = self.wants_results_from(forecaster.predictors.len(), wanted);
            let forecast = forecaster.forecast(&reading.narrow(&rows)?, with_intervals, context)?;
            for (name, values) in forecaster.columns_of(forecast) {
                let column = Vector::numbers(rows.padded(&values));
                table = table.with_column(name, column.model_output(self.has_seen_response))?;
            }
        }
        rows.table = table;
        Ok(rows)
    }
}

/// The pass for the notes on all of a table's predictions.
#[derive(Serialize, Deserialize)]
pub(super) struct Cautioning {
    scanned: ScannedForecaster,
    ranges: Vec<SeenRange>,
}

impl Cautioning {
    pub fn new(scanned: &ScannedForecaster, ranges: Vec<SeenRange>) -> Self {
        let scanned = scanned.clone();
        Self { scanned, ranges }
    }
}

impl Statistic for Cautioning {
    type State = Cautions;

    const LABEL: &'static str = "predicting";

    fn columns(&self) -> ColumnSet {
        self.scanned.reading.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Cautions> {
        let ScannedForecaster {
            forecaster,
            reading,
        } = &self.scanned;
        let rows = reading.narrow(rows)?;
        let forecast = forecaster.forecast(&rows, true, context)?;
        Cautions::of(forecaster, &forecast, &rows, &self.ranges)
    }
}
