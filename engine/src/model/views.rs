//! What some kinds of model can show of themselves, as plain values for figures.

use crate::resample::Curve;

/// A penalised fit's estimates along a range of λ.
pub struct PenaltyPath {
    /// Largest first.
    pub lambdas: Vec<f64>,
    /// For each column, its estimate at each λ, in the units in which it is penalised.
    pub estimates: Vec<Vec<f64>>,
    /// The model's own.
    pub lambda: f64,
    pub is_standardised: bool,
    pub curve: Option<Curve>,
}

/// The loss and the penalty of a fit of two columns, in the units in which they are penalised.
pub struct PenaltyGeometry {
    /// XᵀWX.
    pub gram: [[f64; 2]; 2],
    pub unpenalised: [f64; 2],
    pub estimates: [f64; 2],
    /// The lasso's share of the penalty.
    pub mix: f64,
    pub lambda: f64,
    pub is_standardised: bool,
}

/// A tree's upper levels. The root comes first.
pub struct TreeOutline {
    pub nodes: Vec<OutlineNode>,
    /// Of the deepest node here.
    pub depth: usize,
}

pub struct OutlineNode {
    pub mean: f64,
    pub observations: f64,
    pub below: Below,
}

pub enum Below {
    Nothing,
    /// Splits that the outline leaves out.
    More,
    Split {
        question: String,
        /// Where the answer is yes, and where it is no.
        children: [usize; 2],
    },
}

/// What many trees show as a whole.
pub struct EnsembleOutline<'a> {
    /// The leading terms with their shares of the gain, largest first.
    pub importances: &'a [(String, f64)],
    /// For a forest: some numbers of trees, each with its out-of-bag MSE.
    pub out_of_bag: &'a [(f64, f64)],
}

/// The band within which a support vector fit's errors cost nothing.
pub struct Tube<'a> {
    /// On the model's scale.
    pub epsilon: f64,
    /// For each row of the sample.
    pub is_support: &'a [bool],
}
