//! From a formula to a design matrix, in stages named by what is known at each:
//! a [`Formula`] knows its names, a [`Recipe`] has learnt from rows, and a [`Design`] fills blocks of rows.

mod algebra;
mod coding;
mod complete;
mod design;
mod recipe;
mod response;
pub mod transforms;
mod variable;

pub use coding::Coding;
pub use complete::Dropped;
pub use design::{Design, Unseen};
pub use recipe::{Encoder, Recipe};
pub use response::Inverse;
pub use variable::{Memory, Shape, Variable};

use crate::error::Result;
use crate::expr::Node;

/// Positions in [`Formula::variables`], in the order typed.
pub type Term = Vec<usize>;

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

    pub fn term_label(&self, term: &Term) -> String {
        term.iter()
            .map(|&index| &self.variables[index].label[..])
            .collect::<Vec<_>>()
            .join(":")
    }

    pub fn term_labels(&self) -> Vec<String> {
        self.terms
            .iter()
            .map(|term| self.term_label(term))
            .collect()
    }

    pub fn term_as_typed(&self, term: &Term) -> String {
        term.iter()
            .map(|&index| &self.variables[index].typed[..])
            .collect::<Vec<_>>()
            .join(":")
    }

    /// The columns that the predictors and offsets use, in order of appearance.
    pub fn predictor_columns(&self) -> Vec<&Node> {
        let mut seen = foldhash::HashSet::default();
        let columns = self
            .variables
            .iter()
            .chain(&self.offsets)
            .flat_map(Variable::columns);
        columns
            .filter(|column| seen.insert(column.column_name()))
            .collect()
    }

    /// The same formula with only these of its terms.
    pub fn with_terms(&self, chosen: &[usize]) -> Formula {
        let terms: Vec<Term> = chosen
            .iter()
            .map(|&index| self.terms[index].clone())
            .collect();
        let mut formula = Formula {
            terms,
            variables: Vec::new(),
            text: String::new(),
            ..self.without_terms()
        };
        formula.adopt_used(&self.variables);
        formula.respell();
        formula
    }

    fn without_terms(&self) -> Formula {
        Formula {
            response: self.response.clone(),
            variables: Vec::new(),
            terms: Vec::new(),
            intercept: self.intercept,
            offsets: self.offsets.clone(),
            required: self.required.clone(),
            text: String::new(),
            notes: self.notes.clone(),
        }
    }

    /// Takes from `pool` the variables that the terms refer to, and renumbers the terms.
    fn adopt_used(&mut self, pool: &[Variable]) {
        let mut places = vec![None; pool.len()];
        for index in self.terms.iter_mut().flatten() {
            *index = *places[*index].get_or_insert_with(|| {
                self.variables.push(pool[*index].clone());
                self.variables.len() - 1
            });
        }
    }

    /// Writes the text again from the terms.
    pub fn respell(&mut self) {
        let mut parts: Vec<String> = self
            .terms
            .iter()
            .map(|term| self.term_as_typed(term))
            .collect();
        parts.extend(self.offsets.iter().map(|offset| offset.typed.clone()));
        if !self.intercept || parts.is_empty() {
            parts.insert(0, u8::from(self.intercept).to_string());
        }
        let response = self
            .response
            .as_ref()
            .map_or(String::new(), |response| format!("{} ", response.typed));
        self.text = format!("{response}~ {}", parts.join(" + "));
    }
}
