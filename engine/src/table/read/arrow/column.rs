//! A column on its way to the table.

use crate::table::read::remarks::Remark;
use crate::table::vector::Vector;
use std::collections::BTreeSet;

pub type ColumnRemarks = BTreeSet<Remark>;

pub struct Column {
    pub name: String,
    /// `None` if it is left out.
    pub values: Option<Vector>,
    pub remarks: ColumnRemarks,
}

impl Column {
    pub fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            values: None,
            remarks: ColumnRemarks::new(),
        }
    }
}
