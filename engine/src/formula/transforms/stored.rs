//! Transforms, and the bases that they learnt, in a model file.

use crate::expr::stored::StoredExpression;
use crate::stored::{Number, Numbers};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum StoredTransform {
    Poly { degree: usize, raw: bool },
    Spline(StoredSplineTransform),
    Smooth { input: String, k: Option<usize> },
}

#[derive(Serialize, Deserialize)]
pub struct StoredSplineTransform {
    pub degree: usize,
    pub natural: bool,
    pub inner_knot_count: usize,
    pub knots: Option<StoredExpression>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum StoredBasis {
    Poly(StoredPoly),
    Spline(StoredSpline),
    Cubic(StoredCubic),
}

#[derive(Serialize, Deserialize)]
pub struct StoredCubic {
    pub knots: Numbers,
    /// For each column, its values at the knots.
    pub heights: Vec<Numbers>,
    pub roughness: Numbers,
}

#[derive(Serialize, Deserialize)]
pub struct StoredPoly {
    pub degree: usize,
    /// One for each input; none for raw powers.
    pub recurrences: Vec<StoredRecurrence>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredRecurrence {
    pub centre: Number,
    pub alpha: Numbers,
    pub norm: Numbers,
}

#[derive(Serialize, Deserialize)]
pub struct StoredSpline {
    pub degree: usize,
    pub natural: bool,
    pub boundary_knots: [Number; 2],
    pub inner_knots: Numbers,
}
