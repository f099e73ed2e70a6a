//! rgs as its users meet it. Nothing here needs a network, R or Python.

mod support;

mod arguments;
mod command_line;
mod documents;
mod downloads;
mod estimators;
mod figures;
mod fuzzing;
mod inference;
mod language;
mod layering;
mod learning;
mod least_squares;
mod loading;
mod peers;
mod prompt;
mod saving;
mod searches;
mod transcripts;
