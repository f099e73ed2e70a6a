//! rgs, a regression workbench. A module imports only from those declared above it; see `docs/architecture.md`.

#[macro_use]
pub mod error;

pub mod words;

pub mod context;

pub mod syntax;

pub mod numeric;

pub mod table;

pub mod notebook;

pub mod stored;

pub mod report;

pub mod expr;

pub mod formula;

pub mod resample;

pub mod model;

pub mod estimators;

pub mod model_file;

pub mod analysis;

pub mod figures;

pub mod render;

pub mod habits;

pub mod session;

pub mod lessons;

pub mod commands;

pub mod cli;
