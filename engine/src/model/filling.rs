//! All that a sandwich takes from the rows, whether they are in memory or scanned.

use super::directions::Directions;
use super::row_totals::RowTotals;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::form::Form;
use crate::scan::Merge;
use serde::{Deserialize, Serialize};

/// It is all in the covariance's basis.
pub struct Filling {
    /// With no small-sample factor.
    pub meat: ScoreProducts,
    /// The directions that one row, or one cluster, decides alone.
    pub lone: Directions,
    pub exact: ExactDirections,
    /// The number of observations that are not separated.
    pub informative_n: f64,
    pub totals: RowTotals,
    /// For each way of clustering, the clusters that inform the fit.
    pub cluster_counts: Vec<usize>,
    /// The degrees of freedom of absorbed effects that are nested in the clusters.
    pub nested_df: f64,
}

/// The directions that only rows which are fitted exactly inform.
pub struct ExactDirections {
    pub all: Directions,
    /// Those that only a few such rows inform.
    pub of_a_few: Directions,
}

/// A meat while it is being summed.
#[derive(Serialize, Deserialize)]
pub enum ScoreProducts {
    Full(Matrix),
    /// Beside eliminated levels.
    Sparse(Form),
}

impl ScoreProducts {
    /// Each way's, less that of the rows that share both clusters, which each has counted.
    pub fn of_two_ways(
        [first, second]: [Self; 2],
        shared: Self,
        context: &Context,
    ) -> Result<Self> {
        let both = first.into_matrix(context)? + second.into_matrix(context)?;
        Ok(Self::Full(both - shared.into_matrix(context)?))
    }

    pub fn into_matrix(self, context: &Context) -> Result<Matrix> {
        match self {
            Self::Full(matrix) => Ok(matrix),
            Self::Sparse(form) => form.matrix(context),
        }
    }

    pub fn scale(&mut self, factor: f64) {
        match self {
            Self::Full(matrix) => *matrix *= factor,
            Self::Sparse(form) => form.scale(factor),
        }
    }
}

impl Merge for ScoreProducts {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        match (self, later) {
            (Self::Full(own), later) => *own += later.into_matrix(context)?,
            (Self::Sparse(own), Self::Sparse(later)) => own.add(later),
            (Self::Sparse(_), Self::Full(_)) => unreachable!("one bread gives one kind of meat"),
        }
        Ok(())
    }
}
