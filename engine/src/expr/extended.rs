//! A node's values in extended precision, for designs that are close to singular.

use super::functions::Nature;
use super::node::{Node, NodeKind};
use crate::error::Result;
use crate::numeric::Quad;
use crate::numeric::columns::Picks;
use crate::syntax::BinaryOp;
use crate::table::Table;

impl Node {
    /// As [`Node::evaluate_at`], with sums, products and whole powers formed in extended precision.
    pub fn extended(&self, table: &Table, picks: &Picks) -> Result<Vec<Quad>> {
        if let Some(values) = self.extended_arithmetic(table, picks)?
            && values.iter().all(|value| value.is_finite())
        {
            return Ok(values);
        }
        let rounded = self.evaluate_at(table, picks)?.stretched(picks.len())?;
        Ok(rounded.values().iter().map(|&value| value.into()).collect())
    }

    /// `None` for an operation that has no extended form.
    fn extended_arithmetic(&self, table: &Table, picks: &Picks) -> Result<Option<Vec<Quad>>> {
        let operand = |index: usize| self.children[index].extended(table, picks);
        let values = match self.kind {
            NodeKind::Binary(BinaryOp::Add) => {
                pairwise(operand(0)?, operand(1)?, Quad::add_accurate)
            }
            NodeKind::Binary(BinaryOp::Subtract) => {
                pairwise(operand(0)?, operand(1)?, Quad::sub_accurate)
            }
            NodeKind::Binary(BinaryOp::Multiply) => {
                pairwise(operand(0)?, operand(1)?, |a, b| a * b)
            }
            NodeKind::Binary(BinaryOp::Power)
                if let Some(power) = self.children[1].small_whole_number() =>
            {
                let bases = operand(0)?.into_iter();
                bases.map(|base| whole_power(base, power)).collect()
            }
            _ if self.nature() == Nature::Identity => operand(0)?,
            _ => return Ok(None),
        };
        Ok(Some(values))
    }
}

fn pairwise(left: Vec<Quad>, right: Vec<Quad>, op: fn(Quad, Quad) -> Quad) -> Vec<Quad> {
    left.into_iter().zip(right).map(|(a, b)| op(a, b)).collect()
}

fn whole_power(base: Quad, power: u32) -> Quad {
    (0..power).fold(Quad::ONE, |product, _| product * base)
}
