//! Formulas that are made from the parts of another.

use super::bound::{Formula, Instruments, Parts, RandomTerm};
use super::terms::Term;
use super::variable::Variable;
use crate::error::Result;

impl Formula {
    /// The same terms, with no effects of groups, and none of them instrumented.
    pub fn without_parts(&self) -> Formula {
        let mut formula = Formula {
            parts: Parts::default(),
            ..self.clone()
        };
        formula.respell();
        formula
    }

    /// Advice on how to get a model of this formula without its parts; `None` if it has none.
    pub fn advice_without_parts(&self) -> Option<String> {
        let parts = &self.parts;
        let bar = if parts.absorbed.is_empty() {
            ""
        } else {
            " | 0"
        };
        let (change, left_out) = if !parts.random.is_empty() {
            let terms = Vec::from_iter(parts.random.iter().map(RandomTerm::typed));
            (format!("~ . - {}", terms.join(" - ")), "random effects")
        } else if parts.instruments.is_some() {
            (format!("{}{bar}", self.without_parts().text), "instruments")
        } else if !parts.absorbed.is_empty() {
            (format!("~ .{bar}"), "absorbed effects")
        } else {
            return None;
        };
        Some(format!(
            "`update m, {change}` fits a model without its {left_out}"
        ))
    }

    /// For a response of two levels; `None` with no random term.
    pub fn advice_for_binomial_groups(&self) -> Option<String> {
        let group = &self.parts.random.first()?.grouping.keys[0].typed;
        Some(format!(
            "there are no binomial mixed models; `logit {}, cluster={group}` allows for the groups \
             in its standard errors",
            self.without_parts().text
        ))
    }

    /// For a command that would otherwise pass over them.
    pub fn forbid_parts(&self, command: &str) -> Result<()> {
        let Some(variable) = self.parts.variables().into_iter().next() else {
            return Ok(());
        };
        let error = error!("{command} takes no absorbed effects, random effects or instruments";
            "leave them out; for a condition, write I(a or b)");
        Err(error.at(&variable.span))
    }

    /// The terms that are not instrumented, and then the instruments.
    pub fn first_stage(&self) -> Option<Formula> {
        let Instruments {
            instrumented,
            excluded,
        } = self.parts.instruments.as_ref()?;
        let exogenous = (0..self.terms.len()).filter(|term| !instrumented.contains(term));
        let mut formula = self.with_terms(&exogenous.collect::<Vec<_>>());
        for term in &excluded.terms {
            formula.push_term(excluded, term);
        }
        formula.respell();
        Some(formula)
    }

    /// Where a term of another formula is among this one's.
    pub(super) fn position_of(&self, other: &Formula, term: &Term) -> Option<usize> {
        let is_in_term = |own: &Variable| other.variables_of(term).any(|it| it.typed == own.typed);
        let is_same =
            |own: &Term| own.len() == term.len() && self.variables_of(own).all(is_in_term);
        self.terms.iter().position(is_same)
    }

    /// Adds a term of another formula, and gives its position.
    pub(super) fn push_term(&mut self, other: &Formula, term: &Term) -> usize {
        let mut own = Term::new();
        for variable in other.variables_of(term) {
            let mut known = self.variables.iter();
            let index = known.position(|it| it.typed == variable.typed);
            own.push(index.unwrap_or(self.variables.len()));
            if index.is_none() {
                self.variables.push(variable.clone());
            }
        }
        self.terms.push(own);
        self.terms.len() - 1
    }
}
