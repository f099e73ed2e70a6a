//! From a formula as it was typed to a [`Formula`].

use super::algebra;
use super::bars;
use super::bind_parts::Pending;
use super::bound::Formula;
use super::variable::Variable;
use crate::error::{Error, Located, Result};
use crate::expr::Binder;
use crate::syntax::{Expr, ExprKind, parse_expression};

impl Formula {
    /// `previous` is the formula being updated, whose response and terms `.` then stands for. Its
    /// absorbed effects stay unless there is a bar. Otherwise `.` passes over the `reserved` columns.
    pub fn bind(
        expr: &Expr,
        binder: &mut Binder,
        previous: Option<&Formula>,
        reserved: &[&str],
    ) -> Result<Formula> {
        let ExprKind::Formula(left, right) = &expr.ungrouped().kind else {
            return Err(error!("this is not a formula"; "write one as y ~ a + b").at(&expr.span));
        };
        if let Some(left) = left.as_deref().filter(|left| left.is_formula()) {
            return Err(second_tilde(left, right).at(&expr.span));
        }
        let response = bind_response(left.as_deref(), binder, previous)?;
        let (terms, pending) = bind_parts(right, binder, previous)?;
        let mut taken = pending.column_names();
        taken.extend(response.iter().flat_map(Variable::column_names));
        taken.extend(reserved);
        let expansion = algebra::expand(terms.as_ref(), binder, &taken, previous)?;
        let mut formula = expansion.into_formula(response)?;
        formula.text = binder.label(expr.ungrouped());
        pending
            .add_to(&mut formula, previous.is_some())
            .at(&expr.span)?;
        if previous.is_some() {
            formula.respell();
        }
        Ok(formula)
    }
}

/// The right side's ordinary terms, if it has any, and its parts.
fn bind_parts(
    right: &Expr,
    binder: &mut Binder,
    previous: Option<&Formula>,
) -> Result<(Option<Expr>, Pending)> {
    let (sum, groups) = bars::split_at_bar(right)?;
    let mut brackets = Vec::new();
    let terms = bars::without_brackets(sum, binder, &mut brackets);
    let mut pending = Pending::default();
    if let Some(previous) = previous.filter(|_| terms.as_ref().is_some_and(algebra::has_dot)) {
        pending.inherit(previous);
    }
    for bracket in &brackets {
        pending.read(bracket, binder).at(&bracket.inner.span)?;
    }
    let absorbed = previous.map(|previous| &previous.parts.absorbed[..]);
    pending.parts.absorbed = match groups {
        Some(groups) => bars::absorbed(groups, binder, absorbed)?,
        None => absorbed.unwrap_or_default().to_vec(),
    };
    Ok((terms, pending))
}

/// `y ~ x | id | d ~ z` is how fixest writes instruments.
fn second_tilde(left: &Expr, instruments: &Expr) -> Error {
    if let ExprKind::Formula(Some(response), right) = &left.kind
        && let Some((rest, instrumented, _)) = right.as_bar()
    {
        let bracket = format!("({instrumented} ~ {instruments})");
        let right = match rest.as_bar() {
            Some((terms, groups, _)) => format!("{terms} + {bracket} | {groups}"),
            None => format!("{rest} + {bracket}"),
        };
        return error!("instruments go in brackets"; "write {response} ~ {right}");
    }
    error!("a formula has one ~"; "remove the other; instruments go in brackets: y ~ x + (d ~ z)")
}

fn bind_response(
    left: Option<&Expr>,
    binder: &mut Binder,
    previous: Option<&Formula>,
) -> Result<Option<Variable>> {
    let old = previous.and_then(|previous| previous.response.as_ref());
    let Some(left) = left else {
        return Ok(old.cloned());
    };
    if previous.is_some() && matches!(left.kind, ExprKind::Dot) {
        return Ok(old.cloned());
    }
    let response = match old {
        Some(old) => Variable::plain(&with_dot_as(left, old)?, binder)?,
        None => Variable::plain(left, binder)?,
    };
    Ok(Some(response))
}

/// In `update m, log(.) ~ .`, the left dot is the old response.
fn with_dot_as(left: &Expr, old: &Variable) -> Result<Expr> {
    let mut left = left.clone();
    if let ExprKind::Call { arguments, .. } = &mut left.kind {
        for argument in arguments {
            if matches!(argument.value.kind, ExprKind::Dot) {
                argument.value.kind = parse_expression("response", &old.typed)?.kind;
            }
        }
    }
    Ok(left)
}
