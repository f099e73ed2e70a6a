//! The columns of a scanned table that a predictor reads.

use crate::error::Result;
use crate::formula::Variable;
use crate::model::{Predictor, Weighting};
use crate::scan::ColumnSet;
use crate::table::{Rows, Table};
use serde::{Deserialize, Serialize};

/// As the table spells them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reading(ColumnSet);

impl Reading {
    /// All that a prediction takes. Refuses a table that lacks some.
    pub fn of(predictor: &Predictor, table: &Table) -> Result<Self> {
        let formula = &predictor.recipe.formula;
        let inputs = formula.variables.iter().chain(&formula.offsets);
        let mut reading = Self::default().requiring(inputs, table)?;
        for effects in &predictor.group_effects {
            let slopes = effects.recipe.iter().flat_map(|it| &it.formula.variables);
            reading = reading.using(effects.levels.grouping.keys.iter().chain(slopes), table)?;
        }
        Ok(reading)
    }

    /// With what a score takes besides.
    pub fn with_response(self, predictor: &Predictor, table: &Table) -> Result<Self> {
        let response = &predictor.response;
        self.requiring(response.trials.iter().chain([&response.variable]), table)
    }

    /// With what a prediction interval takes besides, if the table has it.
    pub fn with_weights(self, predictor: &Predictor, table: &Table) -> Result<Self> {
        match predictor
            .noise
            .as_ref()
            .and_then(|it| it.weighting.as_ref())
        {
            None => Ok(self),
            Some(Weighting::Given(variable)) => self.using([variable], table),
            Some(Weighting::Estimated { recipe, .. }) => {
                self.using(&recipe.formula.variables, table)
            }
        }
    }

    /// With those of these variables whose columns the table has.
    pub fn using<'a>(
        self,
        variables: impl IntoIterator<Item = &'a Variable>,
        table: &Table,
    ) -> Result<Self> {
        let at_hand = variables.into_iter().filter(|it| Self::finds(it, table));
        self.requiring(at_hand, table)
    }

    /// Whether the table has the variable's columns.
    pub fn finds(variable: &Variable, table: &Table) -> bool {
        let columns = variable.columns();
        columns.iter().all(|column| column.attach(table).is_ok())
    }

    /// With these variables, which have learnt.
    pub fn requiring<'a>(
        mut self,
        variables: impl IntoIterator<Item = &'a Variable>,
        table: &Table,
    ) -> Result<Self> {
        for variable in variables {
            // A batch does not have the rows before it.
            if variable.inputs.iter().any(|input| input.uses_order()) {
                return Err(table.not_in_memory(&variable.typed));
            }
            for column in variable.columns() {
                column.attach(table)?;
            }
            let names = variable.column_names().into_iter();
            self.0 = self
                .0
                .with(&names.filter_map(|it| table.resolve(it)).collect());
        }
        Ok(self)
    }

    pub fn columns(&self) -> ColumnSet {
        self.0.clone()
    }

    /// A batch with these columns alone. It may hold others that its table has dropped, and a
    /// prediction would use a group or a weight that it found among those.
    pub fn narrow(&self, batch: &Rows) -> Result<Rows> {
        let columns = batch.table.names().zip(0..);
        let mut narrowed = batch.clone();
        narrowed.table = batch
            .table
            .select(columns.filter(|(name, _)| self.0.has(name)))?;
        Ok(narrowed)
    }
}
