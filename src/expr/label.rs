//! An expression as the labels of terms and columns show it.

use super::scope::Binder;
use crate::syntax::{Expr, ExprKind, UnaryOp};

impl Binder<'_> {
    /// Columns are in their own letter case, and a loop's value stands in place of its name.
    pub fn label(&mut self, expr: &Expr) -> String {
        let mut expr = expr.clone();
        self.respell(&mut expr);
        expr.to_string()
    }

    fn respell(&mut self, expr: &mut Expr) {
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
                    self.respell(&mut argument.value);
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
            _ => {}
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
        if number >= 0.0 {
            return Some(ExprKind::Number(number));
        }
        // Without the brackets, p^2 would read as -1^2.
        let size = expr.with_kind(ExprKind::Number(-number));
        let negative = expr.with_kind(ExprKind::Unary(UnaryOp::Negate, Box::new(size)));
        Some(ExprKind::Group(Box::new(negative)))
    }
}
