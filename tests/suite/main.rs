//! rgs as its users meet it. Nothing here needs a network, R or Python.

mod support;

mod arguments;
mod checking;
mod command_line;
mod comparing;
mod composition;
mod documents;
mod downloads;
mod estimability;
mod estimators;
mod explanations;
mod figures;
mod folds;
mod functions;
mod fuzzing;
mod groups;
mod inference;
mod language;
mod layering;
mod learning;
mod least_squares;
mod loading;
mod meaning;
mod meaning_coverage;
mod model_files;
mod own_functions;
mod peers;
mod prompt;
mod provenance;
mod reshaping;
mod saving;
mod searches;
mod transcripts;
mod types;
