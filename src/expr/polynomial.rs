//! Expressions multiplied out into powers of their variables, for equations and for undoing a transformed response.

use super::{Node, NodeKind};
use crate::syntax::{BinaryOp, UnaryOp, name_as_typed};
use std::collections::BTreeMap;
use std::ops::{Add, Mul, Sub};

/// Each symbol with its power. A symbol is a column, or a call that cannot be multiplied out.
pub type Monomial = BTreeMap<String, u32>;

#[derive(Clone, Debug, Default)]
pub struct Polynomial {
    /// In order of appearance.
    pub terms: Vec<(Monomial, f64)>,
}

impl From<f64> for Polynomial {
    fn from(value: f64) -> Self {
        Self {
            terms: vec![(Monomial::new(), value)],
        }
    }
}

impl Polynomial {
    pub fn symbol(name: impl Into<String>) -> Self {
        Self {
            terms: vec![([(name.into(), 1)].into(), 1.0)],
        }
    }

    /// `None` for what is not sums, products and whole powers.
    pub fn of(node: &Node) -> Option<Self> {
        const MOST_TERMS: usize = 300;
        let child = |index: usize| Self::of(&node.children[index]);
        let product =
            |a: Self, b: Self| (a.terms.len() * b.terms.len() <= MOST_TERMS).then(|| a * b);
        match &node.kind {
            NodeKind::Constant(value) => value.as_number().ok().map(Self::from),
            NodeKind::Column(name) => Some(Self::symbol(name_as_typed(name))),
            NodeKind::Hidden { name, .. } => Some(Self::symbol(name)),
            NodeKind::Unary(UnaryOp::Negate) => Some(child(0)? * Self::from(-1.0)),
            NodeKind::Unary(UnaryOp::Positive) => child(0),
            NodeKind::Binary(BinaryOp::Add) => Some(child(0)? + child(1)?),
            NodeKind::Binary(BinaryOp::Subtract) => Some(child(0)? - child(1)?),
            NodeKind::Binary(BinaryOp::Multiply) => product(child(0)?, child(1)?),
            NodeKind::Binary(BinaryOp::Divide) => {
                Some(child(0)? * Self::from(child(1)?.as_constant()?.recip()))
            }
            NodeKind::Binary(BinaryOp::Power) => {
                let base = child(0)?;
                (0..node.children[1].small_whole_number()?)
                    .try_fold(Self::from(1.0), |power, _| product(power, base.clone()))
            }
            NodeKind::Call {
                function,
                label,
                learnt,
                ..
            } => {
                match (
                    function.signature.name,
                    learnt.as_ref().map(|learnt| learnt.values()),
                ) {
                    ("I", _) => child(0),
                    ("scale" | "center" | "standardize", Some(&[mean, spread]))
                        if let Some(inner) = child(0) =>
                    {
                        Some((inner - Self::from(mean)) * Self::from(spread.recip()))
                    }
                    _ => Some(Self::symbol(&**label)),
                }
            }
            _ => None,
        }
    }

    fn as_constant(&self) -> Option<f64> {
        self.terms
            .iter()
            .map(|(monomial, value)| monomial.is_empty().then_some(*value))
            .sum()
    }

    pub fn degree(&self) -> u32 {
        self.terms
            .iter()
            .map(|(monomial, _)| monomial.values().sum())
            .max()
            .unwrap_or(0)
    }

    /// `(symbol, slope, constant)` if it is a line in one symbol.
    pub fn as_line(&self) -> Option<(&str, f64, f64)> {
        let (constants, others): (Vec<_>, Vec<_>) = self
            .terms
            .iter()
            .partition(|(monomial, _)| monomial.is_empty());
        match others[..] {
            [(monomial, slope)] if self.degree() == 1 => Some((
                monomial.keys().next()?,
                *slope,
                constants.first().map_or(0.0, |term| term.1),
            )),
            _ => None,
        }
    }

    /// Gathers like terms.
    pub fn gathered(terms: impl IntoIterator<Item = (Monomial, f64)>) -> Self {
        let (mut sum, mut places) = (Self::default(), BTreeMap::new());
        for (monomial, value) in terms {
            let place = *places.entry(monomial.clone()).or_insert(sum.terms.len());
            match sum.terms.get_mut(place) {
                Some(term) => term.1 += value,
                None => sum.terms.push((monomial, value)),
            }
        }
        sum.terms.retain(|(_, value)| *value != 0.0);
        sum
    }
}

impl Add for Polynomial {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::gathered(self.terms.into_iter().chain(other.terms))
    }
}

impl Sub for Polynomial {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::gathered(
            self.terms.into_iter().chain(
                other
                    .terms
                    .into_iter()
                    .map(|(monomial, value)| (monomial, -value)),
            ),
        )
    }
}

impl Mul for Polynomial {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self::gathered(
            self.terms
                .iter()
                .flat_map(|a| other.terms.iter().map(move |b| multiply_terms(a, b))),
        )
    }
}

fn multiply_terms(a: &(Monomial, f64), b: &(Monomial, f64)) -> (Monomial, f64) {
    let mut monomial = a.0.clone();
    for (symbol, power) in &b.0 {
        let total = monomial.entry(symbol.clone()).or_default();
        *total = total.saturating_add(*power).min(1 << 20);
    }
    (monomial, a.1 * b.1)
}
