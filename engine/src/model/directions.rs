//! Some orthonormal directions in a covariance's basis.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::bordered::{BorderedVectors, LevelVector};
use crate::numeric::form::Form;
use crate::numeric::solve::Whitener;
use crate::scan::Merge;
use nalgebra::DVector;
use serde::{Deserialize, Serialize};

/// Under this share of a direction's squared length is rounding, as the solver's first rung leaves it.
pub const ROUNDING_SHARE: f64 = 1e-7;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Directions {
    /// Each lies within one eliminated level.
    pub within_levels: Vec<LevelVector>,
    pub others: Vec<DVector<f64>>,
}

impl From<Vec<DVector<f64>>> for Directions {
    fn from(others: Vec<DVector<f64>>) -> Self {
        let within_levels = Vec::new();
        Self {
            within_levels,
            others,
        }
    }
}

impl Directions {
    /// For more that are orthogonal to these already.
    pub fn extend(&mut self, more: Self) {
        self.within_levels.extend(more.within_levels);
        self.others.extend(more.others);
    }

    /// Adds what `more` add to their span. One within a level may then count twice, which no test
    /// for a part along them minds.
    pub fn join(&mut self, more: Self, context: &Context) -> Result<()> {
        self.within_levels.extend(more.within_levels);
        for mut other in more.others {
            context.checkpoint()?;
            for direction in &self.within_levels {
                let along = direction.dot(other.as_slice());
                direction.add_to(other.as_mut_slice(), -along);
            }
            for direction in &self.others {
                other.axpy(-direction.dot(&other), direction, 1.0);
            }
            if other.norm_squared() > ROUNDING_SHARE && self.others.len() < other.len() {
                self.others.push(other.normalize());
            }
        }
        Ok(())
    }

    /// The squared length of a whitened gradient's part along them.
    pub fn form(&self, whitener: &Whitener, context: &Context) -> Result<Form> {
        let entry = |axis: usize, direction: usize| self.others[direction][axis];
        let mut form = Form::from(Matrix::from_fn(whitener.rank(), self.others.len(), entry));
        if let Some(basis) = whitener.eliminated()
            && !self.within_levels.is_empty()
        {
            let mut vectors = BorderedVectors::new(basis.level_axes, basis.border_axes());
            let no_border = vec![0.0; basis.border_axes()];
            for direction in &self.within_levels {
                vectors.push(1.0, direction.entries(), &no_border);
            }
            form.sparse = Some(vectors.products(0, context)?);
        }
        Ok(form)
    }
}

impl Merge for Directions {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.extend(later);
        Ok(())
    }
}
