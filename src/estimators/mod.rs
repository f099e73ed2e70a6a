//! The estimators, one file or folder each. Selection and tuning are estimators too.

pub mod ols;
