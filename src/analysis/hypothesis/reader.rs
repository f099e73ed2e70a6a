//! Reads a hypothesis as a linear combination of a model's coefficients.

use crate::error::{Error, Located, Result};
use crate::formula::Recipe;
use crate::syntax::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::words::listed;
use nalgebra::DVector;

/// A weight for each slot, and last a constant.
pub type Combination = DVector<f64>;

pub struct Reader<'a> {
    pub recipe: &'a Recipe,
    /// Evaluates whatever is not a coefficient.
    pub number: &'a mut dyn FnMut(&Expr) -> Result<f64>,
}

impl Reader<'_> {
    /// The left side of an equality, less the right.
    pub fn difference(&mut self, statement: &Expr) -> Result<Combination> {
        let ExprKind::Binary(BinaryOp::Equal, left, right) = &statement.kind else {
            let error = error!("a hypothesis is an equality";
                "write it as TV == Radio, or TV == 0");
            return Err(error.at(&statement.span));
        };
        Ok(self.read(left)? - self.read(right)?)
    }

    fn read(&mut self, expr: &Expr) -> Result<Combination> {
        if let Some(slot) = self.slot(expr) {
            return Ok(self.single(slot, 1.0));
        }
        let combination = match &expr.kind {
            ExprKind::Group(inner) | ExprKind::Unary(UnaryOp::Positive, inner) => self.read(inner),
            ExprKind::Unary(UnaryOp::Negate, inner) => Ok(-self.read(inner)?),
            ExprKind::Binary(
                op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide),
                left,
                right,
            ) => {
                let left = self.read(left)?;
                let right = self.read(right)?;
                return combine(op, left, right);
            }
            _ => match (self.number)(expr) {
                Ok(value) => Ok(self.single(self.recipe.labels.len(), value)),
                Err(_) => Err(self.no_such_coefficient(expr)),
            },
        };
        combination.at(&expr.span)
    }

    /// The combination with only this entry.
    fn single(&self, index: usize, value: f64) -> Combination {
        let mut combination = Combination::zeros(self.recipe.labels.len() + 1);
        combination[index] = value;
        combination
    }

    /// The coefficient that `expr` names: exactly, or else loosely.
    fn slot(&self, expr: &Expr) -> Option<usize> {
        let labels = &self.recipe.labels;
        let typed = expr.word().map_or_else(|| expr.to_string(), str::to_owned);
        let slots = || self.recipe.coefficient_slots();
        let exact = slots().find(|&slot| labels[slot] == typed);
        exact.or_else(|| slots().find(|&slot| loosely(&labels[slot]) == loosely(&typed)))
    }

    fn no_such_coefficient(&self, expr: &Expr) -> Error {
        let known = &self.recipe.labels[self.recipe.coefficient_slots()];
        let otherwise = format!(
            "it has {}; a label with blanks goes in `backticks`",
            listed(known)
        );
        error!("the model has no coefficient {expr}").suggest(&expr.to_string(), known, otherwise)
    }
}

/// A label apart from its blanks, quotes, letter case and the order of an interaction's parts.
fn loosely(label: &str) -> Vec<String> {
    let bare = label.replace([' ', '`', '"'], "").to_lowercase();
    let mut parts: Vec<String> = bare.split(':').map(str::to_owned).collect();
    parts.sort();
    parts
}

fn combine(op: &BinaryOp, left: Combination, right: Combination) -> Result<Combination> {
    match (op, as_constant(&left), as_constant(&right)) {
        (BinaryOp::Add, ..) => Ok(left + right),
        (BinaryOp::Subtract, ..) => Ok(left - right),
        (BinaryOp::Multiply, Some(factor), _) => Ok(right * factor),
        (BinaryOp::Multiply, _, Some(factor)) => Ok(left * factor),
        (BinaryOp::Divide, _, Some(divisor)) if divisor != 0.0 => Ok(left / divisor),
        _ => refuse!("this is not linear in the coefficients";
            "multiply and divide them only by numbers; an interaction is written a:b"),
    }
}

fn as_constant(combination: &Combination) -> Option<f64> {
    let slots = combination.len() - 1;
    (combination.rows(0, slots).amax() == 0.0).then(|| combination[slots])
}
