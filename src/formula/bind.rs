//! From a formula as it was typed to a [`Formula`].

use super::algebra::{self, Expansion, second_tilde};
use super::bound::Formula;
use super::terms::Term;
use super::transforms::Shape;
use super::variable::Variable;
use crate::error::Result;
use crate::expr::Binder;
use crate::syntax::{Expr, ExprKind, parse_expression};
use crate::words::listed;

impl Formula {
    /// `previous` is the formula being updated, whose response and terms `.` then stands for.
    pub fn bind(expr: &Expr, binder: &mut Binder, previous: Option<&Formula>) -> Result<Formula> {
        let ExprKind::Formula(left, right) = &expr.ungrouped().kind else {
            return Err(error!("this is not a formula"; "write one as y ~ a + b").at(&expr.span));
        };
        if left.as_deref().is_some_and(Expr::is_formula) {
            return Err(second_tilde().at(&expr.span));
        }
        let response = bind_response(left.as_deref(), binder, previous)?;
        let text = binder.label(expr.ungrouped());
        let Expansion {
            terms,
            variables,
            identifiers,
        } = algebra::expand(right, binder, response.as_ref(), previous)?;
        let mut formula = Formula {
            response,
            intercept: terms.intercept.unwrap_or(true),
            text,
            ..Formula::of_variables(Vec::new())
        };
        if !identifiers.is_empty() {
            formula.notes.push(format!(
                "`.` passed over {}: text with a level for most rows.",
                listed(&identifiers)
            ));
        }
        for term in terms.list {
            formula.add_term(term, &variables)?;
        }
        formula.terms.sort_by_key(Vec::len);
        formula.take_variables_from(&variables);
        if previous.is_some() {
            formula.respell();
        }
        Ok(formula)
    }

    /// Files a term of variables from `pool` among the offsets, the required ones or the terms.
    fn add_term(&mut self, term: Term, pool: &[Variable]) -> Result<()> {
        let members = || term.iter().map(|&index| &pool[index]);
        if let Some(offset) = members().find(|member| matches!(member.shape, Shape::Offset)) {
            if term.len() > 1 {
                let error = error!("an offset cannot be part of an interaction"; "add it with +");
                return Err(error.at(&offset.span));
            }
            self.offsets.push(offset.clone());
            return Ok(());
        }
        if let Some(empty) = members().find(|member| member.shape.has_no_columns()) {
            // Degree 0 adds no column, but keeps to the rows of the higher degrees.
            self.required.push(empty.clone());
            return Ok(());
        }
        if let (&[only], Some(response)) = (&term[..], &self.response)
            && pool[only].typed == response.typed
        {
            let error = error!("{} is on both sides of the formula", response.typed;
                "remove it from the right");
            return Err(error.at(&pool[only].span));
        }
        self.terms.push(term);
        Ok(())
    }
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
