//! What each figure shows. Drawing it is left to `render`.

pub mod components;
pub mod distributions;
pub mod estimates;
pub mod fits;
mod groups;
mod labels;
pub mod relations;
pub mod residuals;
pub mod searches;
mod shapes;
pub mod tree;
mod trend;

pub use groups::Series;

use crate::error::Result;
use crate::estimators::chosen::Chosen;
use crate::estimators::ols::OlsFit;
use crate::estimators::penalised::PenalisedFit;
use crate::estimators::tree::TreeFit;
use crate::model::Model;
use crate::report::figure::Figure;

/// More would each be too small to read.
pub const MOST_PANELS: usize = 24;

/// The figure that `plot m` gives.
pub fn of_model(model: &dyn Model) -> Result<Figure> {
    if let Some(search) = model.find::<Chosen>()
        && model.spec().estimator.name() == "tune"
    {
        Ok(searches::trail(search))
    } else if let Some(fit) = model.find::<OlsFit>() {
        residuals::diagnostics(fit)
    } else if let Some(fit) = model.find::<PenalisedFit>() {
        estimates::path(fit)
    } else if let Some(fit) = model.find::<TreeFit>() {
        Ok(tree::diagram(fit))
    } else {
        residuals::actual_against_predicted(model)
    }
}
