//! A family in a model file, in the words that `family=` and `link=` take.

use crate::error::Result;
use crate::model::distribution::Distribution;
use crate::model::family::Family;
use crate::stored::{Number, require};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct StoredFamily {
    distribution: String,
    link: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    theta: Option<Number>,
}

impl StoredFamily {
    pub fn of(family: Family) -> Self {
        Self {
            distribution: family.distribution.word().into(),
            link: family.link.word().into(),
            theta: family.distribution.theta().map(Number),
        }
    }

    pub fn restore(&self) -> Result<Family> {
        let mut distributions = Distribution::ALL.into_iter();
        let Some(distribution) = distributions.find(|it| it.word() == self.distribution) else {
            refuse!("its distribution is none that this version knows");
        };
        let mut links = distribution.links().iter();
        let Some(&link) = links.find(|it| it.word() == self.link) else {
            refuse!("no command fits this distribution with this link");
        };
        let theta = self.theta.map_or(f64::INFINITY, |theta| theta.0);
        require(theta > 0.0, "theta is not positive")?;
        Ok(Family { distribution, link }.with_theta(theta))
    }
}
