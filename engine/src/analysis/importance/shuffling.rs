//! What shuffling each predictor does to the loss on the rows that one fold holds out.

use crate::context::Context;
use crate::error::Result;
use crate::expr::Node;
use crate::formula::{Formula, Unseen};
use crate::model::{Fit, Predictor, Spec, Units};
use crate::numeric::columns::Picks;
use crate::numeric::random::Random;
use crate::resample::FoldLoss;
use crate::table::{Rows, Table, Vector};
use foldhash::HashSet;

/// The rows are shuffled until about this many have been predicted, so that chance in the shuffles
/// is small beside that in the data.
const PREDICTIONS_WANTED: usize = 10_000;

/// A held-out row takes its value from any of the model's rows, and not only from those of its fold,
/// which may be a single row or a single cluster.
pub struct Shuffler<'a> {
    /// Every column that the model reads to predict, for all the rows of its table.
    inputs: Table,
    names: &'a [String],
    donors: &'a Rows,
    /// The running total of the donors' frequencies, if they have any.
    cumulative: Option<Vec<f64>>,
    /// A row's terms then need the rows around it.
    has_lags: bool,
    shuffles: usize,
    units: Units,
    context: &'a Context,
}

/// One predictor's result in one fold.
#[derive(Clone, Copy, Default)]
pub struct Rise {
    /// Over the observations that were predicted both before and after shuffling.
    pub loss: FoldLoss,
    /// Those that shuffling left with no prediction.
    pub unscored: f64,
}

impl<'a> Shuffler<'a> {
    pub fn new(
        procedure: &Spec,
        names: &'a [String],
        donors: &'a Rows,
        units: Units,
        context: &'a Context,
    ) -> Result<Self> {
        let structure = procedure.structure();
        let formulas = structure.formulas.iter();
        let columns = formulas.flat_map(|formula| {
            let of_parts = formula
                .parts
                .variables()
                .into_iter()
                .flat_map(|it| it.columns());
            formula.predictor_columns().into_iter().chain(of_parts)
        });
        Ok(Self {
            inputs: table_of(columns, &donors.table)?,
            names,
            donors,
            cumulative: donors.frequencies().map(running_totals),
            has_lags: structure.ordered_variable().is_some(),
            shuffles: PREDICTIONS_WANTED.div_ceil(donors.len()),
            units,
            context,
        })
    }

    /// One for each predictor. All get their values from the same rows, so that chance does not
    /// reorder them.
    pub fn rises(&self, fit: &Fit, test: &Rows, random: &mut Random) -> Result<Vec<Rise>> {
        let model = &fit.predictor;
        // A prediction's time grows with the columns however few the rows, so it takes the test rows
        // once for each shuffle. Lags need one whole table at a time.
        let (copies, rounds) = match self.has_lags {
            true => (1, self.shuffles),
            false => (self.shuffles, 1),
        };
        let test = &test.at((0..copies).flat_map(|_| 0..test.len()));
        let actual = model.response.observed(test, self.units)?;
        let (table, ids) = self.table_around(test)?;
        let losses = |table: &Table| self.losses(fit, table, &ids, &actual);
        let unshuffled = losses(&table)?;
        let formula = formula_in_use(model);
        let used = formula.predictor_columns();
        let used: HashSet<&str> = used.into_iter().filter_map(Node::column_name).collect();

        let mut rises = vec![Rise::default(); self.names.len()];
        for _ in 0..rounds {
            let donors: Vec<u32> = (0..table.height()).map(|_| self.donor(random)).collect();
            for (name, rise) in self.names.iter().zip(&mut rises) {
                self.context.checkpoint()?;
                if used.contains(name.as_str()) {
                    let values = self.inputs.require(name)?.pick(&Picks::List(&donors));
                    let shuffled = losses(&table.with_column(name, values)?)?;
                    self.add_to(rise, &unshuffled, &shuffled, test);
                } else {
                    self.add_to(rise, &unshuffled, &unshuffled, test);
                }
            }
        }
        Ok(rises)
    }

    /// The rows that it takes to predict `test`, and where those stand among them.
    fn table_around(&self, test: &Rows) -> Result<(Table, Vec<usize>)> {
        if self.has_lags {
            return Ok((self.inputs.clone(), test.ids().collect()));
        }
        let table = self.inputs.take(test.ids().map(|id| id as u32).collect())?;
        Ok((table, (0..test.len()).collect()))
    }

    fn donor(&self, random: &mut Random) -> u32 {
        let position = match &self.cumulative {
            Some(totals) => {
                let place = random.uniform() * totals[totals.len() - 1];
                totals.partition_point(|total| *total < place)
            }
            None => random.below(self.donors.len()),
        };
        self.donors.id(position) as u32
    }

    fn losses(&self, fit: &Fit, table: &Table, ids: &[usize], actual: &Vector) -> Result<Vec<f64>> {
        let rows = Rows::all(table).at(ids.iter().copied());
        let predictions = fit
            .predictor
            .predict(&rows, Unseen::Missing, self.context)?;
        let loss = fit.loss();
        let pairs = actual.values().iter().zip(predictions.means(self.units));
        Ok(pairs.map(|(&actual, mean)| loss.of(actual, mean)).collect())
    }

    fn add_to(&self, rise: &mut Rise, unshuffled: &[f64], shuffled: &[f64], test: &Rows) {
        for (position, (before, after)) in unshuffled.iter().zip(shuffled).enumerate() {
            let frequency = test.frequency(position) / self.shuffles as f64;
            rise.loss.add(after - before, frequency);
            if after.is_nan() && !before.is_nan() {
                rise.unscored += frequency;
            }
        }
    }

    /// The predictors that are numbers, on the model's rows.
    pub fn numeric_predictors(&self) -> Result<Table> {
        let mut columns = Vec::new();
        for name in self.names {
            let column = self.inputs.require(name)?;
            if !column.is_text() {
                columns.push((name, self.donors.gather(&column)));
            }
        }
        Table::new(columns)
    }
}

/// Without the terms whose coefficients a penalty has made zero.
fn formula_in_use(model: &Predictor) -> Formula {
    let recipe = &model.recipe;
    let mut terms = Vec::from_iter(0..recipe.term_slots.len());
    if let Some(coefficients) = &model.coefficients
        && coefficients.null_space.directions.is_empty()
    {
        let of_term = |term: usize| &coefficients.values()[recipe.term_slots[term].clone()];
        terms.retain(|&term| of_term(term).iter().any(|value| *value != 0.0));
    }
    recipe.formula.with_terms(&terms)
}

/// A list that follows the rows becomes a column of its name.
fn table_of<'a>(columns: impl Iterator<Item = &'a Node>, table: &Table) -> Result<Table> {
    let mut inputs = Table::empty(table.height());
    for column in columns {
        if let Some(name) = column.column_name().filter(|name| !inputs.has(name)) {
            inputs = inputs.with_column(name, column.per_row(&Rows::all(table))?)?;
        }
    }
    Ok(inputs)
}

fn running_totals(frequencies: &[f64]) -> Vec<f64> {
    let mut totals = frequencies.to_vec();
    for position in 1..totals.len() {
        totals[position] += totals[position - 1];
    }
    totals
}
