//! Among a formula's terms `|` and `||` separate parts. Everywhere else they mean `or`.

use super::ast::{BinaryOp, Expr, ExprKind};

/// Tells the bars from `or` in the right side of a formula, outside calls and comparisons.
pub fn mark(terms: &mut Expr) {
    use BinaryOp::*;
    let mut pending = vec![terms];
    while let Some(expr) = pending.pop() {
        if let ExprKind::Binary(op @ Or, left, right) = &mut expr.kind {
            let text = expr.span.text();
            let start = expr.span.range.start;
            *op = spelt(&text[left.span.range.end - start..right.span.range.start - start]);
        }
        let combines_terms = match expr.kind {
            ExprKind::Binary(op, ..) => {
                op.is_bar() || matches!(op, Add | Subtract | Multiply | Divide | Colon | Power)
            }
            ExprKind::Group(_) | ExprKind::Unary(..) => true,
            _ => false,
        };
        if combines_terms {
            pending.extend(expr.children_mut());
        }
    }
}

/// `between` holds the operator, among blanks and comments.
fn spelt(between: &str) -> BinaryOp {
    let code = between.lines().filter_map(|line| line.split('#').next());
    match code.flat_map(|code| code.matches('|')).count() {
        0 => BinaryOp::Or,
        1 => BinaryOp::Bar,
        _ => BinaryOp::DoubleBar,
    }
}

impl Expr {
    /// With its bars meaning `or` again.
    pub fn with_bars_as_or(&self) -> Expr {
        let mut whole = self.clone();
        let mut pending = vec![&mut whole];
        while let Some(expr) = pending.pop() {
            if let ExprKind::Binary(op, ..) = &mut expr.kind
                && op.is_bar()
            {
                *op = BinaryOp::Or;
            }
            pending.extend(expr.children_mut());
        }
        whole
    }

    /// The two sides of a bar, and whether it is `||`.
    pub fn as_bar(&self) -> Option<(&Expr, &Expr, bool)> {
        match &self.kind {
            ExprKind::Binary(op, left, right) if op.is_bar() => {
                Some((left, right, *op == BinaryOp::DoubleBar))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::parse::parse_expression;

    #[test]
    fn a_bar_is_or_except_among_terms() {
        for (typed, printed) in [
            ("a | b", "a or b"),
            ("y ~ x|id+year", "y ~ x | id + year"),
            ("~ (x || g) + I(a | b)", "~ (x || g) + I(a or b)"),
            ("(a | b) ~ (a or # |\n b)", "(a or b) ~ (a or b)"),
        ] {
            let expr = parse_expression("test", typed).unwrap();
            assert_eq!(expr.to_string(), printed);
        }
    }
}
