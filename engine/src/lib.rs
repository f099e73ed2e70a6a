//! The tables, models and statistics of rgs. A module imports only from those declared above it; see
//! `docs/architecture.md`.

#[macro_use]
pub mod error;

pub mod words;

pub mod context;

pub mod pulse;

pub mod syntax;

pub mod numeric;

pub mod table;

pub mod scan;

#[macro_use]
pub mod stored;

pub mod report;

pub mod expr;

pub mod formula;

pub mod resample;

pub mod model;

pub mod estimators;

pub mod model_file;

pub mod analysis;

pub mod worker;
