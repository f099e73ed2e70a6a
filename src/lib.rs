//! rgs, a regression workbench: the language, commands and output around `rgs_engine`. A module imports
//! only from those declared above it; see `docs/architecture.md`.

#[macro_use]
extern crate rgs_engine;

pub use rgs_engine::{
    analysis, context, error, estimators, expr, formula, model, model_file, numeric, pulse, report,
    resample, scan, stored, syntax, table, words, worker,
};

pub mod datasets;

pub mod notebook;

pub mod figures;

pub mod render;

pub mod habits;

pub mod session;

pub mod lessons;

pub mod commands;

pub mod cli;
