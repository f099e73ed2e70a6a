//! Centring whatever a formula multiplies.

use super::wide_factor;
use crate::context::Context;
use crate::error::Result;
use crate::expr::digest::Gist;
use crate::expr::polynomial::Polynomial;
use crate::expr::scanned::learning;
use crate::expr::{Nature, Node, NodeKind};
use crate::formula::{Encoder, Formula, Shape, Variable};
use crate::model::Sample;
use crate::numeric::stats::weighted_mean;
use crate::syntax::BinaryOp;
use crate::table::{Rows, Vector};

/// With an intercept. `None` if that is the sample's own formula.
pub fn centred_formula(sample: &Sample, context: &Context) -> Result<Option<Formula>> {
    let original = &sample.recipe.formula;
    let mut formula = Formula {
        intercept: true,
        ..original.clone()
    };
    let mut has_changed = !original.intercept;
    for (index, variable) in formula.variables.iter_mut().enumerate() {
        if let Some(centred) = centred_variable(sample, index, context)? {
            *variable = centred;
            has_changed = true;
        }
    }
    Ok(has_changed.then_some(formula))
}

/// `None` for a variable that has nothing to centre.
fn centred_variable(sample: &Sample, index: usize, context: &Context) -> Result<Option<Variable>> {
    let recipe = &sample.recipe;
    let mut variable = recipe.formula.variables[index].clone();
    let mut terms = recipe.formula.terms.iter();
    let is_in_product = terms.any(|term| term.len() > 1 && term.contains(&index));
    if let Encoder::Factor(_) = recipe.encoders[index] {
        variable.shape = Shape::Factor {
            baseline: None,
            sum_to_zero: true,
        };
        let is_wide = wide_factor::variable_in(recipe) == Some(index);
        return Ok((is_in_product && !is_wide).then_some(variable));
    }
    let is_raw_power = variable.shape.as_poly().is_some_and(|poly| poly.raw);
    if variable.node().column_name().is_some() && !is_in_product && !is_raw_power {
        return Ok(None);
    }
    let is_operand = is_raw_power || (is_in_product && matches!(variable.shape, Shape::Plain));
    for input in &mut variable.inputs {
        *input = with_centred_operands(input, is_operand, &sample.rows, context)?;
    }
    Ok(Some(variable))
}

/// Centres the operands of products and powers, at any depth.
fn with_centred_operands(
    node: &Node,
    is_operand: bool,
    rows: &Rows,
    context: &Context,
) -> Result<Node> {
    let multiplies = match node.kind {
        NodeKind::Binary(BinaryOp::Multiply) => node.children.iter().all(Node::uses_rows),
        NodeKind::Binary(BinaryOp::Power) => node.children[1].small_whole_number().is_some(),
        _ => false,
    };
    let is_transparent = multiplies
        || node.nature() == Nature::Identity
        || (matches!(node.kind, NodeKind::Binary(_)) && Polynomial::of(node).is_some());
    let rebuilt = if is_transparent {
        node.map_children(|child| with_centred_operands(child, multiplies, rows, context))?
    } else {
        node.clone()
    };
    if is_operand && is_number_per_row(node, rows) {
        less_its_mean(rebuilt, rows, context)
    } else {
        Ok(rebuilt)
    }
}

fn is_number_per_row(node: &Node, rows: &Rows) -> bool {
    node.uses_rows()
        && node
            .first_value(&rows.table)
            .is_ok_and(|value| !value.is_text())
}

fn mean_of(node: &Node, rows: &Rows, context: &Context) -> Result<f64> {
    if !rows.is_scanned() {
        return Ok(weighted_mean(
            node.per_row(rows)?.values(),
            rows.frequencies(),
        ));
    }
    let learnt = learning(rows, Node::column_set([node]), context, |learner| {
        let digest = learner.digest(node, Gist::Sums)?;
        Ok(digest.map(|digest| digest.amounts().sums.mean))
    });
    Ok(learnt?.value)
}

fn less_its_mean(node: Node, rows: &Rows, context: &Context) -> Result<Node> {
    let centre = Vector::number(mean_of(&node, rows, context)?);
    let centre = Node::leaf(NodeKind::Constant(centre), &node.span);
    Ok(Node::binary(BinaryOp::Subtract, node, centre))
}
