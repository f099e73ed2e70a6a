//! The values that prose quotes.

use crate::error::{Error, Result, Span};
use crate::model::Value;
use crate::render::prose::Figures;
use crate::session::types::Session;
use crate::syntax::{Expr, ExprKind};
use crate::table::{Kind, Type, Vector};
use crate::words::counted;

/// A longer list would bury its sentence.
const MOST_QUOTED: usize = 30;
/// An `f64` of ordinary size has no more.
const MOST_DECIMALS: usize = 17;

/// What gives prose its values.
pub(super) trait Quoter {
    /// A value in words, or a short list as "a, b and c".
    fn quoted(&self, expr: &Expr, place: Span, is_money: bool) -> Result<String>;
    /// `None` unless it is one number.
    fn quoted_number(&self, expr: &Expr, place: Span) -> Result<Option<Figures>>;
}

impl Quoter for Session {
    fn quoted(&self, expr: &Expr, place: Span, is_money: bool) -> Result<String> {
        let values = self.quotable(expr).map_err(placed_at(place))?;
        let decimals = self.decimals_asked(expr);
        let word = |index| match self.figures(&values, index, decimals, is_money) {
            Some(figures) => figures.to_text(),
            None => values.label(index).map_or("NA".into(), String::from),
        };
        let words: Vec<String> = (0..values.len()).map(word).collect();
        Ok(match words.as_slice() {
            [] => "none".into(),
            [only] => only.clone(),
            [others @ .., last] => format!("{} and {last}", others.join(", ")),
        })
    }

    fn quoted_number(&self, expr: &Expr, place: Span) -> Result<Option<Figures>> {
        let values = self.quotable(expr).map_err(placed_at(place))?;
        if values.len() != 1 {
            return Ok(None);
        }
        Ok(self.figures(&values, 0, self.decimals_asked(expr), false))
    }
}

impl Session {
    fn quotable(&self, expr: &Expr) -> Result<Vector> {
        let summary =
            format!("quote a summary, such as {{mean({expr})}}, or one value, {{{expr}[1]}}");
        match self.aside(expr)?.plain() {
            Value::Vector(values) if values.len() > 1 && self.names_a_column(expr) => {
                refuse!("{expr} is a whole column, which a sentence cannot quote";
                    "{summary}; for the braces themselves, write \\{{{expr}}}")
            }
            Value::Vector(values) if values.len() > MOST_QUOTED => {
                refuse!("this gives {}, and a sentence quotes at most {MOST_QUOTED}",
                    counted(values.len(), "value"); "{summary}")
            }
            Value::Vector(values) => Ok(values.clone()),
            other => refuse!("a sentence cannot quote {}", other.description();
                "quote one of its fields, or show it whole with a statement of its own: {expr}"),
        }
    }

    /// On a copy, so that quoting a value changes neither the last model nor the random stream.
    fn aside(&self, expr: &Expr) -> Result<Value> {
        self.clone()
            .with_locals(Vec::new(), |session| session.evaluate(expr))
    }

    fn names_a_column(&self, expr: &Expr) -> bool {
        let table = self.state.table.as_ref();
        matches!(&expr.kind, ExprKind::Name(name) if self.clone().is_column(name, table))
    }

    /// `round(x, 2)` is shown with two decimals, neither more nor fewer.
    fn decimals_asked(&self, expr: &Expr) -> Option<usize> {
        let ("round", [first, second]) = expr.as_call()? else {
            return None;
        };
        let is_first = first.name.as_deref() == Some("digits");
        let digits = if is_first { first } else { second };
        let decimals = self.quotable(&digits.value).ok()?.as_count(0).ok()?;
        Some(decimals.min(MOST_DECIMALS))
    }

    /// `None` for anything but a finite number.
    fn figures(
        &self,
        values: &Vector,
        index: usize,
        decimals: Option<usize>,
        is_money: bool,
    ) -> Option<Figures> {
        if !matches!(values.kind, Kind::Number) {
            return None;
        }
        let value = Some(values.values()[index]).filter(|value| value.is_finite())?;
        Some(match decimals {
            Some(decimals) => Figures::fixed(value, decimals),
            None if values.column_type() == Type::Whole => {
                Figures::of_digits(&values.label(index)?)
            }
            None => Figures::significant(value, self.state.digits.in_tables(), is_money),
        })
    }
}

/// The expression was parsed apart from the script, so its own places mean nothing there.
fn placed_at(place: Span) -> impl FnOnce(Error) -> Error {
    |error| Error {
        span: Some(place),
        ..error
    }
}
