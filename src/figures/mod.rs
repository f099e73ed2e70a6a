//! What each figure shows. Drawing it is left to `render`.

mod bins;
mod calibration;
pub mod components;
mod cooks;
pub mod distributions;
mod ensemble;
pub mod estimates;
pub mod fits;
mod groups;
mod labels;
pub mod matrices;
mod normal_qq;
mod random_effects;
pub mod relations;
mod residuals;
pub mod searches;
mod shapes;
mod smooths;
mod tracks;
mod tree;
mod trend;
mod view;

pub use bins::Binning;
pub use groups::{Keys, Series, facetted};
pub use labels::{MOST_PANELS, call_of, require_few_panels, title_of};
pub use residuals::Diagnostic;
pub use tree::Reach;
pub use view::AxisView;

use crate::context::Context;
use crate::error::Result;
use crate::model::Fit;
use crate::report::figure::Figure;

/// The figure that `plot m` gives. `reach` is for a tree.
pub fn of_model(fit: &Fit, reach: Reach, context: &Context) -> Result<Figure> {
    if let Some(record) = &fit.provenance.record
        && record.is_main_figure
        && !matches!(reach, Reach::Depth(_))
    {
        Ok(searches::trail(record))
    } else if let Some(path) = fit.details.penalty_path(fit, context)? {
        Ok(estimates::path(fit, &path))
    } else if let Some(effects) = random_effects::caterpillars(fit, context)? {
        Ok(effects)
    } else if let Some(curves) = smooths::partial_curves(fit)? {
        Ok(curves)
    } else if fit.least_squares(context)?.is_some() {
        residuals::diagnostics(fit, context)
    } else if let Some(diagram) = tree::diagram(fit, reach, context)? {
        Ok(diagram)
    } else if let Some(overview) = ensemble::overview(fit) {
        Ok(overview)
    } else {
        calibration::actual_against_predicted(fit, context)
    }
}
