//! Groups of rows whose errors may be correlated.

use super::panel::units;
use super::residuals::Residuals;
use crate::error::Result;
use crate::formula::Variable;
use crate::table::groups::Groups;

pub struct Clusters {
    pub of_row: Vec<usize>,
    pub count: usize,
}

impl Clusters {
    /// Those of the model's `cluster=`.
    pub fn of(model: &Residuals) -> Result<Option<Self>> {
        let cluster = model.sample().roles.cluster.as_ref();
        cluster.map(|it| Self::by(it, model)).transpose()
    }

    /// As [`Self::of`], or else the units of a panel, for a test that must hold either way.
    pub fn possible_in(model: &Residuals) -> Result<Option<Self>> {
        let of_units = || {
            units(model).map(|units| Self {
                of_row: units.codes.iter().map(|&code| code as usize).collect(),
                count: units.count(),
            })
        };
        Ok(Self::of(model)?.or_else(of_units))
    }

    pub fn by(cluster: &Variable, model: &Residuals) -> Result<Self> {
        let labels = cluster.node().per_row(&model.sample().rows)?;
        let groups = Groups::new(&[labels], model.rows())?;
        Ok(Self {
            of_row: groups.of_row.iter().map(|&group| group as usize).collect(),
            count: groups.count(),
        })
    }
}
