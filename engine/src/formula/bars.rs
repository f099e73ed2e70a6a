//! Reads the parts of a formula: the groups after a `|`, and the brackets that hold a `|` or a `~`.

use super::grouping::Grouping;
use super::transforms::Shape;
use super::variable::Variable;
use crate::error::{Error, Result};
use crate::expr::Binder;
use crate::syntax::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::table::Kind;

/// A bracket among the terms that holds a `|` or a `~`.
pub(super) struct Bracket<'a> {
    pub inner: &'a Expr,
    pub is_added: bool,
}

/// The terms, and what follows their bar.
pub(super) fn split_at_bar(right: &Expr) -> Result<(&Expr, Option<&Expr>)> {
    let Some((terms, groups, is_double)) = right.as_bar() else {
        return Ok((right, None));
    };
    if let Some((terms, first, _)) = terms.as_bar() {
        let error = error!("a formula has one | outside brackets";
            "join absorbed effects with +: {terms} | {first} + {groups}");
        return Err(error.at(&right.span));
    }
    if is_double {
        let error = error!("|| is for random effects, which go in brackets";
            "write ({terms} || {groups}); or, to absorb effects, {terms} | {groups}");
        return Err(error.at(&right.span));
    }
    Ok((terms, Some(groups)))
}

/// A sum without its brackets, which go to `brackets`; `None` if it has nothing else.
pub(super) fn without_brackets<'a>(
    sum: &'a Expr,
    binder: &mut Binder,
    brackets: &mut Vec<Bracket<'a>>,
) -> Option<Expr> {
    let mut summands = Vec::new();
    let mut rest = sum;
    while let ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right) = &rest.kind
    {
        summands.push((*op, &**right));
        rest = left;
    }
    summands.push((BinaryOp::Add, rest));
    let mut kept: Option<Expr> = None;
    for (op, summand) in summands.into_iter().rev() {
        let inner = summand.ungrouped();
        let is_added = op == BinaryOp::Add;
        let is_part = inner.is_formula() || (inner.as_bar().is_some() && !means_or(inner, binder));
        if is_part && matches!(summand.kind, ExprKind::Group(_)) {
            brackets.push(Bracket { inner, is_added });
            continue;
        }
        let next = Box::new(summand.clone());
        kept = Some(match kept {
            Some(earlier) => Expr {
                span: earlier.span.to(&summand.span),
                kind: ExprKind::Binary(op, Box::new(earlier), next),
            },
            None if is_added => *next,
            None => summand.with_kind(ExprKind::Unary(UnaryOp::Negate, next)),
        });
    }
    kept
}

/// Whether a bar in brackets stands between conditions, as in `(x > 0 | z > 0)`.
pub(super) fn means_or(expr: &Expr, binder: &mut Binder) -> bool {
    let Some((left, right, _)) = expr.as_bar() else {
        return false;
    };
    let left = left.ungrouped();
    let is_sum = matches!(left.kind, ExprKind::Binary(BinaryOp::Add, ..));
    let is_negation = matches!(left.kind, ExprKind::Unary(UnaryOp::Not, _));
    let has_intercept = is_sum || left.number().is_some();
    is_condition(left) || is_negation || (!has_intercept && is_true_or_false(right, binder))
}

pub(super) fn is_condition(expr: &Expr) -> bool {
    let ExprKind::Binary(op, ..) = expr.kind else {
        return false;
    };
    op.is_comparison() || matches!(op, BinaryOp::Or | BinaryOp::And)
}

fn is_true_or_false(expr: &Expr, binder: &mut Binder) -> bool {
    let (Ok(node), Some(table)) = (binder.rows(&expr.with_bars_as_or()), binder.table) else {
        return false;
    };
    let value = node.first_value(table);
    value.is_ok_and(|value| value.kind == Kind::Bool)
}

