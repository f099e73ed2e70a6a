//! Learning a recipe from scanned rows.

use super::bound::Formula;
use super::coding::Coding;
use super::encoder::{Encoder, is_categorical};
use super::margins::Margins;
use super::recipe::Recipe;
use super::transforms::{Levels, Shape};
use super::variable::Variable;
use crate::error::{Located, Result};
use crate::expr::digest::Gist;
use crate::expr::scanned::Learner;
use crate::expr::{Nature, Node, numeric};
use crate::scan::ColumnSet;
use crate::table::Rows;

impl Variable {
    pub fn column_set<'a>(variables: impl IntoIterator<Item = &'a Variable>) -> ColumnSet {
        Node::column_set(variables.into_iter().flat_map(|it| &it.inputs))
    }

    /// As [`Variable::learn`]. `None` until the learner has what it asks for.
    pub fn learn_by(&self, learner: &mut Learner) -> Result<Option<Self>> {
        let inputs = learner.all(&self.inputs, Node::learn_per_row_by)?;
        Ok(inputs.map(|inputs| self.with_inputs(inputs)))
    }

    /// It is missing and undefined in the same rows, and spares the pass that a scale would take.
    pub fn without_rescaling(&self) -> Self {
        let unscaled = |mut node: &Node| {
            while node.nature() == Nature::Rescaling {
                node = &node.children[0];
            }
            node.clone()
        };
        self.with_inputs(self.inputs.iter().map(unscaled).collect())
    }
}

impl Recipe {
    /// As [`Recipe::learn`], for a formula without parts. `None` until the learner has what it asks for.
    pub fn learn_by(
        formula: &Formula,
        coding: Coding,
        learner: &mut Learner,
    ) -> Result<Option<Recipe>> {
        let response = learner.all(&formula.response, Variable::learn_by)?;
        let offsets = learner.all(&formula.offsets, Variable::learn_by)?;
        let encoded = learner.all(&formula.variables, encoded_variable)?;
        let (Some(mut response), Some(offsets), Some(encoded)) = (response, offsets, encoded)
        else {
            return Ok(None);
        };
        let (variables, encoders) = encoded.into_iter().unzip();
        let formula = Formula {
            response: response.pop(),
            variables,
            offsets,
            ..formula.clone()
        };
        Self::assemble(formula, encoders, coding, Margins::default()).map(Some)
    }

    /// Refuses a batch that shows a column to hold identifiers, where the first rows had numbers.
    pub fn require_no_identifiers(&self, batch: &Rows) -> Result<()> {
        for (variable, encoder) in self.formula.variables.iter().zip(&self.encoders) {
            if matches!(encoder, Encoder::Number) && is_categorical(variable, batch)? {
                let name = &variable.typed;
                let error = error!("{name} has whole numbers too long to calculate with, though its \
                    first rows have none"; "if they are identifiers, write C({name}); if amounts, \
                    number({name})");
                return Err(error.at(&variable.span));
            }
        }
        Ok(())
    }
}

fn encoded_variable(
    variable: &Variable,
    learner: &mut Learner,
) -> Result<Option<(Variable, Encoder)>> {
    let Some(variable) = variable.learn_by(learner)? else {
        return Ok(None);
    };
    let encoder = encoder_of(&variable, learner).at(&variable.span)?;
    Ok(encoder.map(|encoder| (variable, encoder)))
}

fn encoder_of(variable: &Variable, learner: &mut Learner) -> Result<Option<Encoder>> {
    let first_rows = learner.first_rows()?;
    Ok(match &variable.shape {
        Shape::Basis(transform) => {
            for input in &variable.inputs {
                numeric(&input.first_value(&first_rows.table)?).at(&input.span)?;
            }
            let basis = transform.learn_by(&variable.inputs, learner);
            let basis = basis.map_err(|error| error.within(&variable.typed))?;
            basis.map(Encoder::Basis)
        }
        Shape::Plain if !is_categorical(variable, &first_rows)? => Some(Encoder::Number),
        _ => Levels::learn_by(variable, learner)?.map(Encoder::Factor),
    })
}

impl Levels {
    /// As [`Levels::learn`]. `None` until the learner has their tally.
    pub fn learn_by(variable: &Variable, learner: &mut Learner) -> Result<Option<Self>> {
        let mut first_rows = learner.first_rows()?;
        if learner.rows.is_fold() {
            first_rows = first_rows.into_fold();
        }
        let tally = learner.digest(variable.node(), Gist::Levels)?;
        let levels = tally.map(|it| Self::among(&it.stand_in().values, variable, &first_rows));
        levels.transpose()
    }
}
