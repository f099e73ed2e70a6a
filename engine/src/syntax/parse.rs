//! Text to statements: the checks that come first, then pest, then the tree.

use super::ast::{Expr, Statement, StatementKind};
use super::grammar::{Grammar, Rule, next};
use super::{brackets, build, cells, crossing, diagnose};
use crate::error::{Form, Result, Source};
use pest::Parser;
use pest::error::InputLocation;
use std::sync::Arc;

/// No statement of a notebook runs on from one cell into the next.
pub fn parse(source: &Arc<Source>) -> Result<Vec<Statement>> {
    match &source.form {
        Form::Notebook(cells) => {
            let parsed: Result<Vec<_>> = cells.iter().map(parse).collect();
            Ok(parsed?.into_iter().flatten().collect())
        }
        Form::Markdown(_) => Ok(cells::prose_of(source)),
        Form::Script | Form::Code => {
            parse_code(source).map_err(|error| cells::blame_ipython(error, source))
        }
    }
}

fn parse_code(source: &Arc<Source>) -> Result<Vec<Statement>> {
    crossing::check(source)?;
    brackets::check(source)?;
    match Grammar::parse(Rule::program, &source.text) {
        Ok(mut pairs) => build::program(source, next(&mut pairs)),
        Err(failure) => {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = failure.location;
            Err(diagnose::explain(source, at))
        }
    }
}

/// Parses text that must be one expression.
pub fn parse_expression(origin: &str, text: &str) -> Result<Expr> {
    let statements = parse(&Source::new(origin, text))?;
    if let [statement] = &statements[..]
        && let StatementKind::Show(expr) = &statement.kind
    {
        return Ok(expr.clone());
    }
    refuse!("`{text}` is not one expression")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;
    use crate::syntax::ast::ExprKind;

    fn shape(expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Binary(op, left, right) => {
                format!("({} {} {})", shape(left), op.symbol(), shape(right))
            }
            ExprKind::Unary(op, operand) => format!("({op:?} {})", shape(operand)),
            _ => expr.to_string(),
        }
    }

    #[test]
    fn operators_bind_as_documented() {
        for (text, expected) in [
            ("a ^ b ** c", "(a ^ (b ^ c))"),
            ("0 + -a ^ 2", "(0 + (Negate (a ^ 2)))"),
            ("a * b:c + d", "((a * (b : c)) + d)"),
            ("not a < b & c or d", "(((Not (a < b)) and c) or d)"),
            ("a - 1", "(a - 1)"),
        ] {
            assert_eq!(shape(&parse_expression("test", text).unwrap()), expected);
        }
    }

    #[test]
    fn the_outermost_call_may_drop_its_parentheses() {
        for (text, expected) in [
            ("ridge y~., lambda = 3", "ridge(y ~ ., lambda=3)"),
            ("sort -a, b", "sort(-a, b)"),
            ("filter not a", "filter(not a)"),
            ("print (1 + 2) * 3", "print((1 + 2) * 3)"),
            ("update m, ~ . - age", "update(m, ~ . - age)"),
            ("f(1, # one\n  2\n  + 3)", "f(1, 2 + 3)"),
            ("keep a,\n  `b c`", "keep(a, `b c`)"),
        ] {
            assert_eq!(
                parse_expression("test", text).unwrap().to_string(),
                expected
            );
        }
    }

    #[test]
    fn unfinished_text_is_told_from_wrong_text() {
        let kind = |text: &str| parse(&Source::new("test", text)).unwrap_err().kind;
        for text in [
            "y ~ x +",
            "f(1,",
            "for k in v {",
            "function f(x)",
            "function f(x) {\n  y = x\n",
            "keep a,",
            "m =",
            "y ~ x + # more\n",
        ] {
            assert_eq!(kind(text), ErrorKind::Incomplete, "{text}");
        }
        for text in ["y ~ x)", "1 2", "a = 'b", "m <- y ~ x"] {
            assert_eq!(kind(text), ErrorKind::Failure, "{text}");
        }
    }
}
