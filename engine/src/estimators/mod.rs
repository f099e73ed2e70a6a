//! The estimators and the searches, one file or folder each.

pub mod absorbed;
pub mod after_search;
pub mod boost;
pub mod deviance;
pub mod ensemble;
pub mod features;
pub mod forest;
pub mod gam;
pub mod glm;
pub mod huber;
pub mod iv;
pub mod knn;
pub mod mixed;
pub mod ols;
pub mod pca;
pub mod pcr;
pub mod penalised;
mod pls;
pub mod polyorder;
pub mod quantreg;
mod requirements;
pub mod select;
pub mod standardised;
pub mod svr;
pub mod tree;
pub mod tune;

use requirements::require_predictors;
