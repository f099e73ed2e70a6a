//! The rows that predictions are averaged over.

use crate::analysis::typical::{Categories, ordered_variable};
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::formula::Formula;
use crate::model::{Fit, InputSummary};
use crate::numeric::stats::sum;
use crate::syntax::name_as_typed;
use crate::table::groups::Groups;
use crate::table::{Rows, Table, Vector};
use crate::words::{grouped, listed};
use std::ops::Range;

/// Each one is a row to predict, for each mean.
const MOST_COMBINATIONS: usize = 1_000_000;

/// A predictor's name, and the one value that it is given in every row.
pub type Setting = (String, Vector);

#[derive(Clone)]
pub(super) struct Population {
    /// Group after group.
    pub rows: Rows,
    /// What each row counts for in its group's average.
    pub weights: Vec<f64>,
    pub groups: Vec<Range<usize>>,
    /// The rows are not the model's own, so a term may have no value in them.
    pub is_made_up: bool,
}

impl Population {
    /// One group.
    pub fn weighted(rows: &Rows, weights: Vec<f64>) -> Self {
        Self {
            groups: Vec::from_iter(Some(0..rows.len())),
            rows: rows.with_frequencies(None),
            weights,
            is_made_up: true,
        }
    }

    fn of_table(table: &Table) -> Self {
        let share = 1.0 / table.height() as f64;
        Self::weighted(&Rows::all(table), vec![share; table.height()])
    }

    /// The model's own observations, by frequency. Precision weights say nothing of how common a
    /// row is, and so do not count. `groups` are of the sample's rows.
    pub fn of_sample(fit: &Fit, groups: Option<&Groups>) -> Result<Self> {
        let mut rows = fit.sample()?.rows.clone();
        rows.table = predictor_table(fit, &rows.table)?;
        if let Some(groups) = groups {
            rows = rows.at(groups.rows().iter().map(|&row| row as usize));
        }
        let frequencies = (0..rows.len()).map(|position| rows.frequency(position));
        let mut population = Self::weighted(&rows, frequencies.collect());
        population.is_made_up = false;
        if let Some(groups) = groups {
            population.groups = (0..groups.count()).map(|at| groups.range(at)).collect();
        }
        for group in &population.groups {
            let weights = &mut population.weights[group.clone()];
            let total = sum(weights);
            for weight in weights {
                *weight /= total;
            }
        }
        Ok(population)
    }

    /// The model's observations; or one row, if `set` are all its predictors and so leave nothing
    /// to average over.
    pub fn beside(fit: &Fit, set: &[&str], context: &Context) -> Result<Self> {
        if leaves_nothing_free(fit, set) {
            return Self::balanced(fit, set, context);
        }
        if !fit.has_rows() && !fit.predictor.has_absorbed_effects() {
            let free = free_inputs(fit.inputs(context)?, set);
            let names = listed(free.iter().map(|input| name_as_typed(&input.name)));
            if let Err(error) = fit.sample()
                && fit.is_scanned()
            {
                let option = fit.option_for_rows();
                return Err(error.hint(format!(
                    "add {option}, to fit it again on some of them, or fix {names} with at="
                )));
            }
            refuse!("this averages over the model's rows, and a model file holds none";
                "add data=, to fit it again on a table, or fix {names} with at=");
        }
        Self::of_sample(fit, None)
    }

    /// A row for each combination of the categories that are not `set`, with numbers at their
    /// means: the reference grid of Searle, Speed and Milliken (1980).
    pub fn balanced(fit: &Fit, set: &[&str], context: &Context) -> Result<Self> {
        if let Some(variable) = ordered_variable(fit.formula()) {
            refuse!("{} depends on the order of the rows, so it has no mean to be held at",
                variable.typed; "derive it as a column first, and fit on that");
        }
        let mut lists = Vec::new();
        for input in fit.inputs(context)? {
            let values = if set.contains(&&input.name[..]) {
                vec![input.typical]
            } else {
                balanced_values(fit, input)?
            };
            lists.push((input.name.clone(), input.values.with_values(values)));
        }
        let count: f64 = lists.iter().map(|(_, list)| list.len() as f64).product();
        if count > MOST_COMBINATIONS as f64 {
            refuse!("the other predictors have more than {} combinations of levels to balance",
                grouped(MOST_COMBINATIONS); "fix some with at=, or leave out balance=true");
        }
        Ok(Self::of_table(&crossed(&lists)?))
    }

    /// The same rows with other values in some columns: one for all, or one for each of the table's.
    pub fn rows_with(&self, settings: &[Setting]) -> Result<Rows> {
        let mut rows = self.rows.clone();
        for (name, values) in settings {
            rows.table = rows.table.with_column(name, values.clone())?;
        }
        Ok(rows)
    }
}

/// The columns that the model reads. A list that follows the rows becomes one, so that it can be
/// replaced like any other.
fn predictor_table(fit: &Fit, table: &Table) -> Result<Table> {
    let all = Rows::all(table);
    let mut columns = Vec::new();
    let keys = fit.formula().parts.absorbed.iter().flat_map(|it| &it.keys);
    let keys = keys.flat_map(|key| key.columns());
    let mut seen = foldhash::HashSet::default();
    for column in fit.formula().predictor_columns().into_iter().chain(keys) {
        let name = column.column_name().unwrap_or_default();
        if seen.insert(name) {
            columns.push((name, column.per_row(&all)?));
        }
    }
    table.with_columns(columns)
}

/// Whether rows that are alike in the columns `set` are alike in all its terms.
pub(super) fn is_decided_by(formula: &Formula, set: &[&str]) -> bool {
    let columns = formula.predictor_columns();
    let mut names = columns.iter().filter_map(|column| column.column_name());
    names.all(|name| set.contains(&name)) && ordered_variable(formula).is_none()
}

/// Whether all rows have one prediction, once they are alike in the columns `set`.
pub(super) fn leaves_nothing_free(fit: &Fit, set: &[&str]) -> bool {
    is_decided_by(fit.formula(), set) && !fit.predictor.has_absorbed_effects()
}

pub(super) fn free_inputs<'a>(inputs: &'a [InputSummary], set: &[&str]) -> Vec<&'a InputSummary> {
    let is_free = |input: &&InputSummary| !set.contains(&&input.name[..]);
    inputs.iter().filter(is_free).collect()
}

fn balanced_values(fit: &Fit, input: &InputSummary) -> Result<Vec<f64>> {
    let name = name_as_typed(&input.name);
    match (Categories::of(fit, input), input.mean) {
        (Some(categories), _) if input.unlisted == 0 => Ok(categories.values),
        (None, Some(mean)) => Ok(vec![mean]),
        _ => refuse!("this model file holds too little of {name} to balance it";
            "fix {name} with at=, or add data=, to fit the model again on a table"),
    }
}

/// A row for each choice of one value from each list, the first list varying fastest.
pub(super) fn crossed(lists: &[(String, Vector)]) -> Result<Table> {
    let height: usize = lists.iter().map(|(_, list)| list.len()).product();
    require_memory(height as f64 * lists.len() as f64, "these combinations")?;
    let mut columns = Vec::new();
    let mut repeats = 1;
    for (name, list) in lists {
        let value = |row: usize| list.values()[row / repeats % list.len()];
        columns.push((name, list.with_values((0..height).map(value).collect())));
        repeats *= list.len();
    }
    Table::with_height(height, columns)
}
