//! The tree back to text, evenly spaced. Term labels are made this way.

use super::ast::{Argument, BinaryOp, Definition, Expr, ExprKind, Parameter, UnaryOp};
use super::tokens::{CONSTANTS, RESERVED, is_name_part};
use crate::words::exact;
use std::fmt::{Display, Formatter, Result};

/// A name as it must be typed: in backticks unless it is plain.
pub fn name_as_typed(name: &str) -> String {
    let is_plain = name.starts_with(|first| first == '_' || pest::unicode::XID_START(first))
        && name.chars().all(is_name_part)
        && !RESERVED.contains(&name)
        && !CONSTANTS.contains(&name);
    if is_plain {
        name.to_owned()
    } else {
        format!("`{}`", name.replace('`', "``"))
    }
}

/// Text as it must be typed: in quotes, with escapes.
pub fn text_as_typed(text: &str) -> String {
    let escaped = text
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\n', "\\n")
        .replace('\t', "\\t");
    format!("\"{escaped}\"")
}

fn comma_separated<T: Display>(items: &[T]) -> String {
    items
        .iter()
        .map(T::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

impl Display for Argument {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match &self.name {
            Some(name) => write!(f, "{}={}", name_as_typed(name), self.value),
            None => self.value.fmt(f),
        }
    }
}

impl Display for Parameter {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let name = name_as_typed(&self.name);
        match &self.default {
            Some(default) => write!(f, "{name}={default}"),
            None => f.write_str(&name),
        }
    }
}

impl Definition {
    /// How it is called: `saturated(x, half=50)`.
    pub fn usage(&self) -> String {
        format!("{}({})", self.name, comma_separated(&self.parameters))
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match &self.kind {
            ExprKind::Number(value) => f.write_str(&exact(*value)),
            ExprKind::Whole(value) => write!(f, "{value}"),
            ExprKind::Text(text) => f.write_str(&text_as_typed(text)),
            ExprKind::Bool(value) => write!(f, "{value}"),
            ExprKind::Missing => f.write_str("NA"),
            ExprKind::Name(name) => f.write_str(&name_as_typed(name)),
            ExprKind::Dot => f.write_str("."),
            ExprKind::List(items) => write!(f, "[{}]", comma_separated(items)),
            ExprKind::Group(inner) => write!(f, "({inner})"),
            ExprKind::Call {
                name, arguments, ..
            } => write!(f, "{name}({})", comma_separated(arguments)),
            ExprKind::Field(base, name) => write!(f, "{base}.{}", name_as_typed(name)),
            ExprKind::Index(base, index) => write!(f, "{base}[{index}]"),
            ExprKind::Unary(UnaryOp::Negate, operand) => write!(f, "-{operand}"),
            ExprKind::Unary(UnaryOp::Positive, operand) => write!(f, "+{operand}"),
            ExprKind::Unary(UnaryOp::Not, operand) => write!(f, "not {operand}"),
            ExprKind::Binary(op @ (BinaryOp::Colon | BinaryOp::Power), left, right) => {
                write!(f, "{left}{}{right}", op.symbol())
            }
            ExprKind::Binary(op, left, right) => write!(f, "{left} {} {right}", op.symbol()),
            ExprKind::Formula(Some(response), terms) => write!(f, "{response} ~ {terms}"),
            ExprKind::Formula(None, terms) => write!(f, "~ {terms}"),
            ExprKind::Passed(_, formula) => formula.fmt(f),
            ExprKind::Repeat(..) => f.write_str(self.span.text()),
        }
    }
}
