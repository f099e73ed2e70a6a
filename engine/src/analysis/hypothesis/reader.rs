//! Reads a hypothesis as a linear combination of a model's coefficients.

use crate::error::{Error, Located, Result};
use crate::formula::Recipe;
use crate::syntax::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::words::listed;
use nalgebra::DVector;

/// A weight for each slot, and last a constant.
pub type Combination = DVector<f64>;

pub struct Equality {
    pub text: String,
    /// The left side less the right.
    pub difference: Combination,
}

pub struct Reader<'a> {
    pub recipe: &'a Recipe,
    /// Evaluates whatever is not a coefficient.
    pub number: &'a mut dyn FnMut(&Expr) -> Result<f64>,
}

impl Reader<'_> {
    /// One equality, or those of a chain: `a == b == 0` is `a == b` and `b == 0`.
    pub fn equalities(&mut self, statement: &Expr) -> Result<Vec<Equality>> {
        let Some(sides) = sides_of(statement) else {
            let error = error!("a hypothesis is an equality";
                "write it as TV == Radio, or TV == 0");
            return Err(error.at(&statement.span));
        };
        let combinations = sides.iter().map(|side| self.read(side));
        let combinations = combinations.collect::<Result<Vec<_>>>()?;
        let mut equalities = Vec::new();
        for (pair, values) in sides.windows(2).zip(combinations.windows(2)) {
            let difference = &values[0] - &values[1];
            if as_constant(&difference).is_some() {
                let error = error!("this says nothing of a coefficient"; "m.coef lists them");
                return Err(error.at(&pair[0].span.to(&pair[1].span)));
            }
            let text = format!("{} == {}", pair[0], pair[1]);
            equalities.push(Equality { text, difference });
        }
        Ok(equalities)
    }

    fn read(&mut self, expr: &Expr) -> Result<Combination> {
        if let Some(slot) = slot_named(self.recipe, expr) {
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
                Err(_) => Err(no_such_coefficient(self.recipe, expr)),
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
}

/// The coefficient that `expr` names: exactly, or else loosely.
pub fn slot_named(recipe: &Recipe, expr: &Expr) -> Option<usize> {
    let labels = &recipe.labels;
    let typed = expr.word().map_or_else(|| expr.to_string(), str::to_owned);
    let slots = || recipe.coefficient_slots();
    let exact = slots().find(|&slot| labels[slot] == typed);
    exact.or_else(|| slots().find(|&slot| loosely(&labels[slot]) == loosely(&typed)))
}

pub fn no_such_coefficient(recipe: &Recipe, expr: &Expr) -> Error {
    let known = &recipe.labels[recipe.coefficient_slots()];
    let otherwise = format!(
        "it has {}; a label with blanks goes in `backticks`",
        listed(known)
    );
    error!("the model has no coefficient {expr}").suggest(&expr.to_string(), known, otherwise)
}

/// What a statement says to be equal; `None` if it says anything else.
fn sides_of(statement: &Expr) -> Option<Vec<&Expr>> {
    if let Some((operands, operators)) = statement.as_chain() {
        let are_equalities = operators.iter().all(|op| *op == BinaryOp::Equal);
        return are_equalities.then_some(operands);
    }
    match &statement.ungrouped().kind {
        ExprKind::Binary(BinaryOp::Equal, left, right) => Some(vec![left, right]),
        _ => None,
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
