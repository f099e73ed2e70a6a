//! The models of some of a fit's terms, by whose differences each term is tested.

use super::deviance::has_sandwich;
use super::partial;
use super::table::{Sums, containing};
use crate::context::Context;
use crate::error::Result;
use crate::model::Fit;

pub struct Submodels<'a> {
    fit: &'a Fit,
    sums: Sums,
    context: &'a Context,
    /// With its terms. In sequence, each term is added to the model that the one before it gave.
    latest: Option<(Vec<usize>, Fit)>,
}

/// Type 1 pays no heed to interactions.
pub fn is_within_interaction(fit: &Fit, term: usize, sums: Sums) -> bool {
    sums != Sums::Sequential && !containing(fit.formula(), term).is_empty()
}

impl<'a> Submodels<'a> {
    pub fn of(fit: &'a Fit, sums: Sums, context: &'a Context) -> Self {
        Self {
            fit,
            sums,
            context,
            latest: None,
        }
    }

    /// The model that a term is added to, and the one that results.
    pub fn around(&mut self, term: usize) -> Result<[Fit; 2]> {
        let fit = self.fit;
        if self.sums == Sums::Partial && is_within_interaction(fit, term, self.sums) {
            return Ok([partial::without_term(fit, term, self.context)?, fit.clone()]);
        }
        let mut terms = self.sums.adjusted_for(fit.formula(), term);
        let without = self.with_terms(&terms)?;
        // In last place, the term keeps only the columns that it adds to the others. Only a Wald
        // test asks which those are.
        terms.push(term);
        if terms.len() == fit.formula().terms.len() && !has_sandwich(fit) {
            return Ok([without, fit.clone()]);
        }
        Ok([without, self.with_terms(&terms)?])
    }

    fn with_terms(&mut self, terms: &[usize]) -> Result<Fit> {
        let model = match self.latest.take() {
            Some((own, model)) if own == terms => model,
            _ => self.fit.with_terms(terms, self.context)?,
        };
        self.latest = Some((terms.to_vec(), model.clone()));
        Ok(model)
    }
}
