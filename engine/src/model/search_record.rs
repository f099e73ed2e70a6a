//! What a search tried, as summaries and figures show it.

use super::value::Value;
use crate::report::Report;
use crate::report::figure::Scale;
use crate::resample::{Choice, Score};
use crate::table::Table;

#[derive(Clone)]
pub struct SearchRecord {
    /// Shown above the summary of the model that was chosen.
    pub report: Report,
    /// Beside that model's own.
    pub fields: Vec<(String, Value)>,
    /// One row for each of the trail's candidates.
    pub results: Table,
    pub trail: Trail,
    /// Whether `plot` draws the trail, and not the chosen model's own figure.
    pub is_main_figure: bool,
}

/// The candidates' scores, along what varies among them.
#[derive(Clone)]
pub struct Trail {
    pub axis: String,
    pub scale: Scale,
    pub positions: Vec<f64>,
    /// Candidates with the same name are joined by a line.
    pub series: Vec<String>,
    pub criterion: String,
    pub scores: Vec<Score>,
    /// On the same scale as the scores; empty where there is no such figure.
    pub training: Vec<f64>,
    pub choice: Choice,
}
