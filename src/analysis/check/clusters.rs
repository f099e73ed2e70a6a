//! Groups of rows whose errors may be correlated.

use super::residuals::Residuals;
use crate::error::Result;
use crate::table::groups::Groups;

pub struct Clusters {
    pub of_row: Vec<usize>,
    pub count: usize,
}

impl Clusters {
    /// Those of the model's `cluster=`.
    pub fn of(model: &Residuals) -> Result<Option<Self>> {
        let sample = model.sample();
        let Some(cluster) = &sample.roles.cluster else {
            return Ok(None);
        };
        let groups = Groups::new(&[cluster.node().per_row(&sample.rows)?], model.rows())?;
        Ok(Some(Self {
            of_row: groups.of_row.iter().map(|&group| group as usize).collect(),
            count: groups.count(),
        }))
    }
}
