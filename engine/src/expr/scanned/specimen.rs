//! An expression's type, and its mistakes of type, without reading a row.
//!
//! A column with no rows cannot show them, since nothing but missing values goes with any type. So
//! each column is given one made-up value.

use super::learner::Learner;
use crate::error::Result;
use crate::expr::evaluate::Operands;
use crate::expr::functions::{FACTOR, Role};
use crate::expr::node::{Node, NodeKind};
use crate::table::{Kind, Table, Type, Vector};

impl Node {
    /// One value of the type that it has on the rows of `table`. It has learnt. A function that is
    /// particular about values may refuse the made-up ones, and a date may turn out to have a time.
    pub fn specimen(&self, table: &Table) -> Result<Vector> {
        if let NodeKind::Constant(value) = &self.kind {
            return Ok(value.clone());
        }
        if let Some(column) = self.whole_column(table)? {
            return Ok(specimen_of(&column));
        }
        let operands = self.children.iter().map(|child| child.specimen(table));
        let mut operands = operands.collect::<Result<Vec<_>>>()?;
        if let Some(first) = operands.first_mut() {
            *first = self.acceptable(first);
        }
        let result = self.combine(&self.inputs(&Operands::new(operands, 1), 1))?;
        Ok(specimen_of(&result))
    }

    /// For its first operand, where it would refuse a value that it does not know.
    fn acceptable(&self, operand: &Vector) -> Vector {
        let NodeKind::Call(call) = &self.kind else {
            return operand.clone();
        };
        let reads = matches!(call.function.role, Role::Reading { .. }) && operand.is_text();
        if reads || call.function.signature.name == FACTOR.signature.name {
            return missing_like(operand);
        }
        match &call.pair_names[..] {
            [] => operand.clone(),
            _ if operand.column_type() == Type::Category => missing_like(operand),
            // The levels that `recode` is to replace.
            levels => Vector::texts(levels),
        }
    }
}

impl Learner<'_> {
    /// As [`Node::specimen`], but the first rows settle what made-up values leave in doubt, and
    /// give an error its examples. It is missing if they show no type either.
    pub fn specimen(&mut self, node: &Node) -> Result<Vector> {
        let made_up = node.specimen(&self.rows.table).ok();
        let may_have_a_time =
            |it: &&Vector| it.column_type() == Type::Date && !node.children.is_empty();
        if let Some(specimen) = made_up.as_ref().filter(|it| !may_have_a_time(it)) {
            return Ok(specimen.clone());
        }
        let values = node.per_row(&self.first_rows()?)?;
        Ok(match values.is_all_missing() {
            true => made_up.unwrap_or_else(|| missing_like(&values)),
            false => specimen_of(&values),
        })
    }
}

/// One value of its type, which is missing only in a category with no levels.
fn specimen_of(values: &Vector) -> Vector {
    let specimen = match values.column_type() {
        Type::Number => Vector::numbers([1.0]),
        Type::Whole => Vector::counts([1]),
        Type::Truth => Vector::bools([Some(true)]),
        Type::Text => Vector::texts(["?"]),
        Type::Category if values.levels().is_some_and(<[String]>::is_empty) => missing_like(values),
        Type::Category => values.with_values(vec![0.0]).scalar(false),
        Type::Date => Vector::new(Kind::Date, vec![1.0]),
        Type::DateTime => Vector::date_times(vec![1.0]),
    };
    specimen.model_output(values.is_model_output)
}

/// One missing value of its type. Only a category keeps its levels.
pub fn missing_like(values: &Vector) -> Vector {
    match values.column_type() {
        Type::Text => Vector::optional_texts([None::<&str>]).model_output(values.is_model_output),
        _ => values.pick_or_missing(&[None]),
    }
}
