//! Any function of the coefficients, with its standard error by the delta method.

use super::reader::{no_such_coefficient, slot_named};
use crate::analysis::applicability::not_applicable;
use crate::analysis::estimated::Estimated;
use crate::analysis::marginal::about_errors;
use crate::error::{Error, Located, Result};
use crate::expr::functions::{self, Nature, Role};
use crate::formula::Recipe;
use crate::model::{Coefficients, Fit, Quantity, Value};
use crate::numeric::Matrix;
use crate::numeric::derivative::derivative;
use crate::report::{Cell, Grid, Report};
use crate::syntax::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::words::{percent, significant};
use std::collections::BTreeSet;
use std::sync::Arc;

/// As many as the table above the note has.
const DIGITS: usize = 4;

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
        let Some(coefficients) = fit.coefficients() else {
            return Err(not_applicable(fit, "estimate"));
        };
        require_no_summary(self.expr, fit.recipe())?;
        let quantity = self.quantity(self.expr, coefficients)?;
        let mut p = quantity.p();
        let mut test_note = p.is_finite().then(|| "p tests whether it is 0.".to_owned());
        if let Some(exponent) = exponent_of(self.expr)
            && p.is_finite()
        {
            p = f64::NAN;
            test_note = Some(ratio_note(&self.quantity(exponent, coefficients)?, level));
        }
        let margin = quantity.margin(level);
        let fields = [
            ("estimate", quantity.estimate),
            ("se", quantity.se),
            ("lower", quantity.estimate - margin),
            ("upper", quantity.estimate + margin),
            ("p", p),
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
            .notes(test_note)
            .then(about_errors(fit, level, command))
            .notes(fit.selection_caveat());
        let source = Estimated::new("estimate", fit, level);
        Ok(Value::record(fields).shown_with_source(report, Arc::new(source)))
    }

    fn quantity(&mut self, typed: &Expr, coefficients: &Coefficients) -> Result<Quantity> {
        let mut values = coefficients.values().to_vec();
        let (expr, slots) = substituted(typed, self.fit.recipe(), &values);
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
                let (expr, _) = substituted(typed, self.fit.recipe(), &values);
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
            let error = error!("{} has no finite value at the estimates", typed;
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

/// Refuses `mean(x)` and the like, which would take the coefficient where the column was meant.
fn require_no_summary(expr: &Expr, recipe: &Recipe) -> Result<()> {
    if slot_named(recipe, expr).is_some() || names_a_whole(expr) {
        return Ok(());
    }
    if let Some((name, arguments)) = expr.as_call()
        && let Some(function) = functions::find(name)
        && matches!(function.role, Role::Summary(_) | Role::Learnt { .. })
        && let [first, rest @ ..] = arguments
        && slot_named(recipe, &first.value).is_some()
        && (rest.is_empty() || !matches!(function.nature, Nature::Extreme { .. }))
    {
        let error = error!("here {} is a coefficient, not a column", first.value;
            "work out v = {expr} first, and write v here");
        return Err(error.at(&expr.span));
    }
    let mut children = expr.children().into_iter();
    children.try_for_each(|child| require_no_summary(child, recipe))
}

/// The `b` of `exp(b)`.
fn exponent_of(expr: &Expr) -> Option<&Expr> {
    match expr.ungrouped().as_call()? {
        ("exp", [exponent, ..]) => Some(&exponent.value),
        _ => None,
    }
}

/// A ratio is never 0, and its logarithm is nearer to normal than it is.
fn ratio_note(logarithm: &Quantity, level: f64) -> String {
    let margin = logarithm.margin(level);
    let limit = |side: f64| significant((logarithm.estimate + side * margin).exp(), DIGITS);
    format!(
        "For a ratio, such as one of odds, prefer the interval made on the log scale: {} CI {} to \
         {}. The test that it is 1 has p = {}.",
        percent(level),
        limit(-1.0),
        limit(1.0),
        significant(logarithm.p(), 2)
    )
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
