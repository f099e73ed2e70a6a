//! A formula whose names are resolved and whose terms are expanded.

use super::grouping::Grouping;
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
    pub parts: Parts,
    /// As typed, evenly spaced.
    pub text: String,
    pub notes: Vec<String>,
}

/// What a formula has besides its terms.
#[derive(Clone, Default)]
pub struct Parts {
    /// `| id + year`
    pub absorbed: Vec<Grouping>,
    /// `(d ~ z1 + z2)`
    pub instruments: Option<Instruments>,
    /// `(1 + x | g)`
    pub random: Vec<RandomTerm>,
}

#[derive(Clone)]
pub struct Instruments {
    /// Positions among the formula's terms. As it is bound, they are the last.
    pub instrumented: Vec<usize>,
    /// The instruments alone. [`Formula::first_stage`] has them with the other terms.
    pub excluded: Box<Formula>,
}

#[derive(Clone)]
pub struct RandomTerm {
    /// What varies between the groups. It has no response.
    pub effects: Formula,
    pub grouping: Grouping,
    pub is_correlated: bool,
}

impl Parts {
    pub fn is_empty(&self) -> bool {
        self.absorbed.is_empty() && self.instruments.is_none() && self.random.is_empty()
    }

    /// Whether a column says which absorbed group a row is in.
    pub fn absorbs(&self, column: &str) -> bool {
        let mut keys = self.absorbed.iter().flat_map(|grouping| &grouping.keys);
        keys.any(|key| key.node().without_factor().column_name() == Some(column))
    }

    /// All but those of the instrumented terms, which are among the formula's own.
    pub fn variables(&self) -> Vec<&Variable> {
        let mut variables = Vec::from_iter(self.absorbed.iter().flat_map(|it| &it.keys));
        if let Some(instruments) = &self.instruments {
            variables.extend(&instruments.excluded.variables);
        }
        for term in &self.random {
            variables.extend(term.effects.variables.iter().chain(&term.grouping.keys));
        }
        variables
    }

    /// For a formula of only these terms. Instruments go when no term is left for them.
    fn with_terms(&self, chosen: &[usize]) -> Self {
        let mut parts = self.clone();
        if let Some(Instruments { instrumented, .. }) = &mut parts.instruments {
            let kept = (0..chosen.len()).filter(|&at| instrumented.contains(&chosen[at]));
            *instrumented = kept.collect();
        }
        parts.instruments.take_if(|it| it.instrumented.is_empty());
        parts
    }
}

impl RandomTerm {
    /// `(1 + x | g)`
    pub fn typed(&self) -> String {
        let mut effects = vec![u8::from(self.effects.intercept).to_string()];
        effects.extend(self.effects.spell_terms(|_| true));
        let bar = if self.is_correlated { "|" } else { "||" };
        format!("({} {bar} {})", effects.join(" + "), self.grouping.typed())
    }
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
            parts: Parts::default(),
            text: String::new(),
            notes: Vec::new(),
        }
    }

    pub fn response(&self) -> Result<&Variable> {
        self.response.as_ref().ok_or_else(
            || error!("the formula has no response"; "put one on its left: y {}", self.text),
        )
    }

    /// The response, the terms' variables, the offsets, the required variables and those of the
    /// parts, in that order.
    pub fn all_variables(&self) -> impl Iterator<Item = &Variable> {
        self.response
            .iter()
            .chain(&self.variables)
            .chain(&self.offsets)
            .chain(&self.required)
            .chain(self.parts.variables())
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
            parts: self.parts.with_terms(chosen),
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

    /// Writes the text again from the terms and the parts.
    pub fn respell(&mut self) {
        let instruments = self.parts.instruments.as_ref();
        let is_instrumented = |term| instruments.is_some_and(|it| it.instrumented.contains(&term));
        let mut summands = self.spell_terms(|term| !is_instrumented(term));
        summands.extend(self.offsets.iter().map(|offset| offset.typed.clone()));
        if let Some(instruments) = instruments {
            let terms = self.spell_terms(is_instrumented).join(" + ");
            summands.push(format!("({terms} {})", instruments.excluded.text));
        }
        if !self.intercept || summands.is_empty() {
            summands.insert(0, u8::from(self.intercept).to_string());
        }
        summands.extend(self.parts.random.iter().map(RandomTerm::typed));
        let mut right = summands.join(" + ");
        if !self.parts.absorbed.is_empty() {
            let absorbed = Vec::from_iter(self.parts.absorbed.iter().map(Grouping::typed));
            right += &format!(" | {}", absorbed.join(" + "));
        }
        self.text = match &self.response {
            Some(response) => format!("{} ~ {right}", response.typed),
            None => format!("~ {right}"),
        };
    }

    fn spell_terms(&self, is_chosen: impl Fn(usize) -> bool) -> Vec<String> {
        let chosen = (0..self.terms.len()).filter(|&term| is_chosen(term));
        chosen
            .map(|term| self.term_as_typed(&self.terms[term]))
            .collect()
    }
}
