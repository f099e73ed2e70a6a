//! All that a sandwich takes from the rows, whether they are in memory or scanned.

use crate::numeric::Matrix;
use nalgebra::DVector;

/// It is all in the bread's orthonormal basis.
pub struct Filling {
    /// With no small-sample factor.
    pub meat: Matrix,
    /// The directions that one row, or one cluster, decides alone.
    pub lone: Matrix,
    pub exact: ExactDirections,
    /// The number of observations that are not separated.
    pub informative_n: f64,
    /// For each way of clustering, the clusters that inform the fit.
    pub cluster_counts: Vec<usize>,
    /// The degrees of freedom of absorbed effects that are nested in the clusters.
    pub nested_df: f64,
}

/// The directions that only rows which are fitted exactly inform.
pub struct ExactDirections {
    pub all: Vec<DVector<f64>>,
    /// Those that only a few such rows inform.
    pub of_a_few: Vec<DVector<f64>>,
}
