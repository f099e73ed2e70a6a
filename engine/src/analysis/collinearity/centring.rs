//! Centring whatever a formula multiplies.

use crate::error::Result;
use crate::expr::polynomial::Polynomial;
use crate::expr::{Nature, Node, NodeKind};
use crate::formula::{Encoder, Formula, Shape, Variable};
use crate::model::Sample;
use crate::numeric::stats::weighted_mean;
use crate::syntax::BinaryOp;
use crate::table::{Rows, Vector};

/// With an intercept. `None` if that is the sample's own formula.
pub fn centred_formula(sample: &Sample) -> Result<Option<Formula>> {
    let original = &sample.recipe.formula;
    let mut formula = Formula {
        intercept: true,
        ..original.clone()
    };
    let mut has_changed = !original.intercept;
    for (index, variable) in formula.variables.iter_mut().enumerate() {
        if let Some(centred) = centred_variable(sample, index)? {
            *variable = centred;
            has_changed = true;
        }
    }
    Ok(has_changed.then_some(formula))
}

/// `None` for a variable that has nothing to centre.
fn centred_variable(sample: &Sample, index: usize) -> Result<Option<Variable>> {
    let recipe = &sample.recipe;
    let mut variable = recipe.formula.variables[index].clone();
    let mut terms = recipe.formula.terms.iter();
    let is_in_product = terms.any(|term| term.len() > 1 && term.contains(&index));
    if let Encoder::Factor(_) = recipe.encoders[index] {
        variable.shape = Shape::Factor {
            baseline: None,
            sum_to_zero: true,
        };
        return Ok(is_in_product.then_some(variable));
    }
    let is_raw_power = variable.shape.as_poly().is_some_and(|poly| poly.raw);
    if variable.node().column_name().is_some() && !is_in_product && !is_raw_power {
        return Ok(None);
    }
    let is_operand = is_raw_power || (is_in_product && matches!(variable.shape, Shape::Plain));
    for input in &mut variable.inputs {
        *input = with_centred_operands(input, is_operand, &sample.rows)?;
    }
    Ok(Some(variable))
}

/// Centres the operands of products and powers, at any depth.
fn with_centred_operands(node: &Node, is_operand: bool, rows: &Rows) -> Result<Node> {
    let multiplies = match node.kind {
        NodeKind::Binary(BinaryOp::Multiply) => node.children.iter().all(Node::uses_rows),
        NodeKind::Binary(BinaryOp::Power) => node.children[1].small_whole_number().is_some(),
        _ => false,
    };
    let is_transparent = multiplies
        || node.nature() == Nature::Identity
        || (matches!(node.kind, NodeKind::Binary(_)) && Polynomial::of(node).is_some());
    let rebuilt = if is_transparent {
        node.map_children(|child| with_centred_operands(child, multiplies, rows))?
    } else {
        node.clone()
    };
    if is_operand && is_number_per_row(node, rows) {
        less_its_mean(rebuilt, rows)
    } else {
        Ok(rebuilt)
    }
}

fn is_number_per_row(node: &Node, rows: &Rows) -> bool {
    node.uses_rows() && node.per_row(rows).is_ok_and(|values| !values.is_text())
}

fn less_its_mean(node: Node, rows: &Rows) -> Result<Node> {
    let values = node.per_row(rows)?;
    let centre = Vector::number(weighted_mean(values.values(), rows.frequencies()));
    let centre = Node::leaf(NodeKind::Constant(centre), &node.span);
    Ok(Node::binary(BinaryOp::Subtract, node, centre))
}
