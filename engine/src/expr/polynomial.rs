//! Expressions multiplied out into powers of their variables, for equations and for undoing a
//! transformed response.

use super::functions::Nature;
use super::node::{FunctionCall, Node, NodeKind};
use crate::syntax::{BinaryOp, UnaryOp, name_as_typed};
use std::collections::BTreeMap;
use std::ops::{Add, Mul, Sub};

/// A product with more terms than this is left as it was written: nobody could read it.
const MAX_PRODUCT_TERMS: usize = 300;

/// Powers stop growing here, so that nested ones cannot overflow when a degree is summed.
const MAX_POWER: u32 = 1 << 20;

/// Each symbol with its power. A symbol is a column, or a call that cannot be multiplied out.
pub type Monomial = BTreeMap<String, u32>;

#[derive(Clone, Debug, Default)]
pub struct Polynomial {
    /// Each monomial with its coefficient, in order of appearance.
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
        let monomial = Monomial::from([(name.into(), 1)]);
        Self {
            terms: vec![(monomial, 1.0)],
        }
    }

    /// `None` for what is not sums, products and whole powers.
    pub fn of(node: &Node) -> Option<Self> {
        let child = |index: usize| Self::of(&node.children[index]);
        match &node.kind {
            NodeKind::Constant(value) => value.as_number().ok().map(Self::from),
            NodeKind::Column(name) => Some(Self::symbol(name_as_typed(name))),
            NodeKind::Hidden { name, .. } => Some(Self::symbol(name)),
            NodeKind::Unary(UnaryOp::Negate) => Some(child(0)? * Self::from(-1.0)),
            NodeKind::Unary(UnaryOp::Positive) => child(0),
            NodeKind::Binary(BinaryOp::Add) => Some(child(0)? + child(1)?),
            NodeKind::Binary(BinaryOp::Subtract) => Some(child(0)? - child(1)?),
            NodeKind::Binary(BinaryOp::Multiply) => child(0)?.limited_product(child(1)?),
            NodeKind::Binary(BinaryOp::Divide) => {
                Some(child(0)? * Self::from(child(1)?.as_constant()?.recip()))
            }
            NodeKind::Binary(BinaryOp::Power) => {
                child(0)?.limited_power(node.children[1].small_whole_number()?)
            }
            NodeKind::Call(call) => Self::of_call(call, &node.children),
            _ => None,
        }
    }

    fn of_call(call: &FunctionCall, arguments: &[Node]) -> Option<Self> {
        let learnt = call.learnt.as_ref().map(|learnt| learnt.values());
        match (call.function.nature, learnt) {
            (Nature::Identity, _) => Self::of(&arguments[0]),
            (Nature::Rescaling, Some(&[centre, scale]))
                if let Some(argument) = Self::of(&arguments[0]) =>
            {
                Some((argument - Self::from(centre)) * Self::from(scale.recip()))
            }
            _ => Some(Self::symbol(&*call.label)),
        }
    }

    fn limited_product(self, other: Self) -> Option<Self> {
        (self.terms.len() * other.terms.len() <= MAX_PRODUCT_TERMS).then(|| self * other)
    }

    fn limited_power(&self, power: u32) -> Option<Self> {
        let mut product = Self::from(1.0);
        for _ in 0..power {
            product = product.limited_product(self.clone())?;
        }
        Some(product)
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
        let [(monomial, slope)] = others[..] else {
            return None;
        };
        let symbol = monomial.keys().next()?;
        let constant = constants.first().map_or(0.0, |(_, value)| *value);
        (self.degree() == 1).then_some((symbol, *slope, constant))
    }

    /// Gathers like terms.
    pub fn gathered(terms: impl IntoIterator<Item = (Monomial, f64)>) -> Self {
        let mut sum = Self::default();
        let mut positions = BTreeMap::new();
        for (monomial, value) in terms {
            let position = *positions.entry(monomial.clone()).or_insert(sum.terms.len());
            match sum.terms.get_mut(position) {
                Some((_, coefficient)) => *coefficient += value,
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
        let subtracted = other.terms.into_iter();
        let negated = subtracted.map(|(monomial, value)| (monomial, -value));
        Self::gathered(self.terms.into_iter().chain(negated))
    }
}

impl Mul for Polynomial {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let mut products = Vec::new();
        for (left, left_value) in &self.terms {
            for (right, right_value) in &other.terms {
                products.push((multiply_monomials(left, right), left_value * right_value));
            }
        }
        Self::gathered(products)
    }
}

fn multiply_monomials(left: &Monomial, right: &Monomial) -> Monomial {
    let mut product = left.clone();
    for (symbol, power) in right {
        let total = product.entry(symbol.clone()).or_default();
        *total = total.saturating_add(*power).min(MAX_POWER);
    }
    product
}
