//! Refuses the chains of comparisons that mathematics would not write, since their readers would
//! disagree on what they mean.

use super::ast::{BinaryOp, Expr, ExprKind};
use crate::error::{Error, Result};

/// Comparisons chain if they all have the same direction.
#[derive(PartialEq, Eq)]
enum Direction {
    Ascending,
    Level,
    Descending,
}

/// `None` for `!=` and `in`, which are not transitive.
fn direction(op: BinaryOp) -> Option<Direction> {
    match op {
        BinaryOp::Less | BinaryOp::LessOrEqual => Some(Direction::Ascending),
        BinaryOp::Equal => Some(Direction::Level),
        BinaryOp::Greater | BinaryOp::GreaterOrEqual => Some(Direction::Descending),
        _ => None,
    }
}

/// Checks the chains outside any brackets. What is inside brackets was checked when it was built.
pub fn check(expr: &Expr) -> Result<()> {
    let mut pending = vec![expr];
    while let Some(expr) = pending.pop() {
        let is_operation = matches!(
            expr.kind,
            ExprKind::Binary(..) | ExprKind::Unary(..) | ExprKind::Formula(..)
        );
        if !is_operation {
            continue;
        }
        let operands = match expr.as_chain() {
            Some((operands, operators)) if has_one_direction(&operators) => operands,
            Some((operands, operators)) => {
                return Err(ambiguous(&operands, &operators).at(&expr.span));
            }
            None => expr.children(),
        };
        // Reversed, so that the leftmost fault is the one reported.
        pending.extend(operands.into_iter().rev());
    }
    Ok(())
}

fn has_one_direction(operators: &[BinaryOp]) -> bool {
    let first = direction(operators[0]);
    first.is_some() && operators.iter().all(|&op| direction(op) == first)
}

fn ambiguous(operands: &[&Expr], operators: &[BinaryOp]) -> Error {
    let conjunction = as_conjunction(operands, operators);
    let nested = as_nested(operands, operators);
    error!("this chain of comparisons could mean two things";
        "write `{conjunction}` if each must hold, or `{nested}` to compare a true or false")
}

/// `a < b and b > c`.
fn as_conjunction(operands: &[&Expr], operators: &[BinaryOp]) -> String {
    let comparisons: Vec<String> = operands
        .windows(2)
        .zip(operators)
        .map(|(sides, op)| format!("{} {} {}", sides[0], op.symbol(), sides[1]))
        .collect();
    comparisons.join(" and ")
}

/// `(a < b) > c`.
fn as_nested(operands: &[&Expr], operators: &[BinaryOp]) -> String {
    let steps: Vec<String> = operators
        .iter()
        .zip(&operands[1..])
        .map(|(op, right)| format!(" {} {right}", op.symbol()))
        .collect();
    let openings = "(".repeat(steps.len() - 1);
    format!("{openings}{}{}", operands[0], steps.join(")"))
}

#[cfg(test)]
mod tests {
    use crate::error::{Error, ErrorKind};
    use crate::syntax::ast::{BinaryOp, Expr};
    use crate::syntax::parse::parse_expression;

    fn parsed(text: &str) -> Expr {
        parse_expression("test", text).unwrap()
    }

    fn refusal(text: &str) -> Error {
        parse_expression("test", text).unwrap_err()
    }

    fn operands(text: &str) -> Option<Vec<String>> {
        let expr = parsed(text);
        let (operands, _) = expr.as_chain()?;
        Some(operands.iter().map(ToString::to_string).collect())
    }

    #[test]
    fn a_chain_gives_each_operand_once_and_in_order() {
        let text = "0.2 < uniform() <= a + 1 < 9";
        assert_eq!(operands(text).unwrap(), ["0.2", "uniform()", "a + 1", "9"]);
        assert_eq!(
            parsed(text).as_chain().unwrap().1,
            [BinaryOp::Less, BinaryOp::LessOrEqual, BinaryOp::Less]
        );
        assert_eq!(operands("(a >= b > c)").unwrap(), ["a", "b", "c"]);
        assert_eq!(
            operands("(a < b) == c == d").unwrap(),
            ["(a < b)", "c", "d"]
        );
    }

    #[test]
    fn brackets_and_looser_operators_end_a_chain() {
        for text in [
            "a < b",
            "(a < b) == c",
            "a != (b in c)",
            "a < b and b > c",
            "a + b + c",
        ] {
            assert_eq!(operands(text), None, "{text}");
        }
    }

    #[test]
    fn a_chain_prints_as_it_was_typed() {
        for text in ["I(30 < Age <= 50)", "a == b == c", "(a < b) < c"] {
            assert_eq!(parsed(text).to_string(), text);
        }
    }

    #[test]
    fn chains_that_mathematics_would_not_write_are_refused_wherever_they_stand() {
        for chain in [
            "a < b > c",
            "a >= b <= c",
            "x > 0 == flag",
            "a == b in c",
            "a != b != c",
            "a in b in c",
            "a < b < c == d",
        ] {
            for place in ["_", "not _", "p or _ and q", "y ~ _", "f(1, k=[_])", "v[_]"] {
                let error = refusal(&place.replace('_', chain));
                assert_eq!(error.kind, ErrorKind::Failure);
                assert_eq!(error.span.unwrap().text(), chain);
            }
        }
    }

    #[test]
    fn a_refusal_shows_both_meanings() {
        assert_eq!(
            refusal("x > 0 == flag").hint.unwrap(),
            "write `x > 0 and 0 == flag` if each must hold, or `(x > 0) == flag` to compare a \
             true or false"
        );
        let hint = refusal("a < b > c != d").hint.unwrap();
        assert!(hint.contains("`a < b and b > c and c != d`"), "{hint}");
        assert!(hint.contains("`((a < b) > c) != d`"), "{hint}");
    }
}
