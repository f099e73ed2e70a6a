//! Formulas and recipes in a model file.

use super::bound::Formula;
use super::coding::Coding;
use super::encoder::Encoder;
use super::recipe::Recipe;
use super::terms::Term;
use super::transforms::stored::{StoredBasis, StoredTransform};
use super::transforms::{Levels, Shape, restore_basis, restore_transform};
use super::variable::Variable;
use crate::context::{MAX_COLUMNS, MAX_TERMS};
use crate::error::Result;
use crate::expr::stored::{StoredExpression, span_of};
use crate::stored::{Remarks, StoredVector, all_differ, require};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct StoredVariable {
    label: String,
    typed: String,
    inputs: Vec<StoredExpression>,
    shape: StoredShape,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum StoredShape {
    Plain,
    Factor {
        baseline: Option<String>,
        sum_to_zero: bool,
    },
    Basis {
        transform: StoredTransform,
    },
    Offset,
}

impl StoredVariable {
    pub fn of(variable: &Variable, remarks: &mut Remarks) -> Self {
        let shape = match &variable.shape {
            Shape::Plain => StoredShape::Plain,
            Shape::Factor {
                baseline,
                sum_to_zero,
            } => StoredShape::Factor {
                baseline: baseline.clone(),
                sum_to_zero: *sum_to_zero,
            },
            Shape::Basis(transform) => StoredShape::Basis {
                transform: transform.store(remarks),
            },
            Shape::Offset => StoredShape::Offset,
        };
        let inputs = variable.inputs.iter();
        Self {
            label: variable.label.clone(),
            typed: variable.typed.clone(),
            inputs: inputs.map(|it| StoredExpression::of(it, remarks)).collect(),
            shape,
        }
    }

    pub fn of_optional(variable: &Option<Variable>, remarks: &mut Remarks) -> Option<Self> {
        Some(Self::of(variable.as_ref()?, remarks))
    }

    pub fn restore(&self) -> Result<Variable> {
        let input_count = self.inputs.len();
        let shape = match &self.shape {
            StoredShape::Plain => Shape::Plain,
            StoredShape::Factor {
                baseline,
                sum_to_zero,
            } => Shape::Factor {
                baseline: baseline.clone(),
                sum_to_zero: *sum_to_zero,
            },
            StoredShape::Basis { transform } => {
                Shape::Basis(restore_transform(transform, input_count)?)
            }
            StoredShape::Offset => Shape::Offset,
        };
        let fits = input_count == 1 || shape.as_poly().is_some();
        require(fits, "a variable has the wrong number of inputs")?;
        let inputs = self.inputs.iter().map(StoredExpression::restore);
        Ok(Variable {
            label: self.label.clone(),
            typed: self.typed.clone(),
            inputs: inputs.collect::<Result<_>>()?,
            shape,
            span: span_of(&self.typed),
        })
    }

    pub fn restore_optional(stored: &Option<Self>) -> Result<Option<Variable>> {
        stored.as_ref().map(Self::restore).transpose()
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredFormula {
    text: String,
    response: Option<StoredVariable>,
    variables: Vec<StoredVariable>,
    terms: Vec<Vec<usize>>,
    intercept: bool,
    offsets: Vec<StoredVariable>,
    required: Vec<StoredVariable>,
    notes: Vec<String>,
}

fn store_all(variables: &[Variable], remarks: &mut Remarks) -> Vec<StoredVariable> {
    let store = |variable| StoredVariable::of(variable, remarks);
    variables.iter().map(store).collect()
}

/// A basis takes memory for each of its columns, however few bytes asked for them.
fn restore_all(stored: &[StoredVariable]) -> Result<Vec<Variable>> {
    let mut variables = Vec::new();
    let mut basis_columns = 0;
    for variable in stored {
        let variable = variable.restore()?;
        if let Shape::Basis(transform) = &variable.shape {
            basis_columns += transform.width();
        }
        require(basis_columns <= MAX_COLUMNS, "a formula is too wide")?;
        variables.push(variable);
    }
    Ok(variables)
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
            notes: formula.notes.clone(),
        }
    }

    pub fn restore(&self) -> Result<Formula> {
        self.check_terms()?;
        let variables = restore_all(&self.variables)?;
        let is_no_term =
            |it: &Variable| it.shape.has_no_columns() || matches!(it.shape, Shape::Offset);
        require(!variables.iter().any(is_no_term), "a term has no columns")?;
        Ok(Formula {
            response: StoredVariable::restore_optional(&self.response)?,
            variables,
            terms: self.terms.clone(),
            intercept: self.intercept,
            offsets: restore_all(&self.offsets)?,
            required: restore_all(&self.required)?,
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
pub struct StoredRecipe {
    formula: StoredFormula,
    encoders: Vec<StoredEncoder>,
    coding: StoredCoding,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredCoding {
    Contrasts,
    Indicators,
    Levels,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum StoredEncoder {
    Number,
    Factor(StoredLevels),
    Basis { basis: StoredBasis },
}

#[derive(Serialize, Deserialize)]
struct StoredLevels {
    levels: StoredVector,
    baseline: usize,
    sum_to_zero: bool,
}

impl StoredLevels {
    fn restore(&self) -> Result<Levels> {
        let values = self.levels.restore()?;
        let ascend = values.values().is_sorted_by(|a, b| a < b);
        let is_factor = values.len() >= 2 && ascend;
        require(is_factor, "a factor lacks two or more levels in order")?;
        require(self.baseline < values.len(), "a baseline is not a level")?;
        let names = (0..values.len()).filter_map(|level| values.label(level));
        Ok(Levels {
            names: names.collect(),
            values,
            baseline: self.baseline,
            sum_to_zero: self.sum_to_zero,
        })
    }
}

impl StoredEncoder {
    fn of(encoder: &Encoder) -> Self {
        match encoder {
            Encoder::Number => Self::Number,
            Encoder::Factor(levels) => Self::Factor(StoredLevels {
                levels: StoredVector::of(&levels.values),
                baseline: levels.baseline,
                sum_to_zero: levels.sum_to_zero,
            }),
            Encoder::Basis(basis) => Self::Basis {
                basis: basis.store(),
            },
        }
    }

    fn restore(&self, variable: &Variable) -> Result<Encoder> {
        match (self, &variable.shape) {
            (Self::Number, Shape::Plain) => Ok(Encoder::Number),
            (Self::Factor(levels), Shape::Plain | Shape::Factor { .. }) => {
                Ok(Encoder::Factor(levels.restore()?))
            }
            (Self::Basis { basis }, Shape::Basis(transform)) => {
                let basis = restore_basis(basis, variable.inputs.len())?;
                let is_smooth = transform.as_smooth().is_some();
                let is_alike = is_smooth == basis.as_smooth().is_some();
                require(is_alike, "a basis does not suit its term")?;
                // A smooth has no more knots than its input had values.
                let is_as_wide = basis.width() == transform.width()
                    || (is_smooth && basis.width() < transform.width());
                require(is_as_wide, "a basis is not as wide as its term")?;
                Ok(Encoder::Basis(basis))
            }
            _ => refuse!("an encoder does not suit its variable"),
        }
    }
}

impl StoredRecipe {
    pub fn of(recipe: &Recipe, remarks: &mut Remarks) -> Self {
        Self {
            formula: StoredFormula::of(&recipe.formula, remarks),
            encoders: recipe.encoders.iter().map(StoredEncoder::of).collect(),
            coding: match recipe.coding {
                Coding::Contrasts => StoredCoding::Contrasts,
                Coding::Indicators => StoredCoding::Indicators,
                Coding::Levels => StoredCoding::Levels,
            },
        }
    }

    pub fn restore(&self) -> Result<Recipe> {
        let formula = self.formula.restore()?;
        let is_paired = self.encoders.len() == formula.variables.len();
        require(is_paired, "there is not one encoder for each variable")?;
        let pairs = self.encoders.iter().zip(&formula.variables);
        let encoders = pairs.map(|(encoder, variable)| encoder.restore(variable));
        let encoders = encoders.collect::<Result<_>>()?;
        let coding = match self.coding {
            StoredCoding::Contrasts => Coding::Contrasts,
            StoredCoding::Indicators => Coding::Indicators,
            StoredCoding::Levels => Coding::Levels,
        };
        Recipe::assemble(formula, encoders, coding)
    }
}
