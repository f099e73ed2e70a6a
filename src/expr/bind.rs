//! Resolves an expression's names: to a loop's variable, a column, a variable, or a column in another letter case.

use super::functions::{self, Function};
use super::node::{Node, NodeKind};
use super::signature::{Form, Takes};
use crate::error::{Error, Located, Result};
use crate::syntax::{Argument, BinaryOp, Expr, ExprKind, name_as_typed};
use crate::table::{Rows, Table, Vector};
use crate::words::listed;

/// What an expression needs from the session around it.
pub trait Scope {
    /// A loop's or `tune`'s variable, or a field of one.
    fn is_local(&self, name: &str) -> bool;
    /// A variable, or a field of one.
    fn is_variable(&self, name: &str) -> bool;
    /// A command that gives a number or a list when named alone.
    fn is_lone_call(&self, name: &str) -> bool;
    fn variable_names(&self) -> Vec<String>;
    /// Evaluates what only the session can (variables, fields, commands), with `table` as the current table.
    fn evaluate(&mut self, expr: &Expr, table: Option<&Table>) -> Result<Vector>;
}

pub struct Binder<'a> {
    pub scope: &'a mut dyn Scope,
    pub table: Option<&'a Table>,
}

impl Binder<'_> {
    /// Binds an expression that gives one value per row, so that a list as long as the table follows its rows.
    pub fn rows(&mut self, expr: &Expr) -> Result<Node> {
        self.bind(expr, true)
    }

    pub fn plain(&mut self, expr: &Expr) -> Result<Node> {
        self.bind(expr, false)
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Vector> {
        let rows = self
            .table
            .map_or_else(|| Rows::all(&Table::empty(0)), Rows::all);
        self.plain(expr)?.evaluate(&rows)
    }

    /// The column that a name stands for here, if it does.
    pub fn column_for<'n>(&'n self, name: &'n str) -> Option<&'n str> {
        let table = self.table.filter(|_| !self.scope.is_local(name))?;
        table
            .resolve(name)
            .filter(|found| *found == name || !(self.scope.is_variable(name) || name == "pi"))
    }

    /// The expression as labels show it: columns in their own letter case, and a loop's values in place of its name.
    pub fn label(&mut self, expr: &Expr) -> String {
        self.respelt(expr).to_string()
    }

    fn respelt(&mut self, expr: &Expr) -> Expr {
        let mut inner = |expr: &Expr| Box::new(self.respelt(expr));
        expr.with_kind(match &expr.kind {
            ExprKind::Group(operand) => ExprKind::Group(inner(operand)),
            ExprKind::Unary(op, operand) => ExprKind::Unary(*op, inner(operand)),
            ExprKind::Binary(op, left, right) => ExprKind::Binary(*op, inner(left), inner(right)),
            ExprKind::Formula(response, terms) => {
                ExprKind::Formula(response.as_deref().map(&mut inner), inner(terms))
            }
            ExprKind::Call {
                name,
                name_span,
                arguments,
            } => {
                let respell = |argument: &Argument| Argument {
                    name: argument.name.clone(),
                    value: *inner(&argument.value),
                    span: argument.span.clone(),
                };
                ExprKind::Call {
                    name: name.clone(),
                    name_span: name_span.clone(),
                    arguments: arguments.iter().map(respell).collect(),
                }
            }
            ExprKind::Name(name) if self.scope.is_local(name) => match self
                .scope
                .evaluate(expr, self.table)
            {
                Ok(value) if value.is_scalar && value.is_text() => {
                    ExprKind::Text(value.label(0).unwrap_or_default())
                }
                Ok(value)
                    if value.is_scalar && !value.is_categorical() && value.values()[0] >= 0.0 =>
                {
                    ExprKind::Number(value.values()[0])
                }
                _ => expr.kind.clone(),
            },
            ExprKind::Name(name) => {
                ExprKind::Name(self.column_for(name).unwrap_or(name).to_owned())
            }
            other => other.clone(),
        })
    }

    fn bind(&mut self, expr: &Expr, per_row: bool) -> Result<Node> {
        let constant = |value: Vector| Ok(Node::leaf(NodeKind::Constant(value), &expr.span));
        let (kind, children) = match &expr.kind {
            ExprKind::Number(value) => return constant(Vector::number(*value)),
            ExprKind::Text(text) => return constant(Vector::text(text)),
            ExprKind::Bool(value) => return constant(Vector::bool(*value)),
            ExprKind::Missing => return constant(Vector::number(f64::NAN)),
            ExprKind::Group(inner) => return self.bind(inner, per_row),
            ExprKind::Name(name) => return self.name(name, expr, per_row),
            ExprKind::Dot => {
                return Err(error!("`.` stands for the other columns only among a formula's terms"; "name a column")
                    .at(&expr.span));
            }
            ExprKind::Unary(op, operand) => {
                (NodeKind::Unary(*op), vec![self.bind(operand, per_row)?])
            }
            ExprKind::Binary(op, left, right) => (
                NodeKind::Binary(*op),
                vec![
                    self.bind(left, per_row)?,
                    self.bind(right, per_row && *op != BinaryOp::In)?,
                ],
            ),
            ExprKind::List(items) => (
                NodeKind::List,
                items
                    .iter()
                    .map(|item| self.plain(item))
                    .collect::<Result<_>>()?,
            ),
            ExprKind::Call {
                name, arguments, ..
            } if name == "Q" => return self.quoted_column(arguments, expr),
            ExprKind::Call {
                name, arguments, ..
            } if let Some(function) = functions::find(name) => {
                return self.call(function, arguments, expr, per_row).at(&expr.span);
            }
            ExprKind::Index(base, index) if self.is_column(base) => {
                let call = NodeKind::Call {
                    function: &functions::INDEX,
                    label: "".into(),
                    pair_names: [].into(),
                    learnt: None,
                };
                (call, vec![self.bind(base, per_row)?, self.plain(index)?])
            }
            _ => return self.outside(expr, per_row),
        };
        let node = Node {
            kind,
            children,
            span: expr.span.clone(),
        };
        if matches!(node.kind, NodeKind::List) && !node.uses_rows() {
            return Ok(self.adopt(node.evaluate(&Rows::all(&Table::empty(0)))?, expr, per_row));
        }
        Ok(node)
    }

    fn is_column(&self, expr: &Expr) -> bool {
        matches!(&expr.kind, ExprKind::Name(name) if self.column_for(name).is_some())
    }

    fn name(&mut self, name: &str, expr: &Expr, per_row: bool) -> Result<Node> {
        if let Some(column) = self.column_for(name) {
            return Ok(Node::leaf(NodeKind::Column(column.to_owned()), &expr.span));
        }
        if self.scope.is_local(name)
            || self.scope.is_variable(name)
            || self.scope.is_lone_call(name)
        {
            return self.outside(expr, per_row);
        }
        match name {
            "pi" | "np.pi" => Ok(Node::leaf(
                NodeKind::Constant(Vector::number(std::f64::consts::PI)),
                &expr.span,
            )),
            _ => Err(self.unknown_name(name).at(&expr.span)),
        }
    }

    pub fn unknown_name(&self, name: &str) -> Error {
        let columns: Vec<String> = self
            .table
            .iter()
            .flat_map(|table| table.names())
            .map(name_as_typed)
            .collect();
        let known: Vec<String> = columns
            .iter()
            .cloned()
            .chain(self.scope.variable_names())
            .collect();
        let typed = name_as_typed(name);
        let is_level = |column: Vector| {
            column
                .levels()
                .is_some_and(|levels| levels.iter().any(|level| level == name))
        };
        match self.table {
            Some(table) if table.columns().any(|(_, column)| is_level(column)) => {
                error!("there is no column or variable {typed}"; "text goes in quotes: \"{name}\"")
            }
            Some(table) => error!("there is no column or variable {typed}").suggest(
                &typed,
                &known,
                format!("the columns of {} are {}", table.name, listed(&columns)),
            ),
            None => error!("there is no variable {typed}, and no table is loaded").suggest(
                &typed,
                &known,
                "load a table first: load \"file.csv\", or load credit",
            ),
        }
    }

    fn quoted_column(&mut self, arguments: &[Argument], expr: &Expr) -> Result<Node> {
        let Some(argument) = functions::QUOTE
            .sort(arguments)
            .at(&expr.span)?
            .given("name")
        else {
            unreachable!("it is required")
        };
        let name = self.value(argument)?.label_of_scalar().at(&argument.span)?;
        match self.table.and_then(|table| table.resolve(&name)) {
            Some(column) => Ok(Node::leaf(NodeKind::Column(column.to_owned()), &expr.span)),
            None => Err(self.unknown_name(&name).at(&argument.span)),
        }
    }

    fn outside(&mut self, expr: &Expr, per_row: bool) -> Result<Node> {
        let value = self.scope.evaluate(expr, self.table).at(&expr.span)?;
        Ok(self.adopt(value, expr, per_row))
    }

    fn adopt(&self, values: Vector, expr: &Expr, per_row: bool) -> Node {
        let kind = match self.table {
            Some(table) if per_row && !values.is_scalar && values.len() == table.height() => {
                let name = expr.word().map_or_else(|| expr.to_string(), str::to_owned);
                NodeKind::Hidden {
                    name,
                    table: table.clone(),
                    values,
                }
            }
            _ => NodeKind::Constant(values),
        };
        Node::leaf(kind, &expr.span)
    }

    fn call(
        &mut self,
        function: &'static Function,
        arguments: &[Argument],
        expr: &Expr,
        per_row: bool,
    ) -> Result<Node> {
        let matched = function.signature.sort(arguments)?;
        if function.signature.name == "row" && self.table.is_none() {
            refuse!("row() needs a table"; "load one first");
        }
        let mut children = Vec::new();
        for param in function.signature.params {
            let per_row = per_row && param.takes == Takes::Rows;
            let constant = |value| Node::leaf(NodeKind::Constant(value), &expr.span);
            match (param.form, param.takes, matched.given(param.name)) {
                (Form::Many | Form::Pairs, ..) => {
                    for item in matched
                        .many
                        .iter()
                        .chain(matched.pairs.iter().map(|(_, value)| value))
                    {
                        children.push(self.bind(item, per_row)?);
                    }
                }
                (_, Takes::Word(_), _) => {
                    children.push(constant(Vector::text(matched.choice(param.name)?)))
                }
                (.., Some(given)) => children.push(self.bind(given, per_row)?),
                _ => children.push(match matched.get(param.name)? {
                    Some(default) => self.plain(&default)?,
                    None => constant(Vector::numbers([])),
                }),
            }
        }
        let pair_names = matched
            .pairs
            .iter()
            .map(|(name, _)| (*name).to_owned())
            .collect();
        let kind = NodeKind::Call {
            function,
            label: self.label(expr).into(),
            pair_names,
            learnt: None,
        };
        Ok(Node {
            kind,
            children,
            span: expr.span.clone(),
        })
    }
}
