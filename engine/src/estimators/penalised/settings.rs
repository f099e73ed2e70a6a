//! The settings of `ridge`, `lasso` and `enet`.

use super::units::Tool;
use crate::model::Family;
use crate::resample::Validation;

#[derive(Clone)]
pub struct Penalised {
    pub family: Family,
    /// 1 for the lasso, 0 for ridge.
    pub mix: f64,
    /// Empty for a grid from the data.
    pub lambdas: Vec<f64>,
    /// Whose units `lambdas` and `mix` are in.
    pub tool: Tool,
    pub standardise: bool,
    pub validation: Validation,
}
