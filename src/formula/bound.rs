//! A formula whose names are resolved and whose terms are expanded.

use super::terms::Term;
use super::transforms::Memory;
use super::variable::Variable;
use crate::error::Result;
use crate::expr::Node;

#[derive(Clone)]
pub struct Formula {
    /// `None` for `~ a + b`.
    pub response: Option<Variable>,
    pub variables: Vec<Variable>,
    pub terms: Vec<Term>,
    pub intercept: bool,
    pub offsets: Vec<Variable>,
    /// Terms without columns, such as `poly(x, 0)`, whose variables a row must have all the same.
    pub required: Vec<Variable>,
    /// As typed, evenly spaced.
    pub text: String,
    pub notes: Vec<String>,
}

impl Formula {
    /// No response, and each variable a term.
    pub fn of_variables(variables: Vec<Variable>) -> Self {
        let terms = (0..variables.len()).map(|index| vec![index]).collect();
        Self {
            response: None,
            variables,
            terms,
            intercept: true,
            offsets: Vec::new(),
            required: Vec::new(),
            text: String::new(),
            notes: Vec::new(),
        }
    }

    pub fn response(&self) -> Result<&Variable> {
        self.response.as_ref().ok_or_else(
            || error!("the formula has no response"; "put one on its left: y {}", self.text),
        )
    }

    /// The response, the terms' variables, the offsets and the required variables, in that order.
    pub fn all_variables(&self) -> impl Iterator<Item = &Variable> {
        self.response
            .iter()
            .chain(&self.variables)
            .chain(&self.offsets)
            .chain(&self.required)
    }

    /// The calls of `poly` that have columns, and not raw powers.
    pub fn orthogonal_polynomials(&self) -> Vec<&Variable> {
        let is_orthogonal = |variable: &&Variable| {
            let poly = variable.shape.as_poly();
            poly.is_some_and(|poly| !poly.raw && poly.degree > 0)
        };
        self.variables.iter().filter(is_orthogonal).collect()
    }

    pub fn variables_of(&self, term: &Term) -> impl Iterator<Item = &Variable> {
        term.iter().map(|&index| &self.variables[index])
    }

    pub fn term_label(&self, term: &Term) -> String {
        let labels = self.variables_of(term).map(|variable| &variable.label[..]);
        labels.collect::<Vec<_>>().join(":")
    }

    pub fn term_labels(&self) -> Vec<String> {
        let labels = self.terms.iter().map(|term| self.term_label(term));
        labels.collect()
    }

    pub fn term_as_typed(&self, term: &Term) -> String {
        let texts = self.variables_of(term).map(|variable| &variable.typed[..]);
        texts.collect::<Vec<_>>().join(":")
    }

    /// The columns that the predictors and offsets use, in order of appearance.
    pub fn predictor_columns(&self) -> Vec<&Node> {
        let predictors = self.variables.iter().chain(&self.offsets);
        let mut seen = foldhash::HashSet::default();
        let mut columns = Vec::new();
        for column in predictors.flat_map(Variable::columns) {
            if seen.insert(column.column_name()) {
                columns.push(column);
            }
        }
        columns
    }

    /// What the whole design takes from its rows.
    pub fn memory(&self) -> Memory {
        let without_coefficient = self.response.iter().chain(&self.offsets);
        let mut inputs = without_coefficient.flat_map(|variable| &variable.inputs);
        if inputs.any(Node::is_stateful) {
            return Memory::Shape;
        }
        let memories = self.terms.iter().map(|term| self.term_memory(term));
        memories.max().unwrap_or(Memory::Nothing)
    }

    /// A basis may change freely only in a main effect beside an intercept.
    fn term_memory(&self, term: &Term) -> Memory {
        match self.variables_of(term).map(Variable::memory).max() {
            Some(Memory::BasisOnly) if term.len() > 1 || !self.intercept => Memory::Shape,
            memory => memory.unwrap_or(Memory::Nothing),
        }
    }

    /// The same formula with only these of its terms.
    pub fn with_terms(&self, chosen: &[usize]) -> Formula {
        let terms = chosen.iter().map(|&index| self.terms[index].clone());
        let mut formula = Formula {
            response: self.response.clone(),
            variables: Vec::new(),
            terms: terms.collect(),
            intercept: self.intercept,
            offsets: self.offsets.clone(),
            required: self.required.clone(),
            text: String::new(),
            notes: self.notes.clone(),
        };
        formula.take_variables_from(&self.variables);
        formula.respell();
        formula
    }

    /// Takes from `pool` the variables that the terms refer to, and renumbers the terms.
    pub(super) fn take_variables_from(&mut self, pool: &[Variable]) {
        let mut new_indices = vec![None; pool.len()];
        for index in self.terms.iter_mut().flatten() {
            let new_index = *new_indices[*index].get_or_insert(self.variables.len());
            if new_index == self.variables.len() {
                self.variables.push(pool[*index].clone());
            }
            *index = new_index;
        }
    }

    /// Writes the text again from the terms.
    pub fn respell(&mut self) {
        let terms = self.terms.iter().map(|term| self.term_as_typed(term));
        let offsets = self.offsets.iter().map(|offset| offset.typed.clone());
        let mut parts: Vec<String> = terms.chain(offsets).collect();
        if !self.intercept || parts.is_empty() {
            parts.insert(0, u8::from(self.intercept).to_string());
        }
        let right = parts.join(" + ");
        self.text = match &self.response {
            Some(response) => format!("{} ~ {right}", response.typed),
            None => format!("~ {right}"),
        };
    }
}
