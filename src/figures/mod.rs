//! What each figure shows. Drawing it is left to `render`.

pub mod components;
pub mod distributions;
mod ensemble;
pub mod estimates;
pub mod fits;
mod groups;
mod labels;
mod normal_qq;
mod random_effects;
pub mod relations;
mod residuals;
pub mod searches;
mod shapes;
mod smooths;
mod tree;
mod trend;

pub use groups::Series;
pub use labels::MOST_PANELS;

use crate::context::Context;
use crate::error::Result;
use crate::model::Fit;
use crate::report::figure::Figure;

/// The figure that `plot m` gives.
pub fn of_model(fit: &Fit, context: &Context) -> Result<Figure> {
    if let Some(record) = &fit.provenance.record
        && record.is_main_figure
    {
        Ok(searches::trail(record))
    } else if let Some(effects) = random_effects::caterpillars(fit, context)? {
        Ok(effects)
    } else if let Some(curves) = smooths::partial_curves(fit)? {
        Ok(curves)
    } else if let Some(least_squares) = fit.least_squares(context)? {
        residuals::diagnostics(&least_squares)
    } else if let Some(path) = fit.details.penalty_path(fit, context)? {
        Ok(estimates::path(fit, &path))
    } else if let Some(diagram) = tree::diagram(fit) {
        Ok(diagram)
    } else if let Some(overview) = ensemble::overview(fit) {
        Ok(overview)
    } else {
        residuals::actual_against_predicted(fit, context)
    }
}
