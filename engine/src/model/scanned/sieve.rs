//! Which rows of each batch a model can be fitted on.

use crate::context::Context;
use crate::error::Result;
use crate::expr::scanned::learning;
use crate::formula::{Dropped, Formula, Variable, complete_rows_of};
use crate::model::roles::{Roles, UsableRows, Weights, every_weight_is_zero, weights_of};
use crate::model::trials;
use crate::scan::{ColumnSet, Statistic, Step};
use crate::table::Rows;
use serde::{Deserialize, Serialize};

/// All its variables have learnt. As a step it leaves the usable rows, and as a statistic it counts.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sieve {
    /// A row must have all of these.
    required: Vec<Variable>,
    freq: Option<Variable>,
    pub weights: Option<Variable>,
    pub trials: Option<Variable>,
    /// The response, where there are trials.
    successes: Option<Variable>,
    /// On approximate quantiles in the roles.
    pub(super) notes: Vec<String>,
}

/// How many rows came to a sieve, and which of them it left out.
pub type Sifted = (usize, Dropped);

fn learnt(
    variables: &[Variable],
    rows: &Rows,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Vec<Variable>> {
    let learnt = learning(rows, Variable::column_set(variables), context, |learner| {
        learner.all(variables, Variable::learn_by)
    })?;
    notes.extend(learnt.note);
    Ok(learnt.value)
}

impl Sieve {
    /// Each role learns from the rows that the earlier ones leave, as in [`Roles::usable_rows`].
    pub fn new(formula: &Formula, roles: &Roles, rows: &Rows, context: &Context) -> Result<Self> {
        let variables = formula.all_variables().chain(roles.variables());
        let required: Vec<Variable> = variables.map(Variable::without_rescaling).collect();
        // These only show what is missing. Whatever else uses them learns again, and has the note.
        let mut sieve = Self {
            required: learnt(&required, rows, &mut Vec::new(), context)?,
            ..Self::default()
        };
        let mut notes = Vec::new();
        let mut learn = |sieve: &Self, variable: &Variable| -> Result<Option<Variable>> {
            let left = rows.then(sieve.clone());
            Ok(learnt(std::slice::from_ref(variable), &left, &mut notes, context)?.pop())
        };
        if let Some(freq) = &roles.freq {
            sieve.freq = learn(&sieve, freq)?;
        }
        if let Some(Weights::Given(weights)) = &roles.weights {
            sieve.weights = learn(&sieve, weights)?;
        }
        if let Some(trials) = &roles.trials {
            let successes = learn(&sieve, formula.response()?)?;
            (sieve.trials, sieve.successes) = (learn(&sieve, trials)?, successes);
        }
        Ok(Self { notes, ..sieve })
    }

    /// For rows that are usable already, under these weights and trials.
    pub(super) fn of_usable(weights: Option<Variable>, trials: Option<Variable>) -> Self {
        Self {
            weights,
            trials,
            ..Self::default()
        }
    }

    pub fn sift(&self, rows: &Rows, context: &Context) -> Result<(Rows, Dropped)> {
        let required: Vec<&Variable> = self.required.iter().collect();
        let (mut rows, mut dropped) = complete_rows_of(&required, rows, context)?;
        let complete = rows.len();
        if let Some(freq) = self.freq.as_ref().filter(|_| rows.frequencies().is_none()) {
            let counted = rows.with_frequencies(Some(weights_of(freq, &rows)?));
            rows = counted.filter(|position| counted.frequency(position) > 0.0);
        }
        if let Some(weights) = &self.weights {
            let weights = weights_of(weights, &rows)?;
            rows = rows.filter(|position| weights[position] > 0.0);
        }
        if let (Some(successes), Some(trials)) = (&self.successes, &self.trials) {
            let shares = trials::shares(successes, trials, &rows)?;
            rows = rows.filter(|position| !shares[position].is_nan());
        }
        dropped.weightless = complete - rows.len();
        Ok((rows, dropped))
    }

    /// The usable ones among scanned rows. It takes a pass, to count the others.
    pub fn usable_rows(&self, source: &Rows, context: &Context) -> Result<UsableRows> {
        self.conclude(source.pass(self, context)?, source)
    }

    /// Refuses to leave no row.
    pub(super) fn conclude(&self, sifted: Sifted, source: &Rows) -> Result<UsableRows> {
        let (row_count, mut dropped) = sifted;
        dropped.sort_causes_as(&self.required);
        dropped.require_some_of(row_count, &source.table)?;
        if dropped.total() == row_count {
            return Err(match self.weights.as_ref().or(self.freq.as_ref()) {
                Some(weights) => every_weight_is_zero(weights),
                None => trials::none_is_tried(self.trials.as_ref().expect("something is zero")),
            });
        }
        let changes_nothing = dropped.total() == 0 && self.freq.is_none();
        let rows = match changes_nothing {
            true => source.clone(),
            false => source.then(self.clone()),
        };
        Ok(UsableRows {
            rows: rows.known_to_be(row_count - dropped.total()),
            dropped,
            weights: self.weights.clone(),
            trials: self.trials.clone(),
        })
    }
}

impl Step for Sieve {
    fn needs(&self, wanted: &ColumnSet) -> ColumnSet {
        self.columns().with(wanted)
    }

    fn apply(&self, rows: Rows, _: &ColumnSet, context: &Context) -> Result<Rows> {
        Ok(self.sift(&rows, context)?.0)
    }
}

impl Statistic for Sieve {
    type State = Sifted;

    fn columns(&self) -> ColumnSet {
        let roles = [&self.freq, &self.weights, &self.trials, &self.successes];
        Variable::column_set(self.required.iter().chain(roles.into_iter().flatten()))
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Sifted> {
        Ok((rows.len(), self.sift(rows, context)?.1))
    }
}
