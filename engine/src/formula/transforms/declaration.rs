//! What a term function declares, and the binding of its arguments.

use super::basis::{PolyOptions, Smooth, Transform};
use crate::error::{Located, Result};
use crate::expr::signature::{Matched, Param, Signature, Takes, required};
use crate::expr::{Binder, Node};
use std::sync::Arc;

pub struct TermFunction {
    pub signature: Signature,
    pub bind: fn(&Matched, &mut Binder) -> Result<Bound>,
}

/// A variable's inputs, and what is made of them.
pub type Bound = (Vec<Node>, Shape);

#[derive(Clone)]
pub enum Shape {
    /// Numbers, or a factor if its values are text or true/false.
    Plain,
    Factor {
        baseline: Option<String>,
        sum_to_zero: bool,
    },
    Basis(Arc<dyn Transform>),
    Offset,
}

impl Shape {
    pub fn as_poly(&self) -> Option<PolyOptions> {
        match self {
            Self::Basis(transform) => transform.as_poly(),
            _ => None,
        }
    }

    pub fn as_smooth(&self) -> Option<&Smooth> {
        match self {
            Self::Basis(transform) => transform.as_smooth(),
            _ => None,
        }
    }

    /// As `poly(x, 0)`.
    pub fn has_no_columns(&self) -> bool {
        matches!(self, Self::Basis(transform) if transform.width() == 0)
    }
}

pub(super) const X: Param = required("x", Takes::Rows, "a column or expression");

/// The inputs of a function that declares [`X`].
pub(super) fn bind_x(matched: &Matched, binder: &mut Binder) -> Result<Vec<Node>> {
    let expr = matched.given(X.name).expect("it is required");
    Ok(vec![binder.rows(expr)?])
}

/// An argument, or its default, as a whole number of at least `least`.
pub(super) fn count(
    matched: &Matched,
    binder: &mut Binder,
    name: &str,
    least: usize,
) -> Result<Option<usize>> {
    let Some(expr) = matched.get(name)? else {
        return Ok(None);
    };
    let count = binder.value(&expr)?.as_count(least).at(&expr.span)?;
    Ok(Some(count))
}
