//! The type of a column whose batches may each have a narrower one.

use super::types::Type;
use super::vector::Vector;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::merge::Merge;
use serde::{Deserialize, Serialize};

/// One value of the column's type, with its levels if it is a category. It is missing only if all
/// the column's values are, which then say nothing of its type.
#[derive(Serialize, Deserialize)]
pub struct Exemplar(pub Vector);

impl Exemplar {
    pub fn of(column: &Vector) -> Self {
        let present = column.values().iter().position(|value| !value.is_nan());
        Self(match column.column_type() {
            Type::Text => Vector::texts([""]),
            Type::Whole => Vector::wholes([present.map(|_| 0)]),
            _ => column.pick_or_missing(&[present.map(|at| at as u32)]),
        })
    }
}

impl Merge for Exemplar {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        *self = Self::of(&Vector::concat(&[self.0.clone(), later.0])?);
        Ok(())
    }
}
