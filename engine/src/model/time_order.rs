//! The order in time of a sample's rows, for whatever compares a residual with its neighbours.

use super::sample::Sample;
use crate::error::Result;
use crate::formula::Variable;
use crate::numeric::stats::order;
use crate::resample::require_times;

impl Sample {
    /// The rows' positions by `key`, or else by the model's `order=`, or else as they stand.
    pub fn in_time_order(&self, key: Option<&Variable>) -> Result<Vec<usize>> {
        let Some(key) = key.or(self.roles.order.as_ref()) else {
            return Ok((0..self.rows.len()).collect());
        };
        let times = key.node().per_row(&self.rows)?;
        require_times(&times, &key.typed, &self.rows, "dropna first")?;
        Ok(order(times.values()))
    }
}
