//! From an expression to a node, with its names resolved and its variables' values taken.

use super::extremes::check_not_meant_row_wise;
use super::functions::{self, Function, Nature, Role};
use super::node::{FunctionCall, Node, NodeKind};
use super::scope::{Binder, built_in_constant};
use super::signature::{Form, Matched, Param, Takes};
use crate::error::{Located, Result};
use crate::syntax::{Argument, BinaryOp, Expr, ExprKind};
use crate::table::{Rows, Vector};

/// What the place of an expression asks of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    /// One value for each row, so that a list as long as the table follows its rows.
    Rows,
    /// As `Rows`, but on the way to one value for all of them.
    Summary,
    /// A value or list as it stands.
    Value,
}

impl Wanted {
    /// What a call in this place asks of one of its arguments.
    fn of_argument(self, function: &Function, param: &Param) -> Self {
        if param.takes != Takes::Rows {
            Self::Value
        } else if self == Self::Rows && matches!(function.role, Role::Summary(_)) {
            Self::Summary
        } else {
            self
        }
    }
}

/// The value of an integer literal.
pub(super) fn whole(value: i64) -> Vector {
    Vector::wholes([Some(value)]).scalar(true)
}

impl Binder<'_> {
    /// Binds an expression that gives one value per row, so that a list as long as the table
    /// follows its rows.
    pub fn rows(&mut self, expr: &Expr) -> Result<Node> {
        self.bind(expr, Wanted::Rows)
    }

    /// As [`Binder::rows`], for an expression that reduces the rows to one value.
    pub fn summary(&mut self, expr: &Expr) -> Result<Node> {
        self.bind(expr, Wanted::Summary)
    }

    pub fn plain(&mut self, expr: &Expr) -> Result<Node> {
        self.bind(expr, Wanted::Value)
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Vector> {
        let node = self.plain(expr)?;
        match self.table {
            Some(table) if table.is_scanned() => self.summarised(node, table),
            Some(table) => node.evaluate(&Rows::all(table)),
            None => node.evaluate_without_rows(),
        }
    }

    pub(super) fn bind(&mut self, expr: &Expr, wanted: Wanted) -> Result<Node> {
        let span = &expr.span;
        match &expr.kind {
            ExprKind::Number(value) => Ok(Node::constant(Vector::number(*value), span)),
            ExprKind::Whole(value) => Ok(Node::constant(whole(*value), span)),
            ExprKind::Text(text) => Ok(Node::constant(Vector::text(text), span)),
            ExprKind::Bool(value) => Ok(Node::constant(Vector::bool(*value), span)),
            ExprKind::Missing => Ok(Node::constant(Vector::number(f64::NAN), span)),
            ExprKind::Group(inner) => self.bind(inner, wanted),
            ExprKind::Name(name) => self.name(name, expr, wanted),
            ExprKind::Dot => {
                let error = error!("`.` stands for the other columns only among a formula's terms";
                    "name a column");
                Err(error.at(span))
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.bind(operand, wanted)?;
                Ok(Node::new(NodeKind::Unary(*op), vec![operand], span))
            }
            ExprKind::Binary(..) if let Some((operands, ops)) = expr.as_chain() => {
                self.chain(&operands, &ops, expr, wanted)
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, [left, right], expr, wanted),
            ExprKind::List(items) => self.list(items, expr, wanted),
            ExprKind::Call {
                name, arguments, ..
            } if name == functions::QUOTE.name => self.quoted_column(arguments, expr),
            ExprKind::Call {
                name, arguments, ..
            } if let Some(function) = functions::find(name) => {
                match self.call(function, arguments, expr, wanted).at(span) {
                    Err(error) if matches!(function.role, Role::Summary(_)) => {
                        self.summary_of_fields(expr, error)
                    }
                    outcome => outcome,
                }
            }
            ExprKind::Call { .. } if let Some(call) = self.expandable(expr) => {
                self.expand(&call, wanted)
            }
            ExprKind::Index(base, index) if self.stands_for_rows(base) => {
                let call = FunctionCall::implicit(&functions::INDEX);
                let operands = vec![self.bind(base, wanted)?, self.plain(index)?];
                Ok(Node::new(NodeKind::Call(call), operands, span))
            }
            _ => self.ask_scope(expr, wanted),
        }
    }

    fn name(&mut self, name: &str, expr: &Expr, wanted: Wanted) -> Result<Node> {
        if let Some(argument) = self.parameter(name, wanted).at(&expr.span)? {
            return Ok(argument);
        }
        if let Some(column) = self.column_for(name) {
            return Ok(Node::column(column, &expr.span));
        }
        let scope = &self.scope;
        if scope.is_local(name) || scope.is_variable(name) || scope.is_lone_call(name) {
            return self.ask_scope(expr, wanted);
        }
        match built_in_constant(name) {
            Some(value) => Ok(Node::constant(Vector::number(value), &expr.span)),
            None if scope.is_loaded_table(name) => self.ask_scope(expr, wanted),
            None => Err(self.unknown_name(name).at(&expr.span)),
        }
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        [left, right]: [&Expr; 2],
        expr: &Expr,
        wanted: Wanted,
    ) -> Result<Node> {
        if op.is_comparison() {
            self.check_sides_differ(left, right).at(&expr.span)?;
        }
        let left = self.bind(left, wanted)?;
        let right = match op {
            BinaryOp::In => self.setting(right)?,
            _ => self.bind(right, wanted)?,
        };
        Ok(Node::new(
            NodeKind::Binary(op),
            vec![left, right],
            &expr.span,
        ))
    }

    /// A set or a setting, which does not follow the rows even if it is as long as the table.
    fn setting(&mut self, expr: &Expr) -> Result<Node> {
        if !matches!(expr.kind, ExprKind::Name(_)) {
            return self.plain(expr);
        }
        self.scope.calls().keep_lists_whole(true);
        let node = self.plain(expr);
        self.scope.calls().keep_lists_whole(false);
        node
    }

    /// `a < b < c` as `a < b and b < c`. Each operand is bound once, so `uniform()` draws once.
    fn chain(
        &mut self,
        operands: &[&Expr],
        ops: &[BinaryOp],
        expr: &Expr,
        wanted: Wanted,
    ) -> Result<Node> {
        for sides in operands.windows(2) {
            self.check_sides_differ(sides[0], sides[1]).at(&expr.span)?;
        }
        let join = |op, sides: Vec<Node>| Node::new(NodeKind::Binary(op), sides, &expr.span);
        let nodes = operands.iter().map(|operand| self.bind(operand, wanted));
        let nodes = nodes.collect::<Result<Vec<_>>>()?;
        let pairs = ops.iter().zip(nodes.windows(2));
        let links = pairs.map(|(&op, sides)| join(op, sides.to_vec()));
        let all = links.reduce(|earlier, link| join(BinaryOp::And, vec![earlier, link]));
        Ok(all.expect("a chain has links"))
    }

    fn list(&mut self, items: &[Expr], expr: &Expr, wanted: Wanted) -> Result<Node> {
        let items = items.iter().map(|item| self.plain(item));
        let list = Node::new(NodeKind::List, items.collect::<Result<_>>()?, &expr.span);
        if list.uses_rows() {
            return Ok(list);
        }
        Ok(self.snapshot(list.evaluate_without_rows()?, expr, wanted))
    }

    fn quoted_column(&mut self, arguments: &[Argument], expr: &Expr) -> Result<Node> {
        let matched = functions::QUOTE.sort(arguments).at(&expr.span)?;
        let argument = matched.given("name").expect("it is required");
        let name = self.value(argument)?.label_of_scalar().at(&argument.span)?;
        match self.table.and_then(|table| table.resolve(&name)) {
            Some(column) => Ok(Node::column(column, &expr.span)),
            None => Err(self.unknown_name(&name).at(&argument.span)),
        }
    }

    fn ask_scope(&mut self, expr: &Expr, wanted: Wanted) -> Result<Node> {
        let values = self.scope.evaluate(expr, self.table).at(&expr.span)?;
        Ok(self.snapshot(values, expr, wanted))
    }

    /// A leaf that keeps the values which `expr` has now.
    fn snapshot(&mut self, values: Vector, expr: &Expr, wanted: Wanted) -> Node {
        let may_follow_rows = wanted != Wanted::Value && !values.is_scalar;
        match self.table.filter(|table| !table.is_scanned()) {
            Some(table) if may_follow_rows && values.len() == table.height() => {
                let mut meant = expr.clone();
                self.substitute_arguments(&mut meant);
                let name = meant
                    .word()
                    .map_or_else(|| meant.to_string(), str::to_owned);
                Node::hidden(name, table, values, &expr.span)
            }
            _ => Node::constant(values, &expr.span),
        }
    }

    fn call(
        &mut self,
        function: &'static Function,
        arguments: &[Argument],
        expr: &Expr,
        wanted: Wanted,
    ) -> Result<Node> {
        let signature = &function.signature;
        let matched = signature.sort(arguments)?;
        if function.nature == Nature::RowNumber && self.table.is_none() {
            refuse!("{}() needs a table", signature.name; "load one first");
        }
        let mut children = Vec::new();
        for param in signature.params {
            let wanted = wanted.of_argument(function, param);
            if matches!(param.form, Form::Many | Form::Pairs) {
                let pair_values = matched.pairs.iter().map(|(_, value)| value);
                for item in matched.many.iter().chain(pair_values) {
                    children.push(self.bind(item, wanted)?);
                }
            } else {
                children.push(self.argument(param, &matched, expr, wanted)?);
            }
        }
        if wanted == Wanted::Rows {
            let has_rows = || Ok(children.iter().any(Node::is_per_row));
            check_not_meant_row_wise(function, arguments, has_rows)?;
        }
        let pair_names = matched.pairs.iter().map(|(name, _)| (*name).to_owned());
        let call = FunctionCall {
            function,
            label: self.label(expr).into(),
            pair_names: pair_names.collect(),
            learnt: None,
        };
        Ok(Node::call(call, children, &expr.span))
    }

    /// A word that is none of the choices may be a variable that holds one.
    fn choice(&mut self, param: &Param, matched: &Matched) -> Result<&'static str> {
        let literal = matched.choice(param.name);
        if literal.is_err()
            && let Some(given) = matched.given(param.name)
            && matches!(&given.kind, ExprKind::Name(name) if self.scope.is_variable(name))
        {
            let word = self.value(given)?.label_of_scalar().at(&given.span)?;
            return matched.choice_from(param.name, &word).at(&given.span);
        }
        literal
    }

    /// What was given for a parameter, or its default, or else an empty list.
    fn argument(
        &mut self,
        param: &Param,
        matched: &Matched,
        call: &Expr,
        wanted: Wanted,
    ) -> Result<Node> {
        if let Takes::Word(_) = param.takes {
            let word = Vector::text(self.choice(param, matched)?);
            return Ok(Node::constant(word, &call.span));
        }
        if let Some(given) = matched.given(param.name) {
            if param.takes != Takes::Rows {
                return self.setting(given);
            }
            return self.bind(given, wanted);
        }
        match matched.get(param.name)? {
            Some(default) => self.plain(&default),
            None => Ok(Node::constant(Vector::numbers([]), &call.span)),
        }
    }
}
