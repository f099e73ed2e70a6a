//! One operand of the term algebra: a column, an expression, or a transform of some.

use super::transforms::{self, Memory, Shape};
use crate::error::{Located, Result, Span};
use crate::expr::{Binder, Nature, Node, NodeKind};
use crate::syntax::{Expr, name_as_typed};
use crate::table::{Rows, Table};

#[derive(Clone)]
pub struct Variable {
    /// As it labels columns.
    pub label: String,
    /// As it would be typed in a formula. Two variables with the same text are the same.
    pub typed: String,
    pub inputs: Vec<Node>,
    pub shape: Shape,
    pub span: Span,
}

impl Variable {
    /// A call of a term function such as `poly`, or else any row expression.
    pub fn bind(expr: &Expr, binder: &mut Binder) -> Result<Self> {
        let expr = expr.ungrouped();
        let is_s_own = binder.is_defined("s");
        let is_term = |name: &str| transforms::find(name).is_some() && !(name == "s" && is_s_own);
        if let Some((inputs, shape)) = binder.expand_term(expr, is_term, bind_transform)? {
            return Ok(Self::labelled(expr, binder, inputs, shape));
        }
        if expr.as_call().is_some_and(|(name, _)| is_term(name)) {
            let (inputs, shape) = bind_transform(binder, expr)?;
            return Ok(Self::labelled(expr, binder, inputs, shape));
        }
        Self::plain(expr, binder)
    }

    /// Any row expression.
    pub fn plain(expr: &Expr, binder: &mut Binder) -> Result<Self> {
        let node = binder.rows(expr)?;
        Ok(Self::of_node(node, expr, binder))
    }

    pub fn of_column(name: &str, span: &Span) -> Self {
        Self {
            label: name.to_owned(),
            typed: name_as_typed(name),
            inputs: vec![Node::column(name, span)],
            shape: Shape::Plain,
            span: span.clone(),
        }
    }

    fn of_node(node: Node, expr: &Expr, binder: &mut Binder) -> Self {
        match &node.kind {
            NodeKind::Column(name) => Self {
                span: expr.span.clone(),
                ..Self::of_column(name, &node.span)
            },
            _ => Self::labelled(expr, binder, vec![node], Shape::Plain),
        }
    }

    fn labelled(expr: &Expr, binder: &mut Binder, inputs: Vec<Node>, shape: Shape) -> Self {
        let label = binder.label(expr);
        Self {
            typed: label.clone(),
            label,
            inputs,
            shape,
            span: expr.span.clone(),
        }
    }

    /// The same variable, with what its expressions take from `rows` fixed in them.
    pub fn learn(&self, rows: &Rows) -> Result<Self> {
        let inputs = self.inputs.iter().map(|input| input.learn(rows));
        Ok(self.with_inputs(inputs.collect::<Result<_>>()?))
    }

    pub(super) fn with_inputs(&self, inputs: Vec<Node>) -> Self {
        Self {
            label: self.label.clone(),
            typed: self.typed.clone(),
            inputs,
            shape: self.shape.clone(),
            span: self.span.clone(),
        }
    }

    /// Its first input, which for most shapes is the only one.
    pub fn node(&self) -> &Node {
        &self.inputs[0]
    }

    pub fn columns(&self) -> Vec<&Node> {
        let mut found = Vec::new();
        for input in &self.inputs {
            input.collect_columns(&mut found);
        }
        found
    }

    pub fn column_names(&self) -> Vec<&str> {
        let columns = self.columns().into_iter();
        columns.filter_map(Node::column_name).collect()
    }

    /// Whether a column that it uses, or a list that follows the rows, is a model's output.
    pub fn uses_model_output(&self, table: &Table) -> bool {
        let mut inputs = self.inputs.iter();
        inputs.any(|input| input.uses_model_output(table))
    }

    pub fn memory(&self) -> Memory {
        let of_inputs = self.inputs.iter().map(memory_of).max();
        let of_inputs = of_inputs.unwrap_or(Memory::Nothing);
        match &self.shape {
            Shape::Plain => of_inputs,
            Shape::Basis(transform) => of_inputs.max(transform.memory()),
            Shape::Factor { .. } | Shape::Offset if of_inputs == Memory::Nothing => Memory::Nothing,
            Shape::Factor { .. } | Shape::Offset => Memory::Shape,
        }
    }
}

/// `expr` must be a call of a term function.
fn bind_transform(binder: &mut Binder, expr: &Expr) -> Result<(Vec<Node>, Shape)> {
    let (name, arguments) = expr.ungrouped().as_call().expect("it is a call");
    let function = transforms::find(name).expect("it is a term function");
    let matched = function.signature.sort(arguments).at(&expr.span)?;
    (function.bind)(&matched, binder).at(&expr.span)
}

fn memory_of(node: &Node) -> Memory {
    if node.nature() == Nature::Rescaling {
        memory_of(&node.children[0]).max(Memory::BasisOnly)
    } else if node.is_stateful() {
        Memory::Shape
    } else {
        Memory::Nothing
    }
}
