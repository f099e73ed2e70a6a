//! The core under every model. A [`Spec`] says what to fit, a [`Sample`] is what an [`Estimator`]
//! sees, and a [`Fit`] holds a [`Predictor`], which needs no rows. Whatever asks questions of a
//! model knows only these, and the views that its [`Details`] give.

mod coefficient_table;
mod coefficients;
mod covariance;
mod estimate_covariance;
mod estimator;
mod family;
mod fields;
mod fingerprint;
mod fit;
mod fold_moments;
mod held_out;
mod inference;
mod inputs;
mod least_squares;
mod lone_directions;
mod null_space;
mod predictor;
mod response;
mod roles;
mod sample;
mod sandwich;
mod search_record;
mod spec;
pub mod stored;
mod summary;
mod time_order;
mod value;
mod views;
mod weighting;

pub use coefficient_table::{ALIAS_MARK, ALIAS_MARK_NOTE, CoefficientRow, CoefficientTable};
pub use coefficients::{Coefficients, Quantity, with_baselines_left_out};
pub use covariance::{Covariance, CovarianceKind, Wald};
pub use estimator::{Details, Estimate, Estimator, Profile, SeSupport};
pub use family::{Boundary, Distribution, Family, Link, Loss, Mean};
pub use fields::Fields;
pub use fit::{Fit, FitStatistics, Provenance, cached, rows_are_needed};
pub use fold_moments::FoldMoments;
pub use held_out::{Metrics, Scored, held_out, held_out_by_refitting};
pub use inference::{Dispersion, Hc, Inference, Scores, StandardErrors, leverages};
pub use inputs::{InputRange, InputSummary};
pub use least_squares::{LeastSquares, ResidualShape, SumsOfSquares, gaussian_loglik};
pub use null_space::{Direction, NotEstimable, NullSpace};
pub use predictor::{Function, Interval, Noise, Predictions, Predictor, RowSes};
pub use response::{ResponseScale, Units};
pub use roles::{Roles, Weights, weights_of};
pub use sample::{Sample, TestSet};
pub use search_record::{SearchRecord, Trail};
pub use spec::{DEFAULT_LEVEL, Purpose, Search, Spec};
pub use value::{Shown, Value};
pub use views::{Below, OutlineNode, PenaltyGeometry, PenaltyPath, TreeOutline, Tube};
pub use weighting::Weighting;
