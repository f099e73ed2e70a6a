//! Any function of the coefficients, with its standard error by the delta method.

use super::reader::{no_such_coefficient, slot_named};
use crate::analysis::applicability::not_applicable;
use crate::analysis::marginal::about_errors;
use crate::error::{Error, Located, Result};
use crate::formula::Recipe;
use crate::model::{Coefficients, Fit, Quantity, Value};
use crate::numeric::Matrix;
use crate::numeric::derivative::derivative;
use crate::report::{Cell, Grid, Report};
use crate::syntax::{BinaryOp, Expr, ExprKind, UnaryOp};
use std::collections::BTreeSet;

/// An expression in a model's coefficients.
pub struct Estimand<'a> {
    pub fit: &'a Fit,
    pub expr: &'a Expr,
    /// Evaluates an expression that has no coefficient.
    pub number: &'a mut dyn FnMut(&Expr) -> Result<f64>,
}

impl Estimand<'_> {
    /// `command` is the whole call as an expression, for the advice to bootstrap it.
    pub fn into_value(mut self, level: f64, command: &str) -> Result<Value> {
        let fit = self.fit;
        let coefficients = fit.coefficients();
        let quantity =
            self.quantity(coefficients.ok_or_else(|| not_applicable(fit, "estimate"))?)?;
        let margin = quantity.margin(level);
        let fields = [
            ("estimate", quantity.estimate),
            ("se", quantity.se),
            ("lower", quantity.estimate - margin),
            ("upper", quantity.estimate + margin),
            ("p", quantity.p()),
        ];
        let shown = match fit.covariance() {
            Some(_) => &fields[..],
            None => &fields[..1],
        };
        let cell = |&(name, value): &(&str, f64)| match name {
            "p" => Cell::P(value),
            _ => Cell::Number(value),
        };
        let headers = shown.iter().map(|(name, _)| *name);
        let report = Report::titled(format!("Estimate of {}", self.expr))
            .grid(Grid::new(headers, [shown.iter().map(cell).collect()]))
            .notes(missing_note(&quantity))
            .then(about_errors(fit, level, command))
            .notes(fit.selection_caveat());
        Ok(Value::record(fields).shown_as(report))
    }

    fn quantity(&mut self, coefficients: &Coefficients) -> Result<Quantity> {
        let mut values = coefficients.values().to_vec();
        let (expr, slots) = substituted(self.expr, self.fit.recipe(), &values);
        let value = match (self.number)(&expr) {
            Ok(value) => value,
            Err(error) => return Err(self.unknown_name(&expr).unwrap_or(error)).at(&expr.span),
        };
        if slots.is_empty() {
            let error = error!("this says nothing of a coefficient"; "m.coef lists them");
            return Err(error.at(&expr.span));
        }
        let each = coefficients.quantities();
        let mut jacobian = Matrix::zeros(1, values.len());
        for slot in slots {
            let estimate = values[slot];
            let scale = estimate.abs().max(each[slot].se);
            let slope = derivative(estimate, scale, |moved| {
                values[slot] = moved;
                let (expr, _) = substituted(self.expr, self.fit.recipe(), &values);
                (self.number)(&expr).unwrap_or(f64::NAN)
            });
            values[slot] = estimate;
            // Such a coefficient stands at an arbitrary value, where a flat function proves nothing.
            if each[slot].estimate.is_nan() && !(slope.is_normal() && value.is_finite()) {
                return Ok(each[slot]);
            }
            jacobian[(0, slot)] = slope;
        }
        if !value.is_finite() {
            let error = error!("{} has no finite value at the estimates", self.expr;
                "m.coef shows them");
            return Err(error.at(&expr.span));
        }
        Ok(coefficients.delta(&[value], &jacobian)[0])
    }

    /// The error for the first name that is neither a coefficient nor a number.
    fn unknown_name(&mut self, expr: &Expr) -> Option<Error> {
        let is_name = matches!(
            expr.kind,
            ExprKind::Name(_) | ExprKind::Index(..) | ExprKind::Binary(BinaryOp::Colon, ..)
        );
        if !is_name {
            let mut children = expr.children().into_iter();
            return children.find_map(|child| self.unknown_name(child));
        }
        (self.number)(expr).err()?;
        Some(no_such_coefficient(self.fit.recipe(), expr).at(&expr.span))
    }
}

/// The expression with these values for the coefficients, and the slots of those that it names.
fn substituted(expr: &Expr, recipe: &Recipe, values: &[f64]) -> (Expr, BTreeSet<usize>) {
    let mut copy = expr.clone();
    let mut slots = BTreeSet::new();
    let mut pending = vec![&mut copy];
    while let Some(part) = pending.pop() {
        if let Some(interaction) = without_leading_minus(part) {
            part.kind = ExprKind::Unary(UnaryOp::Negate, interaction.into());
        }
        if let Some(slot) = slot_named(recipe, part) {
            part.kind = ExprKind::Number(values[slot]);
            slots.insert(slot);
        } else if !names_a_whole(part) {
            pending.extend(part.children_mut());
        }
    }
    (copy, slots)
}

/// `-a:b` is parsed as `(-a):b`, which among coefficients can only mean the negative of `a:b`.
fn without_leading_minus(expr: &Expr) -> Option<Expr> {
    let ExprKind::Binary(BinaryOp::Colon, left, right) = &expr.kind else {
        return None;
    };
    let left = match &left.kind {
        ExprKind::Unary(UnaryOp::Negate, inner) => (**inner).clone(),
        _ => without_leading_minus(left)?,
    };
    let kind = ExprKind::Binary(BinaryOp::Colon, left.into(), right.clone());
    Some(expr.with_kind(kind))
}

/// In `t["x"].mean`, `a[b]` and `a:b` the parts are no coefficients, whatever they are called.
fn names_a_whole(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Binary(BinaryOp::Colon, ..)
    )
}

fn missing_note(quantity: &Quantity) -> Option<String> {
    let cause = quantity.obstacle?;
    let missing = if cause.hides_estimate() {
        "estimate"
    } else {
        "standard error"
    };
    Some(format!("No {missing}: {}.", cause.reason()))
}
