//! What the columns outside a formula stand for: weights, frequencies, trials, clusters and
//! time.

use super::trials;
use crate::context::Context;
use crate::error::{Error, Located, Result};
use crate::expr::numeric;
use crate::formula::{Dropped, Formula, Memory, Variable};
use crate::resample::Structure;
use crate::table::Rows;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub enum Weights {
    /// One over each row's variance.
    Given(Variable),
    /// From a regression of log e² on these terms.
    Estimated(Box<Formula>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Roles {
    pub weights: Option<Weights>,
    /// How many observations each row stands for.
    pub freq: Option<Variable>,
    /// How many trials each row has, of which the response counts the successes.
    pub trials: Option<Variable>,
    /// Groups within which errors may be correlated. Folds keep these whole.
    pub cluster: Option<Variable>,
    /// The second of `cluster=[a, b]`.
    pub second_cluster: Option<Variable>,
    /// The rows' time, for HAC errors and rolling folds.
    pub order: Option<Variable>,
}

/// The rows that a model can be fitted on.
pub struct UsableRows {
    /// With their frequencies.
    pub rows: Rows,
    pub dropped: Dropped,
    /// The given weights, with what they take from the rows fixed before any row was left out for
    /// a weight of zero.
    pub weights: Option<Variable>,
    /// Likewise.
    pub trials: Option<Variable>,
}

/// A weight or a frequency for each row; missing where the variable is.
pub fn weights_of(variable: &Variable, rows: &Rows) -> Result<Vec<f64>> {
    let values = variable.node().per_row(rows)?;
    let weights = numeric(&values).at(&variable.span)?;
    if let Some(position) = weights.iter().position(|weight| *weight < 0.0) {
        let error = error!(
            "the weight {} is negative in {}", variable.typed, rows.place(position);
            "a weight is an inverse variance or a count, so it cannot be negative");
        return Err(error.at(&variable.span));
    }
    Ok(weights.to_vec())
}

fn without_weightless(rows: &Rows, weights: &[f64], variable: &Variable) -> Result<Rows> {
    let kept = rows.filter(|position| weights[position] > 0.0);
    if kept.is_empty() {
        return Err(every_weight_is_zero(variable));
    }
    Ok(kept)
}

pub(super) fn every_weight_is_zero(variable: &Variable) -> Error {
    error!("every weight is zero"; "give at least one row a weight").at(&variable.span)
}

impl Roles {
    pub fn weight_variables(&self) -> &[Variable] {
        match &self.weights {
            None => &[],
            Some(Weights::Given(variable)) => std::slice::from_ref(variable),
            Some(Weights::Estimated(variance)) => &variance.variables,
        }
    }

    pub fn clusters(&self) -> impl Iterator<Item = &Variable> {
        self.cluster.iter().chain(&self.second_cluster)
    }

    /// All that a row must have.
    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        let counting = self.freq.iter().chain(self.weight_variables());
        let grouping = self.clusters().chain(&self.order);
        counting.chain(&self.trials).chain(grouping)
    }

    /// What follows `cluster=`.
    pub fn typed_clusters(&self) -> Option<String> {
        let first = &self.cluster.as_ref()?.typed;
        Some(match &self.second_cluster {
            Some(second) => format!("[{first}, {}]", second.typed),
            None => first.clone(),
        })
    }

    /// Tells of the rows that were left out, and of which role was zero in them.
    pub fn note_on(&self, dropped: &Dropped) -> Option<String> {
        dropped.note_naming(match (&self.freq, &self.weights) {
            (None, _) => "weight",
            (Some(_), Some(Weights::Given(_))) => "weight or a frequency",
            (Some(_), _) => "frequency",
        })
    }

    /// Adds what a fit reads of each row.
    pub fn add_variables_to<'a>(&'a self, structure: &mut Structure<'a>) {
        structure.others.extend(self.weight_variables());
        structure.others.extend(&self.trials);
        structure.frequencies.extend(&self.freq);
    }

    /// Adds the clusters and the order, unless the structure has them already.
    pub fn add_grouping_to<'a>(&'a self, structure: &mut Structure<'a>) {
        if structure.cluster.is_none() {
            structure.cluster = self.cluster.as_ref();
            structure.second_cluster = self.second_cluster.as_ref();
        }
        structure.order = structure.order.or(self.order.as_ref());
    }

    /// Whether a row's weight depends on which other rows are fitted.
    pub fn weights_are_learnt(&self) -> bool {
        match &self.weights {
            None => false,
            Some(Weights::Given(variable)) => variable.memory() != Memory::Nothing,
            Some(Weights::Estimated(_)) => true,
        }
    }

    /// The complete rows with a weight, a frequency and trials above zero. Rows that come with
    /// frequencies, as a fold's do, keep those.
    pub fn usable_rows(
        &self,
        formula: &Formula,
        rows: &Rows,
        context: &Context,
    ) -> Result<UsableRows> {
        let others: Vec<&Variable> = self.variables().collect();
        let (mut rows, mut dropped) = formula.complete_rows_with(&others, rows, context)?;
        let complete = rows.len();
        if let Some(freq) = self.freq.as_ref().filter(|_| rows.frequencies().is_none()) {
            let frequencies = weights_of(freq, &rows)?;
            let counted = rows.with_frequencies(Some(frequencies.clone()));
            rows = without_weightless(&counted, &frequencies, freq)?;
        }
        let mut weights = None;
        if let Some(Weights::Given(variable)) = &self.weights {
            let learnt = variable.learn(&rows)?;
            rows = without_weightless(&rows, &weights_of(&learnt, &rows)?, variable)?;
            weights = Some(learnt);
        }
        let trials = self.trials.as_ref().map(|it| it.learn(&rows)).transpose()?;
        if let Some(trials) = &trials {
            rows = trials::tried_rows(formula.response()?, trials, &rows)?;
        }
        dropped.weightless = complete - rows.len();
        if let Some(source) = rows.source() {
            let usable = self.usable_rows(formula, source, context)?;
            rows = rows.drawn_from(usable.rows);
        }
        Ok(UsableRows {
            rows,
            dropped,
            weights,
            trials,
        })
    }

    /// Some new rows with their frequencies, if their table has the columns for those. A row whose
    /// frequency is missing or zero is left out.
    pub fn counted(&self, rows: &Rows) -> Result<Rows> {
        let is_at_hand = |freq: &&Variable| freq.node().attach(&rows.table).is_ok();
        let Some(freq) = self.freq.as_ref().filter(is_at_hand) else {
            return Ok(rows.clone());
        };
        let frequencies = weights_of(freq, rows)?;
        let counted = rows.with_frequencies(Some(frequencies.clone()));
        Ok(counted.filter(|position| frequencies[position] > 0.0))
    }
}
