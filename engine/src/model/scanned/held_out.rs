//! Scanned rows that a model has not seen, as it would be tested on them.

use crate::context::Context;
use crate::error::Result;
use crate::formula::{Memory, Recipe, Variable};
use crate::model::coefficients::Coefficients;
use crate::model::response::ResponseScale;
use crate::model::roles::Roles;
use crate::model::sample::{Sample, TestSet};
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::solve::Solution;
use crate::scan::{ColumnSet, Statistic, Step};
use crate::table::Rows;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Makes a sample's test set of any batch. As a step it leaves the rows of that, and as a statistic
/// it gives their moments under their frequencies.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tester {
    recipe: Arc<Recipe>,
    pub response_scale: ResponseScale,
}

impl Sample {
    pub fn tester(&self) -> Tester {
        Tester {
            recipe: self.recipe.clone(),
            response_scale: self.response_scale.clone(),
        }
    }
}

impl Tester {
    /// The rows are in memory.
    pub fn test_set<'a>(&'a self, rows: &Rows, context: &'a Context) -> Result<TestSet<'a>> {
        TestSet::of(rows, &self.recipe, &self.response_scale, context)
    }
}

impl Step for Tester {
    fn needs(&self, wanted: &ColumnSet) -> ColumnSet {
        self.columns().with(wanted)
    }

    fn apply(&self, rows: Rows, _: &ColumnSet, context: &Context) -> Result<Rows> {
        Ok(self.test_set(&rows, context)?.design.rows.clone())
    }
}

impl Statistic for Tester {
    type State = Moments;

    const LABEL: &'static str = "scoring";

    fn columns(&self) -> ColumnSet {
        let variables = self.recipe.formula.all_variables();
        Variable::column_set(variables.chain(&self.response_scale.trials))
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Moments> {
        let TestSet { design, target } = self.test_set(rows, context)?;
        Moments::of(&Problem {
            columns: &design,
            response: &target,
            weights: design.rows.frequencies(),
            intercept: true,
        })
    }
}

/// Of rows that have a design row, it leaves those whose prediction a solution determines.
#[derive(Serialize, Deserialize)]
pub struct Estimable {
    pub recipe: Arc<Recipe>,
    pub solution: Solution,
}

impl Step for Estimable {
    fn needs(&self, wanted: &ColumnSet) -> ColumnSet {
        Variable::column_set(self.recipe.formula.all_variables()).with(wanted)
    }

    fn apply(&self, rows: Rows, _: &ColumnSet, context: &Context) -> Result<Rows> {
        let null_space = Coefficients::of_solution(&self.solution, &self.recipe).null_space;
        let design = self.recipe.apply(&rows, context)?;
        let mut is_estimable = vec![true; rows.len()];
        null_space.visit_gaps(&design, |row, _, _| is_estimable[row] = false)?;
        Ok(rows.filter(|position| is_estimable[position]))
    }
}

/// As a step it is [`Roles::counted`], and as a statistic it gives the number of observations.
#[derive(Serialize, Deserialize)]
pub(super) struct Counting(Roles);

impl Roles {
    /// As [`Roles::counted`], with their number of observations, for rows that may be scanned.
    pub fn counted_test_rows(&self, rows: &Rows, context: &Context) -> Result<(Rows, f64)> {
        if !rows.is_scanned() {
            let counted = self.counted(rows)?;
            let observations = counted.observations();
            return Ok((counted, observations));
        }
        let Some(freq) = &self.freq else {
            return Ok((rows.clone(), rows.count(context)? as f64));
        };
        if freq.memory() != Memory::Nothing {
            return Err(rows.table.not_in_memory(&freq.typed));
        }
        let counting = Counting(self.clone());
        let observations = rows.pass(&counting, context)?;
        Ok((rows.then(counting), observations))
    }
}

impl Step for Counting {
    fn needs(&self, wanted: &ColumnSet) -> ColumnSet {
        self.columns().with(wanted)
    }

    fn apply(&self, rows: Rows, _: &ColumnSet, _: &Context) -> Result<Rows> {
        self.0.counted(&rows)
    }
}

impl Statistic for Counting {
    type State = f64;

    fn columns(&self) -> ColumnSet {
        Variable::column_set(&self.0.freq)
    }

    fn of(&self, rows: &Rows, _: &Context) -> Result<f64> {
        Ok(self.0.counted(rows)?.observations())
    }
}
