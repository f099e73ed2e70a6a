//! What is done to each batch before a pass sees it.

use super::columns::ColumnSet;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::merge::Portable;
use crate::table::Rows;
use std::any::type_name;

/// It treats each row by itself, and the same way in every pass. To run on a cluster it must be
/// among the sendables that `worker` lists.
pub trait Step: Portable {
    /// Whether it gives back every row.
    const KEEPS_ROWS: bool = false;

    /// The columns that it must be given, for its result to have those that are `wanted`.
    fn needs(&self, wanted: &ColumnSet) -> ColumnSet;

    /// The rows are in memory, and not empty. The result may have other columns than are `wanted`.
    fn apply(&self, rows: Rows, wanted: &ColumnSet, context: &Context) -> Result<Rows>;
}

/// A step without its type.
pub(super) trait AnyStep: Send + Sync {
    fn kind(&self) -> &'static str;
    fn pack(&self) -> postcard::Result<Vec<u8>>;
    fn columns_for(&self, wanted: &ColumnSet) -> ColumnSet;
    fn run(&self, rows: Rows, wanted: &ColumnSet, context: &Context) -> Result<Rows>;
}

impl<S: Step> AnyStep for S {
    fn kind(&self) -> &'static str {
        type_name::<S>()
    }

    fn pack(&self) -> postcard::Result<Vec<u8>> {
        postcard::to_stdvec(self)
    }

    fn columns_for(&self, wanted: &ColumnSet) -> ColumnSet {
        self.needs(wanted)
    }

    fn run(&self, rows: Rows, wanted: &ColumnSet, context: &Context) -> Result<Rows> {
        self.apply(rows, wanted, context)
    }
}
