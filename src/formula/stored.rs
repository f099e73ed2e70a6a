//! Formulas and recipes in a model file.

use super::bound::{Formula, Instruments, Parts, RandomTerm};
use super::coding::Coding;
use super::encoder::Encoder;
use super::grouping::{GroupLevels, Grouping};
use super::margins::Margins;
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    parts: Option<Box<StoredParts>>,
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

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct StoredGrouping(Vec<StoredVariable>);

impl StoredGrouping {
    fn of(grouping: &Grouping, remarks: &mut Remarks) -> Self {
        Self(store_all(&grouping.keys, remarks))
    }

    fn restore(&self) -> Result<Grouping> {
        require(!self.0.is_empty(), "a grouping has no key")?;
        Ok(Grouping::new(restore_all(&self.0)?))
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredGroupLevels {
    grouping: StoredGrouping,
    values: Vec<StoredVector>,
}

impl StoredGroupLevels {
    pub fn of(levels: &GroupLevels, remarks: &mut Remarks) -> Self {
        Self {
            grouping: StoredGrouping::of(&levels.grouping, remarks),
            values: levels.values.iter().map(StoredVector::of).collect(),
        }
    }

    pub fn restore(&self) -> Result<GroupLevels> {
        let values = self.values.iter().map(StoredVector::restore);
        let levels = GroupLevels {
            grouping: self.grouping.restore()?,
            values: values.collect::<Result<_>>()?,
        };
        let keys = &levels.values;
        let ascends = |level: usize| {
            let order = levels.order(level - 1, |key| keys[key].values()[level]);
            order.is_some_and(|order| order.is_lt())
        };
        let is_sound = keys.len() == levels.grouping.keys.len()
            && keys.iter().all(|key| key.len() == levels.count())
            && (1..levels.count()).all(ascends);
        require(is_sound, "the groups are not in order")?;
        Ok(levels)
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredRecipe {
    formula: StoredFormula,
    encoders: Vec<StoredEncoder>,
    coding: StoredCoding,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    margins: Vec<Vec<usize>>,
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
            margins: recipe.margins.constant.clone(),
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
        let constant = self.margins.clone();
        Recipe::assemble(formula, encoders, coding, Margins { constant })
    }
}
