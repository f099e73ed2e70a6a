//! A formula's variables in a model file.

use crate::context::MAX_COLUMNS;
use crate::error::Result;
use crate::expr::stored::{StoredExpression, span_of};
use crate::formula::transforms::stored::StoredTransform;
use crate::formula::transforms::{Shape, restore_transform};
use crate::formula::variable::Variable;
use crate::stored::{Remarks, require};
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

pub(super) fn store_all(variables: &[Variable], remarks: &mut Remarks) -> Vec<StoredVariable> {
    let store = |variable| StoredVariable::of(variable, remarks);
    variables.iter().map(store).collect()
}

/// A basis takes memory for each of its columns, however few bytes asked for them.
pub(super) fn restore_all(stored: &[StoredVariable]) -> Result<Vec<Variable>> {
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
