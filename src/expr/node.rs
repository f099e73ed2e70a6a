//! An expression with its names resolved. It owns all it needs, so later assignments do not move it.

use super::functions::{Function, Inputs, Role};
use super::operators;
use crate::error::{Located, Result, Span};
use crate::numeric::Quad;
use crate::numeric::columns::Picks;
use crate::syntax::{BinaryOp, UnaryOp};
use crate::table::{Rows, Table, Vector};
use std::sync::Arc;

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
        table: Table,
        values: Vector,
    },
    Unary(UnaryOp),
    Binary(BinaryOp),
    List,
    Call {
        function: &'static Function,
        label: Arc<str>,
        pair_names: Arc<[String]>,
        learnt: Option<Vector>,
    },
}

impl Node {
    pub fn leaf(kind: NodeKind, span: &Span) -> Self {
        Self {
            kind,
            children: Vec::new(),
            span: span.clone(),
        }
    }

    pub fn binary(op: BinaryOp, left: Node, right: Node) -> Self {
        Self {
            kind: NodeKind::Binary(op),
            span: left.span.clone(),
            children: vec![left, right],
        }
    }

    pub fn any(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self) || self.children.iter().any(|child| child.any(test))
    }

    fn role(&self) -> Option<&'static Role> {
        match self.kind {
            NodeKind::Call { function, .. } => Some(&function.role),
            _ => None,
        }
    }

    pub fn function_name(&self) -> Option<&'static str> {
        match self.kind {
            NodeKind::Call { function, .. } => Some(function.signature.name),
            _ => None,
        }
    }

    /// The name of the column that this is, if it is no more than one.
    pub fn column_name(&self) -> Option<&str> {
        match &self.kind {
            NodeKind::Column(name) | NodeKind::Hidden { name, .. } => Some(name),
            _ => None,
        }
    }

    pub fn uses_rows(&self) -> bool {
        self.any(&|node| node.column_name().is_some() || node.function_name() == Some("row"))
    }

    /// Whether a row's value depends on the rows before it.
    pub fn uses_order(&self) -> bool {
        self.any(&|node| matches!(node.role(), Some(Role::Ordered(_))) && node.uses_rows())
    }

    /// Whether it learns anything from the rows.
    pub fn is_stateful(&self) -> bool {
        self.any(&|node| {
            matches!(node.role(), Some(Role::Summary(_) | Role::Learnt { .. })) && node.uses_rows()
        })
    }

    /// Adds the columns that it uses, each once, in order of appearance.
    pub fn collect_columns<'a>(&'a self, found: &mut Vec<&'a Node>) {
        if self
            .column_name()
            .is_some_and(|name| !found.iter().any(|other| other.column_name() == Some(name)))
        {
            found.push(self);
        }
        self.children
            .iter()
            .for_each(|child| child.collect_columns(found));
    }

    pub fn columns(&self) -> Vec<&Node> {
        let mut found = Vec::new();
        self.collect_columns(&mut found);
        found
    }

    pub fn map_children(&self, change: impl Fn(&Node) -> Result<Node>) -> Result<Node> {
        let children = self.children.iter().map(change).collect::<Result<_>>()?;
        Ok(Node {
            kind: self.kind.clone(),
            children,
            span: self.span.clone(),
        })
    }

    /// A column's values for the whole of `table`.
    fn whole_column(&self, table: &Table) -> Result<Option<Vector>> {
        match &self.kind {
            NodeKind::Hidden {
                table: own, values, ..
            } if own.is(table) => Ok(Some(values.clone())),
            _ => self
                .column_name()
                .map(|name| table.require(name))
                .transpose(),
        }
    }

    pub fn evaluate(&self, rows: &Rows) -> Result<Vector> {
        self.evaluate_at(&rows.table, &rows.picks())
    }

    /// One value for each row.
    pub fn per_row(&self, rows: &Rows) -> Result<Vector> {
        self.evaluate(rows)?.stretched(rows.len()).at(&self.span)
    }

    pub fn evaluate_at(&self, table: &Table, picks: &Picks) -> Result<Vector> {
        if let Some(column) = self.whole_column(table).at(&self.span)? {
            return Ok(column.pick(picks));
        }
        let is_ordered = matches!(self.role(), Some(Role::Ordered(_))) && self.uses_rows();
        let scope = if is_ordered {
            Picks::Range(0..table.height())
        } else {
            picks.clone()
        };
        let values = self
            .children
            .iter()
            .map(|child| child.evaluate_at(table, &scope))
            .collect::<Result<Vec<_>>>()?;
        let result = self.combine(&values, table.height()).at(&self.span)?;
        Ok(if is_ordered && result.len() == table.height() {
            result.pick(picks)
        } else {
            result
        })
    }

    fn combine(&self, values: &[Vector], height: usize) -> Result<Vector> {
        match &self.kind {
            NodeKind::Constant(value) => Ok(value.clone()),
            NodeKind::Unary(op) => operators::unary(*op, &values[0]),
            NodeKind::Binary(op) => operators::binary(*op, &values[0], &values[1]),
            NodeKind::Call {
                function,
                pair_names,
                learnt,
                ..
            } => {
                let inputs = Inputs {
                    values,
                    pair_names,
                    height,
                };
                match (&function.role, learnt) {
                    (Role::Learnt { apply, .. }, Some(learnt)) => apply(&inputs, learnt),
                    (Role::Learnt { learn, apply }, None) => apply(&inputs, &learn(&inputs)?),
                    (Role::Each(run) | Role::Summary(run) | Role::Ordered(run), _) => run(&inputs),
                    (Role::Maths(function), _) => operators::map_numbers(&values[0], function),
                }
            }
            _ => Vector::concat(values),
        }
    }

    /// Fixes whatever it takes from the rows as a whole (means, breaks, common levels), for reuse on other rows.
    pub fn learn(&self, rows: &Rows) -> Result<Node> {
        let constant = |node: &Node| {
            Ok(Node::leaf(
                NodeKind::Constant(node.evaluate(rows)?),
                &node.span,
            ))
        };
        if matches!(self.role(), Some(Role::Summary(_))) || !self.uses_rows() {
            return constant(self);
        }
        let mut node = self.map_children(|child| child.learn(rows))?;
        match &mut node.kind {
            NodeKind::Binary(BinaryOp::In) => node.children[1] = constant(&node.children[1])?,
            NodeKind::Call {
                function:
                    Function {
                        role: Role::Learnt { learn, .. },
                        ..
                    },
                learnt,
                pair_names,
                ..
            } => {
                let values = node
                    .children
                    .iter()
                    .map(|child| child.evaluate(rows))
                    .collect::<Result<Vec<_>>>()?;
                *learnt = Some(
                    learn(&Inputs {
                        values: &values,
                        pair_names,
                        height: rows.table.height(),
                    })
                    .at(&self.span)?,
                );
            }
            _ => {}
        }
        Ok(node)
    }

    /// Works out `lag`, `diff` and `row` once for the whole table, so that evaluating group by group does not repeat it.
    pub fn with_order_fixed(&self, table: &Table) -> Result<Node> {
        if matches!(self.role(), Some(Role::Ordered(_))) && self.uses_rows() {
            let values = self.per_row(&Rows::all(table))?;
            return Ok(Node::leaf(
                NodeKind::Hidden {
                    name: String::new(),
                    table: table.clone(),
                    values,
                },
                &self.span,
            ));
        }
        self.map_children(|child| child.with_order_fixed(table))
    }

    /// Readies a learnt node to be evaluated block by block on `table`: columns are looked up, and whatever would
    /// cost more than a block's worth each time (`lag`, work on text) is worked out once.
    pub fn attach(&self, table: &Table) -> Result<Node> {
        let hidden = |values: Vector| {
            let name = self.column_name().unwrap_or_default().to_owned();
            Node::leaf(
                NodeKind::Hidden {
                    name,
                    table: table.clone(),
                    values,
                },
                &self.span,
            )
        };
        if let Some(column) = self.whole_column(table).at(&self.span)? {
            return Ok(hidden(column));
        }
        let node = self.map_children(|child| child.attach(table))?;
        let holds_text = |child: &Node| match &child.kind {
            NodeKind::Constant(values) | NodeKind::Hidden { values, .. } => values.is_text(),
            _ => false,
        };
        let is_blockwise = matches!(self.role(), None | Some(Role::Maths(_)))
            || matches!(
                self.function_name(),
                Some("I" | "scale" | "center" | "standardize")
            );
        if self.uses_rows()
            && (!is_blockwise
                || node.children.iter().any(holds_text)
                || matches!(self.kind, NodeKind::Binary(BinaryOp::In)))
        {
            return Ok(hidden(node.per_row(&Rows::all(table))?));
        }
        Ok(node)
    }

    /// As [`Node::evaluate_at`], with sums, products and whole powers formed in extended precision.
    pub fn extended(&self, table: &Table, picks: &Picks) -> Result<Vec<Quad>> {
        let child = |index: usize| self.children[index].extended(table, picks);
        let pairwise = |op: fn(Quad, Quad) -> Quad| {
            Ok(child(0)?
                .into_iter()
                .zip(child(1)?)
                .map(|(a, b)| op(a, b))
                .collect())
        };
        let exact: Result<Vec<Quad>> = match (
            &self.kind,
            self.children.get(1).and_then(Node::small_whole_number),
        ) {
            (NodeKind::Binary(BinaryOp::Add), _) => pairwise(Quad::add_accurate),
            (NodeKind::Binary(BinaryOp::Subtract), _) => pairwise(Quad::sub_accurate),
            (NodeKind::Binary(BinaryOp::Multiply), _) => pairwise(|a, b| a * b),
            (NodeKind::Binary(BinaryOp::Power), Some(power)) => Ok(child(0)?
                .into_iter()
                .map(|base| (0..power).fold(Quad::ONE, |product, _| product * base))
                .collect()),
            _ if self.function_name() == Some("I") => child(0),
            _ => Ok(Vec::new()),
        };
        match exact? {
            values
                if values.len() == picks.len() && values.iter().all(|value| value.is_finite()) =>
            {
                Ok(values)
            }
            _ => Ok(self
                .evaluate_at(table, picks)?
                .stretched(picks.len())?
                .values()
                .iter()
                .map(|&value| value.into())
                .collect()),
        }
    }

    pub fn small_whole_number(&self) -> Option<u32> {
        match &self.kind {
            NodeKind::Constant(constant) => match constant.values() {
                &[value]
                    if value.fract() == 0.0
                        && (0.0..=30.0).contains(&value)
                        && !constant.is_text() =>
                {
                    Some(value as u32)
                }
                _ => None,
            },
            _ => None,
        }
    }
}