/// What follows the bar outside brackets. `previous` is what `.` stands for, in an update.
pub(super) fn absorbed(
    expr: &Expr,
    binder: &mut Binder,
    previous: Option<&[Grouping]>,
) -> Result<Vec<Grouping>> {
    match (&expr.kind, previous) {
        (ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right), _) => {
            let mut groupings = absorbed(left, binder, previous)?;
            for other in absorbed(right, binder, previous)? {
                match (op, groupings.iter().position(|it| it.is_same_as(&other))) {
                    (BinaryOp::Add, None) => groupings.push(other),
                    (BinaryOp::Add, Some(_)) => {}
                    (_, Some(index)) => drop(groupings.remove(index)),
                    (_, None) => {
                        let error = error!("{} is not absorbed, so it cannot be removed",
                            other.typed(); "to remove a term, subtract it before the |");
                        return Err(error.at(&right.span));
                    }
                }
            }
            Ok(groupings)
        }
        (ExprKind::Group(inner), _) if !is_condition(inner) => absorbed(inner, binder, previous),
        (ExprKind::Dot, Some(previous)) => Ok(previous.to_vec()),
        (ExprKind::Whole(0), _) => Ok(Vec::new()),
        _ => nested(expr, binder),
    }
}

/// `g`, `g:h`, or `g/h`, which gives `g` and `g:h`.
pub(super) fn nested(expr: &Expr, binder: &mut Binder) -> Result<Vec<Grouping>> {
    let ExprKind::Binary(BinaryOp::Divide, outer, inner) = &expr.ungrouped().kind else {
        return Ok(vec![with_keys(Vec::new(), expr, binder)?]);
    };
    let mut groupings = nested(outer, binder)?;
    let outer_keys = groupings.last().map(|last| last.keys.clone());
    groupings.push(with_keys(outer_keys.unwrap_or_default(), inner, binder)?);
    Ok(groupings)
}

/// These keys, and then those that `expr` joins with colons.
fn with_keys(mut keys: Vec<Variable>, expr: &Expr, binder: &mut Binder) -> Result<Grouping> {
    let expr = expr.ungrouped();
    if let ExprKind::Binary(BinaryOp::Colon, left, right) = &expr.kind {
        let keys = with_keys(keys, left, binder)?.keys;
        return with_keys(keys, right, binder);
    }
    if let Some(error) = not_a_key(expr) {
        return Err(error.at(&expr.span));
    }
    let mut key = Variable::bind(expr, binder)?;
    if is_condition(expr) {
        key.typed = format!("({})", key.typed);
    }
    if !matches!(key.shape, Shape::Plain | Shape::Factor { .. }) {
        let error = error!("after a | come groups, and {} is a term", key.typed;
            "move it before the |");
        return Err(error.at(&expr.span));
    }
    if !keys.iter().any(|known| known.typed == key.typed) {
        keys.push(key);
    }
    Ok(Grouping::new(keys))
}

fn not_a_key(expr: &Expr) -> Option<Error> {
    use BinaryOp::*;
    Some(match &expr.kind {
        ExprKind::Binary(Multiply | Power, a, b) => {
            error!("groups are not joined like this";
                "write {a}:{b} for an effect of each pair, or {a} + {b} for an effect of each")
        }
        ExprKind::Binary(Add, a, b) => {
            error!("a bracket has one grouping";
                "write (1 | {a}) + (1 | {b}) if they cross, or (1 | {a}/{b}) if one is within the \
                 other")
        }
        ExprKind::Binary(Bar | DoubleBar, ..) | ExprKind::Formula(..) => {
            error!("after a | come only groups"; "move ({expr}) among the terms, before the |")
        }
        ExprKind::Index(group, slope) => {
            error!("a slope cannot be absorbed";
                "for one in each group, write {slope}:C({group}) before the |")
        }
        ExprKind::Whole(_) | ExprKind::Number(_) | ExprKind::Text(_) | ExprKind::Dot => {
            error!("after a | come groups, and {expr} is none";
                "name the column that holds them, as in y ~ x | id")
        }
        ExprKind::Binary(..) | ExprKind::Unary(..) if !is_condition(expr) => {
            error!("this operator does not combine groups"; "write I({expr})")
        }
        _ => return None,
    })
}
