//! The values that a predictor is set to, for a curve of adjusted means.

use crate::analysis::typical::{Categories, Typical, equal_to, spell};
use crate::error::Result;
use crate::figures::groups::require_few_values;
use crate::figures::labels::category_axis;
use crate::figures::view::AxisView;
use crate::formula::Variable;
use crate::model::{Fit, InputSummary};
use crate::report::figure::Axis;
use crate::table::Table;
use crate::table::verbs::grid;

/// A predictor, and the values that it is set to.
pub struct Sweep<'a> {
    pub input: &'a InputSummary,
    pub values: Vec<f64>,
    pub is_categorical: bool,
}

impl<'a> Sweep<'a> {
    /// Its levels, or else these values.
    pub fn new(fit: &Fit, input: &'a InputSummary, numbers: impl FnOnce() -> Vec<f64>) -> Self {
        let categories = Categories::of(fit, input);
        Self {
            input,
            is_categorical: categories.is_some(),
            values: categories.map_or_else(numbers, |categories| categories.values),
        }
    }

    /// For `by=` or `facet=`, which set a number to its quartiles.
    pub fn of_key(fit: &Fit, typical: &'a Typical, key: &Variable, most: usize) -> Result<Self> {
        let Some(name) = key.node().column_name() else {
            refuse!("kind=effect sets predictors, and {} is none", key.typed;
                "name a predictor; a number is set to its quartiles");
        };
        let input = &typical.predictors[typical.position(name)?];
        let mut sweep = Self::new(fit, input, || {
            input.quartiles().unwrap_or_default().to_vec()
        });
        sweep.values.dedup();
        require_few_values(name, sweep.values.len(), most)?;
        Ok(sweep)
    }

    pub fn levels(&self) -> Vec<String> {
        self.values
            .iter()
            .map(|&it| spell(self.input, it))
            .collect()
    }

    pub fn axis(&self, view: AxisView) -> Axis {
        match self.is_categorical {
            true => category_axis(&self.input.name, self.levels()),
            false => view.axis(&self.input.name, &self.input.values),
        }
    }
}

/// Each value in words; without a sweep, just one that has none.
pub fn names(sweep: Option<&Sweep>) -> Vec<String> {
    match sweep {
        Some(it) => it
            .values
            .iter()
            .map(|&value| equal_to(it.input, value))
            .collect(),
        None => vec![String::new()],
    }
}

/// Every combination of their values, the first's varying fastest.
pub fn cells(sweeps: &[&Sweep]) -> Result<Table> {
    let list = |it: &&Sweep| {
        (
            it.input.name.clone(),
            it.input.values.with_values(it.values.clone()),
        )
    };
    grid(&sweeps.iter().map(list).collect::<Vec<_>>())
}
