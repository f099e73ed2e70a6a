//! Joint tests of linear statements about coefficients.

use super::not_applicable;
use crate::error::{Located, Result};
use crate::model::{Model, Value};
use crate::numeric::Matrix;
use crate::numeric::distributions::f_tail;
use crate::numeric::triangular::whitened_length;
use crate::report::{Cell, Grid, Report};
use crate::syntax::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::words::{exact, listed, p_clause};
use nalgebra::DVector;

/// A weight for each slot, and last a constant.
type Combination = DVector<f64>;

struct Reader<'a> {
    model: &'a dyn Model,
    number: &'a mut dyn FnMut(&Expr) -> Result<f64>,
}

impl Reader<'_> {
    fn slot(&self, expr: &Expr) -> Option<usize> {
        let recipe = &self.model.training().recipe;
        let typed = expr.word().map_or_else(|| expr.to_string(), str::to_owned);
        let loose = |label: &str| {
            let mut parts: Vec<String> = label
                .replace([' ', '`', '"'], "")
                .to_lowercase()
                .split(':')
                .map(str::to_owned)
                .collect();
            parts.sort();
            parts
        };
        let find = |same: &dyn Fn(&str) -> bool| {
            recipe
                .coefficient_slots()
                .find(|&slot| same(&recipe.labels[slot]))
        };
        find(&|label| label == typed).or_else(|| find(&|label| loose(label) == loose(&typed)))
    }

    fn read(&mut self, expr: &Expr) -> Result<Combination> {
        let labels = &self.model.training().recipe.labels;
        let slots = labels.len();
        let unit = |at: usize, value: f64| {
            DVector::from_fn(slots + 1, |index, _| if index == at { value } else { 0.0 })
        };
        let constant =
            |side: &Combination| (side.rows(0, slots).amax() == 0.0).then(|| side[slots]);
        if let Some(slot) = self.slot(expr) {
            return Ok(unit(slot, 1.0));
        }
        match &expr.kind {
            ExprKind::Group(inner) | ExprKind::Unary(UnaryOp::Positive, inner) => self.read(inner),
            ExprKind::Unary(UnaryOp::Negate, inner) => Ok(-self.read(inner)?),
            ExprKind::Binary(
                op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide),
                left,
                right,
            ) => {
                let (left, right) = (self.read(left)?, self.read(right)?);
                match (op, constant(&left), constant(&right)) {
                    (BinaryOp::Add, ..) => Ok(left + right),
                    (BinaryOp::Subtract, ..) => Ok(left - right),
                    (BinaryOp::Multiply, Some(factor), _) => Ok(right * factor),
                    (BinaryOp::Multiply, _, Some(factor)) => Ok(left * factor),
                    (_, _, Some(divisor)) if divisor != 0.0 => Ok(left / divisor),
                    _ => refuse!("this is not linear in the coefficients";
                        "multiply and divide them only by numbers; an interaction is written a:b"),
                }
            }
            _ => (self.number)(expr)
                .map(|value| unit(slots, value))
                .map_err(|_| {
                    let known = &labels[self.model.training().recipe.coefficient_slots()];
                    error!("the model has no coefficient {expr}").suggest(
                        &expr.to_string(),
                        known,
                        format!(
                            "it has {}; a label with blanks goes in `backticks`",
                            listed(known)
                        ),
                    )
                }),
        }
        .at(&expr.span)
    }
}

/// `number` evaluates whatever is not a coefficient.
pub fn test(
    model: &dyn Model,
    statements: &[&Expr],
    number: &mut dyn FnMut(&Expr) -> Result<f64>,
) -> Result<Value> {
    let found = model
        .coefficients()
        .and_then(|own| Some((own, own.uncertainty.as_ref()?, model.solution()?)));
    let (coefficients, uncertainty, solution) =
        found.ok_or_else(|| not_applicable(model, "test"))?;
    let (slots, mut reader) = (solution.slots(), Reader { model, number });
    let (mut weights, mut gaps, mut constants) = (
        Matrix::zeros(slots, statements.len()),
        Vec::new(),
        Vec::new(),
    );
    for (index, statement) in statements.iter().enumerate() {
        let difference = match &statement.kind {
            ExprKind::Binary(BinaryOp::Equal, left, right) => {
                reader.read(left)? - reader.read(right)?
            }
            _ => {
                return Err(
                    error!("a hypothesis is an equality"; "write it as TV == Radio, or TV == 0")
                        .at(&statement.span),
                );
            }
        };
        let used: Vec<usize> = (0..slots).filter(|&slot| difference[slot] != 0.0).collect();
        if used.is_empty() || used.iter().any(|&slot| !solution.is_kept(slot)) {
            return Err(
                error!("this says nothing of a coefficient that was estimated";
                "m.coef lists them, and m.aliased those left out")
                .at(&statement.span),
            );
        }
        weights.set_column(index, &difference.rows(0, slots));
        gaps.push(
            used.iter()
                .map(|&slot| difference[slot] * coefficients.estimates[slot])
                .sum::<f64>()
                + difference[slots],
        );
        constants.push(difference[slots]);
    }
    // Restrictions that follow from the others are passed over, but those that contradict them are an error.
    let plain = solution.root().tr_mul(&weights);
    let (df, _, consistent) = whitened_length(&plain, &constants)?;
    if !consistent {
        refuse!("these hypotheses contradict each other"; "remove one");
    }
    let mut root = uncertainty.root.clone();
    root.row_mut(0).copy_from_slice(&uncertainty.intercept_row);
    let spread = root.tr_mul(&weights);
    let f = match uncertainty.df > 0.0 {
        true => Some(whitened_length(&spread, &gaps)?)
            .filter(|(rank, ..)| *rank == df)
            .map_or(f64::NAN, |(_, squares, _)| squares / df as f64),
        false => f64::NAN,
    };
    let (df, p) = (df as f64, f_tail(f, df as f64, uncertainty.df));
    let row = |(index, statement): (usize, &&Expr)| {
        vec![
            Cell::Text(statement.to_string()),
            Cell::Number(gaps[index]),
            Cell::Number(spread.column(index).norm()),
        ]
    };
    let statistic = if uncertainty.df.is_finite() {
        (format!("F ({df}, {})", exact(uncertainty.df)), f)
    } else {
        (format!("Chi-square ({df})"), f * df)
    };
    let verdict = match p {
        _ if p.is_nan() => {
            "The fit leaves too little to estimate the error with, so there is no test.".into()
        }
        ..0.05 => format!("The data speak against this ({}).", p_clause(p)),
        _ => format!(
            "The data are consistent with this ({}), which does not prove it.",
            p_clause(p)
        ),
    };
    let report = Report::titled(format!("Test in {}", model.formula().text))
        .grid(Grid::new(
            ["hypothesis", "left - right", "se"],
            statements.iter().enumerate().map(row),
        ))
        .facts([
            (statistic.0, Cell::Number(statistic.1)),
            ("p".into(), Cell::P(p)),
        ]);
    Ok(Value::record([("f", f), ("df", df), ("p", p)]).shown_as(report.notes([verdict])))
}
