//! The refusal of a model that its instruments do not identify.

use super::stages::Stages;
use crate::context::Context;
use crate::error::Result;
use crate::model::Sample;
use crate::numeric::solve::least_squares;
use crate::words::{counted, listed};

impl Stages {
    pub fn require_identified(&self, sample: &Sample, context: &Context) -> Result<()> {
        self.require_each_instrument_to_add()?;
        self.require_enough_instruments(sample, context)?;
        self.require_something_to_instrument(sample)
    }

    /// Some of a factor's columns may well follow from other terms, but not all.
    fn require_each_instrument_to_add(&self) -> Result<()> {
        let recipe = &self.variables.first_stage;
        let formula = &recipe.formula;
        for (term, slots) in formula.terms.iter().zip(&recipe.term_slots) {
            let is_instrument = slots.start >= self.variables.first_instrumented;
            if !is_instrument || slots.clone().any(|slot| self.basis.solution.is_kept(slot)) {
                continue;
            }
            let others = match formula.parts.absorbed.is_empty() {
                true => "is constant, or follows from the other terms and instruments",
                false => "follows from the absorbed effects, the other terms and instruments",
            };
            let error = error!("the instrument {} {others}", formula.term_as_typed(term);
                "remove it; an instrument must vary apart from them");
            return Err(error.at(&formula.variables[term[0]].span));
        }
        Ok(())
    }

    /// The fitted columns must be as independent as the instrumented ones are.
    fn require_enough_instruments(&self, sample: &Sample, context: &Context) -> Result<()> {
        let variables = &self.variables;
        if self.first.len() == variables.instrumented.len() {
            return Ok(());
        }
        let regressors = variables.exogenous_and(&variables.instrumented, sample, context)?;
        let plain = least_squares(&regressors.problem(&variables.target))?;
        if plain.rank() <= self.second.rank() {
            return Ok(());
        }
        let needed = &plain.kept[plain
            .kept
            .partition_point(|&it| it < variables.first_instrumented)..];
        let names = listed(needed.iter().map(|&slot| &sample.recipe.labels[slot]));
        let given = self.basis.excluded();
        if given < needed.len() {
            refuse!("{} cannot identify {}: {names}", counted(given, "instrument"),
                counted(needed.len(), "instrumented coefficient");
                "give at least one instrument for each, or move a term out of the bracket");
        }
        let fault = if needed.len() == 1 {
            "predict"
        } else {
            "tell apart"
        };
        refuse!("given the other terms, the instruments do not {fault} {names} at all";
            "each instrumented term needs an instrument that moves it apart from the others")
    }

    fn require_something_to_instrument(&self, sample: &Sample) -> Result<()> {
        let formula = &sample.recipe.formula;
        for (term, slots) in formula.terms.iter().zip(&sample.recipe.term_slots) {
            let stages = Vec::from_iter(self.first.iter().filter(|it| slots.contains(&it.slot)));
            if !stages.is_empty() && stages.iter().all(|stage| stage.is_exact) {
                let name = formula.term_as_typed(term);
                let error = error!("the instruments and the other terms determine {name} exactly, \
                    so it would be its own instrument";
                    "remove the instrument that repeats it, or move {name} out of the bracket");
                return Err(error.at(&formula.variables[term[0]].span));
            }
        }
        Ok(())
    }
}
