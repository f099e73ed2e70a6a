//! One operand of the term algebra: a column, an expression, or a transform of some.

use super::transforms::{self, Transform};
use crate::error::{Located, Result, Span};
use crate::expr::{Binder, Node, NodeKind};
use crate::syntax::{Expr, name_as_typed};
use std::sync::Arc;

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

#[derive(Clone)]
pub enum Shape {
    /// Numbers, or a factor if its values are text or true/false.
    Plain,
    Factor {
        baseline: Option<String>,
        sum_to_zero: bool,
    },
    Basis(Arc<dyn Transform>),
    Offset,
}

impl Shape {
    pub fn as_poly(&self) -> Option<&transforms::Poly> {
        if let Self::Basis(transform) = self {
            transform.as_poly()
        } else {
            None
        }
    }
}

/// What a variable takes from the rows that it is learnt on, its levels aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Memory {
    Nothing,
    /// Its columns change, but with a constant they span the same space: `poly`, `scale`.
    BasisOnly,
    Shape,
}

impl Variable {
    pub fn bind(expr: &Expr, binder: &mut Binder) -> Result<Self> {
        let expr = expr.ungrouped();
        let Some((entry, arguments)) = expr
            .as_call()
            .and_then(|(name, arguments)| Some((transforms::find(name)?, arguments)))
        else {
            return Self::plain(expr, binder);
        };
        let (inputs, shape) = entry
            .signature
            .sort(arguments)
            .and_then(|matched| (entry.bind)(&matched, binder))
            .at(&expr.span)?;
        let typed = binder.label(expr);
        Ok(Self {
            label: typed.clone(),
            typed,
            inputs,
            shape,
            span: expr.span.clone(),
        })
    }

    /// Any row expression.
    pub fn plain(expr: &Expr, binder: &mut Binder) -> Result<Self> {
        let node = binder.rows(expr)?;
        let (label, typed) = match &node.kind {
            NodeKind::Column(name) => (name.clone(), name_as_typed(name)),
            _ => {
                let label = binder.label(expr);
                (label.clone(), label)
            }
        };
        Ok(Self {
            label,
            typed,
            inputs: vec![node],
            shape: Shape::Plain,
            span: expr.span.clone(),
        })
    }

    pub fn of_column(name: &str, span: &Span) -> Self {
        let inputs = vec![Node::leaf(NodeKind::Column(name.to_owned()), span)];
        Self {
            label: name.to_owned(),
            typed: name_as_typed(name),
            inputs,
            shape: Shape::Plain,
            span: span.clone(),
        }
    }

    pub fn node(&self) -> &Node {
        &self.inputs[0]
    }

    pub fn columns(&self) -> Vec<&Node> {
        let mut found = Vec::new();
        self.inputs
            .iter()
            .for_each(|input| input.collect_columns(&mut found));
        found
    }

    pub fn column_names(&self) -> Vec<&str> {
        self.columns()
            .into_iter()
            .filter_map(Node::column_name)
            .collect()
    }

    pub fn memory(&self) -> Memory {
        let of_input = |mut node: &Node| {
            let mut memory = Memory::Nothing;
            while matches!(
                node.function_name(),
                Some("scale" | "center" | "standardize")
            ) {
                (node, memory) = (&node.children[0], Memory::BasisOnly);
            }
            if node.is_stateful() {
                Memory::Shape
            } else {
                memory
            }
        };
        let inputs = self
            .inputs
            .iter()
            .map(of_input)
            .max()
            .unwrap_or(Memory::Nothing);
        match &self.shape {
            Shape::Basis(transform) => inputs.max(transform.memory()),
            Shape::Plain => inputs,
            _ if inputs == Memory::Nothing => inputs,
            _ => Memory::Shape,
        }
    }
}
