//! A formula and its parts in a model file.

use super::grouping::StoredGrouping;
use super::variable::{StoredVariable, restore_all, store_all};
use crate::context::MAX_TERMS;
use crate::error::Result;
use crate::formula::bound::{Formula, Instruments, Parts, RandomTerm};
use crate::formula::terms::Term;
use crate::formula::transforms::Shape;
use crate::formula::variable::Variable;
use crate::stored::{Remarks, all_differ, require};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct StoredFormula {
    text: String,
    response: Option<StoredVariable>,
    variables: Vec<StoredVariable>,
    terms: Vec<Vec<usize>>,
    intercept: bool,
    offsets: Vec<StoredVariable>,
    required: Vec<StoredVariable>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    parts: Option<Box<StoredParts>>,
    notes: Vec<String>,
}

fn sorted(term: &Term) -> Term {
    let mut term = term.clone();
    term.sort_unstable();
    term
}

impl StoredFormula {
    pub fn of(formula: &Formula, remarks: &mut Remarks) -> Self {
        Self {
            text: formula.text.clone(),
            response: StoredVariable::of_optional(&formula.response, remarks),
            variables: store_all(&formula.variables, remarks),
            terms: formula.terms.clone(),
            intercept: formula.intercept,
            offsets: store_all(&formula.offsets, remarks),
            required: store_all(&formula.required, remarks),
            parts: (!formula.parts.is_empty())
                .then(|| StoredParts::of(&formula.parts, remarks).into()),
            notes: formula.notes.clone(),
        }
    }

    pub fn restore(&self) -> Result<Formula> {
        self.check_terms()?;
        let variables = restore_all(&self.variables)?;
        let is_no_term =
            |it: &Variable| it.shape.has_no_columns() || matches!(it.shape, Shape::Offset);
        require(!variables.iter().any(is_no_term), "a term has no columns")?;
        let parts = self.parts.as_ref().map(|parts| parts.restore(self));
        Ok(Formula {
            response: StoredVariable::restore_optional(&self.response)?,
            variables,
            terms: self.terms.clone(),
            intercept: self.intercept,
            offsets: restore_all(&self.offsets)?,
            required: restore_all(&self.required)?,
            parts: parts.transpose()?.unwrap_or_default(),
            text: self.text.clone(),
            notes: self.notes.clone(),
        })
    }

    fn check_terms(&self) -> Result<()> {
        require(self.terms.len() <= MAX_TERMS, "there are too many terms")?;
        let mut is_used = vec![false; self.variables.len()];
        for term in &self.terms {
            let is_set = !term.is_empty() && all_differ(term);
            require(is_set, "a term is empty, or has a variable twice")?;
            for &variable in term {
                require(variable < is_used.len(), "a term's variable is missing")?;
                is_used[variable] = true;
            }
        }
        require(!is_used.contains(&false), "a variable is in no term")?;
        let are_distinct = all_differ(self.terms.iter().map(sorted));
        require(are_distinct, "a term is listed twice")
    }
}

#[derive(Serialize, Deserialize)]
struct StoredParts {
    absorbed: Vec<StoredGrouping>,
    instrumented: Vec<usize>,
    instruments: Option<StoredFormula>,
    random: Vec<StoredRandomTerm>,
}

#[derive(Serialize, Deserialize)]
struct StoredRandomTerm {
    effects: StoredFormula,
    grouping: StoredGrouping,
    correlated: bool,
}

impl StoredParts {
    fn of(parts: &Parts, remarks: &mut Remarks) -> Self {
        let instruments = parts.instruments.as_ref();
        let absorbed = parts.absorbed.iter();
        let absorbed = absorbed.map(|it| StoredGrouping::of(it, remarks)).collect();
        let random = parts.random.iter().map(|term| StoredRandomTerm {
            effects: StoredFormula::of(&term.effects, remarks),
            grouping: StoredGrouping::of(&term.grouping, remarks),
            correlated: term.is_correlated,
        });
        Self {
            absorbed,
            random: random.collect(),
            instrumented: instruments.map_or(Vec::new(), |it| it.instrumented.clone()),
            instruments: instruments.map(|it| StoredFormula::of(&it.excluded, remarks)),
        }
    }

    fn restore(&self, whole: &StoredFormula) -> Result<Parts> {
        let is_term = |&term: &usize| term < whole.terms.len();
        let is_sound = self.instrumented.iter().all(is_term)
            && all_differ(&self.instrumented)
            && self.instrumented.is_empty() == self.instruments.is_none()
            && (self.absorbed.is_empty() || whole.intercept);
        require(is_sound, "the parts of a formula do not suit its terms")?;
        let absorbed = self.absorbed.iter().map(StoredGrouping::restore);
        let mut parts = Parts {
            absorbed: absorbed.collect::<Result<_>>()?,
            ..Parts::default()
        };
        if let Some(excluded) = &self.instruments {
            parts.instruments = Some(Instruments {
                instrumented: self.instrumented.clone(),
                excluded: Box::new(excluded.restore()?),
            });
        }
        for term in &self.random {
            parts.random.push(RandomTerm {
                effects: term.effects.restore()?,
                grouping: term.grouping.restore()?,
                is_correlated: term.correlated,
            });
        }
        Ok(parts)
    }
}
