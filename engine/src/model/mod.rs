//! The core under every model. A [`Spec`] says what to fit, a [`Sample`] is what an [`Estimator`]
//! sees, and a [`Fit`] holds a [`Predictor`], which needs no rows. Whatever asks questions of a
//! model knows only these, and the views that its [`Details`] give.

mod clipping;
mod clustering;
mod coefficient_table;
mod coefficients;
mod connected_sets;
mod coordinate_covariance;
mod covariance;
mod covariance_kind;
mod crowding;
mod directions;
mod distribution;
mod effect_spread;
mod error_sums;
mod errors;
mod estimate_covariance;
mod estimator;
mod family;
mod fields;
mod filling;
mod fingerprint;
mod fit;
mod fold_moments;
mod folding;
mod group_effects;
mod hat;
mod held_out;
mod inference;
mod inputs;
mod least_squares;
mod likeness;
mod linearisation;
mod link;
mod lone_directions;
mod lone_within;
mod meat_root;
mod null_space;
mod outcomes;
mod predictor;
mod pseudo_poisson;
mod quantile;
mod residual_shape;
mod response;
mod roles;
mod row_totals;
mod sample;
mod sandwich;
mod satterthwaite;
pub mod scanned;
mod scored_rows;
mod search_record;
mod singletons;
mod sparse_sandwich;
mod spec;
mod standard_errors;
pub mod stored;
mod subspace;
mod summary;
mod survey;
mod time_order;
mod trials;
mod two_levels;
mod value;
mod views;
mod wald;
mod weighting;
mod wide_test;
mod withholding;

pub use clustering::Clustering;
pub use coefficient_table::{ALIAS_MARK, ALIAS_MARK_NOTE, CoefficientRow, CoefficientTable};
pub use coefficients::{Coefficients, Quantity, remembering_last, with_baselines_left_out};
pub use coordinate_covariance::{CoordinateCovariance, LastAxesBeyond};
pub use covariance::{Covariance, CovarianceKind};
pub use crowding::MOST_UNEXAMINED;
pub use distribution::{Boundary, Distribution};
pub use effect_spread::EffectVariances;
pub use error_sums::{ErrorSums, Metrics};
pub use errors::Errors;
pub use estimate_covariance::estimate_covariance;
pub use estimator::{Details, Estimate, Estimator, PartsTaken, Profile, SeSupport};
pub use family::{Family, LEAST_MEAN, Loss};
pub use fields::Fields;
pub use fit::{Fit, FitStatistics, Provenance, cached, naming_command, rows_are_needed};
pub use fold_moments::FoldMoments;
pub use folding::FoldedTerm;
pub use group_effects::{EffectSpread, GroupEffects, effect_columns};
pub use held_out::{Scored, held_out, held_out_by_refitting};
pub use inference::{
    Dispersion, Hc, Inference, ScannedScores, Scores, StandardErrors, centred_bread, leverages,
    rounded_leverage,
};
pub use inputs::{InputRange, InputSummary};
pub use least_squares::{LeastSquares, SumsOfSquares, gaussian_loglik};
pub use likeness::Likeness;
pub use linearisation::Linearisation;
pub use link::{Link, Mean};
pub use null_space::{Direction, NotEstimable, NullSpace};
pub use outcomes::{Confusion, Outcomes};
pub use predictor::{Function, Interval, Noise, Predictions, Predictor, RowSes};
pub use quantile::DensitySandwich;
pub use residual_shape::ResidualShape;
pub use response::{ResponseScale, Units};
pub use roles::{Roles, UsableRows, Weights, weights_of};
pub use sample::{Preparation, Sample, TestSet};
pub use satterthwaite::Satterthwaite;
pub use search_record::{SearchRecord, Trail};
pub use spec::{DEFAULT_LEVEL, Purpose, Search, Spec};
pub use survey::Survey;
pub use value::{Shown, Value};
pub use views::{
    Below, EnsembleOutline, OutlineNode, PenaltyGeometry, PenaltyPath, TreeOutline, Tube,
};
pub use wald::Wald;
pub use weighting::Weighting;

/// What this module sends to a worker.
pub fn sendables() -> Vec<crate::scan::Sendable> {
    use crate::scan::Sendable;
    let mut sendables = vec![
        Sendable::statistic::<fingerprint::Digesting>(),
        Sendable::statistic::<fingerprint::Tallying>(),
        Sendable::statistic::<fold_moments::SummingGroups>(),
        Sendable::statistic::<likeness::Likening>(),
    ];
    sendables.extend(scanned::sendables());
    sendables
}
