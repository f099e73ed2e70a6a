//! An expression with its names resolved. It owns all it needs, so later assignments do not move
//! it.

use super::functions::{Function, INDEX, Nature, Role, UNIT};
use crate::error::{Result, Span};
use crate::scan::ColumnSet;
use crate::syntax::{BinaryOp, UnaryOp};
use crate::table::{Table, Vector};
use std::sync::Arc;

/// The highest power that is worked out by repeated multiplication. No model needs more, and the
/// work grows with it.
const MAX_SMALL_POWER: u32 = 30;

#[derive(Clone)]
pub struct Node {
    pub kind: NodeKind,
    /// The operands or arguments.
    pub children: Vec<Node>,
    pub span: Span,
}

#[derive(Clone)]
pub enum NodeKind {
    Constant(Vector),
    Column(String),
    /// One value for each row of a table, which follows its row into subsets and folds.
    Hidden {
        name: String,
        /// Boxed, or every node would need room for one.
        table: Box<Table>,
        values: Vector,
    },
    Unary(UnaryOp),
    Binary(BinaryOp),
    List,
    Call(FunctionCall),
}

#[derive(Clone)]
pub struct FunctionCall {
    pub function: &'static Function,
    /// The whole call, as labels show it.
    pub label: Arc<str>,
    /// The names of its `name=value` pairs, whose values are the node's last children.
    pub pair_names: Arc<[String]>,
    /// What [`Node::learn`] took from the rows.
    pub learnt: Option<Vector>,
}

impl FunctionCall {
    /// A call that was not written as one, such as `x[i]`.
    pub(super) fn implicit(function: &'static Function) -> Self {
        Self {
            function,
            label: "".into(),
            pair_names: [].into(),
            learnt: None,
        }
    }
}

impl Node {
    pub fn new(kind: NodeKind, children: Vec<Node>, span: &Span) -> Self {
        Self {
            kind,
            children,
            span: span.clone(),
        }
    }

    pub fn leaf(kind: NodeKind, span: &Span) -> Self {
        Self::new(kind, Vec::new(), span)
    }

    pub fn constant(value: Vector, span: &Span) -> Self {
        Self::leaf(NodeKind::Constant(value), span)
    }

    pub fn column(name: &str, span: &Span) -> Self {
        Self::leaf(NodeKind::Column(name.to_owned()), span)
    }

    pub(super) fn hidden(name: String, table: &Table, values: Vector, span: &Span) -> Self {
        let kind = NodeKind::Hidden {
            name,
            table: Box::new(table.clone()),
            values,
        };
        Self::leaf(kind, span)
    }

    pub fn binary(op: BinaryOp, left: Node, right: Node) -> Self {
        let span = left.span.clone();
        Self::new(NodeKind::Binary(op), vec![left, right], &span)
    }

    /// A call as it was typed. The keys of `by=[a, b]` are joined into one.
    pub(super) fn call(call: FunctionCall, mut operands: Vec<Node>, span: &Span) -> Self {
        if let Some(position) = call.function.unit_operand
            && let NodeKind::List = operands[position].kind
            && let Some(unit) = Self::joined_keys(&operands[position])
        {
            operands[position] = unit;
        }
        Self::new(NodeKind::Call(call), operands, span)
    }

    fn joined_keys(list: &Node) -> Option<Node> {
        let keys = list.children.iter().cloned();
        keys.reduce(|unit, key| Self::unit_of(unit, key, &list.span))
    }

    /// A label for each combination of two keys.
    pub fn unit_of(first: Node, second: Node, span: &Span) -> Node {
        let kind = NodeKind::Call(FunctionCall::implicit(&UNIT));
        Self::new(kind, vec![first, second], span)
    }

    pub fn map_children(&self, change: impl Fn(&Node) -> Result<Node>) -> Result<Node> {
        let children = self.children.iter().map(change).collect::<Result<_>>()?;
        Ok(Self::new(self.kind.clone(), children, &self.span))
    }

    /// Whether this node or any below it passes the test.
    pub fn any(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self) || self.children.iter().any(|child| child.any(test))
    }

    /// The function that this is a call of, if it is one.
    pub fn function(&self) -> Option<&'static Function> {
        match &self.kind {
            NodeKind::Call(call) => Some(call.function),
            _ => None,
        }
    }

    /// The nature of the function that this calls; [`Nature::Other`] if it is no call.
    pub fn nature(&self) -> Nature {
        self.function()
            .map_or(Nature::Other, |function| function.nature)
    }

    pub(super) fn role(&self) -> Option<&'static Role> {
        self.function().map(|function| &function.role)
    }

    /// The name of the column that this is, if it is no more than one.
    pub fn column_name(&self) -> Option<&str> {
        match &self.kind {
            NodeKind::Column(name) | NodeKind::Hidden { name, .. } => Some(name),
            _ => None,
        }
    }

    pub fn uses_rows(&self) -> bool {
        self.any(&|node| node.column_name().is_some() || node.nature() == Nature::RowNumber)
    }

    /// Whether it has a value for each row, as opposed to a summary or a list that uses them.
    pub(super) fn is_per_row(&self) -> bool {
        match (&self.kind, self.role()) {
            (NodeKind::Column(_) | NodeKind::Hidden { .. }, _) => true,
            (NodeKind::List, _) | (_, Some(Role::Summary(_))) => false,
            (NodeKind::Binary(BinaryOp::In), _) => self.children[0].is_per_row(),
            _ => self.nature() == Nature::RowNumber || self.children.iter().any(Node::is_per_row),
        }
    }

    /// Whether it is `x[i]`.
    pub(super) fn is_index(&self) -> bool {
        self.function()
            .is_some_and(|function| std::ptr::eq(function, &INDEX))
    }

    /// Whether this very node, such as `lag(x)`, refers to the whole table in its order.
    pub fn is_ordered(&self) -> bool {
        matches!(self.role(), Some(Role::Ordered(_))) && self.uses_rows()
    }

    /// Whether a row's value depends on the rows before it.
    pub fn uses_order(&self) -> bool {
        self.any(&Node::is_ordered)
    }

    /// Whether it learns anything from the rows.
    pub fn is_stateful(&self) -> bool {
        self.any(&|node| {
            matches!(node.role(), Some(Role::Summary(_) | Role::Learnt { .. })) && node.uses_rows()
        })
    }

    /// Adds the columns that it uses, each once, in order of appearance.
    pub fn collect_columns<'a>(&'a self, found: &mut Vec<&'a Node>) {
        if let Some(name) = self.column_name()
            && !found.iter().any(|other| other.column_name() == Some(name))
        {
            found.push(self);
        }
        for child in &self.children {
            child.collect_columns(found);
        }
    }

    /// All that these nodes use.
    pub fn column_set<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> ColumnSet {
        let columns = nodes.into_iter().flat_map(Node::columns);
        columns.filter_map(Node::column_name).collect()
    }

    pub fn columns(&self) -> Vec<&Node> {
        let mut found = Vec::new();
        self.collect_columns(&mut found);
        found
    }

    /// Its value, if it is a constant that can serve as a power by repeated multiplication.
    pub fn small_whole_number(&self) -> Option<u32> {
        let NodeKind::Constant(constant) = &self.kind else {
            return None;
        };
        let &[value] = constant.values() else {
            return None;
        };
        let is_small = (0.0..=f64::from(MAX_SMALL_POWER)).contains(&value);
        (is_small && value.fract() == 0.0 && !constant.is_text()).then_some(value as u32)
    }
}
