//! rgs as its users meet it. Nothing here needs a network, R or Python.

mod support;

mod arguments;
mod command_line;
mod composition;
mod documents;
mod downloads;
mod estimability;
mod estimators;
mod figures;
mod folds;
mod fuzzing;
mod inference;
mod language;
mod layering;
mod learning;
mod least_squares;
mod loading;
mod model_files;
mod peers;
mod prompt;
mod provenance;
mod saving;
mod searches;
mod transcripts;
