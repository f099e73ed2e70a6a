//! An expression as the labels of terms and columns show it.

use super::scope::Binder;
use crate::syntax::{Expr, ExprKind};

impl Binder<'_> {
    /// Columns are in their own letter case, and a loop's value stands in place of its name.
    pub fn label(&mut self, expr: &Expr) -> String {
        self.respelt(expr).to_string()
    }

    pub(super) fn respelt(&mut self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        self.respell_alone(&mut expr);
        expr
    }

    /// For a place where no operator is near, so that an argument needs no brackets.
    fn respell_alone(&mut self, expr: &mut Expr) {
        match self.argument_for(expr) {
            Some(argument) => *expr = argument,
            None => self.respell(expr),
        }
    }

    /// In a function that is being expanded, writes each parameter as its argument.
    pub(super) fn substitute_arguments(&mut self, expr: &mut Expr) {
        if let Some(argument) = self.argument_for(expr) {
            *expr = as_operand(&argument);
            return;
        }
        for child in expr.children_mut() {
            self.substitute_arguments(child);
        }
    }

    /// The argument's label, if `expr` is a parameter or a field of one.
    fn argument_for(&mut self, expr: &Expr) -> Option<Expr> {
        let ExprKind::Name(name) = &expr.kind else {
            return None;
        };
        if let Some(given) = self.scope.calls().given(name) {
            return Some(given.label.clone());
        }
        let (parameter, field) = name.split_once('.')?;
        let given = self.scope.calls().given(parameter)?;
        if self.column_for(name).is_some() {
            return None;
        }
        Some(expr.with_kind(match &given.label.kind {
            ExprKind::Name(variable) => ExprKind::Name(format!("{variable}.{field}")),
            _ => ExprKind::Field(Box::new(as_operand(&given.label)), field.to_owned()),
        }))
    }

    fn respell(&mut self, expr: &mut Expr) {
        if let Some(argument) = self.argument_for(expr) {
            *expr = as_operand(&argument);
            return;
        }
        match &mut expr.kind {
            ExprKind::Group(operand)
            | ExprKind::Unary(_, operand)
            | ExprKind::Formula(None, operand) => self.respell(operand),
            ExprKind::Binary(_, left, right) | ExprKind::Formula(Some(left), right) => {
                self.respell(left);
                self.respell(right);
            }
            ExprKind::Call { arguments, .. } => {
                for argument in arguments {
                    self.respell_alone(&mut argument.value);
                }
            }
            ExprKind::Name(name) if self.scope.is_local(name) => {
                if let Some(literal) = self.as_literal(expr) {
                    expr.kind = literal;
                }
            }
            ExprKind::Name(name) => {
                if let Some(column) = self.column_for(name) {
                    *name = column.to_owned();
                }
            }
            _ => self.substitute_arguments(expr),
        }
    }

    /// The value of a loop's variable, if it is one number or text.
    fn as_literal(&mut self, expr: &Expr) -> Option<ExprKind> {
        let value = self.scope.evaluate(expr, self.table).ok()?;
        if !value.is_scalar {
            return None;
        }
        if value.is_text() {
            return Some(ExprKind::Text(value.label(0).unwrap_or_default()));
        }
        let number = value.values()[0];
        if value.is_categorical() || number.is_nan() {
            return None;
        }
        let literal = value
            .whole(0)
            .map_or(ExprKind::Number(number), ExprKind::Whole);
        if number >= 0.0 {
            return Some(literal);
        }
        // Without the brackets, p^2 would read as -1^2.
        Some(ExprKind::Group(Box::new(expr.with_kind(literal))))
    }
}

/// In brackets, if an operator beside it could take a part of it.
fn as_operand(expr: &Expr) -> Expr {
    match expr.kind {
        ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Formula(..) => {
            expr.with_kind(ExprKind::Group(Box::new(expr.clone())))
        }
        _ => expr.clone(),
    }
}
